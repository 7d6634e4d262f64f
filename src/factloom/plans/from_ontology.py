"""An ontology as a vocabulary. A term's id is its local name, or its label where the local name says nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

from factloom.namespaces import FACTLOOM, OWL, RDF, RDFS, local_name
from factloom.ontology import terms
from factloom.ontology.hierarchy import Ontology
from factloom.plans.vocabulary import Attribute, Class, Kind, Relation, Term, Vocabulary, unique_name

_Term = TypeVar("_Term", bound=terms.Term)

CLASS = Class(
    id="Class",
    label="class",
    description="The ontology's own named classes, for questions about kinds of things. Fix one by its IRI.",
    iri=OWL + "Class",
    ancestors=frozenset({"Class"}),
    built_in=True,
)
_A_CLASS = (CLASS.ancestors,)
LABEL = Attribute(
    id="label",
    label="label",
    description="The name of a thing or class.",
    iri=RDFS + "label",
    kind="text",
    built_in=True,
)
IS_A = Relation(
    id="is_a",
    label="is a",
    description="From a thing to every class that it belongs to, superclasses included.",
    iri=RDF + "type",
    range=_A_CLASS,
    built_in=True,
)
OWN_CLASS = Relation(
    id="own_class",
    label="own class",
    description="From a thing to those of its classes of which it belongs to no subclass.",
    iri=FACTLOOM + "ownClass",
    range=_A_CLASS,
    built_in=True,
)
SUBCLASS_OF = Relation(
    id="subclass_of",
    label="subclass of",
    description="From a class to every other class above it, at any distance.",
    iri=RDFS + "subClassOf",
    domain=_A_CLASS,
    range=_A_CLASS,
    transitive=True,
    built_in=True,
)
_BUILT_IN = (CLASS, LABEL, IS_A, OWN_CLASS, SUBCLASS_OF)

_DATATYPES: dict[Kind, str] = {
    "text": "string langString normalizedString token language Name NCName NMTOKEN anyURI PlainLiteral",
    "integer": "integer long int short byte nonNegativeInteger positiveInteger nonPositiveInteger negativeInteger "
    "unsignedLong unsignedInt unsignedShort unsignedByte",
    "number": "decimal double float real rational",
    "boolean": "boolean",
    "date": "date",
    "time": "time",
    "timestamp": "dateTime dateTimeStamp",
    "duration": "duration dayTimeDuration yearMonthDuration",
}
_KINDS = {datatype: kind for kind, datatypes in _DATATYPES.items() for datatype in datatypes.split()}
_OPAQUE = re.compile(r"[A-Za-z]{0,12}[_-]?\d+|[0-9a-fA-F-]{16,}|")


def from_ontology(ontology: Ontology) -> Vocabulary:
    """The ontology's classes and properties, and the built-in terms.

    A property that shares its name is told apart by its class, as in Port.name.
    """
    taken = {term.id for term in _BUILT_IN}
    reserved = {term.iri for term in _BUILT_IN}
    class_ids = {term.iri: unique_name(_readable(term), taken) for term in _own_first(ontology.classes.values())}
    made: list[Term] = [
        Class(**_wording(ontology.classes[iri], id), ancestors=_ids(ontology.ancestors(iri), class_ids))
        for iri, id in class_ids.items()
    ]
    uses = Counter([*taken, *(_readable(term) for term in ontology.properties.values() if not term.borrowed)])
    for term in _own_first(ontology.properties.values()):
        if term.iri not in reserved:
            made += _properties(term, class_ids, taken, shares_name=uses[_readable(term)] > 1)
    return Vocabulary([*made, *_BUILT_IN], tables=False)


def _properties(
    term: terms.Property, class_ids: Mapping[str, str], taken: set[str], shares_name: bool
) -> Iterator[Relation | Attribute]:
    """A property that takes both entities and literals is a relation, and an attribute whose id ends in _value."""
    name = _readable(term)
    domain = tuple(_ids(group, class_ids) for group in term.domain)
    owners = frozenset[str]().union(*domain)
    if shares_name and len(owners) == 1:
        name = f"{min(owners)}.{name}"
    if term.takes_entities:
        yield Relation(
            **_wording(term, unique_name(name, taken)),
            domain=domain,
            range=tuple(_ids(group, class_ids) for group in term.range),
            single=term.functional,
            transitive=term.transitive,
        )
    if term.values or not term.takes_entities:
        enumerated = all(values.one_of for values in term.values)
        yield Attribute(
            **_wording(term, unique_name(f"{name}_value" if term.takes_entities else name, taken)),
            domain=domain,
            single=term.functional,
            kind=_kind(term),
            choices=tuple(choice for values in term.values for choice in values.one_of if enumerated),
            identifies=term.inverse_functional,
        )


def _own_first(unsorted: Iterable[_Term]) -> list[_Term]:
    """The order in which terms get their ids, so that the ontology's own get the plainest."""
    return sorted(unsorted, key=lambda term: (term.borrowed, term.deprecated, term.iri))


def _readable(term: terms.Term) -> str:
    name = local_name(term.iri)
    return "_".join(term.label.split()) or "term" if _OPAQUE.fullmatch(name) else name


def _wording(term: terms.Term, id: str) -> dict[str, Any]:
    synonyms = tuple(name for name in term.names if name != term.label)
    return {"id": id, "label": term.label, "synonyms": synonyms, "description": term.description, "iri": term.iri}


def _ids(iris: Iterable[str], ids: Mapping[str, str]) -> frozenset[str]:
    return frozenset(ids[iri] for iri in iris if iri in ids)


def _kind(term: terms.Property) -> Kind:
    names = {local_name(values.datatype) for values in term.values}
    if "date" in names:
        names -= {"gYear", "gYearMonth"}
    kinds = {_KINDS.get(name, "any") for name in names}
    if kinds == {"integer", "number"}:
        return "number"
    return kinds.pop() if len(kinds) == 1 else "any"
