"""A small example to try factloom on: an ontology of ferries, and invented prose about them."""
