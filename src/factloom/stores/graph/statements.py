"""What the record's claims are as RDF: facts with their closure, entities, and provenance."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from hashlib import blake2b
from urllib.parse import quote

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad

from factloom.facts.claims import TYPE, Edge
from factloom.namespaces import FACTLOOM, OWL, PROV, RDF, RDFS, SKOS
from factloom.stores.citations import Citations
from factloom.stores.directory import Directory
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.record import Record

PROVENANCE = NamedNode(FACTLOOM + "provenance")
UNCHECKED = NamedNode(FACTLOOM + "unchecked")
DEFAULT = DefaultGraph()

Graph = NamedNode | DefaultGraph
Term = NamedNode | BlankNode | Literal


@lru_cache(maxsize=65536)
def resource(name: str) -> NamedNode | BlankNode:
    return BlankNode(name[2:]) if name.startswith("_:") else iri(name)


@lru_cache(maxsize=4096)
def iri(name: str) -> NamedNode:
    return NamedNode(name)


def source_iri(base: str, name: str) -> str:
    return f"{base}source/{quote(name, safe='')}"


def _object(edge: Edge) -> Term:
    if edge.datatype.startswith("@"):
        return Literal(edge.object, language=edge.datatype[1:])
    return Literal(edge.object, datatype=iri(edge.datatype)) if edge.datatype else resource(edge.object)


class Statements:
    """The same quad can come more than once."""

    def __init__(self, record: Record, provenance: bool = True, ontology: bool = True) -> None:
        self._record = record
        self._base = record.state().base_iri
        self._with_provenance = provenance
        self._with_ontology = ontology
        self._directory = Directory(record)
        self._ontology = self._directory.ontology
        self._citations = Citations(record)
        self._source_node = cache(lambda id: NamedNode(source_iri(self._base, self._citations.source(id).edition.name)))
        self._described: set[tuple[str | int, Graph]] = set()

    def of(self, claims: Iterable[StoredClaim]) -> Iterator[Quad]:
        for claim in claims:
            if claim.status not in ("accepted", "unchecked"):
                continue
            from_ontology = claim.loaded and self._citations.source(claim.source).edition.kind == "ontology"
            if from_ontology and not self._with_ontology:
                continue
            graph = DEFAULT if claim.status == "accepted" else UNCHECKED
            subject, object = resource(claim.edge.subject), _object(claim.edge)
            yield from self._closure(subject, claim.edge, object, graph)
            if not claim.loaded:
                for node in claim.edge.nodes:
                    yield from self._entity(node, graph)
            if self._with_provenance and not from_ontology:
                yield from self._provenance(claim, subject, object)

    def of_tables(self) -> Iterator[Quad]:
        """The sources of rows, which a row's URI leads to whether or not the rows are facts."""
        for id in self._record.tables.source_names() if self._with_provenance else ():
            yield from self._source(id)

    def _closure(self, subject: NamedNode | BlankNode, edge: Edge, object: Term, graph: Graph) -> Iterator[Quad]:
        if edge.predicate == TYPE and not edge.datatype:
            for above in self._ontology.ancestors(edge.object):
                yield Quad(subject, iri(TYPE), resource(above), graph)
            return
        for predicate, backwards in self._ontology.implied((edge.predicate, False)):
            if not backwards:
                yield Quad(subject, iri(predicate), object, graph)
            elif not isinstance(object, Literal):
                yield Quad(object, iri(predicate), subject, graph)

    def _entity(self, name: str, graph: Graph) -> Iterator[Quad]:
        if (name, graph) in self._described:
            return
        self._described.add((name, graph))
        node, profile = resource(name), self._directory.profile(name)
        for above in self._ontology.closure(profile.types):
            yield Quad(node, iri(TYPE), resource(above), graph)
        if not profile.declared:
            yield Quad(node, iri(RDFS + "label"), Literal(profile.label), graph)
        for merged in profile.merged_names:
            yield Quad(node, iri(SKOS + "altLabel"), Literal(merged), graph)
        for alias in profile.aliases:
            yield Quad(node, iri(OWL + "sameAs"), NamedNode(alias), graph)

    def _provenance(self, claim: StoredClaim, subject: NamedNode | BlankNode, object: Term) -> Iterator[Quad]:
        source = self._source_node(claim.source)
        yield from self._source(claim.source)
        if claim.loaded:
            # A graph named after the source costs one quad a statement, where a description would cost twelve.
            yield Quad(subject, iri(claim.edge.predicate), object, source)
            return
        evidence = self._citations.evidence(claim)
        digest = blake2b(repr((source.value, *claim.edge, claim.start, claim.end)).encode(), digest_size=12)
        node = NamedNode(f"{self._base}statement/{digest.hexdigest()}")
        place = ("page", evidence.page) if evidence.page else ("line", evidence.line)
        description: list[tuple[str, Term]] = [
            (TYPE, iri(RDF + "Statement")),
            (TYPE, iri(PROV + "Entity")),
            (RDF + "subject", subject),
            (RDF + "predicate", iri(claim.edge.predicate)),
            (RDF + "object", object),
            (PROV + "wasDerivedFrom", source),
            (PROV + "value", Literal(evidence.quote)),
            (FACTLOOM + "confidence", Literal(round(claim.confidence, 3))),
            (FACTLOOM + "start", Literal(evidence.start)),
            (FACTLOOM + "end", Literal(evidence.end)),
            (FACTLOOM + place[0], Literal(place[1] or 0)),
            (PROV + "wasAttributedTo", self._agent(claim.source)),
        ]
        yield from (Quad(node, iri(predicate), value, PROVENANCE) for predicate, value in description)

    def _source(self, id: int) -> Iterator[Quad]:
        if (id, PROVENANCE) in self._described:
            return
        self._described.add((id, PROVENANCE))
        node, source = self._source_node(id), self._citations.source(id)
        yield Quad(node, iri(TYPE), iri(PROV + "Entity"), PROVENANCE)
        yield Quad(node, iri(RDFS + "label"), Literal(source.edition.name), PROVENANCE)
        if source.edition.extractor:
            yield Quad(self._agent(id), iri(TYPE), iri(PROV + "SoftwareAgent"), PROVENANCE)
            yield Quad(self._agent(id), iri(RDFS + "label"), Literal(source.edition.extractor), PROVENANCE)

    def _agent(self, id: int) -> NamedNode:
        return iri(f"{self._base}extractor/{quote(self._citations.source(id).edition.extractor, safe='')}")
