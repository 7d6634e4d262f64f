"""A checked plan over a graph, as a SPARQL query."""
