"""A collection's rows: their current view, and how a change to them is published."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from factloom.errors import Error
from factloom.settings import Settings
from factloom.stores.record.record import Record
from factloom.stores.record.tables import StoredTable
from factloom.stores.rows.engine import segment_path
from factloom.stores.rows.segments import Segments, Superseded
from factloom.stores.rows.view import Reader, RowView

if TYPE_CHECKING:
    from factloom.stores.rows.workbench import Workbench

Result = TypeVar("Result")
_ATTEMPTS = 10


class RowStore:
    def __init__(self, record: Record, home: Path, settings: Settings) -> None:
        self.record = record
        self.settings = settings
        self.segments = _segments(record, home, settings)
        self.folder = self.segments.folder
        self._reader = Reader(self.segments, settings)
        self._cached: tuple[str, RowView] | None = None

    @property
    def lock(self) -> AbstractContextManager[None]:
        """Held to publish, and for the whole of a change of schema. Take it before any transaction."""
        return self.record.database.lock(f"{self.record.folder_name}.rows")

    def view(self) -> RowView:
        """The tables as they are now."""
        while True:
            with self.record.database.reading():
                token = self.record.tables.token()
                if (cached := self._cached) and cached[0] == token:
                    return cached[1]
                cached = self._cached = None
                tables, sources = self.record.tables.all(), self.record.tables.source_names()
                self.segments.check(tables.values())
            self.segments.evict()
            view = RowView(tables, sources, self._reader, self.settings.base_iri)
            try:
                self._reader.serve(view)
            except Error:
                # A writer may have replaced a segment since the record was read.
                with self.record.database.reading():
                    if self.record.tables.token() == token:
                        raise
            else:
                self._cached = token, view
                return view

    def consistently(self, read: Callable[[], Result]) -> Result:
        """Call `read`, which takes a view, and again if a writer deletes rows that the view had yet to fetch."""
        for _ in range(_ATTEMPTS):
            with suppress(Superseded):
                return read()
        return read()

    def open(self, bench: Workbench, table: StoredTable) -> None:
        """Let a workbench read a table. The caller holds the lock."""
        with self.record.database.reading():
            self.segments.check([table])
        self.segments.fetch(table.segments, partial(bench.open, self.folder, table.segments))

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """No table changes meanwhile but by this thread. Afterwards, what the record does not list is gone."""
        with self.lock:
            try:
                yield
            finally:
                self.segments.sweep()

    def adopt(self, bench: Workbench, tables: Iterable[StoredTable], reach: Callable[[float], None]) -> None:
        """Take in, for good, those of these tables' segments that the workbench has made."""
        segments = (segment for table in tables for segment in table.segments)
        if made := [segment for segment in segments if segment_path(bench.folder, segment.name).exists()]:
            self.segments.require_listed()
            self.segments.adopt(bench, made, reach)

    def clear_drafts(self) -> None:
        """Delete what a process that died was working on. The caller holds the collection's write lock."""
        with self.publishing(), self.segments.undisturbed():
            for folder in self.folder.glob("*/"):
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def discarding(self) -> Iterator[None]:
        """A transaction in which the caller takes the collection out of the record. Then its rows go."""
        with self.publishing():
            with self.record.database.writing():
                yield
                self.record.placements.disown()
            for folder in self.segments.folders:
                shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        self._reader.close()


def _segments(record: Record, home: Path, settings: Settings) -> Segments:
    if settings.rows_url is None:
        return Segments(record, home)
    from factloom.stores.rows.remote import RemoteSegments

    return RemoteSegments(record, home, settings, settings.rows_url)
