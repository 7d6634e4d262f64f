"""The class and properties that a schema names, and those that it might."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from factloom.errors import Error
from factloom.facts.readings import Refusal, classes, properties
from factloom.names import words
from factloom.namespaces import RDFS, local_name
from factloom.ontology.axioms.vocabulary import LABEL_PROPERTIES
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Property, Term
from factloom.tables.matching import singulars
from factloom.tables.schema import Field, Schema, referenced

_LABEL = Property(iri=RDFS + "label", label="label", takes_entities=False)
_NAME_WORDS = ("name", "label", "title")


class Links(NamedTuple):
    class_iri: str
    properties: dict[str, Property]
    """By the name of the field."""
    label: str | None
    """The field that names a row."""


def links_of(schema: Schema, ontology: Ontology) -> Links:
    """The terms that a schema's `class` and its fields' `property` name. Raises an Error if they do not fit."""
    try:
        types = classes(ontology, schema.class_name)[0]
        if not types:
            raise Refusal(f'"{schema.class_name}" is too general to be the class of a row')
        terms = {field.name: _property(ontology, field.property, types) for field in schema.fields if field.property}
    except Refusal as refusal:
        raise Error(f"The schema {schema.name!r} does not fit the ontology: {str(refusal).rstrip('.')}") from None
    facts = {name: term for name, term in terms.items() if term is not _LABEL}
    return Links(types[0], facts, _label_field(schema, terms))


def with_suggested_links(schema: Schema, ontology: Ontology, others: Mapping[str, Schema]) -> Schema:
    """The class that the table is named after, or else the only one that two of its columns fit, and its properties."""
    named = [term.iri for name in singulars(words(schema.name)) for term in ontology.classes_named(name)]
    candidates = named[:1] or _class_of_columns(schema, ontology)
    if len(candidates) != 1:
        return schema
    [iri] = candidates
    fields = tuple(replace(field, property=_suggestion(field, iri, ontology, others)) for field in schema.fields)
    return replace(schema, class_name=_short_name(ontology.classes[iri], ontology), fields=fields)


def _property(ontology: Ontology, name: str, types: tuple[str, ...]) -> Property:
    if name in ("rdfs:label", _LABEL.iri) or (name == "label" and not ontology.properties_named(name)):
        return _LABEL
    found = properties(ontology, name)
    if fitting := [term for term in found if ontology.meets(types, term.domain)]:
        return fitting[0]
    raise Refusal(f'"{found[0].label}" is not a property of the class {ontology.label(types[0])}')


def _label_field(schema: Schema, terms: Mapping[str, Property]) -> str | None:
    texts = [field for field in schema.fields if field.type == "text" and not field.references]
    choices = [
        *(name for name, term in terms.items() if term.iri in LABEL_PROPERTIES),
        *(name for name, term in terms.items() if words(term.label) in _NAME_WORDS),
        *(field.name for field in texts if words(field.name) in _NAME_WORDS),
        *(field.name for field in texts if words(field.name).split()[-1:] == ["name"] and not field.property),
        *(field.name for field in texts if (field.name,) == schema.key),
    ]
    return next(iter(choices), None)


def _class_of_columns(schema: Schema, ontology: Ontology) -> list[str]:
    terms = [term for field in schema.fields for term in ontology.properties_named(field.name)[:1] if term.domain]
    candidates = {iri for term in terms for group in term.domain for iri in group}
    fits = {iri: sum(ontology.meets([iri], term.domain) for term in terms) for iri in candidates}
    return [iri for iri, count in fits.items() if count == max(2, *fits.values())]


def _suggestion(field: Field, class_iri: str, ontology: Ontology, others: Mapping[str, Schema]) -> str | None:
    found = [*ontology.properties_named(field.name), *ontology.properties_named(words(field.name).removesuffix(" id"))]
    target = referenced(field, others)
    if not found and target and (kinds := ontology.classes_named(target[0].class_name or "")):
        # A reference can only mean the one relation that leads from this class to that one.
        found = [
            term
            for term in ontology.properties.values()
            if term.range and term.domain and ontology.meets([kinds[0].iri], term.range)
            if ontology.meets([class_iri], term.domain)
        ]
        found = found if len(found) == 1 else []
    term = next((term for term in found if ontology.meets([class_iri], term.domain)), None)
    return _short_name(term, ontology) if term else None


def _short_name(term: Term, ontology: Ontology) -> str:
    name = local_name(term.iri)
    same = ontology.properties_named(name) if isinstance(term, Property) else ontology.classes_named(name)
    return name if same[0].iri == term.iri else term.iri
