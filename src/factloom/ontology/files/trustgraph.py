"""TrustGraph's JSON form of an ontology."""

from collections.abc import Iterable, Iterator
from typing import Annotated
from urllib.parse import quote

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, ValidationError
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from factloom.errors import Error
from factloom.namespaces import OWL, PREFIXES, RDFS, XSD, local_name
from factloom.ontology.axioms.vocabulary import DCTERMS, DOMAIN, RANGE, SUBCLASS_OF, TYPE
from factloom.ontology.files.tidying import mend_iri, text_literal
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Class, Property, Requirement, Term


class _Model(BaseModel):
    model_config = ConfigDict(populate_by_name=True, coerce_numbers_to_str=True)


class _Text(_Model):
    value: str
    lang: str | None = None


def _as_texts(written: object) -> list[object]:
    items = written if isinstance(written, list) else [written]
    return [{"value": item} if isinstance(item, str) else item for item in items if item]


_Texts = Annotated[list[_Text], BeforeValidator(_as_texts)]
_Ids = str | list[str] | None


class _Element(_Model):
    uri: str | None = None
    type: str | None = None
    label: _Texts = Field(default=[], alias="rdfs:label")
    comment: str | _Texts | None = Field(default=None, alias="rdfs:comment")
    identifier: str | None = Field(default=None, alias="dcterms:identifier")


class _Class(_Element):
    parent: _Ids = Field(default=None, alias="rdfs:subClassOf")
    equivalents: _Ids = Field(default=None, alias="owl:equivalentClass")
    disjoint: _Ids = Field(default=None, alias="owl:disjointWith")


class _Property(_Element):
    domain: _Ids = Field(default=None, alias="rdfs:domain")
    range: _Ids = Field(default=None, alias="rdfs:range")
    inverse: _Ids = Field(default=None, alias="owl:inverseOf")
    functional: bool | None = Field(default=None, alias="owl:functionalProperty")
    inverse_functional: bool | None = Field(default=None, alias="owl:inverseFunctionalProperty")
    minimum: NonNegativeInt | None = Field(default=None, alias="owl:minCardinality")
    maximum: NonNegativeInt | None = Field(default=None, alias="owl:maxCardinality")
    exactly: NonNegativeInt | None = Field(default=None, alias="owl:cardinality")


class _Metadata(_Model):
    name: str | None = None
    description: str | None = None
    version: str | None = None
    namespace: str | None = None
    imports: _Ids = None


class _Document(_Model):
    metadata: _Metadata = _Metadata()
    classes: dict[str, _Class] = {}
    object_properties: dict[str, _Property] = Field(default={}, alias="objectProperties")
    datatype_properties: dict[str, _Property] = Field(default={}, alias="datatypeProperties")


def read_trustgraph(text: str, name: str, base: str) -> tuple[list[Triple], dict[str, str]]:
    """The triples and prefixes. A term with no `uri` goes in the ontology's namespace, or else under `base`."""
    try:
        document = _Document.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        where = f"{name}, at {'/'.join(map(str, fault['loc']))}" if fault["loc"] else name
        raise Error(f"{where}: {fault['msg']}. Give JSON-LD, or an ontology in TrustGraph's JSON.") from error
    if not (document.classes or document.object_properties or document.datatype_properties):
        raise Error(f"{name} is neither JSON-LD (no @context or @id) nor a TrustGraph ontology (no classes). Give one.")
    try:
        reader = _Reader(document, document.metadata.namespace or base)
        return list(reader.triples()), {"": reader.namespace.value}
    except ValueError as error:
        raise Error(f"{name} has a uri or namespace that is not an IRI ({error}). Correct the file.") from error


