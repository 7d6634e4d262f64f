"""Documents to facts, through the gate."""

from collections.abc import Sequence
from functools import cached_property

from factloom.errors import Error
from factloom.facts.candidates import Candidate
from factloom.facts.claims import Proposal
from factloom.pipeline.extraction import Encoding, Work
from factloom.pipeline.inputs import Input, digest
from factloom.pipeline.reporting import fill_report
from factloom.pipeline.row_changes import withdrawing
from factloom.pipeline.runner import Run
from factloom.results import Failure, Report
from factloom.stores.facts import FactReader
from factloom.stores.record.encoding import dump_candidates, load_candidates
from factloom.stores.record.sources import Edition, Kind


class FactRun(Run[Candidate]):
    encoding = Encoding[Candidate](dump_candidates, load_candidates)

    def judge(self, input: Input, candidates: Sequence[Candidate]) -> Report:
        """Take the user's own candidates in place of an extractor's."""
        self.readable([input])
        data = input.read()
        edition = Edition(input.name, self._kind, digest(data), digest(dump_candidates(candidates).encode()), "user")
        unchanged = self._is_stored(edition)
        with withdrawing(self._rows, [input.name]):
            if not unchanged:
                self.overruled = self._publisher.document(edition, input.document(data), [*map(Proposal, candidates)])
                self._record.sources.keep_extractions(input.name, ())
                self._report.added.append(input.name)
        return fill_report(self._report, self._record, self.overruled)

    def readable(self, inputs: Sequence[Input]) -> Sequence[Input]:
        """Documents need an ontology. That is no reason to turn down the tables that came with them."""
        if self._options.unchecked and self._ontology_digest:
            raise Error("This collection has an ontology, so its facts are checked. Use another for unchecked ones.")
        if self._options.unchecked or self._ontology_digest or all(input.is_rdf for input in inputs):
            return inputs
        reason = (
            f"The collection {self._record.collection!r} has no ontology to check facts against. Add one with "
            "`factloom ontology add FILE`, or ask for unchecked extraction with `--unchecked`."
        )
        if not self._options.beside_tables:
            raise Error(reason)
        self._report.failed += [Failure(input.name, reason) for input in inputs if not input.is_rdf]
        return [input for input in inputs if input.is_rdf]

    def _edition(self, name: str, content: str) -> Edition:
        recipe = f"{self._ontology_digest} {self.extractor.fingerprint} {self._settings.chunk_size}"
        return Edition(name, self._kind, content, digest(recipe.encode()), self.extractor.name)

    def _store(self, edition: Edition, work: Work[Candidate]) -> None:
        with withdrawing(self._rows, [edition.name]):
            self.overruled |= self._publisher.document(edition, work.document, _proposals(work))
            self._forget_old_chunks(work)
        self._report.added.append(edition.name)

    def _try(self, work: Work[Candidate]) -> None:
        with self._publisher.change(keep=False):
            self._publisher.document(work.edition, work.document, _proposals(work))
            outcome = fill_report(Report(added=[work.edition.name]), self._record, ())
            source = self._record.sources.named(work.edition.name)
            claims = self._record.claims.of_source(source.id) if source else ()
            sample = FactReader(self._record).listed(claims, "unchecked" if self._options.unchecked else "accepted")
        self._report.sample += sample
        self._report.held += outcome.held
        self._report.rejected += outcome.rejected

    @property
    def _kind(self) -> Kind:
        return "unchecked" if self._options.unchecked else "document"

    @cached_property
    def _ontology_digest(self) -> str:
        with self._record.database.reading():
            return self._record.state().ontology_digest


def _proposals(work: Work[Candidate]) -> list[Proposal]:
    return [Proposal(candidate, (chunk.start, chunk.end)) for chunk, candidate in work.found]
