"""Ontologies: their terms and hierarchy, reading and writing them, checking them, and selecting from them."""
