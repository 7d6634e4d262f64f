"""Reading and writing ontologies and RDF, in each syntax."""
