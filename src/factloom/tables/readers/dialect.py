"""How a CSV file parts and quotes its cells."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from factloom.tables.mapping import ReadOptions
from factloom.tables.readers.grid import without_gaps
from factloom.tables.readers.layout import HEAD_ROWS, Row

_DELIMITERS = "\t;,|"
_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|\Z)")
_BREAK = re.compile(r"\r\n?|\n")
_SINGLE_QUOTED = re.compile(r"(?m)^'[^'\n]*'[\t;,|]'|'[\t;,|]'[^'\n]*'\r?$")
_ESCAPE = re.compile(r'\\(["\\])|"(")')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    backslash: bool = False
    """A quote within quotes may be written \\" as well as doubled."""

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        """The groups: the inside of quotes, whether the text ends in them, or else a bare cell; and what follows."""
        mark, quote = re.escape(self.delimiter), self.quote
        inside = rf"(?:[^{quote}\\]++|\\.?|{quote * 2})*+" if self.backslash else rf"(?:[^{quote}]++|{quote * 2})*+"
        space = "" if self.delimiter == " " else " *+"
        quoted = rf"{space}=?{quote}({inside})(?:{quote}{space}|(\Z))"
        return re.compile(rf"(?:{quoted}|([^{mark}\r\n]*+))({mark}|\r\n?|\n|\Z)", re.DOTALL)

    def row(self, text: str, at: int, line: int, is_last: bool) -> tuple[Row, int, int] | None:
        """The row at an offset, and the offset and line after it. None if a quoted cell goes on in later text."""
        physical = _LINE.match(text, at)
        assert physical
        as_written = Row(line, physical[1].split(self.delimiter))
        if not self.quote or self.quote not in physical[1]:
            return as_written, physical.end(), line + 1
        cells = []
        for cell in self._cell.finditer(text, at):
            inside, cut_short, bare, after = cell.groups()
            if cut_short is not None and not is_last:
                return None
            if cut_short is not None or (bare and bare.lstrip()[:1] == self.quote and bare.count(self.quote) % 2):
                return as_written._replace(fault="a quote is never closed"), physical.end(), line + 1
            cells.append(self._unquoted(inside) if bare is None else bare)
            if after != self.delimiter:
                break
        return Row(line, cells), cell.end(), line + len(_BREAK.findall(text, at, cell.end()))

    def head(self, text: str, is_last: bool) -> list[Row]:
        def rows() -> Iterator[Row]:
            at, line = 0, 1
            while at < len(text) and (found := self.row(text, at, line, is_last)):
                row, at, line = found
                yield row

        return list(islice(without_gaps(rows()), HEAD_ROWS))

    def _unquoted(self, inside: str) -> str:
        return _ESCAPE.sub(r"\1\2", inside) if self.backslash else inside.replace(self.quote * 2, self.quote)


def find_dialect(text: str, is_last: bool, options: ReadOptions, usual: str) -> Dialect:
    """The dialect that parts the first rows most evenly. `usual` is what the file's name suggests."""
    quote = options.quote
    if quote is None:
        quote = "'" if '"' not in text and _SINGLE_QUOTED.search(text) else '"'
    escapes = (False, True) if quote == '"' and '\\"' in text else (False,)
    delimiters = options.delimiter or [mark for mark in _DELIMITERS if mark in text] or usual
    dialects = [Dialect(mark, quote, escape) for mark in delimiters for escape in escapes]
    heads = {dialect: dialect.head(text, is_last) for dialect in dialects}
    best = max(dialects, key=lambda dialect: _fit(heads[dialect], dialect))
    if options.delimiter or not _is_one_column(heads[best], best):
        return best
    # A file of one column gets a delimiter that it does not contain.
    absent = next(mark for mark in (usual, *_DELIMITERS, "\x1f") if mark not in text or mark == "\x1f")
    return Dialect(absent, best.quote, best.backslash)


def _usual_length(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    lengths = Counter(len(row.cells) for row in rows if not row.fault and len(row.cells) > 1)
    return lengths.most_common(1)[0] if lengths else (1, 0)


def _fit(rows: list[Row], dialect: Dialect) -> tuple[float, ...]:
    length, count = _usual_length(rows)
    # Decimal commas part the rows evenly too, but not the header, and a wrong dialect leaves quotes in cells.
    parts_header = any(len(row.cells) > 1 for row in rows[:1])
    stray = sum(any(cell.strip().startswith('"') != cell.strip().endswith('"') for cell in row.cells) for row in rows)
    others = sum(any(mark in cell for cell in row.cells for mark in "\t;") for row in rows)
    share = (count - stray / 4 - others / 8) / max(len(rows), 1)
    return share + parts_header / 4, not dialect.backslash, length


def _is_one_column(rows: list[Row], dialect: Dialect) -> bool:
    """The first row is one name, and the delimiter below it is punctuation: uneven, or followed by a space."""
    if len(rows) < 2 or len(rows[0].cells) > 1 or rows[1].after_gap:
        return False
    _, count = _usual_length(rows)
    parted = [row for row in rows if len(row.cells) > 1]
    spaced = dialect.delimiter != "\t" and all(cell[:1] == " " for row in parted for cell in row.cells[1:])
    numbers = all(cell.strip(" -.").isdecimal() for row in parted for cell in row.cells)
    return count < len(rows) / 3 or (dialect.delimiter == "," and numbers) or (spaced and len(rows[-1].cells) < 3)
