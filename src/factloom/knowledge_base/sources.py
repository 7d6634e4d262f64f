"""The methods that add and remove sources."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from factloom.errors import ChunkFailed, Error
from factloom.extract.protocol import Candidate
from factloom.knowledge_base.core import Core, PathLike
from factloom.pipeline.inputs import Found, find_inputs, stream_input, text_input
from factloom.pipeline.runner import Options, Run
from factloom.pipeline.sync import follow_moves
from factloom.results import Fact, Report, Source
from factloom.stores.facts import DESCRIPTIVE
from factloom.stores.record.sources import StoredSource
from factloom.stores.snapshots import discard_indexes

if TYPE_CHECKING:
    pass


class SourceMethods(Core):
    def add(
        self,
        *paths: PathLike | BinaryIO,
        name: str | None = None,
        sync: bool = False,
        sample: int | None = None,
        max_tokens: int | None = None,
        unchecked: bool = False,
    ) -> Report:
        """Add files, folders, or a binary stream called `name`. What has not changed costs nothing.

        `sync` also follows moves and deletions in the folders. `sample` tries that many chunks and stores nothing.
        At `max_tokens` the job stops, and the same call goes on from there.
        """
        if (sample is not None and sample < 1) or (max_tokens is not None and max_tokens < 1):
            raise Error("sample and max_tokens must be 1 or more.")
        limit = self.settings.max_file_mb
        found = find_inputs([Path(path) for path in paths if isinstance(path, str | os.PathLike)], self.home, limit)
        found.inputs += [stream_input(p.read, name, limit) for p in paths if not isinstance(p, str | os.PathLike)]
        run = self._run(Options(unchecked, max_tokens, trial=bool(sample), sample=sample))
        if sample:
            report = run.extract(found.inputs)
        else:
            with self._writing("add"):
                removed = self._sync(found) if sync else []
                report = run.extract(found.inputs)
                report.removed = removed
        report.failed[:0] = found.failed
        report.notes[:0] = found.notes
        return report

    def add_text(
        self,
        text: str,
        name: str | None = None,
        *,
        candidates: Iterable[Candidate] | None = None,
        unchecked: bool = False,
    ) -> Report:
        """Add a text. With `candidates`, those go through the gate and no extractor runs."""
        input, run = text_input(text, name, self.settings.max_file_mb), self._run(Options(unchecked))
        given = None if candidates is None else list(candidates)
        if not all(isinstance(candidate, Candidate) for candidate in given or ()):
            raise Error('Each candidate must be a factloom.Candidate, such as Candidate("Tern", "callsAt", "Oda").')
        with self._writing("add"):
            return run.extract([input]) if given is None else run.judge(input, given)

    def extract(self, text: str) -> list[Fact]:
        """The facts that `add_text` would accept or hold. Nothing is stored."""
        report = self._run(Options(trial=True)).extract([text_input(text, None, self.settings.max_file_mb)])
        if report.failed:
            raise ChunkFailed(report.failed[0].reason, report.tokens)
        return [*report.sample, *report.held]

    def sources(self) -> list[Source]:
        with self._database.reading():
            return [self._summarise(source) for source in self._user_sources()]

    def source_text(self, source: PathLike) -> str:
        """The stored text, whose characters the offsets of evidence count."""
        with self._database.reading():
            found = self._stored_sources(source)
            if len(found) != 1:
                raise Error(f"{source} stands for {len(found)} stored sources. Name one.")
            return self._record.sources.document(found[0].id).text

    def remove(self, source: PathLike) -> list[str]:
        """Retract and purge a source, or all those in a folder. Returns their names."""
        with self._writing("remove"):
            with self._database.reading():
                names = self._source_names(source)
            self._purge(names)
        return names

    def _run(self, options: Options) -> Run:
        return Run(
            self._record, self.settings, lambda: self._extractor(self._record.ontology()), self._progress, options
        )

    def _sync(self, found: Found) -> list[str]:
        notes, gone = follow_moves(self._record, self._publisher, found)
        found.notes += notes
        if gone:
            self._purge(gone)
        return gone

    def _purge(self, names: Sequence[str]) -> None:
        self._publisher.remove(names)
        discard_indexes(self._record, self.home)
        self._database.scrub()

    def _summarise(self, source: StoredSource) -> Source:
        edition, claims = source.edition, self._record.claims
        accepted, held = claims.count([source.id], "accepted", DESCRIPTIVE), claims.count([source.id], "held", ())
        return Source(edition.name, edition.kind, edition.extractor, accepted, held, edition.complete, source.added)
