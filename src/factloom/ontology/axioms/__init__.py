"""From the triples of OWL, RDFS and their kin to terms."""
