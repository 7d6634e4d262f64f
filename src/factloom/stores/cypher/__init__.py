"""Neo4j, Memgraph and FalkorDB, as indexes of the record."""
