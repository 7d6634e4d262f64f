"""Where a collection's segments live. DuckDB reads each as a file in `folder`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.errors import Error, Unavailable
from factloom.stores.record.placements import Placement
from factloom.stores.record.record import Record
from factloom.stores.record.tables import Segment, StoredTable
from factloom.stores.rows.engine import segment_path

if TYPE_CHECKING:
    from factloom.plans.sql.statement import Pins
    from factloom.stores.rows.workbench import Workbench

CACHE = "cached_rows"


class Superseded(Unavailable):
    """A writer has deleted a segment that a reader had yet to fetch."""


class Segments:
    """In the home. Files are whole and synced before the record lists them, and deleted only after it has stopped."""

    keyspace: str | None = None

    def __init__(self, record: Record, home: Path) -> None:
        self._record = record
        self.folders = [home / place / record.folder_name for place in ("rows", CACHE)]
        self.folder = self.folders[0]

    def check(self, tables: Iterable[StoredTable]) -> None:
        """Refuse rows that were stored under another rows_url. Call it in the transaction that read the tables."""
        placed = {placement.segment: placement.keyspace for placement in self._record.placements.all()}
        for segment in (segment for table in tables for segment in table.segments):
            if (keyspace := placed.get(segment.name)) != self.keyspace:
                place = f"in the Cassandra keyspace {keyspace}" if keyspace else "in the home"
                raise Error(
                    f"The rows of {segment.schema!r} are {place}, and rows_url says otherwise. To move them, run "
                    "`factloom backup` with the earlier setting, and `factloom restore --replace` with the new one."
                )

    def require_listed(self) -> None:
        """Refuse a store that lacks the listed segments. Copies of them would hide that rows_url leads elsewhere."""

    def is_here(self, name: str) -> bool:
        return True

    def fetch(self, segments: Sequence[Segment], open: Callable[[], None]) -> None:
        """Call `open` while the files of these segments are there."""
        open()

    def look_up(self, segment: Segment, table: StoredTable, pins: Pins) -> str | None:
        """A SELECT of a segment's rows that may have the pinned values, if they are few and an index has them."""
        return None

    def adopt(self, bench: Workbench, segments: Sequence[Segment], reach: Callable[[float], None]) -> None:
        """Take in, for good, new segments from a workbench."""
        for segment in segments:
            _sync(segment_path(bench.folder, segment.name))
            segment_path(bench.folder, segment.name).rename(segment_path(self.folder, segment.name))
        if segments and os.name == "posix":
            for folder in (self.folder, self.folder.parent, self.folder.parent.parent):
                _sync(folder)

    def sweep(self) -> None:
        """Delete the segments that the record does not list. The caller holds the store's lock."""
        delete_files((path for folder in self.folders for path in folder.glob("*.duckdb")), keep=self._listed())

    def evict(self) -> None:
        """Delete the copies that have fallen out of date. It needs no lock."""

    def undisturbed(self) -> AbstractContextManager[object]:
        """No reader makes a file meanwhile."""
        return nullcontext()

    def unpurged(self) -> list[Placement]:
        """What Cassandra may still hold and the record does not list."""
        with self._record.database.reading():
            listed = self._listed()
            return [placement for placement in self._record.placements.all() if placement.segment not in listed]

    def _listed(self) -> Mapping[str, Segment]:
        with self._record.database.reading():
            return {segment.name: segment for table in self._record.tables.all().values() for segment in table.segments}


def delete_files(paths: Iterable[Path], keep: Collection[str]) -> None:
    for path in paths:
        if path.stem not in keep:
            # Windows keeps a file that a reader has open. A later sweep takes it.
            with suppress(OSError):
                path.unlink()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
