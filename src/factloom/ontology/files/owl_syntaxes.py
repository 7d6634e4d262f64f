"""OWL's own syntaxes, which are not RDF, to and from RDF/XML."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from factloom.errors import Error
from factloom.namespaces import OWL, RDF, RDFS, XSD

if TYPE_CHECKING:
    from pyhornedowl import PyIndexedOntology

OwlSyntax = Literal["owx", "ofn", "obo"]
TITLES: dict[OwlSyntax, str] = {"owx": "OWL/XML", "ofn": "functional syntax", "obo": "OBO"}

OWL_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}

_POSITION = re.compile(r"Byte(?:Position|Span)\((\d+)")
_REASON = re.compile(r'ValidityError\("([^"]*)"|positives: \[([^\]]+)\]')


def owl_to_rdfxml(text: str, syntax: OwlSyntax, name: str, line_at: Callable[[int], int]) -> tuple[str, dict[str, str]]:
    """The RDF/XML and the prefixes. `line_at` gives the line of the user's file for a byte offset in `text`."""
    import pyhornedowl

    try:
        with _panics_as_value_errors():
            ontology = pyhornedowl.open_ontology_from_string(text, syntax)
            _relate_every_pair(ontology)
            return ontology.save_to_string("rdf"), dict(iter(ontology.prefix_mapping))
    except ValueError as error:
        position, reason = _POSITION.search(str(error)), _REASON.search(str(error))
        where = f"{name}, line {line_at(int(position[1]))}" if position else name
        if reason is None:
            advice = "Correct the file, or save it as Turtle or RDF/XML."
            raise Error(f"{where}: cannot be read as {TITLES[syntax]} ({str(error)[:200]}). {advice}") from error
        why = reason[1] or f"expected {reason[2]}"
        raise Error(f"{where}: not valid {TITLES[syntax]}: {why}. Correct the file.") from error


def rdfxml_to_owl(rdfxml: str, syntax: OwlSyntax, prefixes: Mapping[str, str]) -> str:
    import pyhornedowl

    try:
        with _panics_as_value_errors():
            ontology = pyhornedowl.open_ontology_from_string(rdfxml, "rdf")
            for prefix, iri in prefixes.items():
                ontology.add_prefix_mapping(prefix, iri)
            return ontology.save_to_string(syntax)
    except ValueError as error:
        raise Error(f"This ontology cannot be written in {TITLES[syntax]} ({error}). Export it as Turtle.") from error


def _relate_every_pair(ontology: "PyIndexedOntology") -> None:
    """Of DisjointClasses(A B C), the library writes only that A is disjoint from the rest. Add (B C), and so on."""
    from pyhornedowl.model import DisjointClasses, EquivalentClasses

    for axiom in ontology.get_axioms():
        if isinstance(component := axiom.component, DisjointClasses | EquivalentClasses):
            members = component.first
            for start in range(1, len(members) - 1):
                ontology.add_axiom(type(component)(members[start:]))


@contextmanager
def _panics_as_value_errors() -> Iterator[None]:
    """The library panics on some input, with an exception class that cannot be imported."""
    try:
        yield
    except BaseException as error:
        if type(error).__name__ == "PanicException":
            raise ValueError(error) from error
        raise
