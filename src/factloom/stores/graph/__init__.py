"""The RDF graph, derived from the record, and SPARQL over it."""
