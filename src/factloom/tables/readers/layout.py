"""Where the table is among a sheet's rows: what is title, header, data and footnote."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from factloom.errors import Error
from factloom.tables.cells.missing import is_missing
from factloom.tables.mapping import ReadOptions
from factloom.tables.schema import MOST_FIELDS

HEAD_ROWS = 200
TAIL_ROWS = 101
_DEEPEST_HEADER = 50
_NUMBER = re.compile(r"[-+(]?[$€£¥]?\d[\d.,' \xa0]*(?:[eE][-+]?\d+)?[%)]?")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T]\d\d?:.*)?")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")


class Row(NamedTuple):
    line: int
    cells: list[str]
    fault: str | None = None
    after_gap: bool = False
    """An empty row comes before it."""

    @property
    def is_empty(self) -> bool:
        return not "".join(self.cells).strip()

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    @property
    def extent(self) -> int:
        """How many cells it has up to its last value."""
        return max((count for count, cell in enumerate(self.cells, 1) if cell.strip()), default=0)


@dataclass(frozen=True)
class Layout:
    header: Row | None
    first_line: int
    width: int
    lengths: frozenset[int]
    """The numbers of cells that a row may have. They differ only by delimiters at the end of the line."""
    kinds: dict[int, str]
    """The columns that hold numbers or dates."""
    usual_values: int
    """How many values an ordinary row has."""
    notes: list[str]

    @property
    def header_cells(self) -> list[str]:
        """Empty ones if there is no header."""
        return self.header.cells if self.header else [""] * self.width

    def misfit(self, row: Row) -> str | None:
        """Why a row has the wrong number of cells, if it has."""
        count = len(row.cells)
        if count == self.width or (count in self.lengths and row.extent <= self.width):
            return None
        return f"{count} {'cell' if count == 1 else 'cells'}, {self.width} expected"


def find_layout(rows: Sequence[Row], options: ReadOptions) -> Layout:
    """The layout that a file's first rows show. None of them is empty."""
    if not rows:
        raise Error("It is empty.")
    refuse_columns(min(len(row.cells) for row in rows))
    start = _start(rows, options.header)
    first, body = rows[start], rows[start + 1 :]
    kinds = _kinds(body)
    has_header = not _is_data(first, body, kinds) if options.header is None else bool(options.header)
    notes = []
    if options.header is None and start:
        notes.append(f"{_lines(rows[:start])} taken for a title. If that is wrong, give the header's line as header.")
    if options.header is None and not has_header:
        notes.append(f"Line {first.line} looks like data, so there is no header. If it is one, give the option header.")
    usual = Counter(len(row.cells) for row in (first, *body)).most_common(1)[0][0]
    width = len(first.cells) if has_header else usual
    lengths = {width, usual} if usual >= first.extent else {width}
    usual_values = median_high([len(row.filled) for row in body] or [0])
    header = first if has_header else None
    first_line = first.line + 1 if has_header else first.line
    if options.header is None and has_header and len(body) > 1 and _is_units(body[0], _kinds(body[1:])):
        notes.append(f"{_lines(body[:1])} taken for units. If that is wrong, give the header's line as header.")
        first_line = body[0].line + 1
    return Layout(header, first_line, width, frozenset(lengths), kinds, usual_values, notes)


def refuse_columns(count: int) -> None:
    if count > MOST_FIELDS:
        raise Error(f"It has over {MOST_FIELDS:,} columns. Check its delimiter or record_path, or split it.")


def split_tail(rows: list[Row], layout: Layout, footer: int | None, is_sheet: bool) -> tuple[list[Row], list[str]]:
    """The last rows without the footnotes, and a note of these."""
    end = max(len(rows) - footer, 0) if footer is not None else _footnotes(rows, layout, is_sheet)
    kept, notes = rows[:end], []
    if footer is None and end < len(rows):
        notes.append(f"{_lines(rows[end:])} taken for footnotes. If that is wrong, give the option footer as 0.")
    return kept, notes


def _start(rows: Sequence[Row], header: int | None) -> int:
    """The index of the table's first row, below any title."""
    if isinstance(header, bool) or header == 0:
        return 0
    if header is not None:
        if (found := next((at for at, row in enumerate(rows) if row.line == header), None)) is None:
            raise Error(f"Line {header}, which was given as the header, is empty or too far down. Give another.")
        return found
    candidates = range(min(_DEEPEST_HEADER, len(rows)))
    return next((at for at in candidates if not _is_title(rows[at], rows[at + 1 :])), 0)


