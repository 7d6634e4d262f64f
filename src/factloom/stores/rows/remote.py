"""Segments that live on Cassandra. The files in the home are only copies, fetched when a query needs a whole table."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from filelock import FileLock

from factloom.errors import Error, needing
from factloom.settings import Settings
from factloom.stores.cassandra.rows import Address, Incomplete, RowTables
from factloom.stores.cassandra.url import location_of
from factloom.stores.record.placements import Placement
from factloom.stores.record.record import Record
from factloom.stores.record.tables import Segment, StoredTable
from factloom.stores.rows import text_form
from factloom.stores.rows.engine import attach, column_types, segment_path
from factloom.stores.rows.segments import CACHE, Segments, Superseded, delete_files
from factloom.stores.rows.workbench import Workbench, workbench
from factloom.tables.own_columns import ROW_ID
from factloom.tables.sql import file_literal, literal
from factloom.telemetry import measured

if TYPE_CHECKING:
    from factloom.plans.sql.statement import Pins

# Past these, fetching the whole segment once is better than fetching so much of it for each query.
_MOST_VALUES, _MOST_CHARACTERS = 5000, 2_000_000
# A look-up costs about as much as fetching this many rows. Once look-ups have cost what a copy would, one is made,
# unless that would keep a query waiting for more than a few seconds.
_LOOK_UP_COST, _LEAST_COPY_COST, _MOST_COPY_COST = 100, 10_000, 100_000


class RemoteSegments(Segments):
    """A segment is written whole before the record lists it, and deleted only after the record has stopped."""

    keyspace: str

    def __init__(self, record: Record, home: Path, settings: Settings, url: str) -> None:
        super().__init__(record, home)
        self.folder = home / CACHE / record.folder_name
        self.keyspace = location_of(url).keyspace
        self._home, self._settings, self._url = home, settings, url
        self._owner = f"{quote(record.workspace, safe='')}/{record.collection}"
        self._spent = Counter[str]()

    def is_here(self, name: str) -> bool:
        return segment_path(self.folder, name).exists()

    def fetch(self, segments: Sequence[Segment], open: Callable[[], None]) -> None:
        with self._reading(segments):
            for segment in (segment for segment in segments if not self.is_here(segment.name)):
                with self.undisturbed():
                    if not self.is_here(segment.name):
                        self._download(segment)
            open()

    def look_up(self, segment: Segment, table: StoredTable, pins: Pins) -> str | None:
        self._spent[segment.name] += _LOOK_UP_COST
        if max(segment.rows, _LEAST_COPY_COST) < self._spent[segment.name] and segment.rows <= _MOST_COPY_COST:
            return None
        texts = {name: text_form.index_texts(table.schema.field(name), values) for name, values in pins().items()}
        # A field that was dropped and added again is another column.
        known = {n: t for n, t in texts.items() if t is not None and segment.columns.get(n) == table.columns[n]}
        index = next((index for index in segment.indexes if known.keys() >= {*index}), None)
        if index is None or prod(len(known[name]) for name in index) > _MOST_VALUES:
            return None
        values = map(list, product(*(known[name] for name in index)))
        types = column_types(table)
        by_row_id, size = [], 0
        with self._reading([segment]), measured("cassandra_read"):
            rows = self._tables.look_up(self._address(segment), text_form.index_name(index), segment.rows, values)
            for cells in text_form.cell_lists(segment, types, rows):
                text = json.dumps(cells)
                by_row_id.append((cells[0], text))
                size += len(text)
                if size > _MOST_CHARACTERS:
                    return None
        lists = literal(f"[{','.join(text for _, text in sorted(by_row_id))}]")
        fetched = f"""(SELECT unnest(from_json({lists}, '[["VARCHAR"]]')) AS cells)"""
        return f"SELECT {text_form.typed_columns(types)} FROM {fetched}"

    def require_listed(self) -> None:
        for segment in self._listed().values():
            with self._reading([segment]):
                self._tables.require(self._address(segment), _scanned(segment), segment.rows)

    def adopt(self, bench: Workbench, segments: Sequence[Segment], reach: Callable[[float], None]) -> None:
        tables, done = self._tables, 0
        total = sum(segment.rows * max(1, len(segment.indexes)) for segment in segments)

        def wrote(rows: int) -> None:
            nonlocal done
            done += rows
            reach(done / total)

        for segment in segments:
            placement = Placement(segment.name, self.keyspace, self._owner, segment.schema, segment.rows)
            with self._record.database.writing():
                self._record.placements.add(placement)
            attach(bench.connection, bench.folder, segment.name)
            for index in segment.indexes or [()]:
                with measured("cassandra_write"):
                    copies = bench.stream(text_form.copies_sql(segment, index))
                    tables.write(self._address(segment), text_form.index_name(index), copies, wrote)
            bench.connection.execute(f"DETACH {segment.name}")
        super().adopt(bench, segments, reach)

    def sweep(self) -> None:
        super().sweep()
        # The change has been made, or has failed for a reason of its own. A later sweep deletes what this one cannot.
        with suppress(Error):
            for placement in (placement for placement in self.unpurged() if placement.keyspace == self.keyspace):
                self._tables.delete(Address(placement.owner, placement.schema, placement.segment))
                with self._record.database.writing():
                    self._record.placements.forget(placement.segment)

    def evict(self) -> None:
        with self._record.database.reading():
            wanted = {*self._listed(), *self._record.placements.of_others()}
        delete_files(self._home.glob(f"{CACHE}/*/*.duckdb"), keep=wanted)

    def undisturbed(self) -> AbstractContextManager[object]:
        return FileLock(self._home / f"{self._record.folder_name}.fetching.lock")

    @cached_property
    def _tables(self) -> RowTables:
        with needing("cassandra", "rows_url"):
            from factloom.stores.cassandra.session import open_keyspace

        return RowTables(open_keyspace(self._url, self._settings))

    def _address(self, segment: Segment) -> Address:
        return Address(self._owner, segment.schema, segment.name)

    @measured("cassandra_read")
    def _download(self, segment: Segment) -> None:
        with workbench(self.folder / "fetching", self._settings, "Fetching rows") as bench:
            spool, longest = bench.folder / "rows.jsonl", 0
            rows = self._tables.scan(self._address(segment), _scanned(segment), segment.rows)
            with spool.open("w", encoding="ascii") as file:
                for cells in text_form.cell_lists(segment, segment.types, rows):
                    longest = max(longest, file.write(f"{json.dumps(cells)}\n"))
            options = "format = 'newline_delimited', records = false, columns = {cells: 'VARCHAR[]'}"
            lists = f"read_json({file_literal(spool)}, {options}, maximum_object_size = {max(longest + 1, 1 << 20)})"
            bench.write(f"SELECT {text_form.typed_columns(segment.types)} FROM {lists} ORDER BY {ROW_ID}", segment)
            super().adopt(bench, [segment], lambda share: None)
        # It may have been removed meanwhile.
        self.evict()

    @contextmanager
    def _reading(self, segments: Sequence[Segment]) -> Iterator[None]:
        """Explains a failure to read segments: either a writer has replaced them, or Cassandra has lost them."""
        try:
            yield
        except (Incomplete, Error) as error:
            if not self._listed().keys() >= {segment.name for segment in segments}:
                raise Superseded("The rows changed while they were being fetched. Try again.") from None
            if isinstance(error, Error):
                raise
            raise Error(
                f"Rows of {segments[0].schema!r} are missing from {self._url}. If rows_url has changed, set it back: "
                "rows are moved with `factloom backup` and `factloom restore --replace`. If not, restore a backup."
            ) from None


def _scanned(segment: Segment) -> str:
    """The index that is read to get all the rows: any has them. With none, they are stored under an empty name."""
    return text_form.index_name(segment.indexes[0] if segment.indexes else ())
