"""What the ontology demands of one statement. Each rule gives the reason why it is broken, or nothing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from factloom.namespaces import XSD
from factloom.ontology.hierarchy import Ontology, Role
from factloom.ontology.terms import Requirement, Restriction
from factloom.values.data_range import DataRange
from factloom.values.literals import InvalidValue, Value, fits, read_value

_VOWEL_SOUND = re.compile(r"(?!uni[^dmn]|us[aeu]|ut[ei]|eu)[aeiou]", re.IGNORECASE)


class Node(NamedTuple):
    """One end of a statement: its name, its types, and the declared individuals that it is or could be."""

    label: str
    types: tuple[str, ...]
    iris: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Demands:
    """On the two ends of a property: its domain and range, and the restrictions of the classes at those ends."""

    subject: Requirement
    object: Requirement
    subject_among: tuple[frozenset[str], ...]
    object_among: tuple[frozenset[str], ...]
    values: tuple[tuple[DataRange, ...], ...]
    """A literal must fit one range of each group."""


@lru_cache(maxsize=8192)
def demands(ontology: Ontology, predicate: str, subject: tuple[str, ...], object: tuple[str, ...]) -> Demands:
    """`subject` and `object` are the types at the two ends. `predicate` may be rdf:type, which demands nothing."""
    term = ontology.properties.get(predicate)
    on_object = list(_only(ontology, subject, (predicate, False)))
    on_subject = list(_only(ontology, object, (predicate, True)))
    listed = [term.range_individuals] if term else []
    return Demands(
        subject=(*(term.domain if term else ()), *(group for only in on_subject for group in only.classes)),
        object=(*(term.range if term else ()), *(group for only in on_object for group in only.classes)),
        subject_among=_enumerations(ontology, subject, [only.individuals for only in on_subject]),
        object_among=_enumerations(ontology, object, [*listed, *(only.individuals for only in on_object)]),
        values=tuple(filter(None, [term.values if term else (), *(only.values for only in on_object)])),
    )


def broken_rule(
    ontology: Ontology, subject: Node, predicate: str, object: Node | Value | None, loaded: bool = False
) -> str | None:
    """The first rule that a statement breaks. A type statement has no object. Loaded data need not state types."""
    object_types = object.types if isinstance(object, Node) else ()
    asked = demands(ontology, predicate, subject.types, object_types)
    domain = asked.subject if subject.types or not loaded else ()
    reason = _broken_at_end(ontology, subject, "subject", predicate, domain, asked.subject_among)
    if reason or object is None:
        return reason
    if reason := wrong_kind(ontology, predicate, is_value=isinstance(object, Value)):
        return reason
    if isinstance(object, Value):
        return unfit_value(object, asked)
    range = asked.object if object.types or not loaded else ()
    return _broken_at_end(ontology, object, "object", predicate, range, asked.object_among)


def wrong_kind(ontology: Ontology, predicate: str, is_value: bool) -> str | None:
    """A relation takes entities and an attribute takes values."""
    term = ontology.properties.get(predicate)
    if term is None or (term.values if is_value else term.takes_entities):
        return None
    return f'"{term.label}" takes {"a thing, not a value" if is_value else "a value, not a thing"}'


def unfit_value(value: Value, asked: Demands) -> str | None:
    """A value has an allowed datatype, and is within its facets."""
    for ranges in asked.values:
        if not any(fits(value, allowed) for allowed in ranges):
            try:
                read_value(value.lexical, ranges)
            except InvalidValue as error:
                return str(error)
            given, wanted = (iri.replace(XSD, "xsd:") for iri in (value.datatype, ranges[0].datatype))
            return f'"{value.lexical}" has the datatype {given}, not {wanted}'
    return None


@lru_cache(maxsize=8192)
def disjoint_types(ontology: Ontology, types: tuple[str, ...]) -> str | None:
    """Nothing belongs to two disjoint classes."""
    pair = ontology.disjoint_pair(types)
    return pair and f"nothing can be both {one_of(ontology, pair[:1])} and {one_of(ontology, pair[1:])}"


@lru_cache(maxsize=8192)
def unmet_group(ontology: Ontology, types: tuple[str, ...], requirement: Requirement) -> frozenset[str] | None:
    """Each end has a type within the domain or range."""
    return next((group for group in requirement if not ontology.meets(types, (group,))), None)


def wrong_type(ontology: Ontology, node: Node, end: str, predicate: str, group: frozenset[str]) -> str:
    known = f"is {one_of(ontology, node.types, ' and ')}" if node.types else "has no known type"
    return f'{node.label} {known}, and the {end} of "{ontology.label(predicate)}" must be {one_of(ontology, group)}'


def not_listed(ontology: Ontology, node: Node, enumerations: Iterable[frozenset[str]]) -> str | None:
    """Where the ontology lists the allowed individuals, there are no others."""
    for allowed in enumerations:
        if allowed.isdisjoint(node.iris):
            labels = sorted(map(ontology.label, allowed))
            return f"{node.label} is not one of {', '.join(labels[:10])}{', ...' if len(labels) > 10 else ''}"
    return None


def one_of(ontology: Ontology, classes: Iterable[str], joint: str = " or ") -> str:
    labels = sorted(map(ontology.label, classes))
    return joint.join(map(with_article, labels))


def with_article(noun: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(noun) else 'a'} {noun}"


def _broken_at_end(
    ontology: Ontology, node: Node, end: str, predicate: str, asked: Requirement, among: Iterable[frozenset[str]]
) -> str | None:
    if group := unmet_group(ontology, node.types, asked):
        return wrong_type(ontology, node, end, predicate, group)
    if reason := disjoint_types(ontology, node.types):
        return f"{node.label}: {reason}"
    return not_listed(ontology, node, among)


def _only(ontology: Ontology, types: Iterable[str], role: Role) -> Iterator[Restriction]:
    roles = ontology.implied(role)
    return (rule for rule in ontology.restrictions(types) if rule.only and (rule.property, rule.inverse) in roles)


def _enumerations(ontology: Ontology, types: Iterable[str], others: list[frozenset[str]]) -> tuple[frozenset[str], ...]:
    members = [ontology.classes[iri].members for iri in sorted(ontology.closure(types)) if iri in ontology.classes]
    return tuple(filter(None, members + others))
