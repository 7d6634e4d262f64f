"""RDF that a user loads: its statements, and the individuals that it declares."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from factloom.documents.document import Document
from factloom.errors import Error
from factloom.facts.claims import TYPE, Edge
from factloom.namespaces import OWL, RDF, RDFS, local_name
from factloom.ontology.axioms.vocabulary import NAME_PROPERTIES
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Individual

_OF_INDIVIDUALS = (OWL + "NamedIndividual", OWL + "Thing", RDFS + "Resource")


def statements(triples: Iterable[Triple]) -> tuple[Document, list[tuple[Edge, int, int]]]:
    """The source's stored text, which is N-Triples, and each statement with its place in it."""
    lines = {f"{triple} .": triple for triple in triples}
    placed, start = [], 0
    for line, triple in lines.items():
        placed.append((_edge(triple), start, start + len(line)))
        start += len(line) + 1
    return Document("".join(f"{line}\n" for line in lines)), placed


def individuals(edges: Iterable[Edge], ontology: Ontology, language: str) -> Iterator[Individual]:
    """Whatever has a name or a type, and is not itself a term."""

    @cache
    def name_rank(predicate: str) -> int | None:
        implied = ontology.implied((predicate, False))
        return next((rank for rank, iri in enumerate(NAME_PROPERTIES) if (iri, False) in implied), None)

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
            ordered = tuple(name for *_, name in sorted(found))
            yield Individual(iri=iri, label=ordered[0] if ordered else local_name(iri), names=ordered)


def _edge(triple: Triple) -> Edge:
    subject, object = _resource(triple.subject), triple.object
    if isinstance(object, Literal):
        datatype = f"@{object.language}" if object.language else object.datatype.value
        return Edge(subject, triple.predicate.value, object.value, datatype)
    return Edge(subject, triple.predicate.value, _resource(object))


def _resource(term: object) -> str:
    if isinstance(term, NamedNode):
        return term.value
    if isinstance(term, BlankNode):
        return f"_:{term.value}"
    raise Error(f"It has a statement about a statement (RDF-star), which is not supported: {term}.")
