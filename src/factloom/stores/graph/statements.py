"""What the record's claims are as RDF: facts with their closure, entities, and provenance."""

import json
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import chain, islice
from urllib.parse import quote

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad, RdfFormat, parse

from factloom.facts.claims import TYPE, Edge
from factloom.namespaces import FACTLOOM, OWL, PROV, RDF, RDFS, SKOS, XSD
from factloom.stores.citations import Citations
from factloom.stores.directory import Directory
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.record import Record

PROVENANCE = NamedNode(FACTLOOM + "provenance")
UNCHECKED = NamedNode(FACTLOOM + "unchecked")
_CLAIMS_AT_ONCE = 2000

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


# JSON's strings are also those of N-Quads.
_text = json.JSONEncoder(ensure_ascii=False).encode


def _node(name: str) -> str:
    return name if name.startswith("_:") else f"<{name}>"


def _object(edge: Edge) -> str:
    _, _, object, datatype = edge
    if not datatype:
        return _node(object)
    return _text(object) + (datatype if datatype.startswith("@") else f"^^<{datatype}>")


def _parsed(lines: Iterable[str]) -> Iterator[Quad]:
    return parse("".join(lines), RdfFormat.N_QUADS, lenient=True)


class Statements:
    """The same quad can come more than once. Quads are written as text and parsed, the quickest way to make them."""

    def __init__(self, record: Record, provenance: bool = True, ontology: bool = True) -> None:
        self._record = record
        self._base = record.state().base_iri
        self._with_provenance = provenance
        self._with_ontology = ontology
        self._directory = Directory(record)
        self._ontology = self._directory.ontology
        self._citations = Citations(record)
        self._source_iri = cache(lambda id: source_iri(self._base, self._citations.source(id).edition.name))
        self._agent = cache(self._agent_of)
        self._described: set[tuple[str, str] | int] = set()

    def of(self, claims: Iterable[StoredClaim]) -> Iterator[Quad]:
        remaining = iter(claims)
        batches = iter(lambda: list(islice(remaining, _CLAIMS_AT_ONCE)), [])
        return chain.from_iterable(_parsed(self._lines(batch)) for batch in batches)

    def of_tables(self) -> Iterator[Quad]:
        """The sources of rows, which a row's URI leads to whether or not the rows are facts."""
        ids = self._record.tables.source_names() if self._with_provenance else ()
        return _parsed(line for id in ids for line in self._source(id))

    def _lines(self, claims: Iterable[StoredClaim]) -> Iterator[str]:
        for claim in claims:
            if claim.status not in ("accepted", "unchecked"):
                continue
            from_ontology = claim.loaded and self._citations.source(claim.source).edition.kind == "ontology"
            if from_ontology and not self._with_ontology:
                continue
            graph = "" if claim.status == "accepted" else str(UNCHECKED)
            subject, object = _node(claim.edge.subject), _object(claim.edge)
            yield from self._closure(subject, claim.edge, object, graph)
            for node in () if claim.loaded else claim.edge.nodes:
                if (node, graph) not in self._described:
                    yield from self._entity(node, graph)
            if self._with_provenance and not from_ontology:
                if claim.source not in self._described:
                    yield from self._source(claim.source)
                yield self._provenance(claim, subject, object)

    def _closure(self, subject: str, edge: Edge, object: str, graph: str) -> Iterator[str]:
        if edge.predicate == TYPE and not edge.datatype:
            for above in self._ontology.ancestors(edge.object):
                yield f"{subject} <{TYPE}> {_node(above)} {graph}.\n"
            return
        for predicate, backwards in self._ontology.implied((edge.predicate, False)):
            if not backwards:
                yield f"{subject} <{predicate}> {object} {graph}.\n"
            elif not edge.datatype:
                yield f"{object} <{predicate}> {subject} {graph}.\n"

    def _entity(self, name: str, graph: str) -> Iterator[str]:
        self._described.add((name, graph))
        node, profile = _node(name), self._directory.profile(name)
        for above in self._ontology.closure(profile.types):
            yield f"{node} <{TYPE}> {_node(above)} {graph}.\n"
        if not profile.declared:
            yield f"{node} <{RDFS}label> {_text(profile.label)} {graph}.\n"
        for merged in profile.merged_names:
            yield f"{node} <{SKOS}altLabel> {_text(merged)} {graph}.\n"
        for alias in profile.aliases:
            yield f"{node} <{OWL}sameAs> <{alias}> {graph}.\n"

    def _provenance(self, claim: StoredClaim, subject: str, object: str) -> str:
        source = self._source_iri(claim.source)
        if claim.loaded:
            # A graph named after the source costs one quad a statement, where a description would cost twelve.
            return f"{subject} <{claim.edge.predicate}> {object} <{source}> .\n"
        evidence = self._citations.evidence(claim)
        digest = blake2b(repr((source, *claim.edge, claim.start, claim.end)).encode(), digest_size=12)
        place, number = ("page", evidence.page) if evidence.page else ("line", evidence.line or 0)
        return _described_as(
            f"<{self._base}statement/{digest.hexdigest()}>",
            f"<{TYPE}> <{RDF}Statement>",
            f"<{TYPE}> <{PROV}Entity>",
            f"<{RDF}subject> {subject}",
            f"<{RDF}predicate> <{claim.edge.predicate}>",
            f"<{RDF}object> {object}",
            f"<{PROV}wasDerivedFrom> <{source}>",
            f"<{PROV}value> {_text(evidence.quote)}",
            f'<{FACTLOOM}confidence> "{round(claim.confidence, 3):g}"^^<{XSD}double>',
            f'<{FACTLOOM}start> "{evidence.start}"^^<{XSD}integer>',
            f'<{FACTLOOM}end> "{evidence.end}"^^<{XSD}integer>',
            f'<{FACTLOOM}{place}> "{number}"^^<{XSD}integer>',
            f"<{PROV}wasAttributedTo> {self._agent(claim.source)}",
        )

    def _source(self, id: int) -> Iterator[str]:
        self._described.add(id)
        name, extractor = self._citations.source(id).edition.name, self._citations.source(id).edition.extractor
        yield _described_as(f"<{self._source_iri(id)}>", f"<{TYPE}> <{PROV}Entity>", f"<{RDFS}label> {_text(name)}")
        if extractor:
            yield _described_as(self._agent(id), f"<{TYPE}> <{PROV}SoftwareAgent>", f"<{RDFS}label> {_text(extractor)}")

    def _agent_of(self, id: int) -> str:
        return f"<{self._base}extractor/{quote(self._citations.source(id).edition.extractor, safe='')}>"


def _described_as(node: str, *properties: str) -> str:
    end = f" {PROVENANCE} .\n"
    return "".join([f"{node} {property}{end}" for property in properties])