class _Reader:
    def __init__(self, document: _Document, iri: str) -> None:
        self._document = document
        self._iri = mend_iri(iri)
        self.namespace = mend_iri(iri if iri.endswith(("#", "/")) else iri + "#")
        self._properties = document.object_properties | document.datatype_properties

    def triples(self) -> Iterator[Triple]:
        document, metadata = self._document, self._document.metadata
        yield _link(self._iri, TYPE, OWL + "Ontology")
        yield from _texts(self._iri, RDFS + "label", metadata.name)
        yield from _texts(self._iri, RDFS + "comment", metadata.description)
        yield from _texts(self._iri, OWL + "versionInfo", metadata.version)
        yield from (_link(self._iri, OWL + "imports", iri) for iri in _listed(metadata.imports))
        for key, term in document.classes.items():
            node = self._node(key, term)
            yield from _describe(node, "Class", term)
            yield from self._links(node, SUBCLASS_OF, term.parent)
            yield from self._links(node, OWL + "equivalentClass", term.equivalents)
            yield from self._links(node, OWL + "disjointWith", term.disjoint)
        for key, definition in document.object_properties.items():
            yield from self._property(self._node(key, definition), "ObjectProperty", definition)
        for key, definition in document.datatype_properties.items():
            yield from self._property(self._node(key, definition), "DatatypeProperty", definition)

    def _property(self, node: NamedNode, kind: str, term: _Property) -> Iterator[Triple]:
        yield from _describe(node, kind, term)
        yield from self._links(node, DOMAIN, term.domain)
        yield from self._links(node, RANGE, term.range)
        for key in _listed(term.inverse):
            yield Triple(node, NamedNode(OWL + "inverseOf"), self._node(key, self._properties.get(key)))
        if term.functional or (not term.domain and 1 in (term.maximum, term.exactly)):
            yield _link(node, TYPE, OWL + "FunctionalProperty")
        if term.inverse_functional:
            yield _link(node, TYPE, OWL + "InverseFunctionalProperty")
        limits = {"minCardinality": term.minimum, "maxCardinality": term.maximum, "cardinality": term.exactly}
        for key in _listed(term.domain):
            for limit, count in limits.items():
                if count is not None:
                    restriction = BlankNode()
                    yield Triple(self._node(key, self._document.classes.get(key)), NamedNode(SUBCLASS_OF), restriction)
                    yield _link(restriction, TYPE, OWL + "Restriction")
                    yield _link(restriction, OWL + "onProperty", node.value)
                    number = Literal(str(count), datatype=NamedNode(XSD + "nonNegativeInteger"))
                    yield Triple(restriction, NamedNode(OWL + limit), number)

    def _links(self, node: NamedNode, predicate: str, keys: _Ids) -> Iterator[Triple]:
        for key in _listed(keys):
            yield Triple(node, NamedNode(predicate), self._node(key, self._document.classes.get(key)))

    def _node(self, key: str, term: _Element | None) -> NamedNode:
        prefix, _, rest = key.partition(":")
        if term and term.uri:
            return mend_iri(term.uri)
        if rest and (prefix in PREFIXES or prefix in ("http", "https", "urn")):
            return mend_iri(PREFIXES[prefix] + rest if prefix in PREFIXES else key)
        return NamedNode(self.namespace.value + quote(key))


def _describe(node: NamedNode, kind: str, term: _Element) -> Iterator[Triple]:
    yield _link(node, TYPE, OWL + kind)
    yield from _texts(node, RDFS + "label", term.label)
    yield from _texts(node, RDFS + "comment", term.comment)
    yield from _texts(node, DCTERMS + "identifier", term.identifier)


def _link(subject: NamedNode | BlankNode, predicate: str, iri: str) -> Triple:
    return Triple(subject, NamedNode(predicate), mend_iri(iri))


def _texts(subject: NamedNode, predicate: str, written: str | list[_Text] | None) -> list[Triple]:
    texts = [_Text(value=written)] if isinstance(written, str) else written or []
    return [Triple(subject, NamedNode(predicate), text_literal(text.value, text.lang)) for text in texts if text.value]


