"""Runs an extractor over chunks: several at once, never twice, and within a token cap."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from factloom.documents.chunks import Chunk
from factloom.documents.document import Document
from factloom.errors import ChunkFailed
from factloom.extract.protocol import Extraction, Extractor, Job
from factloom.progress import Progress
from factloom.results import Failure
from factloom.stores.directory import Directory
from factloom.stores.record.record import Record
from factloom.stores.record.sources import Edition
from factloom.telemetry import measured, tally_cache

T = TypeVar("T")


@dataclass(frozen=True)
class Encoding(Generic[T]):
    """How what an extractor gave for a chunk is kept in the record."""

    dump: Callable[[Sequence[T]], str]
    load: Callable[[str], Sequence[T]]


@dataclass
class Work(Generic[T]):
    """A document on its way through extraction. Chunks are numbered from 1."""

    edition: Edition
    document: Document
    chunks: dict[int, Chunk]
    results: dict[int, Sequence[T]] = field(default_factory=dict)
    keys: set[str] = field(default_factory=set)
    failed: list[Failure] = field(default_factory=list)

    @property
    def found(self) -> list[tuple[Chunk, T]]:
        return [(self.chunks[number], one) for number in sorted(self.results) for one in self.results[number]]


def prepare(record: Record, directory: Directory, extractor: Extractor[T], chunk: Chunk) -> tuple[Job[T], str | None]:
    """The job for a chunk, and its result if the record has that."""
    with record.database.reading():
        individuals = directory.individuals_in(f"{chunk.heading}\n{chunk.text}")
    job = extractor.prepare(chunk, individuals)
    with record.database.reading():
        stored = record.sources.extraction(job.key)
    tally_cache("extractions", stored is not None)
    return job, stored


def capped(cap: int, spent: int, needed: int) -> str:
    return (
        f"Stopped at the cap of {cap:,} tokens: {spent:,} are spent, and the next chunk needs about {needed:,}. "
        "Run the command again to go on from here."
    )


class _Call(NamedTuple, Generic[T]):
    work: Work[T]
    number: int
    key: str
    tokens: int


class Extracting(Generic[T]):
    """Each result is saved as it comes, unless this is a trial, so that an interrupted job goes on where it was."""

    def __init__(
        self,
        record: Record,
        extractor: Extractor[T],
        encoding: Encoding[T],
        progress: Progress,
        cap: int | None,
        keep: bool,
    ) -> None:
        self.tokens = 0
        self._record = record
        self._extractor = extractor
        self._encoding = encoding
        self._progress = progress
        self._cap = cap
        self._keep = keep
        self._running: dict[Future[Extraction[T]], _Call[T]] = {}
        self._stopped: str | None = None
        self._pool = ThreadPoolExecutor(extractor.concurrency)

    def run(self, documents: Iterable[Work[T]]) -> Iterator[Work[T]]:
        """Gives each document back, in order, when nothing more will be done for it."""
        with self._record.database.reading():
            directory = Directory(self._record)
        started: deque[Work[T]] = deque()
        try:
            for work in documents:
                for number in work.chunks:
                    self._wait_until(self._extractor.concurrency - 1)
                    while started and not any(call.work is started[0] for call in self._running.values()):
                        yield started.popleft()
                    if self._stopped or not self._start(work, number, directory):
                        work.failed.append(Failure(work.edition.name, self._stopped or "", number))
                        break
                started.append(work)
            self._wait_until(0)
            yield from started
        finally:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def _start(self, work: Work[T], number: int, directory: Directory) -> bool:
        chunk = work.chunks[number]
        job, stored = prepare(self._record, directory, self._extractor, chunk)
        call = _Call(work, number, job.key, self._extractor.estimate(chunk).tokens)
        if stored is not None:
            self._finish(call, self._encoding.load(stored))
        elif self._affordable(call.tokens):
            self._running[self._pool.submit(copy_context().run, measured("extract")(job.run))] = call
        return not self._stopped

    def _affordable(self, tokens: int) -> bool:
        while self._cap is not None and self._promised() + tokens > self._cap:
            if not self._running:
                self._stopped = capped(self._cap, self.tokens, tokens)
                return False
            self._wait_until(len(self._running) - 1)
        return True

    def _promised(self) -> int:
        return self.tokens + sum(call.tokens for call in self._running.values())

    def _wait_until(self, running: int) -> None:
        while len(self._running) > running:
            for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                self._collect(self._running.pop(future), future)

    def _collect(self, call: _Call[T], future: Future[Extraction[T]]) -> None:
        try:
            extraction = future.result()
        except ChunkFailed as failure:
            self.tokens += failure.tokens
            call.work.failed.append(Failure(call.work.edition.name, f"Chunk {call.number}: {failure}", call.number))
            self._progress.advanced(call.work.edition.name)
        else:
            self.tokens += extraction.tokens
            self._finish(call, extraction.candidates)

    def _finish(self, call: _Call[T], candidates: Sequence[T]) -> None:
        if self._keep:
            with self._record.database.writing():
                self._record.sources.save_extraction(call.work.edition.name, call.key, self._encoding.dump(candidates))
        call.work.results[call.number] = candidates
        call.work.keys.add(call.key)
        self._progress.advanced(call.work.edition.name)