def _is_title(row: Row, below: Sequence[Row]) -> bool:
    """A title is narrower than the table, and a row of names follows it."""
    filled, near = len(row.filled), below[:_DEEPEST_HEADER]
    if row.cells[0].startswith("# ") and below and len(row.cells) != len(below[len(below) // 2].cells):
        return True
    counts = Counter(at for other in near for at, cell in enumerate(other.cells) if cell.strip())
    most = max(counts.values(), default=0)
    used = sum(count >= most / 4 for count in counts.values())
    at = next((at for at, other in enumerate(near) if len(other.filled) > max(filled, used / 2)), None)
    if at is None:
        # Details of an export, such as "Date:,2024-01-31", may be as wide as a narrow table.
        is_detail = row.filled[0].endswith(":") or row.filled[0].startswith("# ")
        return is_detail and any(other.after_gap for other in near[:10])
    names, body = near[at], below[at + 1 :]
    set_apart = any(other.after_gap for other in near[: at + 1])
    least_names = 3 if len(row.cells) > 1 else 2
    if row.filled[0].startswith("# ") or (set_apart and filled == 1 and len(names.filled) >= least_names):
        return True
    is_even = sum(len(other.cells) == len(names.cells) for other in body) >= len(body) / 2
    lacks_only_corner = filled == len(row.cells) - 1 and not row.cells[0].strip()
    if lacks_only_corner or not is_even or any(_kind(cell) and not _YEAR.fullmatch(cell) for cell in names.filled):
        return False
    kinds = _kinds(body)
    heads_types = kinds and all(_is_word(names, at) for at in kinds) and len(row.cells) == len(names.cells)
    is_sparse = filled == 1 or filled <= used / 2
    return bool(set_apart or heads_types or is_sparse) and not _is_data(names, body, kinds)


def _is_word(row: Row, at: int) -> bool:
    return at < len(row.cells) and not is_missing(row.cells[at]) and not _kind(row.cells[at])


def _kind(cell: str) -> str | None:
    cell = cell.strip()
    if cell.lower() in ("true", "false"):
        return "boolean"
    if _DATE.fullmatch(cell):
        return "date"
    return "number" if _NUMBER.fullmatch(cell) else None


def _column(rows: Sequence[Row], at: int) -> list[str]:
    return [row.cells[at] for row in rows[:30] if at < len(row.cells) and not is_missing(row.cells[at])]


def _kinds(rows: Sequence[Row]) -> dict[int, str]:
    kinds = {}
    for at in range(max((len(row.cells) for row in rows), default=0)):
        if cells := _column(rows, at):
            [(kind, count)] = Counter(map(_kind, cells)).most_common(1)
            if kind and count > len(cells) / 2:
                kinds[at] = kind
    return kinds


def _is_data(row: Row, body: Sequence[Row], kinds: dict[int, str]) -> bool:
    """It has numbers and dates where the rows below do, and they are not headings such as years."""
    cells = {at: row.cells[at].strip() for at in kinds if at < len(row.cells) and not is_missing(row.cells[at])}
    if not cells or any(_kind(cell) != kinds[at] for at, cell in cells.items()):
        return False
    if all(map(_YEAR.fullmatch, cells.values())):
        return any(_YEAR.fullmatch(cell.strip()) for at in cells for cell in _column(body, at))
    counted = [int(cell) for cell in cells.values() if cell.isdecimal() and len(cell) < 5]
    counts_up = len(counted) == len(cells) > 2 and all(b == a + 1 for a, b in pairwise(counted))
    return not (counts_up and (counted[0] == 0 or len(counted) < len(row.filled)))


def _is_units(row: Row, kinds: dict[int, str]) -> bool:
    """It has only short words above numbers, or dashes for no unit, and nothing in the first column."""
    if len(row.cells) > 1 and set(row.filled) == {"-"}:
        return True
    units = [at for at, kind in kinds.items() if kind == "number" and _is_word(row, at) and len(row.cells[at]) <= 12]
    return is_missing(row.cells[0]) and 0 < len(units) == sum(not is_missing(cell) for cell in row.cells)


def _footnotes(rows: Sequence[Row], layout: Layout, is_sheet: bool) -> int:
    """Where the sparse rows of words at the end begin."""
    start = len(rows)
    while start > 1:
        filled = rows[start - 1].filled
        if len(filled) >= layout.usual_values or any(map(_kind, filled)):
            break
        start -= 1
    sparse = rows[start:]
    if all(len(row.filled) > max(1, layout.width // 3) for row in sparse):
        return len(rows)
    if is_sheet and any(_is_word(row, at) for row in sparse for at in layout.kinds):
        return start
    return next((at for at, row in enumerate(sparse, start) if row.after_gap), len(rows))


def _lines(rows: Sequence[Row]) -> str:
    first, last = rows[0].line, rows[-1].line
    return f"Line {first} was" if first == last else f"Lines {first} to {last} were"