def _listed(keys: _Ids) -> list[str]:
    return list(filter(None, [keys] if isinstance(keys, str) else keys or ()))


def write_trustgraph(ontology: Ontology, name: str, iri: str | None, labels: dict[str, list[Literal]]) -> str:
    """The format has room for one parent, domain and range, so more are weakened to the nearest that it can hold."""
    writer = _Writer(ontology, labels)
    properties = ontology.properties.values()
    document = _Document(
        metadata=_Metadata(name=name, namespace=iri),
        classes={writer.ids[term.iri]: writer.of_class(term) for term in ontology.classes.values()},
        objectProperties={writer.ids[term.iri]: writer.of_property(term) for term in properties if term.takes_entities},
        datatypeProperties={
            writer.ids[term.iri]: writer.of_property(term) for term in properties if not term.takes_entities
        },
    )
    return document.model_dump_json(by_alias=True, exclude_none=True, indent=2) + "\n"


class _Writer:
    def __init__(self, ontology: Ontology, labels: dict[str, list[Literal]]) -> None:
        self._ontology = ontology
        self._labels = labels
        self.ids = _unique_ids([*ontology.classes.values(), *ontology.properties.values()])

    def of_class(self, term: Class) -> _Class:
        written = _Class(uri=term.iri, type="owl:Class")
        self._name(written, term)
        written.parent = self._narrowest(term.parents)
        written.equivalents = sorted(self.ids[iri] for iri in term.equivalents) or None
        written.disjoint = sorted(self.ids[iri] for iri in term.disjoint) or None
        return written

    def of_property(self, term: Property) -> _Property:
        written = _Property(uri=term.iri, type="owl:ObjectProperty" if term.takes_entities else "owl:DatatypeProperty")
        self._name(written, term)
        written.domain, written.range = self._covering(term.domain), self._covering(term.range)
        if not term.takes_entities:
            datatype, *others = {values.datatype for values in term.values}
            written.range = "xsd:" + (local_name(datatype) if datatype.startswith(XSD) and not others else "string")
        written.inverse = min((self.ids[iri] for iri in term.inverses), default=None)
        written.functional, written.inverse_functional = term.functional or None, term.inverse_functional or None
        if len(term.domain) == 1 and len(term.domain[0]) == 1:
            limits = [
                r for r in self._ontology.restrictions(term.domain[0]) if r.property == term.iri and not r.inverse
            ]
            written.minimum = max((limit.minimum for limit in limits), default=0) or None
            unqualified = (limit.maximum for limit in limits if not limit.has_filler())
            written.maximum = min((maximum for maximum in unqualified if maximum is not None), default=None)
        return written

    def _name(self, written: _Element, term: Term) -> None:
        labels = self._labels.get(term.iri) or [Literal(term.label)]
        written.label = [_Text(value=label.value, lang=label.language or "en") for label in labels]
        written.comment = term.description or None

    def _covering(self, requirement: Requirement) -> str | None:
        """The narrowest one class that everything which meets the requirement belongs to."""
        shared = (frozenset.intersection(*map(self._ontology.ancestors, group)) for group in requirement)
        return self._narrowest(iri for ancestors in shared for iri in ancestors)

    def _narrowest(self, iris: Iterable[str]) -> str | None:
        classes = self._ontology.classes
        best = min(self._ontology.most_specific(iris), key=lambda iri: (classes[iri].borrowed, iri), default=None)
        return self.ids[best] if best else None


def _unique_ids(terms: Iterable[Term]) -> dict[str, str]:
    """Local names, or the whole IRI for a term whose local name is taken."""
    owners: dict[str, str] = {}
    for term in sorted(terms, key=lambda term: (term.borrowed, term.iri)):
        if owners.setdefault(local_name(term.iri), term.iri) != term.iri:
            owners[term.iri] = term.iri
    return {iri: key for key, iri in owners.items()}
