"""OWL's class expressions and data ranges, in the terms that the gate can enforce.

What those terms cannot say is weakened, never strengthened, so that no fact which the ontology allows is refused.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product, starmap
from math import prod
from typing import Any

from pyoxigraph import Literal

from factloom.namespaces import OWL, RDF, RDFS, XSD
from factloom.ontology.axioms.datatypes import BOUNDS, COUNTS, intersect, usable
from factloom.ontology.axioms.graph import Graph, Value, is_named
from factloom.ontology.axioms.inventory import Inventory
from factloom.ontology.terms import Requirement, Restriction
from factloom.values.data_range import DataRange

# Past these sizes an expression is weakened. Unions of intersections, and intersections of unions, multiply out.
_MAX_NESTING = 100
_MAX_PARTS = 64


@dataclass(frozen=True)
class Filler:
    """The things that an expression stands for. With no classes, individuals or values: anything."""

    classes: Requirement = ()
    individuals: frozenset[str] = frozenset()
    values: tuple[DataRange, ...] = ()
    exact: bool = True
    """False when the expression stands for fewer things than this says."""

    def __bool__(self) -> bool:
        return bool(self.classes or self.individuals or self.values)


_UNKNOWN = Filler(exact=False)


class Expressions:
    def __init__(self, graph: Graph, inventory: Inventory) -> None:
        self._graph = graph
        self._inventory = inventory
        self._fillers: dict[str, Filler] = {}
        self._usable: dict[str, Filler] = {}

    def filler(self, node: str) -> Filler:
        """What the expression stands for, without the facets that are faulty."""
        if node not in self._usable:
            filler = self.as_stated(node)
            values = tuple(map(usable, filler.values))
            self._usable[node] = filler if values == filler.values else replace(filler, values=values, exact=False)
        return self._usable[node]

    def as_stated(self, node: str, depth: int = 0) -> Filler:
        """The same with its faulty facets, for the checks to report."""
        if depth > _MAX_NESTING:
            return _UNKNOWN
        if node not in self._fillers:
            self._fillers[node] = _UNKNOWN  # what an expression that contains itself finds
            self._fillers[node] = self._read(node, depth + 1)
        return self._fillers[node]

    def restrictions(self, node: str) -> Iterator[Restriction]:
        """What an owl:Restriction demands; nothing for any other node."""
        for target in self._graph.nodes(node, OWL + "onProperty"):
            inverse = not is_named(target)
            for iri in self._graph.nodes(target, OWL + "inverseOf") if inverse else [target]:
                if iri in self._inventory.properties:
                    yield from self._demands(node, Restriction(property=iri, inverse=inverse))

    def _demands(self, node: str, on: Restriction) -> Iterator[Restriction]:
        graph = self._graph
        for target in graph.nodes(node, OWL + "allValuesFrom"):
            if target == OWL + "Nothing":
                yield replace(on, maximum=0)
            elif filler := self.filler(target):
                yield replace(_filled(on, filler), only=True)
        for target in graph.nodes(node, OWL + "someValuesFrom"):
            yield replace(_filled(on, self.filler(target)), minimum=1)
        for value in graph.values(node, OWL + "hasValue"):
            yield replace(_filled(on, _enumeration([value])), minimum=1)
        counted = all_of(list(map(self.filler, graph.nodes(node, OWL + "onClass", OWL + "onDataRange"))))
        if counted == Filler(values=(DataRange(),)):  # rdfs:Literal narrows nothing
            counted = Filler()
        minimum = max(self._cardinalities(node, "min"), default=0)
        # A limit on a weakened filler would count values that the ontology does not.
        maximum = min(self._cardinalities(node, "max"), default=None) if counted.exact else None
        if minimum or maximum is not None:
            yield replace(_filled(on, counted), minimum=minimum, maximum=maximum)

    def _cardinalities(self, node: str, side: str) -> list[int]:
        names = ("cardinality", "qualifiedCardinality", f"{side}Cardinality", f"{side}QualifiedCardinality")
        return counts(self._graph.literals(node, *(OWL + name for name in names)))

    def _read(self, node: str, depth: int) -> Filler:
        if node in self._inventory.classes:
            return Filler(classes=(frozenset({node}),))
        datatype = self._inventory.datatypes.get(node)
        if is_named(node) and datatype is None:
            return Filler(exact=node in (OWL + "Thing", RDFS + "Resource"))
        graph = self._graph

        def read(nodes: Iterable[str]) -> list[Filler]:
            return [self.as_stated(part, depth) for part in nodes]

        parts = read(graph.listed(node, OWL + "intersectionOf"))
        parts += read(graph.nodes(node, OWL + "onDatatype", OWL + "equivalentClass"))
        parts += [Filler(values=(self._facet(facet),)) for facet in graph.listed(node, OWL + "withRestrictions")]
        parts += [_enumeration(list(graph.items(head))) for head in graph.nodes(node, OWL + "oneOf")]
        if members := graph.listed(node, OWL + "unionOf"):
            parts.append(any_of(read(members)))
        if graph.nodes(node, OWL + "datatypeComplementOf"):
            parts.append(Filler(values=(DataRange(),), exact=False))
        filler = all_of(parts) if parts else _UNKNOWN
        if filler.values or not datatype:
            return filler
        # schema:Date is ISO 8601's date, which may lack the day or the month.
        partial = (XSD + "gYearMonth", XSD + "gYear") if datatype == XSD + "date" and node != datatype else ()
        return Filler(values=tuple(DataRange(datatype=each) for each in (datatype, *partial)))

    def _facet(self, node: str) -> DataRange:
        def stated(*names: str) -> list[Literal]:
            return self._graph.literals(node, *(XSD + name for name in names))

        limits: dict[str, Any] = {facet: bound.value for name, facet in BOUNDS.items() for bound in stated(name)}
        for name, facet in COUNTS.items():
            for count in counts(stated(name, "length") if name.endswith("Length") else stated(name)):
                limits[facet] = count
        return DataRange(patterns=tuple(pattern.value for pattern in stated("pattern")), **limits)


def any_of(parts: Sequence[Filler]) -> Filler:
    """The union of the parts."""
    if len(parts) == 1:
        return parts[0]
    if not all(parts):
        return _UNKNOWN
    exact = all(part.exact for part in parts)
    values = tuple(dict.fromkeys(values for part in parts for values in part.values))
    entities = [part for part in parts if part.classes or part.individuals]
    if all(part.individuals for part in entities):
        individuals = frozenset[str]().union(*(part.individuals for part in entities))
        return Filler((), individuals, values, exact and not any(part.classes for part in entities))
    if not all(part.classes for part in entities):
        return _UNKNOWN
    choices = [part.classes for part in entities]
    if prod(map(len, choices)) > _MAX_PARTS:
        choices, exact = [groups[:1] for groups in choices], False
    classes = tuple(dict.fromkeys(frozenset[str]().union(*groups) for groups in product(*choices)))
    return Filler(classes, frozenset(), values, exact and not any(part.individuals for part in entities))


def all_of(parts: Sequence[Filler]) -> Filler:
    """The intersection. Parts that share nothing are taken as alternatives, as their author must have meant."""
    if len(parts) == 1:
        return parts[0]
    exact = all(part.exact for part in parts)
    classes = tuple(dict.fromkeys(group for part in parts for group in part.classes))
    listed = [part.individuals for part in parts if part.individuals] or [frozenset()]
    individuals = frozenset.intersection(*listed) or frozenset.union(*listed)
    ranges = [part.values for part in parts if part.values] or [()]
    values = reduce(lambda first, second: shared_values(first, second) or (*first, *second), ranges)
    return Filler(classes, individuals, tuple(dict.fromkeys(values)), exact)


def shared_values(first: Sequence[DataRange], second: Sequence[DataRange]) -> tuple[DataRange, ...]:
    """The literals that both lists of alternatives allow."""
    if len(first) * len(second) > _MAX_PARTS:
        return tuple(first)
    return tuple(dict.fromkeys(filter(None, starmap(intersect, product(first, second)))))


def _enumeration(items: Sequence[Value]) -> Filler:
    if not items or not all(is_named(item) for item in items if isinstance(item, str)):
        return _UNKNOWN
    texts: dict[str, list[str]] = {}
    for item in items:
        if not isinstance(item, str):
            datatype = XSD + "string" if item.datatype.value == RDF + "langString" else item.datatype.value
            texts.setdefault(datatype, []).append(item.value)
    return Filler(
        individuals=frozenset(item for item in items if isinstance(item, str)),
        values=tuple(DataRange(datatype=datatype, one_of=tuple(listed)) for datatype, listed in texts.items()),
    )


def _filled(restriction: Restriction, filler: Filler) -> Restriction:
    return replace(restriction, classes=filler.classes, individuals=filler.individuals, values=filler.values)


def counts(literals: Iterable[Literal]) -> list[int]:
    """The values of those literals that are whole numbers, and not negative."""
    texts = (literal.value.strip().removeprefix("+") for literal in literals)
    return [int(text) for text in texts if text.isdecimal() and len(text) < 20]
