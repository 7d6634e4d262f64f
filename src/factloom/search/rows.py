"""What is searched of a table: the distinct values of one or several fields, and the rows that hold them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

import numpy as np

from factloom.search.corpus import Update, Values
from factloom.search.parts import Array
from factloom.search.segments import Entry
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.view import RowView
from factloom.tables.own_columns import ROW_ID

_ROWS_AT_ONCE = 500_000


class RowCorpus:
    """An entry's text is the values joined by spaces. With several fields, its key lists them apart."""

    prose = False

    def __init__(self, store: RowStore, schema: str, fields: Sequence[str]) -> None:
        self._store = store
        self.schema, self.fields = schema, sorted(fields)
        self.index_name = ",".join(self.fields)
        self.name = sha256(json.dumps([schema, self.fields]).encode()).hexdigest()[:24]

    def state(self) -> str:
        return self._store.view().version(self.schema)

    def update(self, bookmark: str | None) -> Update:
        """Row ids only grow, so if the earlier rows are as they were, only the later ones need be read."""
        view = self._store.view()
        end, checksum = json.loads(bookmark) if bookmark else (0, None)
        term = f"hash({ROW_ID}, {', '.join(self._columns(view))})"
        sql = f"SELECT bit_xor({term}) FILTER ({ROW_ID} < ?), max({ROW_ID}) + 1, bit_xor({term})"
        earlier, *present = view.execute(f"{sql} FROM {view.table(self.schema)}", [end])[0]
        afresh = earlier != checksum or not end
        entries = self._entries(view, 0 if afresh else end, present[0] or 0)
        return Update(view.version(self.schema), json.dumps([present[0] or 0, present[1]]), entries, afresh)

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

        fields, columns = view.schemas[self.schema].fields, ", ".join(self._columns(view))
        tests, parameters = [], list[object]()
        for column, values in zip(self._columns(view), zip(*wanted, strict=True), strict=True):
            tests.append(f"({column} IN ({', '.join('?' * len(values))}){f' OR {column} IS NULL' * (None in values)})")
            parameters += values
        # OFFSET keeps the scan apart from all else, or DuckDB would not use an exact index for it.
        sql = (
            f"SELECT {columns}, {', '.join(view.column(self.schema, field.name) for field in fields)} "
            f"FROM (FROM {view.table(self.schema)} WHERE {' AND '.join(tests)} OFFSET 0) "
            f"{f'WHERE {ROW_ID} IN ({passing})' if passing else ''}"
        )
        # Most often all the values together have few rows, and a plain limit takes half the time.
        rows = view.execute(f"{sql} ORDER BY {ROW_ID} LIMIT {most}", parameters)
        if len(rows) == most:
            first = f"row_number() OVER (PARTITION BY {columns} ORDER BY {ROW_ID}) <= {most}"
            rows = view.execute(f"{sql} QUALIFY {first} ORDER BY {ROW_ID}", parameters)
        found, width = defaultdict(list), len(self.fields)
        for row in rows:
            cells = zip(fields, row[width:], strict=True)
            found[row[:width]].append({field.name: python_cell(field, cell) for field, cell in cells})
        return found

    def _columns(self, view: RowView) -> list[str]:
        return [f"{view.column(self.schema, field)}::VARCHAR" for field in self.fields]

    def _text(self, view: RowView) -> str:
        return f"concat_ws(' ', {', '.join(self._columns(view))})"

    def _entries(self, view: RowView, start: int, end: int) -> Iterator[Entry]:
        key = f"to_json([{', '.join(self._columns(view))}])::VARCHAR" if len(self.fields) > 1 else "''"
        sql = (
            f"SELECT DISTINCT {self._text(view)} AS text, {key} FROM {view.table(self.schema)} "
            f"WHERE {ROW_ID} >= ? AND {ROW_ID} < ? AND trim(text) != ''"
        )
        for first in range(start, end, _ROWS_AT_ONCE):
            yield from map(Entry._make, view.execute(sql, [first, first + _ROWS_AT_ONCE]))
