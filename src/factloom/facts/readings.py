"""From the names that a candidate uses to the terms that it means, and the types that follow for its two ends."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from factloom.errors import did_you_mean
from factloom.facts import rules
from factloom.names import words
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Property, Requirement

Types = tuple[str, ...]


class Refusal(Exception):
    """The reason to reject a candidate. It may say {subject} and {object}, so that it can be cached."""


class Reading(NamedTuple):
    property: Property
    subject_types: Types
    object_types: Types | None
    """None when the object is a value."""
    turned: bool = False
    """The candidate had subject and object the wrong way round; the types here are the right way round."""


@lru_cache(maxsize=8192)
def readings(
    ontology: Ontology, predicate: str, subject_type: str | None, object_type: str | None, insist: bool
) -> tuple[list[Reading], str]:
    """The ways to read a candidate that the ontology allows, best first, and the reason for when there are none.

    A type that is too general to be sure of is left for other mentions to narrow, unless a reviewer insists.
    """
    found: list[Reading] = []
    reasons: list[str] = []
    try:
        terms = properties(ontology, predicate)
        subjects = classes(ontology, subject_type)
    except Refusal as refusal:
        return [], str(refusal)
    for term, subject in product(terms, subjects):
        try:
            objects = _object_types(ontology, term, object_type)
        except Refusal as refusal:
            objects = []
            reasons.append(str(refusal))
        for object in objects:
            try:
                found.append(_either_way(ontology, term, subject, object, insist))
            except Refusal as refusal:
                reasons.append(str(refusal))
    return sorted(found, key=lambda reading: reading.turned), next(iter(reasons), "")


def classes(ontology: Ontology, name: str | None) -> list[Types]:
    """Each class that a name may mean."""
    if not name:
        return [()]
    if found := ontology.classes_named(_expanded(ontology, name)):
        return [(term.iri,) for term in found]
    if name.rpartition("#")[2].removeprefix("owl:").casefold() == "thing":
        return [()]
    known = (term.label for term in ontology.classes.values())
    raise Refusal(f'"{name}" is not a class of the ontology.{did_you_mean(name, known)}'.removesuffix("."))


def properties(ontology: Ontology, name: str) -> list[Property]:
    if found := ontology.properties_named(_expanded(ontology, name)):
        return found
    known = (words(term.label) for term in ontology.properties.values())
    raise Refusal(f'"{name}" is not a property of the ontology.{did_you_mean(words(name), known)}'.removesuffix("."))


def _expanded(ontology: Ontology, name: str) -> str:
    prefix, colon, rest = name.partition(":")
    return ontology.prefixes[prefix] + rest if colon and prefix in ontology.prefixes else name


def _object_types(ontology: Ontology, term: Property, name: str | None) -> Sequence[Types | None]:
    """Where a property takes both values and things, the object is a thing if the candidate gives it a class."""
    if not term.takes_entities or (term.values and name and not ontology.classes_named(_expanded(ontology, name))):
        return [None]
    return [None, ()] if term.values and not name else classes(ontology, name)


def _either_way(ontology: Ontology, term: Property, subject: Types, object: Types | None, insist: bool) -> Reading:
    try:
        return _read(ontology, term, subject, object, insist)
    except Refusal as refusal:
        # With one end untyped, a wrong type is as likely as a wrong direction.
        if not (subject and object):
            raise
        try:
            return _read(ontology, term, object, subject, insist)._replace(turned=True)
        except Refusal:
            raise refusal from None


def _read(ontology: Ontology, term: Property, subject: Types, object: Types | None, insist: bool) -> Reading:
    asked = rules.demands(ontology, term.iri, subject, object or ())
    subject = _typed(ontology, subject, asked.subject, "subject", term, insist)
    if object is not None:
        asked = rules.demands(ontology, term.iri, subject, object)
        object = _typed(ontology, object, asked.object, "object", term, insist)
    return Reading(term, subject, object)


def _typed(ontology: Ontology, given: Types, asked: Requirement, end: str, term: Property, insist: bool) -> Types:
    """The given types or, for an untyped end, those that the requirement leaves no choice about."""
    types = set(given)
    for group in sorted(asked, key=len):
        if ontology.meets(types, (group,)):
            continue
        narrower = [iri for iri in _most_general(ontology, group) if ontology.ancestors(iri).issuperset(given)]
        if not narrower:
            raise Refusal(rules.wrong_type(ontology, rules.Node(f"{{{end}}}", given), end, term.iri, group))
        if insist or (not given and len(narrower) == 1):
            types.add(narrower[0])
    result = tuple(sorted(ontology.most_specific(types)))
    if reason := rules.disjoint_types(ontology, result):
        raise Refusal(f"{{{end}}}: {reason}")
    return result


def _most_general(ontology: Ontology, group: frozenset[str]) -> list[str]:
    kept: list[str] = []
    for iri in sorted(group, key=lambda iri: (len(ontology.ancestors(iri)), iri)):
        if ontology.ancestors(iri).isdisjoint(kept):
            kept.append(iri)
    return sorted(kept, key=ontology.label)
