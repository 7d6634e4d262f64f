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
from factloom.knowledge_base.core import PathLike
from factloom.knowledge_base.tables import Json, read_options
from factloom.knowledge_base.writing import Writing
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


class SourceMethods(Writing):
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
        """Add documents, tables and RDF, and report what was accepted, held and rejected, and what failed.

        Give files, folders, or a binary stream and its `name`. A source that is added again replaces what it gave
        before, and is passed over if it has not changed. A file that fails is listed in the report, and stops no other.

        Tables go into `schema`, or else into a stored schema that fits them, or an inferred one. With a `schema`,
        documents give rows in place of facts. `mapping` and any other keywords, such as `delimiter`, say how to read
        tables. With `replace`, a row takes the place of another source's that has its key.

        `sync` also follows moves and deletions in the folders. `sample` tries that many chunks or rows, and stores
        nothing. At `max_tokens` extraction stops, and the same call goes on from there. `unchecked` extracts with no
        ontology, into a graph of its own.
        """
        if (sample is not None and sample < 1) or (max_tokens is not None and max_tokens < 1):
            raise Error("sample and max_tokens must be 1 or more.")
        read = read_options(mapping, options | {"schema": schema})
        report = Report()
        with ExitStack() as stack:
            found = self._find(paths, name, read, stack)
            leave_out_mapping(found, mapping)
            wanted = Options(
                unchecked,
                max_tokens,
                trial=bool(sample),
                sample=sample,
                replace=replace,
                beside_tables=bool(found.tables),
            )
            run = self._run(read, wanted, report)
            inputs: list[Input | TableInput] = [*found.tables, *found.inputs]
            if sample:
                self._load(found, run, read, wanted, report)
            elif self._engines.broker and inputs:
                if sync:
                    with self._writing("add"):
                        report.removed = self._sync(found)
                self._submit(inputs, wanted, read, report)
            else:
                with self._adding(inputs):
                    if sync:
                        report.removed = self._sync(found)
                    self._load(found, run, read, wanted, report)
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
        """Add a text as the source `name`, and report what was accepted, held and rejected.

        It gives facts, or with a `schema` rows. If you give `candidates`, no extractor runs: they are checked against
        the text and the ontology like any others. `replace` and `unchecked` are as for `add`.
        """
        input = text_input(text, name, self.settings.max_file_mb)
        options = Options(unchecked, replace=replace)
        given = None if candidates is None else list(candidates)
        if not all(isinstance(candidate, Candidate) for candidate in given or ()):
            raise Error('Each candidate must be a factloom.Candidate, such as Candidate("Tern", "callsAt", "Oda").')
        if schema is not None and given is not None:
            raise Error("Candidates are facts, and a schema asks for rows. Give one or the other.")
        if given is not None:
            with self._adding([input]):
                return self._fact_run(options, Report()).judge(input, given)
        read = read_options(None, {"schema": schema})
        run = self._run(read, options, Report())  # An unknown schema is refused here, and not by a worker.
        if self._engines.broker:
            return self._submit([input], options, read, Report())
        with self._adding([input]):
            return run.extract([input])

    def extract(self, text: str) -> list[Fact]:
        """Return the facts that `add_text` would accept or hold, each with its `status`. Nothing is stored."""
        report = self._tried(self._fact_run(Options(trial=True), Report()), text)
        return [*report.sample, *report.held]

    def extract_rows(self, text: str, schema: str | Json | Schema) -> list[Row]:
        """Return the rows that a text gives for a schema: a stored one's name, or JSON. Nothing is stored."""
        parsed = self._schema_named(schema) if isinstance(schema, str) else parse_schema(schema)
        run = self._row_run(parsed, ReadOptions(), Options(trial=True, alone=True), Report())
        return self._tried(run, text).sample_rows

    def sources(self) -> list[Source]:
        """List the sources, each with how many facts or rows it gives."""
        with self._database.reading():
            return [self._summarise(source) for source in self._user_sources()]

    def source_digests(self) -> dict[str, str]:
        """Return the SHA-256 of the file that each source was read from, by the source's name."""
        with self._database.reading():
            return {source.edition.name: source.edition.digest for source in self._user_sources()}

    def source_text(self, source: PathLike) -> str:
        """Return a source's stored text, whose characters the offsets in its evidence count."""
        with self._database.reading():
            return self._record.sources.document(self._one_source(source).id).text

    def remove(self, source: PathLike) -> list[str]:
        """Purge a source, or all those in a folder, and return their names.

        Its text, facts, rows and vectors are erased. A fact that another source also states stays.
        """
        with self._writing("remove"):
            with self._database.reading():
                names = self._source_names(source)
            self._purge(names)
        return names

    def stages(self) -> Stages:
        """Return the parts of this collection that `factloom worker` runs on. It needs a broker."""
        from factloom.bus.stages import Stages

        assert self._engines.broker
        return Stages(self._engines.broker, self._rows, lambda: self._finder, self._run)

    def _load(self, found: Found, run: FactRun | RowRun, read: ReadOptions, options: Options, report: Report) -> None:
        """Tables come first, as extractors use their individuals."""
        if found.tables:
            from factloom.pipeline.table_loading import Loading

            Loading(self._rows, read, options, self._progress, report).files(found.tables)
        run.extract(found.inputs)

    def _submit(
        self, inputs: Sequence[Input | TableInput], options: Options, read: ReadOptions, report: Report
    ) -> Report:
        from factloom.bus.loads import Order
        from factloom.bus.submitting import Submission

        assert self._engines.broker
        return Submission(self._engines.broker, self._record, self._progress, Order(options, read), report).run(inputs)

    @contextmanager
    def _adding(self, inputs: Sequence[Input | TableInput]) -> Iterator[None]:
        """Hold the lock to add these inputs in this process, ahead of any of that name that workers still have."""
        with self._writing("add"):
            with self._database.writing():
                self._record.loads.overtake([input.name for input in inputs], stamp(self.settings))
            yield

    def _find(
        self, paths: Sequence[PathLike | BinaryIO | Found], name: str | None, read: ReadOptions, stack: ExitStack
    ) -> Found:
        """The inputs that these paths and streams stand for. A server gives what it was sent as one `Found`."""
        given = [path for path in paths if not isinstance(path, Found)]
        sent = next((path for path in paths if isinstance(path, Found)), None)
        return sent or gather(given, name, self.home, self.settings.max_file_mb, read.names_tables, stack)

    def _tried(self, run: FactRun | RowRun, text: str) -> Report:
        report = run.extract([text_input(text, None, self.settings.max_file_mb)])
        if report.failed:
            raise ChunkFailed(report.failed[0].reason, report.tokens)
        return report

    def _run(self, read: ReadOptions, options: Options, report: Report) -> FactRun | RowRun:
        if read.schema is None:
            return self._fact_run(options, report)
        return self._row_run(self._schema_named(read.schema), read, options, report)

    def _fact_run(self, options: Options, report: Report) -> FactRun:
        def extractor() -> Extractor:
            return self._extractor(self._record.ontology()).taught(self._record.examples.current())

        return FactRun(self._rows, extractor, self._progress, options, report)

    def _row_run(self, schema: Schema, read: ReadOptions, options: Options, report: Report) -> RowRun:
        from factloom.pipeline.row_run import RowRun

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
        edition, claims = source.edition, self._record.claims
        tables = loaded_tables(self._record, [source])
        rows, refused = sum(table.accepted for table in tables), sum(table.refused for table in tables)
        accepted = rows if edition.gives_rows else claims.count([source.id], "accepted", DESCRIPTIVE)
        held = claims.count([source.id], "held", ())
        return Source(
            edition.name, edition.kind, edition.extractor, accepted, held, refused, edition.complete, source.added
        )


def leave_out_mapping(found: Found, mapping: Json | PathLike | None) -> None:
    """A mapping's file can lie in a folder that is being added, and is not one of its tables."""
    if isinstance(mapping, str | os.PathLike):
        path = Path(mapping).expanduser().resolve()
        found.tables = [table for table in found.tables if table.path != path]
