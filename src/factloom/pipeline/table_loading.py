"""Loading tables. A source's rows replace its earlier ones in one transaction, or nothing changes."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from factloom.documents.document import Document
from factloom.pipeline.inputs import TableInput, digest
from factloom.pipeline.publisher import Publisher
from factloom.pipeline.references import link_tables
from factloom.pipeline.reporting import failing
from factloom.pipeline.row_changes import Outdated, RowChange
from factloom.pipeline.runner import Options
from factloom.pipeline.schema_choice import choose_table, without_key
from factloom.progress import Progress
from factloom.results import LISTED_REFUSALS, Report, Row
from factloom.stores.record.sources import Edition
from factloom.stores.record.tables import Part, StoredTable, refused_row
from factloom.stores.rows.draft import Draft
from factloom.stores.rows.evolution import evolve
from factloom.stores.rows.intake import Intake
from factloom.stores.rows.keys import is_keyed, key_holds
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.workbench import Workbench, Workshop
from factloom.tables.columns import python_cell
from factloom.tables.mapping import ReadOptions
from factloom.tables.matching import match_columns
from factloom.tables.own_columns import CONFIDENCE, END, LINE, ROW_ID, START
from factloom.tables.raw import RawTable
from factloom.tables.readers.reading import read_tables
from factloom.tables.schema import Schema
from factloom.telemetry import measured, tally


class _Outcome(NamedTuple):
    intake: Intake
    accepted: int
    refused: int


class Loading:
    """One run that loads tables. Unless it is a trial, the caller holds the collection's write lock."""

    def __init__(
        self, store: RowStore, read: ReadOptions, options: Options, progress: Progress, report: Report
    ) -> None:
        self._store = store
        self._record = store.record
        self._read = read
        self._options = options
        self._progress = progress
        self._report = report
        self._new_schemas: set[str] = set()

    def files(self, inputs: Sequence[TableInput]) -> None:
        meter = _Meter(self._progress, inputs)
        with self.workshop() as workshop:
            for input in inputs:
                with failing(self._report, input.name):
                    self._file(workshop, input, meter.reach)
                meter.next()
        with self._record.database.reading():
            may_refer = self._new_schemas and len(self._record.tables.all()) > 1
        if may_refer:
            self._report.notes += link_tables(self._store, self._new_schemas)

    def recipe(self, *more: object) -> str:
        """A digest of all that decides a source's rows, other than its content and its schema."""
        return digest(ascii((replace(self._read, schema=None), more)).encode())

    def edition(self, input: TableInput) -> Edition:
        return Edition(input.name, "table", input.digest(), self.recipe())

    def is_current(self, edition: Edition) -> bool:
        """Whether loading this again could change nothing. If so, the report says so."""
        with self._record.database.reading():
            stored = self._record.sources.named(edition.name)
            parts = self._record.tables.parts_of(stored.id) if stored and stored.edition == edition else []
        schema, replacing = self._read.schema, self._options.replace
        if self._options.trial or not parts:
            return False
        if any(part.stale or schema not in (None, part.schema) or (replacing and part.replaced) for part in parts):
            return False
        self._report.unchanged.append(edition.name)
        return True

    def workshop(self) -> Workshop:
        return Workshop(None if self._options.trial else self._store.folder / "loading", self._store.settings)

    def load(
        self,
        bench: Workbench,
        edition: Edition,
        document: Document,
        tables: Sequence[RawTable],
        reach: Callable[[float], None] = lambda share: None,
    ) -> None:
        """Store a source's tables, starting again if a schema changes meanwhile. `reach` is told the share done."""
        while True:
            attempt = [replace(raw, notes=[*raw.notes]) for raw in tables]
            with suppress(Outdated):
                self._attempt(RowChange(self._store, bench), edition, document, attempt, reach)
                break
        for raw in attempt:
            place = f"{edition.name}: Sheet {raw.sheet!r}" if raw.sheet else edition.name
            self._report.notes += [f"{place}: {note}" for note in raw.notes]

    def try_alone(self, bench: Workbench, name: str, document: Document, raw: RawTable, schema: Schema) -> None:
        """Report the rows as if the table were empty. The schema need not be stored."""
        draft = Draft(bench, StoredTable.empty(schema))
        intake = Intake(draft, raw, self._read, 0, extracted=True)
        intake.admit({}, replacing=False)
        self._show(intake, name, document)

    @measured("load_table")
    def _file(self, workshop: Workshop, input: TableInput, reach: Callable[[float], None]) -> None:
        edition = self.edition(input)
        if self.is_current(edition):
            return
        with workshop.bench("Loading") as bench:
            tables = read_tables(input.path, self._read, bench.connection, bench.folder)
            reach(0.2)
            self.load(bench, edition, Document(""), tables, reach)

    def _attempt(
        self,
        change: RowChange,
        edition: Edition,
        document: Document,
        tables: Sequence[RawTable],
        reach: Callable[[float], None],
    ) -> None:
        source = self._id_of(edition.name)
        change.source_names[source] = edition.name
        change.withdraw([source])
        extracted = edition.kind == "rows"
        admitted = []
        for raw in tables:
            draft = change.draft(raw.name) if extracted else choose_table(change, raw, self._read)
            change.vacated.discard(draft.schema.name)
            reach(0.4)
            intake = Intake(draft, raw, self._read, source, extracted)
            admitted.append((intake, self._admit(change, intake)))
            self._note_twin(edition, intake)
        reach(0.6)
        if self._options.trial:
            for intake, _ in admitted:
                self._show(intake, edition.name, document)
            return
        outcomes = [_Outcome(intake, rows, intake.refused_count()) for intake, rows in admitted]
        refusals = [(outcome.intake, outcome.intake.refused()) for outcome in outcomes if outcome.refused]

        def note_source() -> None:
            self._put(edition, document, source)
            for part in _parts(source, outcomes):
                self._record.tables.put_part(part)
            for intake, rows in refusals:
                self._record.tables.refuse(source, intake.draft.schema.name, self._header(intake), rows)

        change.publish(note_source, lambda share: reach(0.6 + 0.4 * share))
        tally("rows", "accepted", amount=sum(outcome.accepted for outcome in outcomes))
        tally("rows", "refused", amount=sum(outcome.refused for outcome in outcomes))
        self._report.added.append(edition.name)
        self._new_schemas |= change.inferred

    def _admit(self, change: RowChange, intake: Intake) -> int:
        """Returns how many rows were taken. An inferred key that they break is given up."""
        draft, raw = intake.draft, intake.raw
        is_proved = draft.schema.name in change.inferred and not draft.pieces
        rows = intake.admit(change.source_names, self._options.replace)
        if draft.schema.inferred and draft.schema.key and not is_proved and not key_holds(draft):
            raw.note(f"{draft.schema.name!r} no longer has a key: rows share a value of {', '.join(draft.schema.key)}.")
            evolve(draft, without_key(draft.schema), change.source_names)
        return rows

    def _note_twin(self, edition: Edition, intake: Intake) -> None:
        name = intake.draft.schema.name
        with self._record.database.reading():
            twin = None if is_keyed(intake.draft) else self._record.tables.twin(edition, name)
        if twin:
            intake.raw.note(f"It is a copy of {twin}, so {name!r} has its rows twice. Remove one of the two sources.")

    def _id_of(self, name: str) -> int:
        if self._options.trial:
            with self._record.database.reading():
                source = self._record.sources.named(name)
            return source.id if source else 0
        with self._record.database.writing():
            return self._record.sources.reserve(name)

    def _put(self, edition: Edition, document: Document, source: int) -> None:
        stored = self._record.sources.named(edition.name)
        if stored and not stored.edition.gives_rows:
            Publisher(self._store).document(stored.edition, Document(""), [])
        if edition.kind == "table":
            self._record.sources.keep_extractions(edition.name, ())
        self._record.sources.put(edition, document, source)

    def _header(self, intake: Intake) -> list[str]:
        """A file with no header is given its fields' names, so that its refused rows can be added again."""
        raw = intake.raw
        positions = {} if raw.has_header else match_columns(raw, intake.draft.schema, self._read).positions
        names = {position: name for name, position in positions.items()}
        return [names.get(position, name) for position, name in enumerate(raw.columns)]

    def _show(self, intake: Intake, source: str, document: Document) -> None:
        """Put a trial's rows and refusals in the report."""
        schema, columns = intake.draft.schema, intake.draft.table.columns
        listed = f"{LINE}, {CONFIDENCE}, {START}, {END}, {', '.join(columns[field.name] for field in schema.fields)}"
        sql = f"SELECT {listed} FROM {intake.rows} ORDER BY {ROW_ID} LIMIT {self._options.sample or 'NULL'}"
        for line, confidence, start, end, *cells in intake.draft.bench.all(sql):
            values = {field.name: python_cell(field, cell) for field, cell in zip(schema.fields, cells, strict=True)}
            span = None if start is None else document.text[start:end]
            self._report.sample_rows.append(Row(schema.name, values, line, confidence, span))
        header = tuple(self._header(intake))
        refused = islice(intake.refused(), LISTED_REFUSALS)
        self._report.rejected += [refused_row(source, schema.name, header, *row) for row in refused]


def _parts(source: int, outcomes: Sequence[_Outcome]) -> list[Part]:
    """What the source gave each table. Several sheets of a workbook can go into one."""
    parts: dict[str, Part] = {}
    for intake, rows, refused in outcomes:
        name = intake.draft.schema.name
        so_far = parts.get(name, Part(source, name, 0, 0, False))
        parts[name] = Part(
            source, name, so_far.rows + rows, so_far.refused + refused, so_far.stale or intake.is_contested
        )
    return list(parts.values())


class _Meter:
    """Progress in hundredths of all the files' bytes."""

    def __init__(self, progress: Progress, inputs: Sequence[TableInput]) -> None:
        self._progress = progress
        self._waiting = deque((input.name, input.size() + 1) for input in inputs)
        self._total = sum(size for _, size in self._waiting)
        self._passed = self._shown = 0
        progress.started("Loading", 100)

    def reach(self, share: float) -> None:
        name, size = self._waiting[0]
        if (steps := (self._passed + int(size * share)) * 100 // self._total - self._shown) > 0:
            self._shown += steps
            self._progress.advanced(name, steps)

    def next(self) -> None:
        self.reach(1)
        self._passed += self._waiting.popleft()[1]
