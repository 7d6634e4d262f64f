"""The part of the ontologies that a text needs."""
