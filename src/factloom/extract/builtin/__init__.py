"""The extractor that needs no key: a small local model, asked questions made from the ontology."""
