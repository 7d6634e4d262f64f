"""Which IRIs are classes, datatypes, properties and individuals, whether they are declared or only used."""

from dataclasses import dataclass

from factloom.namespaces import OWL, RDF, RDFS, XSD
from factloom.ontology.axioms.datatypes import STANDARD_DATATYPES
from factloom.ontology.axioms.graph import Graph, is_named
from factloom.ontology.axioms.vocabulary import (
    DOMAIN,
    DOMAIN_INCLUDES,
    INVERSE_OF,
    RANGE,
    RANGE_INCLUDES,
    SUBCLASS_OF,
    SUBPROPERTY_OF,
    TYPE,
    is_built_in,
    schema_org,
)
from factloom.ontology.hierarchy import reachable

_SCHEMA_DATATYPES = {
    "Text": "string",
    "URL": "anyURI",
    "Number": "decimal",
    "Integer": "integer",
    "Float": "double",
    "Date": "date",
    "DateTime": "dateTime",
    "Time": "time",
    "Duration": "duration",
    "Boolean": "boolean",
}
_PROPERTY_KINDS = "Object Datatype Functional InverseFunctional Transitive Symmetric Asymmetric Reflexive Irreflexive"
_PROPERTY_TYPES = (RDF + "Property", *(f"{OWL}{kind}Property" for kind in _PROPERTY_KINDS.split()))
_FILLERS = (RANGE, *RANGE_INCLUDES, OWL + "someValuesFrom", OWL + "allValuesFrom")


@dataclass(frozen=True)
class Inventory:
    classes: frozenset[str]
    properties: frozenset[str]
    individuals: frozenset[str]
    datatypes: dict[str, str]
    """Each datatype, with the one that its values are written in: xsd:string for schema:Text, and otherwise itself."""


def take_inventory(graph: Graph) -> Inventory:
    datatypes = _datatypes(graph)
    properties = _properties(graph)
    things = {node for node in graph.subjects(TYPE) if is_named(node)} - graph.instances(OWL + "Ontology") - properties
    types = {iri for thing in things for iri in graph.nodes(thing, TYPE)}
    # A property that is used where a class belongs is a slip, not a class.
    slips = graph.instances(*_PROPERTY_TYPES) - graph.instances(OWL + "Class", RDFS + "Class")
    classes = _users_terms(_class_uses(graph) | types).difference(datatypes, slips, schema_org("DataType"))
    individuals = things & graph.instances(OWL + "NamedIndividual", OWL + "Thing", *classes)
    individuals |= _users_terms(graph.objects(OWL + "hasValue") | _all_listed(graph, OWL + "oneOf"))
    return Inventory(classes, properties, frozenset(individuals), datatypes)


def _datatypes(graph: Graph) -> dict[str, str]:
    as_xsd = {iri: XSD + xsd for name, xsd in _SCHEMA_DATATYPES.items() for iri in schema_org(name)}
    as_xsd = dict.fromkeys(sorted(graph.instances(*schema_org("DataType"))), XSD + "string") | as_xsd
    children: dict[str, list[str]] = {}
    for child, parent in graph.links(SUBCLASS_OF):
        if child not in as_xsd:
            children.setdefault(parent, []).append(child)
    derived = {iri: xsd for root, xsd in as_xsd.items() for iri in reachable(root, lambda iri: children.get(iri, ()))}

    data_properties = graph.instances(OWL + "DatatypeProperty") - graph.instances(OWL + "ObjectProperty")
    used = {iri for iri in graph.objects(*_FILLERS) if iri.startswith(XSD)}
    used |= graph.objects(OWL + "onDatatype", OWL + "onDataRange", OWL + "datatypeComplementOf")
    guessed = {iri for name in data_properties for iri in graph.nodes(name, RANGE)}
    guessed -= graph.instances(OWL + "Class", RDFS + "Class") | graph.objects(DOMAIN, SUBCLASS_OF)
    defined = graph.subjects(OWL + "onDatatype") | graph.instances(RDFS + "Datatype")
    return {iri: iri for iri in STANDARD_DATATYPES | used | _users_terms(guessed) | defined if is_named(iri)} | derived


def _properties(graph: Graph) -> frozenset[str]:
    found = graph.instances(*_PROPERTY_TYPES)
    found |= graph.subjects(DOMAIN, RANGE, *DOMAIN_INCLUDES, *RANGE_INCLUDES)
    found |= graph.objects(OWL + "onProperty") | _all_listed(graph, OWL + "hasKey")
    annotations = graph.instances(OWL + "AnnotationProperty")
    annotations -= graph.instances(OWL + "ObjectProperty", OWL + "DatatypeProperty")
    for link in graph.links(SUBPROPERTY_OF, OWL + "equivalentProperty", *INVERSE_OF):
        if annotations.isdisjoint(link):
            found.update(link)
    return _users_terms(found - annotations)


def _class_uses(graph: Graph) -> set[str]:
    found = graph.instances(OWL + "Class", RDFS + "Class")
    for link in graph.links(SUBCLASS_OF, OWL + "equivalentClass", OWL + "disjointWith", OWL + "complementOf"):
        found.update(link)
    found |= graph.objects(DOMAIN, *DOMAIN_INCLUDES, *_FILLERS, OWL + "onClass")
    found |= graph.subjects(
        *(OWL + name for name in ("hasKey", "disjointUnionOf", "oneOf", "unionOf", "intersectionOf"))
    )
    found |= _all_listed(graph, OWL + "unionOf", OWL + "intersectionOf", OWL + "disjointUnionOf")
    for axiom in graph.instances(OWL + "AllDisjointClasses"):
        found.update(graph.listed(axiom, OWL + "members"))
    return found


def _all_listed(graph: Graph, *predicates: str) -> set[str]:
    return {item for head in graph.objects(*predicates) for item in graph.items(head) if isinstance(item, str)}


def _users_terms(nodes: set[str]) -> frozenset[str]:
    return frozenset(node for node in nodes if is_named(node) and not is_built_in(node))
