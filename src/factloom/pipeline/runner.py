"""The local runner: it takes inputs through reading, chunking, extraction and the gate, in this process."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import IO

from factloom.documents.chunks import split_chunks
from factloom.errors import Error
from factloom.extract.protocol import Candidate, Extractor
from factloom.facts.claims import Edge, Proposal
from factloom.ontology.rdf import parse_rdf
from factloom.pipeline.extraction import Extracting, Work
from factloom.pipeline.inputs import Input, digest
from factloom.pipeline.publisher import ONTOLOGY, Publisher
from factloom.pipeline.reporting import fill_report
from factloom.progress import Progress
from factloom.results import Failure, Report
from factloom.settings import Settings
from factloom.stores.facts import FactReader
from factloom.stores.record.encoding import dump_candidates
from factloom.stores.record.record import Record
from factloom.stores.record.sources import Edition, Kind

# Documents wait on disk, between reading and extraction, once they take more memory than this.
_SPOOL_BYTES = 64 << 20


@dataclass(frozen=True)
class Options:
    unchecked: bool = False
    max_tokens: int | None = None
    trial: bool = False
    """Store nothing, and put the facts that would be accepted in the report."""
    sample: int | None = None
    """In a trial, how many chunks to take."""


class Run:
    """One `add`. All files are read before any is extracted, so that the cost is known at the start."""

    def __init__(
        self,
        record: Record,
        settings: Settings,
        extractor: Callable[[], Extractor],
        progress: Progress,
        options: Options,
    ) -> None:
        self._record = record
        self._settings = settings
        self._make_extractor = extractor
        self._progress = progress
        self._options = options
        self._publisher = Publisher(record, settings)
        self._report = Report()
        self._overruled: set[Edge] = set()

    def extract(self, inputs: Sequence[Input]) -> Report:
        self._begin(inputs)
        with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
            sizes = self._read_all(inputs, spool)
            if sizes:
                spool.seek(0)
                self._extract_all(self._sampled((pickle.load(spool) for _ in sizes), sum(sizes)))
        return self._report if self._options.trial else fill_report(self._report, self._record, self._overruled)

    def judge(self, input: Input, candidates: Sequence[Candidate]) -> Report:
        """Take the user's own candidates in place of an extractor's."""
        self._begin([input])
        data = input.read()
        edition = Edition(input.name, self._kind, digest(data), digest(dump_candidates(candidates).encode()), "user")
        with self._publisher.change():
            if not self._is_stored(edition):
                self._overruled = self._publisher.document(edition, input.document(data), [*map(Proposal, candidates)])
                self._record.sources.keep_extractions(input.name, ())
                self._report.added.append(input.name)
        return fill_report(self._report, self._record, self._overruled)

    def _begin(self, inputs: Sequence[Input]) -> None:
        if any(input.name == ONTOLOGY for input in inputs):
            raise Error(f"The source name {ONTOLOGY!r} is reserved. Choose another.")
        with self._record.database.reading():
            self._ontology_digest = self._record.state().ontology_digest
        if self._options.unchecked and self._ontology_digest:
            raise Error("This collection has an ontology, so its facts are checked. Use another for unchecked ones.")
        if not (self._options.unchecked or self._ontology_digest or all(input.is_rdf for input in inputs)):
            raise Error(
                f"The collection {self._record.collection!r} has no ontology to check facts against. Add one with "
                "`factloom ontology add FILE`, or ask for unchecked extraction with `--unchecked`."
            )

    def _read_all(self, inputs: Sequence[Input], spool: IO[bytes]) -> list[int]:
        """Load the RDF, whose individuals extractors use, and spool the documents. Returns their chunk counts."""
        if not self._options.trial:
            with self._publisher.change():  # Changed settings take effect even when no file has changed.
                pass
        sizes, seconds, tokens = [], 0.0, 0
        self._progress.started("Reading", len(inputs))
        for input in inputs:
            if input.is_rdf:
                self._load(input)
            elif work := self._read(input, self._recipe):
                costs = [self._extractor.estimate(chunk) for chunk in work.chunks.values()]
                seconds += sum(cost.seconds for cost in costs) / self._extractor.concurrency
                tokens += sum(cost.tokens for cost in costs)
                sizes.append(len(costs))
                _spool(work, spool)
            self._progress.advanced(input.name)
        if chunks := sum(sizes):
            share = min(self._options.sample or chunks, chunks) / chunks
            self._progress.estimated(round(chunks * share), seconds * share, round(tokens * share))
            self._progress.started("Extracting", round(chunks * share))
            if self._options.sample:
                whole = f"{chunks:,} chunks, about {seconds / 60:,.0f} min" + (
                    f" and {tokens:,} tokens" if tokens else ""
                )
                self._report.notes.append(f"This was a trial, and nothing was stored. The whole job is {whole}.")
        return sizes

    def _load(self, input: Input) -> None:
        try:
            data = input.read()
            edition = Edition(input.name, "rdf", digest(data))
            if self._options.trial or self._is_stored(edition):
                return
            triples, _ = parse_rdf(data, input.name)
            self._overruled |= self._publisher.rdf(edition, triples)
            self._report.added.append(input.name)
        except Error as error:
            self._report.failed.append(Failure(input.name, str(error)))

    def _read(self, input: Input, recipe: str) -> Work | None:
        try:
            data = input.read()
            edition = Edition(input.name, self._kind, digest(data), recipe, self._extractor.name)
            if not self._options.trial and self._is_stored(edition):
                return None
            document = input.document(data)
            if refusal := self._extractor.refusal(document.text):
                raise Error(refusal)
        except Error as error:
            self._report.failed.append(Failure(input.name, str(error)))
            return None
        self._report.notes += [f"{input.name}: {note}" for note in document.notes]
        return Work(edition, document, dict(enumerate(split_chunks(document.text, self._settings.chunk_size), 1)))

    def _is_stored(self, edition: Edition) -> bool:
        with self._record.database.reading():
            stored = self._record.sources.named(edition.name)
        if unchanged := stored is not None and stored.edition == edition:
            self._report.unchanged.append(edition.name)
        return unchanged

    def _sampled(self, documents: Iterable[Work], total: int) -> Iterator[Work]:
        """The chunks of a sample are spread evenly, since documents tend to open with titles and contents."""
        count, offset = self._options.sample, 0
        chosen = {int((index + 0.5) * total / count) + 1 for index in range(min(count, total))} if count else None
        for work in documents:
            size = len(work.chunks)
            if count and chosen and count < total:
                work.chunks = {number: chunk for number, chunk in work.chunks.items() if offset + number in chosen}
            offset += size
            yield work

    def _extract_all(self, documents: Iterable[Work]) -> None:
        trial = self._options.trial
        extracting = Extracting(self._record, self._extractor, self._progress, self._options.max_tokens, not trial)
        for work in extracting.run(documents):
            self._report.failed += sorted(work.failed, key=lambda failure: failure.chunk or 0)
            if not trial:
                self._publish(work)
            elif work.results:
                self._try(work)
        self._report.tokens = extracting.tokens

    def _publish(self, work: Work) -> None:
        name = work.edition.name
        with self._publisher.change():
            stored = self._record.sources.named(name)
            resumes = stored is None or stored.edition == work.edition._replace(complete=False)
            if work.failed and not resumes:
                self._report.notes.append(f"{name} keeps its earlier facts until all its chunks are done.")
            elif work.results or not work.failed:
                edition = work.edition._replace(complete=not work.failed)
                self._overruled |= self._publisher.document(edition, work.document, work.proposals)
                self._report.added.append(name)
            if not work.failed:
                self._record.sources.keep_extractions(name, work.keys)

    def _try(self, work: Work) -> None:
        with self._publisher.change(keep=False):
            self._publisher.document(work.edition, work.document, work.proposals)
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
    def _extractor(self) -> Extractor:
        return self._make_extractor()

    @cached_property
    def _recipe(self) -> str:
        return digest(f"{self._ontology_digest} {self._extractor.fingerprint} {self._settings.chunk_size}".encode())


def _spool(work: Work, spool: IO[bytes]) -> None:
    try:
        pickle.dump(work, spool)
    except OSError as error:
        raise Error(f"The temporary folder has no room ({error.strerror}). Free some, or set TMPDIR.") from error
