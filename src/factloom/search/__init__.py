"""Fuzzy search over the values of rows, the entities of the graph and the terms of the ontologies."""
