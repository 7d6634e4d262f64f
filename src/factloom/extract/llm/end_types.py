"""Which of the types that a model gave two things they take in a fact, and where none fits its property."""

from collections.abc import Sequence
from typing import NamedTuple

from factloom.facts import rules
from factloom.facts.misfits import lacking_class
from factloom.facts.readings import readings
from factloom.names import name_key
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Property, Requirement


class Thing(NamedTuple):
    name: str
    types: Sequence[str] | None
    """None if the model did not list the thing, and empty if it found no class true of it."""


class EndTypes(NamedTuple):
    subject_type: str | None
    object_type: str | None
    misfits: Sequence[str] = ()
    """For each end that is not of the property's class, though it could be, the reason to show a reviewer."""


def type_ends(ontology: Ontology, predicate: str, subject: Thing, object: Thing) -> EndTypes:
    """An end that gets no type takes the class that the property asks for."""
    term = next(iter(ontology.properties_named(predicate)), None)
    if term is None:
        return EndTypes(_best_type(ontology, subject, ()), _best_type(ontology, object, ()))
    if _is_value(ontology, term, subject, object):
        object = Thing(object.name, None)
    subject_type, object_type = _best_type(ontology, subject, term.domain), _best_type(ontology, object, term.range)
    # The gate can mend a fact that is the wrong way round, and other mentions can narrow a type that is too general.
    allowed, _ = readings(ontology, term.iri, subject_type, object_type, False)
    if allowed and [] not in (subject.types, object.types):
        return EndTypes(subject_type, object_type)
    reasons = (
        _misfit(ontology, subject, "subject", term, term.domain),
        _misfit(ontology, object, "object", term, term.range),
    )
    return EndTypes(subject_type, object_type, [reason for reason in reasons if reason])


def _is_value(ontology: Ontology, term: Property, subject: Thing, object: Thing) -> bool:
    """Whether the object only reads like a thing's name, as a full name does that is the same as its subject's."""
    if not term.takes_entities:
        return True
    if ontology.meets(_classes(ontology, object), term.range):
        return False
    return bool(term.values) or name_key(object.name) == name_key(subject.name)


def _best_type(ontology: Ontology, thing: Thing, requirement: Requirement) -> str | None:
    """The type that meets the requirement, None if the types only meet it together, or else the first."""
    for name in thing.types or ():
        if any(ontology.meets([term.iri], requirement) for term in ontology.classes_named(name)):
            return name
    classes = _classes(ontology, thing)
    if not thing.types or (classes and ontology.meets(classes, requirement)):
        return None
    return thing.types[0]


def _misfit(ontology: Ontology, thing: Thing, end: str, term: Property, requirement: Requirement) -> str | None:
    """Invented classes, and those that exclude the wanted one, are left for the gate to reject."""
    classes = _classes(ontology, thing)
    if thing.types is None or (thing.types and not classes):
        return None
    wanted = lacking_class(ontology, classes, requirement)
    if wanted is None:
        return None
    node = rules.Node(thing.name, tuple(ontology.most_specific(classes)))
    return rules.wrong_type(ontology, node, end, term.iri, wanted)


def _classes(ontology: Ontology, thing: Thing) -> tuple[str, ...]:
    return tuple(term.iri for name in thing.types or () for term in ontology.classes_named(name))
