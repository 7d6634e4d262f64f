"""What a Cypher store is to hold. It is read from the embedded graph as plans read it, so that the two agree."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from pyoxigraph import DefaultGraph, Literal, NamedNode, QuerySolutions, Store

from factloom.namespaces import OWL, RDF, RDFS
from factloom.plans.cypher.layout import NAME, SUBCLASS_OF, quoted_name
from factloom.plans.from_ontology import LABEL
from factloom.plans.from_ontology import SUBCLASS_OF as ABOVE
from factloom.plans.plan import Column, Link, Node, Plan, Ref
from factloom.plans.sparql.layout import HOLE
from factloom.plans.sparql.rendering import render_sparql
from factloom.plans.vocabulary import Vocabulary
from factloom.questions.graph.overview import Overview
from factloom.stores.cypher.index import Changing
from factloom.stores.cypher.writing import Members, Pairs, Values
from factloom.stores.graph.folders import open_graph
from factloom.stores.graph.statements import resource
from factloom.values.literals import Value, python_value

_HIERARCHY = [RDFS + "subClassOf", RDF + "first", RDF + "rest"]
_HIERARCHY += [OWL + name for name in ("equivalentClass", "intersectionOf", "unionOf", "disjointUnionOf")]
# Neo4j cannot index a longer text. The label keeps all of it.
_LONGEST_NAME = 1000


class CypherContent:
    def __init__(
        self, overview: Overview, vocabulary: Vocabulary, state: str, graph: Callable[[], Path], language: str
    ) -> None:
        self.epoch, _, version = state.partition(".")
        self.version = int(version)
        self._overview = overview
        self._vocabulary = vocabulary
        self._state = state
        self._graph = graph
        self._language = language
        layout = overview.layout
        shape = (
            sorted((id, term.iri) for id, term in vocabulary.terms.items()),
            sorted(id for id, term in vocabulary.attributes.items() if term.single),
            sorted((id, stored.path, stored.form, stored.reading) for id, stored in layout.properties.items()),
            sorted(layout.members.items()),
            language,
        )
        self.shape = sha256(repr(shape).encode()).hexdigest()[:16]

    def can_patch(self, nodes: Collection[str]) -> bool:
        """A change to a class or a property can reach any node."""
        return self._overview.labels.keys().isdisjoint(nodes)

    def parts(self, nodes: Collection[str] | None) -> Iterator[Members | Values | Pairs]:
        store = self._open() if nodes is None else _around(self._open(), nodes)

        def kept(*ends: str) -> bool:
            return nodes is None or any(end in nodes for end in ends)

        for id in self._vocabulary.classes:
            yield Members(id, (iri for (iri,) in self._matches(store, (Node("a", id),), ()) if kept(iri)))
        for id, attribute in self._vocabulary.attributes.items():
            stored = self._overview.layout.properties[id]
            found = _literals(store, stored.path, stored.reading)
            yield Values(id, attribute.single, ((iri, _values(own)) for iri, own in found.items() if kept(iri)))
        if NAME not in self._vocabulary.attributes:
            found = _literals(store, self._overview.layout.properties[LABEL.id].path, HOLE)
            names = ((iri, [self._name(own)]) for iri, own in found.items() if kept(iri))
            yield Values(NAME, True, names, are_names=True)
        for id in self._vocabulary.relations:
            pairs = ((a, b) for a, b in self._matches(store, (Node("a"), Node("b")), (Link("a", id, "b"),)))
            type, direct = (SUBCLASS_OF, _direct(pairs)) if id == ABOVE.id else (quoted_name(id), pairs)
            yield Pairs(type, (pair for pair in direct if kept(*pair)))

    def _open(self) -> Store:
        try:
            if (folder := self._graph()).name == self._state:
                return open_graph(folder)
        except OSError:
            pass
        raise Changing("the collection has changed since the query began")

    def _matches(self, store: Store, nodes: tuple[Node, ...], links: tuple[Link, ...]) -> Iterator[list[str]]:
        plan = Plan(nodes=nodes, links=links, select=tuple(Column(node.var, Ref(node.var)) for node in nodes))
        solutions = _select(store, render_sparql(plan, self._vocabulary, self._overview.layout))
        return ([_iri(term) for term in solution] for solution in solutions)

    def _name(self, labels: Iterable[Literal]) -> str:
        best = min(labels, key=lambda label: (label.language not in (None, self._language), label.value))
        return best.value[:_LONGEST_NAME]


def _around(store: Store, nodes: Collection[str]) -> Store:
    """The statements that these nodes take part in, and the hierarchy of classes."""
    part = Store()
    for node in map(resource, nodes):
        part.extend(store.quads_for_pattern(node, None, None, DefaultGraph()))
        part.extend(store.quads_for_pattern(None, None, node, DefaultGraph()))
    for predicate in _HIERARCHY:
        part.extend(store.quads_for_pattern(None, NamedNode(predicate), None, DefaultGraph()))
    return part


def _select(store: Store, query: str) -> Iterator[Any]:
    solutions = store.query(query)
    assert isinstance(solutions, QuerySolutions)
    return solutions


def _literals(store: Store, path: str, reading: str) -> dict[str, list[Literal]]:
    found = defaultdict(list)
    for subject, value in _select(
        store, f"SELECT ?s ({reading} AS ?v) {{ ?s {path} {HOLE} FILTER isLITERAL({HOLE}) }}"
    ):
        if value is not None:
            found[_iri(subject)].append(value)
    return found


def _values(literals: Iterable[Literal]) -> list[object]:
    return [python_value(Value(one.value, one.datatype.value)) for one in sorted(set(literals), key=str)]


def _direct(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Of all the classes above each class, those with no other in between."""
    above = defaultdict[str, set[str]](set)
    for lower, upper in pairs:
        above[lower].add(upper)
    for lower, uppers in list(above.items()):
        between = (middle for middle in uppers if lower not in above[middle])
        further = {top for middle in between for top in above[middle] if middle not in above[top]}
        yield from ((lower, upper) for upper in uppers - further)


def _iri(term: object) -> str:
    return term.value if isinstance(term, NamedNode) else str(term)
