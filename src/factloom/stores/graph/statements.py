"""What the record's claims are as RDF: the facts, and beside them their provenance."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import groupby
from urllib.parse import quote

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode

from factloom.facts.claims import TYPE, Edge
from factloom.namespaces import FACTLOOM, PROV, RDF, RDFS, XSD
from factloom.stores.citations import Citations
from factloom.stores.graph.closure import Closure, batched
from factloom.stores.graph.ntriples import Batch, quoted, write_term, write_triple
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.record import Record

PROVENANCE = NamedNode(FACTLOOM + "provenance")
UNCHECKED = NamedNode(FACTLOOM + "unchecked")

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


class Statements:
    """The same triple can come more than once."""

    def __init__(self, record: Record, provenance: bool = True) -> None:
        self._record = record
        self._base = record.state().base_iri
        self._with_provenance = provenance
        self._accepted, self._unchecked = Closure(record), Closure(record)
        self._citations = Citations(record)
        self._source_iri = cache(self._new_source_iri)
        self._agent_iri = cache(self._new_agent_iri)

    def all(self, with_ontology: bool = True) -> Iterator[Batch]:
        for edges in self._accepted.of_accepted(with_ontology):
            yield _batch("", edges)
        for edges in batched(self._record.claims.extracted_edges("unchecked")):
            yield _batch(str(UNCHECKED), self._unchecked.of_extracted(edges))
        yield from self._provenance(self._record.claims.all())
        yield from self.of_tables()

    def of(self, claims: Iterable[StoredClaim]) -> Iterator[Batch]:
        ordered = sorted(claims, key=lambda claim: claim.source)
        accepted = [claim for claim in ordered if claim.status == "accepted"]
        unchecked = [claim.edge for claim in ordered if claim.status == "unchecked"]
        yield _batch("", self._accepted.of_loaded([claim.edge for claim in accepted if claim.loaded]))
        yield _batch("", self._accepted.of_extracted([claim.edge for claim in accepted if not claim.loaded]))
        yield _batch(str(UNCHECKED), self._unchecked.of_extracted(unchecked))
        yield from self._provenance(ordered)

    def of_tables(self) -> Iterator[Batch]:
        """The sources of rows, which a row's URI leads to whether or not the rows are facts."""
        return map(self._source, self._record.tables.source_names() if self._with_provenance else ())

    def _provenance(self, claims: Iterable[StoredClaim]) -> Iterator[Batch]:
        """The claims come source by source."""
        if not self._with_provenance:
            return
        in_graph = (claim for claim in claims if claim.status in ("accepted", "unchecked"))
        for (source, loaded), its_claims in groupby(in_graph, lambda claim: (claim.source, claim.loaded)):
            if self._citations.source(source).edition.kind == "ontology":
                continue
            yield self._source(source)
            for batch in batched(its_claims):
                if loaded:
                    # A graph named after the source costs one quad a statement, where a description costs twelve.
                    yield _batch(self._source_iri(source), [claim.edge for claim in batch])
                else:
                    yield Batch(str(PROVENANCE), [triple for claim in batch for triple in self._statement(claim)])

    def _statement(self, claim: StoredClaim) -> list[str]:
        edge, source, evidence = claim.edge, self._source_iri(claim.source), self._citations.evidence(claim)
        digest = blake2b(repr((source.strip("<>"), *edge, claim.start, claim.end)).encode(), digest_size=12)
        place, number = ("page", evidence.page) if evidence.page else ("line", evidence.line or 0)
        return _described_as(
            f"<{self._base}statement/{digest.hexdigest()}>",
            f"<{TYPE}> <{RDF}Statement>",
            f"<{TYPE}> <{PROV}Entity>",
            f"<{RDF}subject> {write_term(edge.subject)}",
            f"<{RDF}predicate> <{edge.predicate}>",
            f"<{RDF}object> {write_term(edge.object, edge.datatype)}",
            f"<{PROV}wasDerivedFrom> {source}",
            f"<{PROV}value> {quoted(evidence.quote)}",
            f'<{FACTLOOM}confidence> "{round(claim.confidence, 3):g}"^^<{XSD}double>',
            f'<{FACTLOOM}start> "{evidence.start}"^^<{XSD}integer>',
            f'<{FACTLOOM}end> "{evidence.end}"^^<{XSD}integer>',
            f'<{FACTLOOM}{place}> "{number}"^^<{XSD}integer>',
            f"<{PROV}wasAttributedTo> {self._agent_iri(claim.source)}",
        )

    def _source(self, id: int) -> Batch:
        edition = self._citations.source(id).edition
        triples = _named(self._source_iri(id), "Entity", edition.name)
        if edition.extractor:
            triples += _named(self._agent_iri(id), "SoftwareAgent", edition.extractor)
        return Batch(str(PROVENANCE), triples)

    def _new_source_iri(self, id: int) -> str:
        return f"<{source_iri(self._base, self._citations.source(id).edition.name)}>"

    def _new_agent_iri(self, id: int) -> str:
        return f"<{self._base}extractor/{quote(self._citations.source(id).edition.extractor, safe='')}>"


def _batch(graph: str, edges: list[Edge]) -> Batch:
    return Batch(graph, list(map(write_triple, edges)))


def _named(node: str, prov_class: str, label: str) -> list[str]:
    return _described_as(node, f"<{TYPE}> <{PROV}{prov_class}>", f"<{RDFS}label> {quoted(label)}")


def _described_as(node: str, *properties: str) -> list[str]:
    return [f"{node} {property}" for property in properties]
