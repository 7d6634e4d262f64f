"""The methods that add and remove sources."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from factloom.errors import ChunkFailed, Error
from factloom.extract.protocol import Extractor
from factloom.facts.candidates import Candidate
from factloom.knowledge_base.core import Core, PathLike
from factloom.knowledge_base.tables import Json, read_options
from factloom.pipeline.fact_run import FactRun
from factloom.pipeline.inputs import Found, Input, TableInput, gather, text_input
from factloom.pipeline.reporting import loaded_tables
from factloom.pipeline.row_changes import withdrawing
from factloom.pipeline.runner import Options
from factloom.pipeline.sync import follow_moves
from factloom.results import Fact, Report, Row, Source
from factloom.stores.facts import DESCRIPTIVE
from factloom.stores.record.loads import stamp
from factloom.stores.record.sources import StoredSource
from factloom.tables.mapping import ReadOptions
from factloom.tables.schema import Schema, parse_schema
from factloom.telemetry import measured

if TYPE_CHECKING:
    from factloom.bus.stages import Stages
    from factloom.pipeline.row_run import RowRun


class SourceMethods(Core):
    @measured("load")
    def add(
        self,
        *paths: PathLike | BinaryIO | Found,
        name: str | None = None,
        schema: str | None = None,
        mapping: Json | PathLike | None = None,
        replace: bool = False,
        sync: bool = False,
        sample: int | None = None,
        max_tokens: int | None = None,
        unchecked: bool = False,
        **options: Any,
    ) -> Report:
        """Add files, folders, or a binary stream called `name`. What has not changed costs nothing.

        Tables go into `schema`, or into one that is found or inferred. With a `schema`, documents give rows too.
        `mapping` and the other keywords, such as `delimiter`, say how to read tables. With `replace`, rows take the
        place of other sources' that have their keys. `sync` also follows moves and deletions in the folders.
        `sample` tries that many chunks or rows and stores nothing. At `max_tokens` the job stops, and the same call
        goes on from there.
        """
        if (sample is not None and sample < 1) or (max_tokens is not None and max_tokens < 1):
            raise Error("sample and max_tokens must be 1 or more.")
        read, report = read_options(mapping, options | {"schema": schema}), Report()
        with ExitStack() as stack:
            found = self._find(paths, name, read, stack)
            if isinstance(mapping, str | os.PathLike):
                found.tables = [table for table in found.tables if table.path != Path(mapping).expanduser().resolve()]
            wanted = Options(unchecked, max_tokens, bool(sample), sample, replace, beside_tables=bool(found.tables))
            run = self._run(read, wanted, report)
            inputs: list[Input | TableInput] = [*found.tables, *found.inputs]
            if self._engines.broker and inputs and not sample:
                if sync:
                    with self._writing("add"):
                        report.removed = self._sync(found)
                self._submit(inputs, wanted, read, report)
            else:
                if not sample:
                    stack.enter_context(self._adding(inputs))
                    report.removed = self._sync(found) if sync else []
                if found.tables:
                    from factloom.pipeline.table_loading import Loading

                    Loading(self._rows, read, wanted, self._progress, report).files(found.tables)
                run.extract(found.inputs)
        report.failed[:0] = found.failed
        report.notes[:0] = found.notes
        return report

    @measured("load")
    def add_text(
        self,
        text: str,
        name: str | None = None,
        *,
        candidates: Iterable[Candidate] | None = None,
        schema: str | None = None,
        replace: bool = False,
        unchecked: bool = False,
    ) -> Report:
        """Add a text's facts, or its rows of a `schema`. `candidates` go through the gate, and no extractor runs."""
        input, options = text_input(text, name, self.settings.max_file_mb), Options(unchecked, replace=replace)
        given = None if candidates is None else list(candidates)
        if not all(isinstance(candidate, Candidate) for candidate in given or ()):
            raise Error('Each candidate must be a factloom.Candidate, such as Candidate("Tern", "callsAt", "Oda").')
        if schema is not None and given is not None:
            raise Error("Candidates are facts, and a schema asks for rows. Give one or the other.")
        read = read_options(None, {"schema": schema})
        run = self._run(read, options, Report())
        if self._engines.broker and given is None:
            return self._submit([input], options, read, Report())
        with self._adding([input]):
            return run.extract([input]) if given is None else self._fact_run(options, Report()).judge(input, given)

    def extract(self, text: str) -> list[Fact]:
        """The facts that `add_text` would accept or hold. Nothing is stored."""
        report = self._tried(self._fact_run(Options(trial=True), Report()), text)
        return [*report.sample, *report.held]

    def extract_rows(self, text: str, schema: str | Json | Schema) -> list[Row]:
        """The rows in a text that meet a schema: a stored one's name, or one of your own. Nothing is stored."""
        own = self._schema_named(schema) if isinstance(schema, str) else parse_schema(schema)
        run = self._row_run(ReadOptions(), Options(trial=True, alone=True), Report(), own)
        return self._tried(run, text).sample_rows

    def sources(self) -> list[Source]:
        with self._database.reading():
            return [self._summarise(source) for source in self._user_sources()]

    def source_digests(self) -> dict[str, str]:
        """The SHA-256 of the file that each source was read from, by the source's name."""
        with self._database.reading():
            return {source.edition.name: source.edition.digest for source in self._user_sources()}

    def source_text(self, source: PathLike) -> str:
        """The stored text, whose characters the offsets of evidence count."""
        with self._database.reading():
            return self._record.sources.document(self._one_source(source).id).text

    def remove(self, source: PathLike) -> list[str]:
        """Retract and purge a source, or all those in a folder. Returns their names."""
        with self._writing("remove"):
            with self._database.reading():
                names = self._source_names(source)
            self._purge(names)
        return names

    def stages(self) -> Stages:
        """What a worker works with."""
        from factloom.bus.stages import Stages

        assert self._engines.broker
        return Stages(self._engines.broker, self._rows, lambda: self._finder, self._run)

    def _submit(
        self, inputs: Sequence[Input | TableInput], options: Options, read: ReadOptions, report: Report
    ) -> Report:
        from factloom.bus.loads import Order
        from factloom.bus.submitting import Submission

        assert self._engines.broker
        return Submission(self._engines.broker, self._record, self._progress, Order(options, read), report).run(inputs)

    @contextmanager
    def _adding(self, inputs: Sequence[Input | TableInput]) -> Iterator[None]:
        """In this process. What workers were given earlier under these names must not come after it."""
        with self._writing("add"):
            with self._database.writing():
                self._record.loads.overtake([input.name for input in inputs], stamp(self.settings))
            yield

    def _find(
        self, paths: Sequence[PathLike | BinaryIO | Found], name: str | None, read: ReadOptions, stack: ExitStack
    ) -> Found:
        """A server gives what it was sent as one `Found`."""
        own = [path for path in paths if not isinstance(path, Found)]
        sent = next((path for path in paths if isinstance(path, Found)), None)
        return sent or gather(own, name, self.home, self.settings.max_file_mb, read.names_tables, stack)

    def _tried(self, run: FactRun | RowRun, text: str) -> Report:
        report = run.extract([text_input(text, None, self.settings.max_file_mb)])
        if report.failed:
            raise ChunkFailed(report.failed[0].reason, report.tokens)
        return report

    def _run(self, read: ReadOptions, options: Options, report: Report) -> FactRun | RowRun:
        return self._fact_run(options, report) if read.schema is None else self._row_run(read, options, report)

    def _fact_run(self, options: Options, report: Report) -> FactRun:
        def extractor() -> Extractor:
            return self._extractor(self._record.ontology()).taught(self._record.examples.current())

        return FactRun(self._rows, extractor, self._progress, options, report)

    def _row_run(self, read: ReadOptions, options: Options, report: Report, own: Schema | None = None) -> RowRun:
        from factloom.pipeline.row_run import RowRun

        schema = own or self._schema_named(read.schema or "")
        return RowRun(self._rows, lambda: self._row_extractor(schema), self._progress, options, report, schema, read)

    def _sync(self, found: Found) -> list[str]:
        notes, gone = follow_moves(self._record, self._publisher, found)
        found.notes += notes
        if gone:
            self._purge(gone)
        return gone

    def _purge(self, names: Sequence[str]) -> None:
        with withdrawing(self._rows, names):
            self._publisher.remove(names)
        self._erase_traces()

    def _summarise(self, source: StoredSource) -> Source:
        edition, claims, tables = source.edition, self._record.claims, loaded_tables(self._record, [source])
        rows, refused = sum(table.accepted for table in tables), sum(table.refused for table in tables)
        accepted = rows if edition.gives_rows else claims.count([source.id], "accepted", DESCRIPTIVE)
        held = claims.count([source.id], "held", ())
        return Source(
            edition.name, edition.kind, edition.extractor, accepted, held, refused, edition.complete, source.added
        )
