"""Every change to a collection's record. Each is one transaction, so a reader sees all of it or none."""

import gc
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pyoxigraph
from pyoxigraph import RdfFormat, Triple

from factloom.documents.document import Document
from factloom.facts.claims import Claim, Decision, Declared, Edge, Mention, Origin, Placed, Proposal
from factloom.names import name_key
from factloom.ontology.files.reading import merged_ntriples
from factloom.pipeline import loaded
from factloom.pipeline.mapped_rows import MappedRows
from factloom.pipeline.resolver import Resolver
from factloom.stores.directory import Directory
from factloom.stores.record.loads import stamp
from factloom.stores.record.sources import Edition
from factloom.stores.rows.store import RowStore

if TYPE_CHECKING:
    from factloom.facts.gate import Gate

# The source under which the ontologies' own statements are kept.
ONTOLOGY = "(the ontology)"


@contextmanager
def _without_collecting() -> Iterator[None]:
    """One source makes many small things that all live until it is stored. Looking them over takes a sixth longer."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class Publisher:
    def __init__(self, rows: RowStore) -> None:
        self._rows = rows
        self._record = rows.record
        self._settings = rows.settings

    @contextmanager
    def change(self, keep: bool = True) -> Iterator[None]:
        """A transaction in which the stored claims have been judged under the present settings."""
        with self._record.database.writing(keep):
            self._record.create()
            state, rules = self._record.state(), (self._settings.base_iri, self._settings.min_confidence)
            if (state.base_iri, state.min_confidence) != rules:
                self._record.judged_under(*rules)
                self._judge_all()
            yield

    def document(self, edition: Edition, document: Document, proposals: Sequence[Proposal]) -> set[Edge]:
        """Returns the statements, from any source, that it leaves overruled."""
        with self.change():
            source = self._record.sources.put(edition, document)
            return self._judge(source, proposals)

    @_without_collecting()
    def rdf(self, edition: Edition, triples: Iterable[Triple]) -> set[Edge]:
        document, statements = loaded.statements(triples)
        with self.change():
            source = self._record.sources.put(edition, document)
            edges = (edge for edge, _, _ in statements)
            individuals = loaded.individuals(edges, self._record.ontology(), self._settings.language)
            return self._replace(source, loaded=statements, individuals=individuals)

    def rows_changed(self, schemas: Collection[str] = ()) -> None:
        """Bring the facts of mapped rows into line with the rows. `schemas` have just changed, or their rows have."""
        with self.change():
            # Even a table that is not mapped is described in the graph's provenance.
            self._record.touch(())
            before = self._record.claims.mappings()
            if not before and not any(table.schema.class_name for table in self._record.tables.all().values()):
                return
            mapped = MappedRows(self._record, self._rows.view(), self._settings)
            mapped.check(schemas)
            now = mapped.fingerprints()
            for source in sorted(before.keys() | now.keys()):
                if before.get(source) != now.get(source):
                    self._map(source, mapped)
                    self._record.claims.set_mapping(source, now.get(source))

    def rename(self, old: str, new: str) -> None:
        with self.change():
            self._record.loads.forget([old], stamp(self._settings))
            self._record.sources.rename(old, new)
            self._record.start_epoch()

    def remove(self, names: Collection[str]) -> None:
        with self.change():
            self._record.loads.forget(names, stamp(self._settings))
            for name in names:
                if source := self._record.sources.named(name):
                    self._replace(source.id)
                self._record.sources.delete(name)
            self._purge_links()
            self._record.note_removal()

    @_without_collecting()
    def judge_again(self, source: int) -> None:
        """After review decisions on a source. Only the claims that they change are written."""
        stored = self._record.claims.proposals(source)
        claims = self._claims(source, stored)
        if [claim.proposal for claim in claims] == stored:
            Resolver(self._record, source).revise(self._record.claims.changed(source, claims))
        else:
            self._replace(source, claims)

    def gate(self, source: int, decisions: Mapping[str, Decision]) -> "Gate":
        from factloom.facts.gate import Gate, OpenGate

        directory, sources = Directory(self._record), self._record.sources
        gate_class = OpenGate if sources.numbered(source).edition.kind == "unchecked" else Gate
        text = sources.document(source).text
        return gate_class(text, directory.ontology, self._settings, directory.individuals, decisions)

    def follow_ontologies(self) -> None:
        """The ontologies have changed, so judge everything again. Call it inside `change`."""
        record = self._record
        text = merged_ntriples(record.ontology_files())
        document, statements = loaded.statements(quad.triple for quad in pyoxigraph.parse(text, RdfFormat.N_TRIPLES))
        source = record.sources.put(Edition(ONTOLOGY, "ontology", record.state().ontology_digest), document)
        record.claims.delete(source)
        record.claims.insert_loaded(source, statements, Origin.RDF)
        record.individuals.replace(source, ((one.iri, one.names) for one in record.ontology().individuals.values()))
        for stored in record.sources.all():
            if stored.edition.kind == "rdf":
                edges = (claim.edge for claim in record.claims.of_source(stored.id))
                individuals = loaded.individuals(edges, record.ontology(), self._settings.language)
                record.individuals.replace(stored.id, individuals)
        self._judge_all()

    @_without_collecting()
    def _map(self, source: int, mapped: MappedRows) -> None:
        document, statements, individuals = mapped.of_source(source)
        self._record.sources.put(self._record.sources.numbered(source).edition, document)
        self._replace(source, loaded=statements, individuals=individuals, origin=Origin.ROW)

    def _judge_all(self) -> None:
        self._record.claims.forget_verdicts()
        self._record.mentions.clear()
        for source in self._record.sources.all():
            if source.edition.kind in ("document", "unchecked"):
                self._judge_afresh(source.id)
        if self._record.tables.token():
            self.rows_changed()
        self._record.start_epoch()

    def _judge_afresh(self, source: int) -> set[Edge]:
        return self._judge(source, self._record.claims.proposals(source))

    @_without_collecting()
    def _judge(self, source: int, proposals: Sequence[Proposal]) -> set[Edge]:
        return self._replace(source, self._claims(source, proposals))

    def _claims(self, source: int, proposals: Sequence[Proposal]) -> list[Claim]:
        """What the gate makes of the proposals, and of reviewers' corrections."""
        if corrections := dict.fromkeys(self._record.decisions.corrections(source)):
            proposals = [*(proposal for proposal in proposals if proposal not in corrections), *corrections]
        return self.gate(source, self._record.decisions.of_source(source)).judge(proposals)

    def _replace(
        self,
        source: int,
        claims: Sequence[Claim] = (),
        loaded: Sequence[Placed] = (),
        individuals: Iterable[Declared] = (),
        origin: Origin = Origin.RDF,
    ) -> set[Edge]:
        resolver = Resolver(self._record, source)
        overruled = resolver.replace(claims, loaded, individuals, origin)
        return overruled.union(*map(self._judge_afresh, sorted(resolver.readers)))

    def _purge_links(self) -> None:
        """A link holds names, so it goes with the last source that has one of them."""

        def is_gone(mention: Mention) -> bool:
            key = name_key(mention.name)
            return not (self._record.mentions.named(key) or self._record.individuals.named(key))

        if dangling := [link for link in self._record.links.all() if is_gone(link.mention) or is_gone(link.other)]:
            Resolver(self._record).relink(dangling)
