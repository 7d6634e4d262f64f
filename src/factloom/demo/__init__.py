"""A small example to try factloom on: an ontology of ferries, with invented prose and a table of ports."""
