"""The terms of a collection's ontologies, seen as one, with what follows from their hierarchy."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, product
from typing import TypeVar

from factloom.names import words
from factloom.namespaces import local_name
from factloom.ontology.terms import Class, Individual, Property, Requirement, Restriction, Term

Node = TypeVar("Node", bound=Hashable)
SomeTerm = TypeVar("SomeTerm", bound=Term)

# A property and whether it is read backwards, from object to subject.
Role = tuple[str, bool]


def reachable(start: Node, neighbours: Callable[[Node], Iterable[Node]]) -> frozenset[Node]:
    """The start and all that can be reached from it. Cycles are harmless."""
    seen, waiting = {start}, [start]
    while waiting:
        for neighbour in neighbours(waiting.pop()):
            if neighbour not in seen:
                seen.add(neighbour)
                waiting.append(neighbour)
    return frozenset(seen)


@dataclass(eq=False)
class Ontology:
    """Every class and property that a term refers to is present, and `equivalents`, `disjoint` and `inverses` are
    stated on both sides. owl:Thing and rdfs:Resource are left out, since they demand nothing."""

    classes: Mapping[str, Class] = field(default_factory=dict)
    properties: Mapping[str, Property] = field(default_factory=dict)
    individuals: Mapping[str, Individual] = field(default_factory=dict)
    prefixes: Mapping[str, str] = field(default_factory=dict)
    digest: str = ""
    """Changes whenever the content does."""

    def __post_init__(self) -> None:
        self._ancestors: dict[str, frozenset[str]] = {}
        self._implied: dict[Role, frozenset[Role]] = {}

    def label(self, iri: str) -> str:
        term = self.classes.get(iri) or self.properties.get(iri) or self.individuals.get(iri)
        return term.label if term else local_name(iri)

    def classes_named(self, name: str) -> list[Class]:
        return _named(name, self.classes, self._class_names)

    def properties_named(self, name: str) -> list[Property]:
        return _named(name, self.properties, self._property_names)

    def ancestors(self, iri: str) -> frozenset[str]:
        """The class itself, its equivalents and all its superclasses."""
        if iri not in self._ancestors:
            self._ancestors[iri] = reachable(iri, self._directly_above)
        return self._ancestors[iri]

    def closure(self, types: Iterable[str]) -> frozenset[str]:
        """Every class that a thing with these types belongs to."""
        return frozenset().union(*map(self.ancestors, types))

    def most_specific(self, types: Iterable[str]) -> frozenset[str]:
        """The types that no other one implies; of equivalent ones, the first by IRI that is not borrowed."""
        kept: list[str] = []
        for iri in sorted(set(types), key=lambda iri: (-len(self.ancestors(iri)), self._is_borrowed(iri), iri)):
            if not any(iri in self.ancestors(other) for other in kept):
                kept.append(iri)
        return frozenset(kept)

    def meets(self, types: Iterable[str], requirement: Requirement) -> bool:
        """Whether a thing with these types meets the requirement."""
        closure = self.closure(types)
        return all(not closure.isdisjoint(group) for group in requirement)

    def is_within(self, narrow: Requirement, wide: Requirement) -> bool:
        """Whether all that meets the first requirement meets the second."""
        return all(any(all(self.meets([iri], (group,)) for iri in some) for some in narrow) for group in wide)

    def disjoint_pair(self, types: Iterable[str]) -> tuple[str, str] | None:
        """Two disjoint classes that a thing with these types would belong to, if there are any."""
        closure = self.closure(types)
        pairs = (
            (iri, other) for iri in closure if iri in self.classes for other in self.classes[iri].disjoint & closure
        )
        return min(pairs, default=None)

    def satisfiable(self, requirement: Requirement) -> bool:
        """False when two of the groups can only be met by belonging to disjoint classes."""
        at_risk = [group for group in requirement if not self._has_disjoint.isdisjoint(self.closure(group))]
        return all(
            any(self.disjoint_pair(pair) is None for pair in product(first, second))
            for first, second in combinations(at_risk, 2)
        )

    def restrictions(self, types: Iterable[str]) -> list[Restriction]:
        """All that a thing with these types must obey, inherited restrictions included."""
        known = sorted(iri for iri in self.closure(types) if iri in self.classes)
        return [restriction for iri in known for restriction in self.classes[iri].restrictions]

    def implied(self, role: Role) -> frozenset[Role]:
        """The role itself and every role that holds whenever it does: super-properties, equivalents and inverses."""
        if role not in self._implied:
            self._implied[role] = reachable(role, self._directly_implied)
        return self._implied[role]

    def implying(self, role: Role) -> frozenset[Role]:
        """The role itself and every role from which it follows."""
        return frozenset(self._implying.get(role, {role}))

    def _is_borrowed(self, iri: str) -> bool:
        return iri in self.classes and self.classes[iri].borrowed

    def _directly_above(self, iri: str) -> frozenset[str]:
        term = self.classes.get(iri)
        return term.parents | term.equivalents if term else frozenset()

    def _directly_implied(self, role: Role) -> list[Role]:
        iri, backwards = role
        if (term := self.properties.get(iri)) is None:
            return []
        same_way = [(other, backwards) for other in term.parents | term.equivalents]
        return same_way + [(other, not backwards) for other in term.inverses]

    @cached_property
    def _has_disjoint(self) -> frozenset[str]:
        return frozenset(iri for iri, term in self.classes.items() if term.disjoint)

    @cached_property
    def _implying(self) -> dict[Role, set[Role]]:
        sources: dict[Role, set[Role]] = defaultdict(set)
        for iri in self.properties:
            for role in ((iri, False), (iri, True)):
                for implied in self.implied(role):
                    sources[implied].add(role)
        return sources

    @cached_property
    def _class_names(self) -> dict[str, list[Class]]:
        return _index_by_name(self.classes.values())

    @cached_property
    def _property_names(self) -> dict[str, list[Property]]:
        return _index_by_name(self.properties.values())


def _index_by_name(terms: Iterable[SomeTerm]) -> dict[str, list[SomeTerm]]:
    index: dict[str, list[SomeTerm]] = defaultdict(list)
    for term in sorted(terms, key=lambda term: (term.borrowed, term.deprecated, term.iri)):
        for name in {words(name) for name in (term.label, *term.names, local_name(term.iri))}:
            index[name].append(term)
    return index


def _named(name: str, terms: Mapping[str, SomeTerm], index: Mapping[str, list[SomeTerm]]) -> list[SomeTerm]:
    """The terms with this IRI, label, local name or synonym. Those that have it as a synonym come last."""
    if name in terms:
        return [terms[name]]
    key = words(name)
    return sorted(index.get(key, ()), key=lambda term: key not in (words(term.label), words(local_name(term.iri))))
