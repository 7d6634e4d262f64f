"""A checked plan over a graph, as a Cypher query."""
