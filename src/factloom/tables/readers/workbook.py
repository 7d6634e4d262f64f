"""Workbooks: each sheet that holds a table gives one. A row's line is its number in the sheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import chain, islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from factloom.documents.document import ENCRYPTED
from factloom.errors import Error
from factloom.tables.matching import listed, loose
from factloom.tables.raw import RawTable
from factloom.tables.readers.grid import grid_table, without_gaps
from factloom.tables.readers.job import Job
from factloom.tables.readers.layout import HEAD_ROWS, Row, find_layout
from factloom.tables.readers.text import open_bytes

_NOTES = re.compile(r"notes?|read ?me|about|info|instructions?|cover|contents", re.IGNORECASE)


def read_workbook(job: Job) -> list[RawTable]:
    try:
        with open_bytes(job.path) as file, CalamineWorkbook.from_filelike(file) as book:
            return _tables(job, book)
    except PasswordError as error:
        raise Error(ENCRYPTED) from error
    except CalamineError as error:
        raise Error(f"It is not a workbook that can be read: {error}. Save it again as xlsx or CSV.") from error


def _tables(job: Job, book: CalamineWorkbook) -> list[RawTable]:
    if job.options.sheet is not None:
        table = _table(job, book, _chosen(book.sheet_names, job.options.sheet))
        if table is None:
            raise Error(f"The sheet {job.options.sheet!r} is empty. Its sheets are: {listed(book.sheet_names)}.")
        return [table]
    shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    tables = {name: _table(job, book, name) for name in shown}
    read = {name: table for name, table in tables.items() if table}
    if not read:
        raise Error("It has no sheet with anything in it.")
    kept = {name: table for name, table in read.items() if not _is_notes(name, table, job)} or read
    if left_out := [name for name in book.sheet_names if name not in kept and (name in read or name not in shown)]:
        next(iter(kept.values())).note(
            f"Left out sheets that are hidden or hold notes: {listed(left_out)}. The option sheet reads one."
        )
    if len(kept) == 1:
        return list(kept.values())
    return [replace(table, name=f"{job.name}_{name}", sheet=name) for name, table in kept.items()]


def _chosen(names: list[str], wanted: str) -> str:
    """The sheet that the user means: by its name, or else by its number."""
    choices = {str(number): name for number, name in enumerate(names, 1)} | {loose(name): name for name in names}
    chosen = wanted if wanted in names else choices.get(loose(str(wanted)))
    if chosen is None:
        raise Error(f"It has no sheet {wanted!r}. Its sheets are: {listed(names)}.")
    return chosen


def _is_notes(name: str, table: RawTable, job: Job) -> bool:
    sample = table.sample(job.connection)
    return not sample.rows or (len(table.columns) == 1 and bool(_NOTES.fullmatch(name) or table.columns[0][-1] in ".:"))


def _table(job: Job, book: CalamineWorkbook, name: str) -> RawTable | None:
    rows = without_gaps(_rows(book.get_sheet_by_name(name, load_merged_cells=False)))
    if not (head := list(islice(rows, HEAD_ROWS))):
        return None
    return grid_table(job, find_layout(head, job.options), chain(head, rows), None)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is not None:
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for line, cells in enumerate(rows, 1):
            yield Row(line, [cell if isinstance(cell, str) else _text(cell) for cell in cells])


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits. Those beyond are the noise of its arithmetic.
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell).total_seconds(), 60)
        clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return f"-{clock}" if cell.days < 0 else clock
    return cell.value if isinstance(cell, CellError) else str(cell)
