"""Segments of rows on Cassandra: a copy of each row for each index, in partitions of a bounded size.

An index's copies are sorted by value and cut into parts, which `row_partitions` lists with their ranges. So a value
that most rows share spans several parts, and a look-up asks only the parts that can hold its value.
"""

from __future__ import annotations

import json
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from factloom.stores.cassandra.session import Keyspace

PART_ROWS, _PART_CHARACTERS = 5000, 2_000_000
_VALUES_AT_ONCE = 20

_TABLES = {
    "rows": """(
        collection text, schema_name text, index_name text, segment text, part int,
        index_value frozen<list<text>>, row_id bigint, data frozen<map<text, text>>, source bigint,
        PRIMARY KEY ((collection, schema_name, index_name, segment, part), index_value, row_id)
    )""",
    "row_partitions": """(
        collection text, schema_name text, segment text, index_name text, part int,
        first_value frozen<list<text>>, last_value frozen<list<text>>, row_count int,
        PRIMARY KEY (collection, schema_name, segment, index_name, part)
    )""",
}
_SEGMENT = "collection = ? AND schema_name = ? AND segment = ?"
_PART = f"{_SEGMENT} AND index_name = ? AND part = ?"
_PART_COLUMNS = "index_name, part, first_value, last_value, row_count"
_ROWS = f"SELECT JSON row_id, source, data FROM rows WHERE {_PART}"
_DAY = 86_400

IndexValue = list[str]


class Incomplete(Exception):
    """Some of a segment's rows are not there."""


class Address(NamedTuple):
    collection: str
    schema: str
    segment: str


class _Part(NamedTuple):
    index_name: str
    number: int
    first: IndexValue
    last: IndexValue
    rows: int


class RowTables:
    """A row is read as a JSON object with `row_id`, `source` and `data`."""

    def __init__(self, keyspace: Keyspace) -> None:
        self._keyspace = keyspace
        self._whole = lru_cache(maxsize=256)(self._read_whole)
        for table, definition in _TABLES.items():
            keyspace.define(table, definition)

    def write(
        self, address: Address, index: str, rows: Iterable[tuple[IndexValue, str]], wrote: Callable[[int], None]
    ) -> None:
        """Store an index's rows, given in the order of their values, each with JSON members for the other columns."""

        def partitions() -> Iterator[Iterable[tuple[str]]]:
            remaining = iter(rows)
            for number in count():
                if not (part := _next_part(remaining)):
                    return
                # It is listed before it is written, so that it can always be deleted.
                self._keyspace.run(
                    f"INSERT INTO row_partitions (collection, schema_name, segment, {_PART_COLUMNS}) "
                    "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    (*address, index, number, part[0][0], part[-1][0], len(part)),
                )
                key = {"collection": address.collection, "schema_name": address.schema, "segment": address.segment}
                start = json.dumps(key | {"index_name": index, "part": number}).removesuffix("}")
                yield ((f"{start},{members}}}",) for _, members in part)
                wrote(len(part))

        self._keyspace.write("INSERT INTO rows JSON ?", partitions())

    def delete(self, address: Address) -> None:
        # A segment's name is never used again, so the deletion can be dated ahead of any writer's clock.
        ahead = round((time.time() + _DAY) * 1e6)
        partitions = [[(ahead, *address, part.index_name, part.number)] for part in self._listed(address)]
        self._keyspace.write(f"DELETE FROM rows USING TIMESTAMP ? WHERE {_PART}", partitions)
        self._keyspace.run(f"DELETE FROM row_partitions USING TIMESTAMP ? WHERE {_SEGMENT}", (ahead, *address))

    def require(self, address: Address, index: str, rows: int) -> None:
        """Raise Incomplete unless the index's parts are listed with this many rows."""
        self._whole(address, index, rows)

    def scan(self, address: Address, index: str, rows: int) -> Iterator[Any]:
        """Each of the segment's `rows`, in no order."""
        found = 0
        keys = ((*address, index, part.number) for part in self._whole(address, index, rows))
        for (text,) in self._keyspace.read_many(_ROWS, keys):
            found += 1
            yield json.loads(text)
        if found != rows:
            raise Incomplete

    def look_up(self, address: Address, index: str, rows: int, values: Iterable[IndexValue]) -> Iterator[Any]:
        """The rows that have one of these index values, of a segment with this many `rows`."""
        parts, wanted = self._whole(address, index, rows), defaultdict[int, list[IndexValue]](list)
        for value in values:
            at = bisect_left(parts, value, key=lambda part: part.last)
            while at < len(parts) and parts[at].first <= value:
                wanted[parts[at].number].append(value)
                at += 1
        keys = [
            (*address, index, number, sought[start : start + _VALUES_AT_ONCE])
            for number, sought in wanted.items()
            for start in range(0, len(sought), _VALUES_AT_ONCE)
        ]
        found = 0
        for (text,) in self._keyspace.read_many(f"{_ROWS} AND index_value IN ?", keys):
            found += 1
            yield json.loads(text)
        # A partition is deleted at one stroke, so one page that has rows is whole. Any other answer is whole only if
        # its partitions are still there afterwards.
        if not (len(keys) == 1 and 0 < found < self._keyspace.page):
            asked = [(*address, index, number) for number in wanted]
            if len([*self._keyspace.read_many(f"SELECT part FROM rows WHERE {_PART} LIMIT 1", asked)]) < len(asked):
                raise Incomplete

    def _listed(self, address: Address) -> Iterator[_Part]:
        cql = f"SELECT {_PART_COLUMNS} FROM row_partitions WHERE {_SEGMENT}"
        return map(_Part._make, self._keyspace.read(cql, address))

    def _read_whole(self, address: Address, index: str, rows: int) -> Sequence[_Part]:
        parts = [part for part in self._listed(address) if part.index_name == index]
        if sum(part.rows for part in parts) != rows:
            raise Incomplete
        return parts


def _next_part(rows: Iterator[tuple[IndexValue, str]]) -> list[tuple[IndexValue, str]]:
    part, size = [], 0
    for row in rows:
        part.append(row)
        size += len(row[1])
        if len(part) == PART_ROWS or size > _PART_CHARACTERS:
            break
    return part
