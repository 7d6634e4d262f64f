"""A result's rows in words."""

from collections.abc import Mapping, Sequence
from datetime import date, time
from decimal import Decimal

from factloom.values.datatypes import decimal_form

ROWS_IN_TEXT = 20
NO_ROWS, NO_VALUE = "Nothing was found.", "No value is stored."


def plain_text(columns: list[str], rows: list[tuple[object, ...]], labels: Mapping[str, str]) -> str:
    if not rows:
        return NO_ROWS
    if rows == [(None,)]:
        return NO_VALUE
    if len(rows) == len(columns) == 1 and isinstance(rows[0][0], bool):
        return "Yes." if rows[0][0] else "No."
    more = [f"and {len(rows) - ROWS_IN_TEXT:,} more"] if len(rows) > ROWS_IN_TEXT else []
    if len(columns) == 1:
        cells = [cell_text(cell, labels) for (cell,) in rows[:ROWS_IN_TEXT]]
        return ("; " if any("," in cell for cell in cells) else ", ").join([*cells, *more])
    return "\n".join([*(row_text(columns, row, labels) for row in rows[:ROWS_IN_TEXT]), *more])


def cell_text(cell: object, labels: Mapping[str, str]) -> str:
    if cell is None:
        return "(no value)"
    if isinstance(cell, float | Decimal):
        # A quotient has far more digits than anyone asked for. `rows` keeps them.
        text = decimal_form(cell) if isinstance(cell, Decimal) else str(cell).removesuffix(".0")
        return text if len(text.partition(".")[2]) <= 8 else _rounded(float(cell))
    return cell.isoformat() if isinstance(cell, date | time) else labels.get(str(cell), str(cell))


def row_text(columns: list[str], row: Sequence[object], labels: Mapping[str, str]) -> str:
    cells = [cell_text(cell, labels) for cell in row]
    return "; ".join(map("{}: {}".format, columns, cells)) if len(cells) > 1 else cells[0]


def _rounded(number: float) -> str:
    return f"{number:.4f}".rstrip("0").rstrip(".") if abs(number) >= 1 else f"{number:.4g}"
