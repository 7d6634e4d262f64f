"""What is searched of a table: the distinct values of one or several fields, and the rows that hold them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import starmap
from operator import itemgetter
from typing import Any

import numpy as np

from factloom.search.corpus import Update, Values
from factloom.search.parts import Array
from factloom.search.segments import Entry
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.view import RowView
from factloom.tables.own_columns import ROW_ID
from factloom.tables.sql import literals

_ENTRIES_AT_ONCE = 500_000


class RowCorpus:
    """An entry's text is the values joined by spaces. With several fields, its key lists them apart."""

    prose = False

    def __init__(self, store: RowStore, schema: str, fields: Sequence[str]) -> None:
        self._store = store
        self.schema, self.fields = schema, sorted(fields)
        self.index_name = ",".join(self.fields)
        self.name = sha256(json.dumps([schema, self.fields]).encode()).hexdigest()[:24]

    @property
    def inferred(self) -> bool:
        schema = self._store.view().schemas.get(self.schema)
        return schema is not None and schema.inferred

    def state(self) -> str:
        return self._store.view().version(self.schema)

    def update(self, bookmark: str | None) -> Update:
        """Row ids only grow, so if the earlier rows are as they were, only the later ones need be read."""
        view = self._store.view()
        end, checksum = json.loads(bookmark) if bookmark else (0, None)
        columns = ", ".join(self._columns(view))
        term = f"hash({ROW_ID}, {columns})"
        sql = (
            f"SELECT bit_xor({term}) FILTER ({ROW_ID} < ?), bit_xor({term}), coalesce(max({ROW_ID}) + 1, 0), "
            f"approx_count_distinct(hash({columns})) FROM {view.table(self.schema)}"
        )
        [(earlier, present, new_end, distinct)] = view.execute(sql, [end])
        start = end if earlier == checksum else 0
        entries = self._entries(view, start, min(distinct, new_end - start))
        return Update(view.version(self.schema), json.dumps([new_end, present]), entries, afresh=not start)

    def values(self, text: str, key: str) -> Values:
        return tuple(json.loads(key)) if key else (text,)

    def allowed(self, view: RowView, passing: str) -> Array:
        """The sorted ids of the texts in some rows. `passing` is a query for the ids of those rows."""
        texts = f"SELECT {self._text(view)} AS text FROM {view.table(self.schema)} WHERE {ROW_ID} IN ({passing})"
        sql = f"SELECT list(DISTINCT md5_number_upper(text)) FROM ({texts})"
        return np.sort(np.array(view.execute(sql)[0][0] or [], np.uint64))

    def rows(
        self, view: RowView, wanted: Sequence[Values], passing: str | None, most: int
    ) -> dict[Values, list[dict[str, Any]]]:
        """The first rows that hold each of these values, in the order in which they were loaded."""
        from factloom.tables.columns import python_cell

        fields, columns, table = view.schemas[self.schema].fields, self._columns(view), view.table(self.schema)
        tests = " AND ".join(map(_is_among, columns, zip(*wanted, strict=True)))
        holders = f"{table} WHERE {tests}"
        if passing:
            # OFFSET keeps the scan apart from the filter, or DuckDB would not use an exact index for it.
            holders = f"(FROM {holders} OFFSET 0) WHERE {ROW_ID} IN ({passing})"
        listed = ", ".join([*columns, *(view.column(self.schema, field.name) for field in fields)])
        # Most often all the values together have few rows, and one plain scan finds them.
        rows = view.execute(f"SELECT {ROW_ID}, {listed} FROM {holders} LIMIT {most}")
        if len(rows) == most:
            firsts = f"SELECT unnest(list_sort(list({ROW_ID}))[:{most}]) FROM {holders} GROUP BY {', '.join(columns)}"
            rows = view.execute(f"SELECT {ROW_ID}, {listed} FROM {table} WHERE {ROW_ID} IN ({firsts})")
        found, width = defaultdict(list), len(self.fields)
        names = [field.name for field in fields]
        converted = [field for field in fields if field.type in ("decimal", "uuid")]
        # For so few rows, ORDER BY would add a third to the query's time.
        for _, *row in sorted(rows, key=itemgetter(0)):
            cells = dict(zip(names, row[width:], strict=True))
            for field in converted:
                cells[field.name] = python_cell(field, cells[field.name])
            found[tuple(row[:width])].append(cells)
        return found

    def _columns(self, view: RowView) -> list[str]:
        return [f"{view.column(self.schema, field)}::VARCHAR" for field in self.fields]

    def _text(self, view: RowView) -> str:
        return f"concat_ws(' ', {', '.join(self._columns(view))})"

    def _entries(self, view: RowView, start: int, count: int) -> Iterator[Entry]:
        """Those of the rows from `start` on, about `count` in all. They are parted by hash, so none comes twice."""
        key = f"to_json([{', '.join(self._columns(view))}])::VARCHAR" if len(self.fields) > 1 else "''"
        parts = count // _ENTRIES_AT_ONCE + 1
        for part in range(parts):
            texts = (
                f"SELECT DISTINCT {self._text(view)} AS text, {key} FROM {view.table(self.schema)} "
                f"WHERE {ROW_ID} >= {start} AND hash({', '.join(self._columns(view))}) % {parts} = {part}"
            )
            yield from starmap(Entry, view.execute(f"FROM ({texts} OFFSET 0) WHERE trim(text) != ''"))


def _is_among(column: str, values: Values) -> str:
    among = f"{column} IN ({literals(value for value in values if value is not None) or 'NULL'})"
    return f"({among} OR {column} IS NULL)" if None in values else among
