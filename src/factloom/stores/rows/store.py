"""A collection's folder of rows: its current view, and how a change to it is published."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from factloom.errors import Error
from factloom.settings import Settings
from factloom.stores.record.record import Record
from factloom.stores.rows.view import Reader, RowView, segment_path


class RowStore:
    """Files are whole and synced before the record points at them, and deleted only after it has stopped."""

    def __init__(self, record: Record, home: Path, settings: Settings) -> None:
        self.record = record
        self.settings = settings
        self.folder = home / "rows" / record.folder_name
        self._reader = Reader(self.folder, settings)
        self._cached: tuple[str, RowView] | None = None

    @property
    def lock(self) -> AbstractContextManager[None]:
        """Held to publish, and for the whole of a change of schema. Take it before any transaction."""
        return self.record.database.lock(f"{self.record.folder_name}.rows")

    def view(self) -> RowView:
        while True:
            with self.record.database.reading():
                token = self.record.tables.token()
                if (cached := self._cached) and cached[0] == token:
                    return cached[1]
                cached = self._cached = None
                tables, sources = self.record.tables.all(), self.record.tables.source_names()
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

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """No table changes meanwhile but by this thread. Afterwards, files that the record does not list are gone."""
        with self.lock:
            try:
                yield
            finally:
                self._sweep()

    def adopt(self, drafts: Path, names: Sequence[str]) -> None:
        """Move in, for good, those of these segments that are new."""
        names = [name for name in names if segment_path(drafts, name).exists()]
        for name in names:
            _sync(segment_path(drafts, name))
            segment_path(drafts, name).rename(segment_path(self.folder, name))
        if names and os.name == "posix":
            for folder in (self.folder, self.folder.parent, self.folder.parent.parent):
                _sync(folder)

    def clear_drafts(self) -> None:
        """Delete what a process that died was working on. The caller holds the collection's write lock."""
        if self.folder.is_dir():
            with self.publishing():
                for folder in self.folder.glob("*/"):
                    shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def discarding(self) -> Iterator[None]:
        """The files go once the caller has taken the collection out of the record."""
        with self.lock:
            yield
            shutil.rmtree(self.folder, ignore_errors=True)

    def close(self) -> None:
        self._reader.close()

    def _sweep(self) -> None:
        with self.record.database.reading():
            live = {segment.name for table in self.record.tables.all().values() for segment in table.segments}
        for path in self.folder.glob("*.duckdb"):
            if path.stem not in live:
                # Windows keeps a file that a reader has open. A later sweep takes it.
                with suppress(OSError):
                    path.unlink()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
