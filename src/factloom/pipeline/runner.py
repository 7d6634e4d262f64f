"""The local runner: it takes inputs through reading, chunking and extraction, in this process."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import IO, Generic

from factloom.documents.chunks import split_chunks
from factloom.errors import Error
from factloom.extract.protocol import Cost, Extractor
from factloom.facts.claims import Edge
from factloom.ontology.files.rdf import parse_rdf
from factloom.pipeline.extraction import Encoding, Extracting, T, Work
from factloom.pipeline.inputs import Input, digest
from factloom.pipeline.publisher import Publisher
from factloom.pipeline.reporting import failing, fill_report
from factloom.pipeline.row_changes import withdrawing
from factloom.progress import Progress
from factloom.results import Report
from factloom.stores.record.sources import Edition
from factloom.stores.rows.store import RowStore

# Documents wait on disk, between reading and extraction, once they take more memory than this.
_SPOOL_BYTES = 64 << 20


@dataclass(frozen=True)
class Options:
    unchecked: bool = False
    max_tokens: int | None = None
    trial: bool = False
    """Store nothing, and put what would be accepted in the report."""
    sample: int | None = None
    """In a trial, how many chunks to take, and how many rows of each table to show."""
    replace: bool = False
    beside_tables: bool = False
    alone: bool = False
    """In a trial of rows, take no notice of what is stored."""


class Run(ABC, Generic[T]):
    """One `add` of documents. All are read before any is extracted, so that the cost is known at the start.

    Workers call the public steps one at a time, in place of `extract`.
    """

    encoding: Encoding[T]

    def __init__(
        self,
        rows: RowStore,
        extractor: Callable[[], Extractor[T]],
        progress: Progress,
        options: Options,
        report: Report,
    ) -> None:
        self._rows = rows
        self._record = rows.record
        self._settings = rows.settings
        self._make_extractor = extractor
        self._progress = progress
        self._options = options
        self._publisher = Publisher(rows)
        self._report = report
        self.overruled: set[Edge] = set()

    def extract(self, inputs: Sequence[Input]) -> Report:
        with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
            sizes = self._read_all(self.readable(inputs), spool)
            if sizes:
                spool.seek(0)
                self._extract_all(self._sampled((pickle.load(spool) for _ in sizes), sum(sizes)))
        return self._report if self._options.trial else fill_report(self._report, self._record, self.overruled)

    def readable(self, inputs: Sequence[Input]) -> Sequence[Input]:
        return inputs

    def cost(self, work: Work[T]) -> Cost:
        costs = [self.extractor.estimate(chunk) for chunk in work.chunks.values()]
        return Cost(sum(cost.seconds for cost in costs) / self.extractor.concurrency, sum(c.tokens for c in costs))

    @abstractmethod
    def _edition(self, name: str, content: str) -> Edition:
        """Of a document whose content has this digest."""

    @abstractmethod
    def _store(self, edition: Edition, work: Work[T]) -> None: ...

    @abstractmethod
    def _try(self, work: Work[T]) -> None:
        """Put in the report what storing would give."""

    def _read_all(self, inputs: Sequence[Input], spool: IO[bytes]) -> list[int]:
        """Load the RDF, whose individuals extractors use, and spool the documents. Returns their chunk counts."""
        if not self._options.trial:
            with self._publisher.change():  # Changed settings take effect even when no file has changed.
                pass
        sizes, seconds, tokens = [], 0.0, 0
        self._progress.started("Reading", len(inputs))
        for input in inputs:
            if input.is_rdf:
                self.load(input)
            elif work := self.read(input):
                cost = self.cost(work)
                seconds, tokens = seconds + cost.seconds, tokens + cost.tokens
                sizes.append(len(work.chunks))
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

    def load(self, input: Input) -> None:
        with failing(self._report, input.name):
            data = None if input.claimed else input.read()
            edition = Edition(input.name, "rdf", input.claimed or digest(data or b""))
            if self._options.trial or self._is_stored(edition):
                return
            triples, _ = parse_rdf(data or input.read(), input.name)
            with withdrawing(self._rows, [input.name]):
                self.overruled |= self._publisher.rdf(edition, triples)
            self._report.added.append(input.name)

    def read(self, input: Input) -> Work[T] | None:
        with failing(self._report, input.name):
            data = None if input.claimed else input.read()
            edition = self._edition(input.name, input.claimed or digest(data or b""))
            if not self._options.trial and self._is_stored(edition):
                return None
            document = input.document(data or input.read())
            if refusal := self.extractor.refusal(document.text):
                raise Error(refusal)
            self._report.notes += [f"{input.name}: {note}" for note in document.notes]
            return Work(edition, document, dict(enumerate(split_chunks(document.text, self._settings.chunk_size), 1)))
        return None

    def _is_stored(self, edition: Edition) -> bool:
        with self._record.database.reading():
            stored = self._record.sources.named(edition.name)
        if unchanged := stored is not None and stored.edition == edition:
            self._report.unchanged.append(edition.name)
        return unchanged

    def _sampled(self, documents: Iterable[Work[T]], total: int) -> Iterator[Work[T]]:
        """The chunks of a sample are spread evenly, since documents tend to open with titles and contents."""
        count, offset = self._options.sample, 0
        chosen = {int((index + 0.5) * total / count) + 1 for index in range(min(count, total))} if count else None
        for work in documents:
            size = len(work.chunks)
            if count and chosen and count < total:
                work.chunks = {number: chunk for number, chunk in work.chunks.items() if offset + number in chosen}
            offset += size
            yield work

    def _extract_all(self, documents: Iterable[Work[T]]) -> None:
        trial = self._options.trial
        extracting = Extracting(
            self._record, self.extractor, self.encoding, self._progress, self._options.max_tokens, not trial
        )
        for work in extracting.run(documents):
            self._report.failed += sorted(work.failed, key=lambda failure: failure.chunk or 0)
            if not trial:
                self.publish(work)
            elif work.results:
                self._try(work)
        self._report.tokens += extracting.tokens

    def publish(self, work: Work[T]) -> None:
        name = work.edition.name
        with self._record.database.reading():
            stored = self._record.sources.named(name)
        resumes = stored is None or stored.edition == work.edition._replace(complete=False)
        if work.failed and not resumes:
            self._report.notes.append(f"{name} keeps what it gave earlier until all its chunks are done.")
        elif work.results or not work.failed:
            self._store(work.edition._replace(complete=not work.failed), work)

    def _forget_old_chunks(self, work: Work[T]) -> None:
        if not work.failed:
            self._record.sources.keep_extractions(work.edition.name, work.keys)

    @cached_property
    def extractor(self) -> Extractor[T]:
        return self._make_extractor()


def _spool(work: Work[T], spool: IO[bytes]) -> None:
    try:
        pickle.dump(work, spool)
    except OSError as error:
        raise Error(f"The temporary folder has no room ({error.strerror}). Free some, or set TMPDIR.") from error
