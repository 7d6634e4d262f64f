"""Nested records, as JSON and XML have them, laid flat under dotted names."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from factloom.errors import Error
from factloom.tables.raw import RawTable
from factloom.tables.readers.grid import column_names
from factloom.tables.readers.job import Job
from factloom.tables.readers.layout import HEAD_ROWS, Row, find_layout
from factloom.tables.readers.spool import refusing, scratch_csv, text_columns
from factloom.tables.schema import MOST_FIELDS

KeyPath = tuple[str, ...]
NOT_A_RECORD = "it is not a JSON object"


class Number(str):
    """A number as it was written, so that it loses no digit."""


class Record(NamedTuple):
    line: int
    value: object


def record_table(job: Job, records: Iterable[Record]) -> RawTable:
    """A row for each record, and a column for each path to a value."""
    rest = iter(records)
    head = list(islice(rest, HEAD_ROWS))
    if not head:
        raise Error("Its list of records is empty.")
    records = chain(head, rest)
    if all(isinstance(record.value, list) for record in head):
        return _list_table(job, head, records)
    if not any(isinstance(record.value, dict) for record in head):
        records = (Record(line, {"value": value}) for line, value in records)
    positions: dict[KeyPath, int] = {}
    with scratch_csv(job.scratch) as file, refusing(job.scratch) as refusals:
        for line, value in records:
            if isinstance(value, dict):
                file.add([line, *_cells(value, positions)])
            elif value is not None:
                refusals.add(line, NOT_A_RECORD, [_cell(value)])
        scan, refused = file.scan({"line": "BIGINT"} | text_columns(len(positions)), ragged=True), refusals.sql
    return flat_table(job, scan, list(positions), refused)


def flat_table(job: Job, scan: str, paths: list[KeyPath], refused: str) -> RawTable:
    """The table of a `scan` that has a column for each path. A null in place of a nested record makes no column."""
    parents = {path[:length] for path in paths for length in range(1, len(path))}
    kept = [at for at, path in enumerate(paths) if path not in parents or _has_values(job, scan, at)]
    if not kept:
        raise Error("Its records hold no values.")
    cells = ", ".join(f"c{old} AS c{new}" for new, old in enumerate(kept))
    return RawTable(job.name, dotted(paths[at] for at in kept), f"(SELECT line, {cells} FROM {scan})", refused)


def dotted(paths: Iterable[KeyPath]) -> list[str]:
    return column_names([".".join(filter(None, path)) for path in paths])


def refuse_width(count: int) -> None:
    if count > MOST_FIELDS:
        raise Error(f"Its records have over {MOST_FIELDS:,} different keys. Say where its rows are, as record_path.")


def _has_values(job: Job, scan: str, position: int) -> bool:
    return bool(job.connection.execute(f"SELECT 1 FROM {scan} WHERE c{position} NOT LIKE '{{%' LIMIT 1").fetchall())


def _cells(record: dict[str, object], positions: dict[KeyPath, int]) -> list[str]:
    # Most records are flat, and have the keys of those before them.
    if list(zip(record)) == list(positions) and dict not in map(type, record.values()):
        return [value if isinstance(value, str) else _cell(value) for value in record.values()]
    cells = [""] * len(positions)
    for path, value in leaves_of(record):
        if (position := positions.setdefault(path, len(positions))) == len(cells):
            cells.append("")
        cells[position] = _cell(value)
    refuse_width(len(cells))
    return cells


def leaves_of(record: dict[str, object], path: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    for key, value in record.items():
        if isinstance(value, dict) and value:
            yield from leaves_of(value, (*path, key))
        else:
            # XML keeps the text of an element that has attributes under the empty key.
            yield (*path, key) if key or not path else path, value


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None or value == {} else _json(value)


def _json(value: object) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_json, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(key)}:{_json(member)}" for key, member in value.items()) + "}"
    return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)


def _list_table(job: Job, head: list[Record], records: Iterable[Record]) -> RawTable:
    """Rows that are lists, the first of which may be a header. Several can share a line."""

    def row(number: int, value: object) -> Row:
        return Row(number, [_cell(cell) for cell in (value if isinstance(value, list) else [value])])

    numbered = (row(number, record.value) for number, record in enumerate(head, 1))
    layout = find_layout([first for first in numbered if first.filled], job.options)
    with scratch_csv(job.scratch) as file, refusing(job.scratch) as refusals:
        for line, value in islice(records, layout.first_line - 1, None):
            current = row(line, value)
            if reason := layout.misfit(current):
                refusals.add(line, reason, current.cells)
            else:
                file.add([line, *current.cells[: layout.width]])
        scan, refused = file.scan({"line": "BIGINT"} | text_columns(layout.width), ragged=True), refusals.sql
    names = column_names(layout.header_cells)
    return RawTable(job.name, names, f"(SELECT * FROM {scan})", refused, layout.notes, bool(layout.header))
