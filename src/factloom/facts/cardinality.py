"""How many values a thing may or must have, and which ones stay when it has too many."""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from factloom.facts.claims import Edge, Origin
from factloom.facts.rules import Node, one_of
from factloom.ontology.hierarchy import Ontology, Role
from factloom.ontology.terms import Restriction
from factloom.values.literals import Value, fits, python_value


class Backing(NamedTuple):
    """How well a statement is supported. Compared field by field, the greater is the better."""

    decided: int
    origin: Origin
    confidence: float
    sources: int


class Contender(NamedTuple):
    """A statement that gives a thing one of its values."""

    edge: Edge
    value: Node | Value
    backing: Backing


@lru_cache(maxsize=8192)
def limits(ontology: Ontology, types: tuple[str, ...], role: Role) -> list[Restriction]:
    """The maximums that bind a thing of these types when it plays this role, or any that follows from it."""
    roles = ontology.implied(role)
    found = [r for r in ontology.restrictions(types) if r.maximum is not None and (r.property, r.inverse) in roles]
    for iri, backwards in sorted(roles):
        term = ontology.properties.get(iri)
        if term and (term.inverse_functional if backwards else term.functional):
            found.append(Restriction(property=iri, inverse=backwards, maximum=1))
    return found


@lru_cache(maxsize=8192)
def can_be_limited(ontology: Ontology, predicate: str) -> bool:
    """Whether any class has a maximum that this property counts towards. Most properties have none."""
    return any(limits(ontology, _limiting_classes(ontology), (predicate, backwards)) for backwards in (False, True))


@lru_cache(maxsize=16)
def _limiting_classes(ontology: Ontology) -> tuple[str, ...]:
    return tuple(iri for iri, term in ontology.classes.items() if any(r.maximum is not None for r in term.restrictions))


@lru_cache(maxsize=8192)
def requirements(ontology: Ontology, types: tuple[str, ...]) -> list[Restriction]:
    return list(dict.fromkeys(rule for rule in ontology.restrictions(types) if rule.minimum))


def ranked(ontology: Ontology, restriction: Restriction, contenders: Iterable[Contender]) -> list[list[Contender]]:
    """The distinct values that a restriction counts, best supported first, each with the statements that give it."""
    by_value: dict[Hashable, list[Contender]] = {}
    by_edge = sorted(contenders, key=lambda contender: contender.edge)
    for contender in sorted(by_edge, key=lambda contender: contender.backing, reverse=True):
        value = contender.value
        if _counts(ontology, restriction, value):
            by_value.setdefault(python_value(value) if isinstance(value, Value) else value.iris, []).append(contender)
    return list(by_value.values())


def room(maximum: int, values: Sequence[Sequence[Contender]]) -> int:
    """How many of the ranked values stay. Loaded RDF stays whole unless a reviewer has chosen another value."""
    loaded = sum(any(contender.backing.origin == Origin.RDF for contender in value) for value in values)
    overruled = any(value[0].backing.decided and value[0].backing.origin != Origin.RDF for value in values)
    return maximum if overruled else max(maximum, loaded)


def counted(ontology: Ontology, restriction: Restriction, number: int) -> str:
    """A restriction's count in words, such as: 1 value of "home port"."""
    label = ontology.label(restriction.property)
    noun = ("thing" if restriction.inverse else "value") + ("" if number == 1 else "s")
    text = f'{number} {noun} whose "{label}" it is' if restriction.inverse else f'{number} {noun} of "{label}"'
    fillers = [one_of(ontology, group) for group in restriction.classes]
    fillers += [" or ".join(sorted(map(ontology.label, restriction.individuals)))] * bool(restriction.individuals)
    return f"{text} ({' and '.join(fillers)})" if fillers else text


def name_of(value: Node | Value) -> str:
    return value.lexical if isinstance(value, Value) else value.label


def _counts(ontology: Ontology, restriction: Restriction, value: Node | Value) -> bool:
    if isinstance(value, Value):
        return not restriction.values or any(fits(value, allowed) for allowed in restriction.values)
    listed = not restriction.individuals or not restriction.individuals.isdisjoint(value.iris)
    return listed and ontology.meets(value.types, restriction.classes)
