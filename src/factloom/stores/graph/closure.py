"""The statements of the graph: those that claims make, what follows from them, and what describes their entities."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import TypeVar

from factloom.facts.claims import TYPE, Edge, nodes_of
from factloom.namespaces import OWL, RDFS, SKOS
from factloom.stores.directory import Directory
from factloom.stores.record.record import Record
from factloom.values.datatypes import STRING

T = TypeVar("T")
_AT_ONCE = 2000


def batched(items: Iterable[T], size: int = _AT_ONCE) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


class Closure:
    """Of one graph. It describes each entity once, but any other statement can come more than once."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._directory = Directory(record)
        self._ontology = ontology = self._directory.ontology
        self._described: set[str] = set()
        self._superclasses = cache(lambda iri: ontology.ancestors(iri) - {iri})
        self._other_roles = cache(lambda iri: ontology.implied((iri, False)) - {(iri, False)})

    def of_accepted(self, with_ontology: bool = True) -> Iterator[list[Edge]]:
        """The whole default graph, in batches."""
        claims = self._record.claims
        yield from map(self.of_loaded, batched(claims.loaded_edges(with_ontology)))
        yield from map(self.of_extracted, batched(claims.extracted_edges("accepted")))

    def of_loaded(self, edges: list[Edge]) -> list[Edge]:
        """The statements, with their superclasses, super-properties and inverses."""
        closed = edges.copy()
        for subject, predicate, object, datatype in edges:
            if predicate == TYPE and not datatype:
                for above in self._superclasses(object):
                    closed.append(Edge(subject, TYPE, above))
                continue
            for other, backwards in self._other_roles(predicate):
                if not backwards:
                    closed.append(Edge(subject, other, object, datatype))
                elif not datatype:
                    closed.append(Edge(object, other, subject))
        return closed

    def of_extracted(self, edges: list[Edge]) -> list[Edge]:
        """As for loaded ones, and with the types and names of their entities."""
        new = nodes_of(edges) - self._described
        self._described |= new
        return self.of_loaded(edges) + [edge for node in new for edge in self._description(node)]

    def _description(self, node: str) -> Iterator[Edge]:
        profile = self._directory.profile(node)
        for above in self._ontology.closure(profile.types):
            yield Edge(node, TYPE, above)
        if not profile.declared:
            yield Edge(node, RDFS + "label", profile.label, STRING)
        for merged in profile.merged_names:
            yield Edge(node, SKOS + "altLabel", merged, STRING)
        for alias in profile.aliases:
            yield Edge(node, OWL + "sameAs", alias)
