"""A last row of totals, which would double every sum if it were loaded."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from factloom.tables.cells import numbers
from factloom.tables.cells.missing import is_missing
from factloom.tables.readers.layout import Row

_WORDS = r"totale?s?|totaal|totalt|sum|summe|summa|gesamt|insgesamt|итого|всего|合计|合計|总计"
_ONLY_TOTAL = re.compile(rf"(?:grand )?(?:{_WORDS}):?", re.IGNORECASE)
_TOTAL = re.compile(r"\btotals?\b", re.IGNORECASE)
_SAYS_TOTAL = re.compile(rf"\b(?:{_WORDS}|all|overall|combined)\b", re.IGNORECASE)
# The numbers above may have been rounded after they were added up.
_ROUNDING = 0.002
# Fewer numbers than this add up to the next one by chance.
_LEAST_PARTS = 3


class _Amount(NamedTuple):
    position: int
    mark: str
    value: float


class Closing(NamedTuple):
    is_total: bool
    summed: Sequence[int] = ()
    """The positions of its cells that are the sum of their column."""


def closing_row(rows: Sequence[Row], connection: DuckDBPyConnection, above: Callable[[], str]) -> Closing:
    """What the last of these rows is. `above` gives the SQL of all the table's rows before it."""
    *before, last = rows
    amounts = _amounts(last)
    figures = {amount.position for amount in amounts}
    labels = {cell.strip() for at, cell in enumerate(last.cells) if at not in figures and not is_missing(cell)}
    if figures and labels and all(map(_ONLY_TOTAL.fullmatch, labels)):
        return Closing(True)
    gaps = [at for at, cell in enumerate(last.cells) if is_missing(cell) and _is_always_filled(at, before)]
    # Most last rows are ruled out by their neighbours, with no pass over the file.
    large = [amount for amount in amounts if _may_be_sum(amount, before)]
    if large and gaps and 0 not in figures and any(map(_TOTAL.search, labels)):
        return Closing(True)
    says_so = any(map(_SAYS_TOTAL.search, labels))
    likely = amounts if says_so else large
    if not likely:
        return Closing(False)
    summed = _summed(likely, connection, above(), says_so)
    lost_its_name = not labels and 0 in gaps
    return Closing(len(summed) >= (1 if says_so or lost_its_name else max(2, len(figures) / 2)), summed)


def _amounts(row: Row) -> list[_Amount]:
    """Each way to read each of its numbers, as the decimal mark is not known yet."""
    readings = ((at, mark, _number(cell, mark)) for at, cell in enumerate(row.cells) for mark in ".,")
    return [_Amount(at, mark, value) for at, mark, value in readings if value is not None]


def _number(cell: str, mark: str) -> float | None:
    text = cell.strip().removesuffix("%")
    try:
        return float(numbers.plain(text, mark)) if any(map(str.isdecimal, text)) else None
    except ValueError:
        return None


def _is_always_filled(at: int, rows: Sequence[Row]) -> bool:
    return not any(is_missing(row.cells[at]) for row in rows if at < len(row.cells))


def _may_be_sum(amount: _Amount, before: Sequence[Row]) -> bool:
    at = amount.position
    parts = [_number(row.cells[at], amount.mark) or 0 for row in before if at < len(row.cells)]
    return amount.value > max([sum(parts) / 2, *parts])


def _summed(amounts: Sequence[_Amount], connection: DuckDBPyConnection, scan: str, says_so: bool) -> list[int]:
    def parts(amount: _Amount) -> str:
        text = numbers.plain_sql(f"rtrim(trim(c{amount.position}), '%')", amount.mark)
        return f"nullif(TRY_CAST({text} AS DOUBLE), 0)"

    listed = ", ".join(f"({parts(amount)}) AS p{number}" for number, amount in enumerate(amounts))
    query = f"SELECT (sum(COLUMNS(*)), count(COLUMNS(*))) FROM (SELECT {listed} FROM {scan})"
    [sums] = connection.execute(query).fetchall()
    least, slack = (2, _ROUNDING) if says_so else (_LEAST_PARTS, 1e-9)
    found = (
        amount.position
        for amount, (total, count) in zip(amounts, sums, strict=True)
        if count >= least and math.isclose(total, amount.value, rel_tol=slack)
    )
    return sorted(set(found))
