"""RDF that a user loads: its statements, and the individuals that it declares."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from pyoxigraph import Triple

from factloom.documents.document import Document
from factloom.errors import Error
from factloom.facts.claims import TYPE, Declared, Edge, Placed
from factloom.names import words
from factloom.namespaces import OWL, RDF, RDFS
from factloom.ontology.axioms.vocabulary import NAME_PROPERTIES
from factloom.ontology.hierarchy import Ontology
from factloom.stores.graph.ntriples import read_triple

_OF_INDIVIDUALS = (OWL + "NamedIndividual", OWL + "Thing", RDFS + "Resource")


def statements(triples: Iterable[Triple]) -> tuple[Document, list[Placed]]:
    """The source's stored text, which is N-Triples, and each statement with its place in it."""
    lines = dict.fromkeys(map(str, triples))
    placed, start = [], 0
    for line in lines:
        if line.endswith(">>"):
            raise Error(f"It has a statement about a statement (RDF-star), which is not supported: {line}.")
        end = start + len(line) + len(" .")
        placed.append((read_triple(line), start, end))
        start = end + 1
    return Document(" .\n".join([*lines, ""])), placed


def individuals(edges: Iterable[Edge], ontology: Ontology, language: str) -> Iterator[Declared]:
    """Whatever has a name or a type, and is not itself a term."""

    @cache
    def name_rank(predicate: str) -> int | None:
        implied = ontology.implied((predicate, False))
        own = len(NAME_PROPERTIES) if words(ontology.label(predicate)) in ("name", "has name") else None
        return next((rank for rank, iri in enumerate(NAME_PROPERTIES) if (iri, False) in implied), own)

    names: dict[str, list[tuple[int, bool, str]]] = defaultdict(list)
    terms = set()
    for subject, predicate, object, datatype in edges:
        if predicate == TYPE:
            names.setdefault(subject, [])
            if object.startswith((OWL, RDF, RDFS)) and object not in _OF_INDIVIDUALS:
                terms.add(subject)
        elif datatype and (rank := name_rank(predicate)) is not None and object.strip():
            foreign = datatype.startswith("@") and not datatype.startswith(f"@{language}")
            names[subject].append((rank, foreign, object))
    for iri, found in names.items():
        if iri not in terms and not iri.startswith("_:"):
            yield iri, tuple([name for _, _, name in sorted(found)])
