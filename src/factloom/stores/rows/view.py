"""Reading rows: one state of every table of a collection."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from factloom.errors import Error, did_you_mean
from factloom.settings import Settings
from factloom.stores.graph.statements import source_iri
from factloom.stores.record.tables import Segment, StoredTable
from factloom.stores.rows.engine import attach, column_types, connect, explained
from factloom.stores.rows.segments import Segments
from factloom.tables.schema import Schema
from factloom.tables.sql import literal
from factloom.telemetry import measured

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from factloom.plans.sql.statement import Pins


def relation(segments: Sequence[Segment], types: Mapping[str, str]) -> str:
    """The rows of attached segments. A column that is newer than a segment is NULL there."""

    def listed(present: Collection[str]) -> str:
        return ", ".join(name if name in present else f"NULL::{type} AS {name}" for name, type in types.items())

    if len(segments) == 1 and segments[0].types == types:
        # A subquery costs the planner a third of an indexed look-up's time.
        return f"{segments[0].name}.rows"
    selects = [f"SELECT {listed(segment.types)} FROM {segment.name}.rows" for segment in segments]
    return f"({' UNION ALL '.join(selects) or f'SELECT {listed(())} WHERE false'})"


class Reader:
    """The connection that all views share. A segment stays open, even once deleted, while a view needs it."""

    def __init__(self, segments: Segments, settings: Settings) -> None:
        self.segments = segments
        self._folder = segments.folder
        self._settings = settings
        self._lock = threading.RLock()
        self._connection: DuckDBPyConnection | None = None
        self._views: weakref.WeakSet[RowView] = weakref.WeakSet()
        self._attached: set[str] = set()

    def serve(self, view: RowView) -> None:
        """Attach those of a view's segments that are here, and detach the ones that no view needs any more."""
        with self._lock:
            self._views.add(view)
            needed = {name for view in self._views for name in view.segments}
            if needed != self._attached:
                with explained("Opening the stored rows", "query_memory_mb"), self.cursor() as cursor:
                    for name in self._attached - needed:
                        cursor.execute(f"DETACH {name}")
                        self._attached.remove(name)
                    for name in filter(self.segments.is_here, view.segments.keys() - self._attached):
                        attach(cursor, self._folder, name)
                        self._attached.add(name)

    def lacking(self, view: RowView) -> list[Segment]:
        """Those of a view's segments that had yet to be fetched when it was served."""
        return [view.segments[name] for name in view.segments.keys() - self._attached]

    def cursor(self) -> DuckDBPyConnection:
        with self._lock:
            if self._connection is None:
                self._connection = connect(self._settings, self._settings.query_memory_mb, "")
                self._connection.execute(
                    f"SET GLOBAL max_execution_time = {max(1, round(self._settings.query_timeout * 1000))}; "
                    f"SET allowed_directories = [{literal(str(self._folder))}]; "
                    "SET enable_external_access = false; SET lock_configuration = true"
                )
            return self._connection.cursor()

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()


class RowView:
    """One state of a collection's tables. It stays readable whatever is written meanwhile."""

    def __init__(
        self, tables: Mapping[str, StoredTable], sources: Mapping[int, str], reader: Reader, base_iri: str
    ) -> None:
        self.schemas: Mapping[str, Schema] = {name: table.schema for name, table in tables.items()}
        self.segments = {segment.name: segment for table in tables.values() for segment in table.shown}
        self._tables = tables
        self._sources = sources
        self._reader = reader
        self._base_iri = base_iri
        self._relations: dict[str, str] = {}

    def table(self, schema: str, pins: Pins | None = None) -> str:
        """SQL for a FROM clause. With `pins`, it may leave out rows that have other values.

        DuckDB uses an index only for a scan with no other filter and no ORDER BY with a LIMIT above it.
        `(FROM table WHERE column = ? OFFSET 0)` keeps those apart.
        """
        if pins and (found := self._looked_up(schema, pins)):
            return found
        if schema not in self._relations:
            table = stored_table(self._tables, schema)
            self._relations[schema] = relation(table.shown, column_types(table))
        return self._relations[schema]

    def column(self, schema: str, field: str) -> str:
        table = stored_table(self._tables, schema)
        return table.columns.get(field) or table.columns[table.schema.field(field).name]

    def version(self, schema: str) -> str:
        """Changes when the table's rows or its definition do."""
        return stored_table(self._tables, schema).revision

    def source_name(self, id: int) -> str:
        return self._sources[id]

    def source_uri(self, id: int) -> str:
        return source_iri(self._base_iri, self._sources[id])

    @measured("sql")
    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Run one SELECT. Any thread may."""
        if named := [segment for segment in self._reader.lacking(self) if segment.name in sql]:
            self._reader.segments.fetch(named, lambda: self._reader.serve(self))
        with explained("The query", "query_memory_mb"), self._reader.cursor() as cursor:
            statements = cursor.extract_statements(sql)
            if [statement.type.name for statement in statements] != ["SELECT"]:
                raise Error("Only one SELECT can be run on stored rows.")
            return cursor.execute(statements[0], parameters).fetchall()

    def _looked_up(self, schema: str, pins: Pins) -> str | None:
        """Segments that are not here give just the rows that an index leads to, where one does."""
        store = self._reader.segments
        table = stored_table(self._tables, schema)
        looked_up = {
            segment.name: store.look_up(segment, table, pins)
            for segment in self._reader.lacking(self)
            if segment.schema == schema and not store.is_here(segment.name)
        }
        if not any(looked_up.values()):
            return None
        types = column_types(table)
        selects = (looked_up.get(segment.name) or f"FROM {relation([segment], types)}" for segment in table.shown)
        return f"({' UNION ALL '.join(selects)})"


def stored_table(tables: Mapping[str, StoredTable], name: str) -> StoredTable:
    if name not in tables:
        hint = did_you_mean(str(name), tables) or " `factloom schema list` shows them."
        raise Error(f"There is no schema {name!r} in this collection.{hint}")
    return tables[name]
