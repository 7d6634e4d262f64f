"""Rows of cells under a header, as CSV files and sheets have them."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from factloom.tables.raw import RawTable
from factloom.tables.readers.job import Job
from factloom.tables.readers.layout import TAIL_ROWS, Layout, Row, refuse_columns, split_tail
from factloom.tables.readers.spool import Refusals, ScratchCsv, refusing, scratch_csv, text_columns
from factloom.tables.readers.totals import closing_row


class Run(NamedTuple):
    """Many lines of CSV that are known to hold one well-formed row each."""

    line: int
    count_of_lines: int
    text: str


def without_gaps(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold something. Each knows whether an empty one came before it."""
    gap = False
    for row in rows:
        is_empty = row.is_empty
        if not is_empty:
            yield row._replace(after_gap=True) if gap else row
        gap = is_empty


def column_names(written: Sequence[str]) -> list[str]:
    """Names for these headers that are distinct, printable and never empty."""
    refuse_columns(len(written))
    plain = [" ".join("".join(c if c.isprintable() else " " for c in name).split()) for name in written]
    taken = set(plain)
    names: dict[str, None] = {}
    last_number: dict[str, int] = {}
    for position, name in enumerate(plain, 1):
        if not name or name in names:
            stem, number = (name, 2) if name else ("column", position)
            number = max(number, last_number.get(stem, 0))
            while (name := f"{stem}_{number}") in taken:
                number += 1
            last_number[stem] = number
            taken.add(name)
        names[name] = None
    return list(names)


class _Copy:
    """Writes one row for each line of the original, empty where need be, so that a row's place is its line."""

    def __init__(self, file: ScratchCsv, refusals: Refusals, layout: Layout) -> None:
        self._file, self._refusals, self._layout = file, refusals, layout
        self._line = self.start = 0
        self.has_gaps = False
        self.repeated_headers: list[int] = []

    def add(self, item: Row | Run) -> None:
        layout = self._layout
        if isinstance(item, Run):
            self._move_to(item.line, item.count_of_lines)
            self._file.add_lines(item.text)
        elif reason := item.fault or layout.misfit(item):
            self._refusals.add(item.line, reason, item.cells)
        elif layout.header and layout.width > 1 and item.cells == layout.header.cells:
            self.repeated_headers.append(item.line)
        else:
            self._move_to(item.line, 1)
            self._file.add((item.cells + [""] * layout.width)[: layout.width])

    def _move_to(self, line: int, count: int) -> None:
        if not self.start:
            self.start = line
        elif line > self._line:
            self.has_gaps = True
            empty = '""' + self._file.delimiter * (self._layout.width - 1) + "\n"
            self._file.file.write(empty * (line - self._line))
        self._line = line + count


def grid_table(job: Job, layout: Layout, items: Iterable[Row | Run], delimiter: str | None) -> RawTable:
    """The table that these rows make, without its title, footnotes and totals. `delimiter` is None for a sheet."""
    header = layout.header_cells
    names = column_names(header)
    with scratch_csv(job.scratch, delimiter or ",") as file, refusing(job.scratch) as refusals:
        copy = _Copy(file, refusals, layout)
        tail = _copy_all_but_tail(items, copy, layout.first_line)
        tail, notes = split_tail(tail, layout, job.options.footer, is_sheet=delimiter is None)
        for row in tail[:-1]:
            copy.add(row)
        if len(tail) > 1 and job.options.footer is None and not (tail[-1].fault or layout.misfit(tail[-1])):
            closing = closing_row(tail, job.connection, lambda: file.scan(text_columns(layout.width)))
            if closing.is_total:
                tail[-1] = tail[-1]._replace(fault="it is a row of totals (to load it, give the option footer as 0)")
            elif closing.summed:
                notes.append(
                    f"Line {tail[-1].line} has the sum of the column {names[closing.summed[0]]!r}, and was loaded. "
                    "If it is a row of totals, give the option footer as 1."
                )
        if tail:
            copy.add(tail[-1])
        scan, refused = file.scan(text_columns(layout.width)), refusals.sql
    if copy.repeated_headers:
        notes.append(f"The header comes again on line {copy.repeated_headers[0]}. Its repeats were left out.")
    kept = _used(job.connection, scan, header) if layout.header else range(layout.width)
    cells = ", ".join(f"c{old} AS c{new}" for new, old in enumerate(kept))
    filled = " OR ".join(f"c{at} IS NOT NULL" for at in kept) if copy.has_gaps else "true"
    sql = f"(SELECT ordinality + {copy.start - 1} AS line, {cells} FROM {scan} WITH ORDINALITY WHERE {filled})"
    columns = [names[at] for at in kept]
    return RawTable(job.name, columns, sql, refused, layout.notes + notes, bool(layout.header), delimiter)


def _copy_all_but_tail(items: Iterable[Row | Run], copy: _Copy, first_line: int) -> list[Row]:
    """Returns the last rows, which may be footnotes or totals, in place of copying them."""
    tail = deque[Row]()
    for item in items:
        while len(tail) > (TAIL_ROWS if isinstance(item, Row) else 0):
            copy.add(tail.popleft())
        if isinstance(item, Run):
            copy.add(item)
        elif item.line >= first_line:
            tail.append(item)
    return list(tail)


def _used(connection: DuckDBPyConnection, scan: str, header: Sequence[str]) -> Sequence[int]:
    """The positions of the columns that have a name or a value."""
    empty = set()
    if nameless := [at for at, name in enumerate(header) if not name.strip()]:
        counted = ", ".join(f"count(nullif(trim(c{at}), ''))" for at in nameless)
        [counts] = connection.execute(f"SELECT {counted} FROM {scan}").fetchall()
        empty = {at for at, count in zip(nameless, counts, strict=True) if not count}
    return [at for at in range(len(header)) if at not in empty]
