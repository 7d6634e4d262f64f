"""Documents in; a checked, cited knowledge graph out."""
