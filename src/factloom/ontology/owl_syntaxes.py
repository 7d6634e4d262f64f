"""OWL's own syntaxes, which are not RDF, to and from RDF/XML."""

import re
from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Literal

from factloom.errors import Error
from factloom.namespaces import OWL, RDF, RDFS, XSD

OwlSyntax = Literal["owx", "ofn", "omn", "obo"]
TITLES: dict[OwlSyntax, str] = {"owx": "OWL/XML", "ofn": "functional syntax", "omn": "Manchester syntax", "obo": "OBO"}

OWL_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}

# The parser recurses, and would overflow the stack on much deeper input.
MAX_DEPTH = 200
_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|<[^<>\s]*+>|#[^\n]*+|([()])', re.DOTALL)
_POSITION = re.compile(r"Byte(?:Position|Span)\((\d+)")
_REASON = re.compile(r'ValidityError\("([^"]*)"|positives: \[([^\]]+)\]')


def owl_to_rdfxml(text: str, syntax: OwlSyntax, name: str, line_at: Callable[[int], int]) -> tuple[str, dict[str, str]]:
    """The RDF/XML and the prefixes. `line_at` gives the line of the user's file for a byte offset in `text`."""
    import pyhornedowl

    if syntax in ("ofn", "omn"):
        steps = (1 if bracket == "(" else -1 for bracket in _BRACKETS.findall(text) if bracket)
        refuse_depth(max(accumulate(steps), default=0), name)
    try:
        ontology = pyhornedowl.open_ontology_from_string(text, syntax)
        return ontology.save_to_string("rdf"), dict(iter(ontology.prefix_mapping))
    except ValueError as error:
        position, reason = _POSITION.search(str(error)), _REASON.search(str(error))
        where = f"{name}, line {line_at(int(position[1]))}" if position else name
        why = (reason[1] or f"expected {reason[2]}") if reason else str(error)[:200]
        raise Error(f"{where}: not valid {TITLES[syntax]}: {why}. Correct the file.") from error


def standard_prefixes(syntax: OwlSyntax) -> str:
    """OWL predeclares these, but the parser does not. They take no line of their own."""
    form = {"ofn": "Prefix({}:=<{}>) ", "omn": "Prefix: {}: <{}> "}.get(syntax, "")
    return "".join(form.format(prefix, iri) for prefix, iri in OWL_PREFIXES.items())


def refuse_depth(depth: int, name: str) -> None:
    if depth > MAX_DEPTH:
        raise Error(f"{name} is nested more than {MAX_DEPTH} deep. Give the inner parts names of their own.")


def rdfxml_to_owl(rdfxml: str, syntax: OwlSyntax, prefixes: Mapping[str, str]) -> str:
    import pyhornedowl

    try:
        ontology = pyhornedowl.open_ontology_from_string(rdfxml, "rdf")
        for prefix, iri in prefixes.items():
            ontology.add_prefix_mapping(prefix, iri)
        return ontology.save_to_string(syntax)
    except ValueError as error:
        raise Error(f"This ontology cannot be written in {TITLES[syntax]} ({error}). Export it as Turtle.") from error
