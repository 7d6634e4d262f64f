"""The standard vocabularies, and the prefixes that every query and export can use."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
PROV = "http://www.w3.org/ns/prov#"
FACTLOOM = "urn:factloom:vocabulary:"

PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD, "skos": SKOS, "prov": PROV, "fl": FACTLOOM}


def local_name(iri: str) -> str:
    trimmed = iri.rstrip("/#")
    return trimmed[max(trimmed.rfind(mark) for mark in "#/:") + 1 :]
