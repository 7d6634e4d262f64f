"""CSV and TSV. Blocks of plain rows are checked and copied whole, and only the others are taken apart."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

from factloom.errors import Error
from factloom.tables.raw import RawTable
from factloom.tables.readers.dialect import Dialect, find_dialect
from factloom.tables.readers.grid import Job, Run, grid_table
from factloom.tables.readers.layout import Layout, Row, find_layout
from factloom.tables.readers.text import LONGEST_ROW, open_text, read_lines

_BLOCK = 1 << 15
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n])"?\1*(?:\r\n?|\n)', re.IGNORECASE)


def read_delimited(job: Job, encoding: str, usual: str) -> RawTable:
    with open_text(job.path, encoding, newline="") as file:
        head = read_lines(file, 4 * _BLOCK)
        is_whole, options = len(head) < 4 * _BLOCK, job.options
        if said := _SEPARATOR_LINE.match(head):
            options, head = replace(options, delimiter=options.delimiter or said[1]), "\n" + head[said.end() :]
        if not is_whole and head.count("\n") + head.count("\r") < 20:
            head += read_lines(file, LONGEST_ROW)
        dialect = find_dialect(head, is_whole, options, usual)
        layout = find_layout(dialect.head(head, 1, is_whole) or dialect.head(head, 1, True), options)
        if layout.header and layout.header.fault:
            raise Error(f"Line {layout.header.line}, the header: {layout.header.fault}. Correct the line.")
        return grid_table(job, layout, _items(file, head, dialect, layout), dialect.delimiter)


def _items(file: TextIO, text: str, dialect: Dialect, layout: Layout) -> Iterator[Row | Run]:
    plain, line, gap = _PlainRows(dialect, layout), 1, False
    ahead = [read_lines(file, _BLOCK), read_lines(file, _BLOCK)]
    while text:
        # The first and last rows are always looked at, for titles and totals.
        if line > layout.first_line and ahead[1] and (run := plain.run(text, line)):
            yield run
            line, text, gap = line + run.count_of_lines, "", False
        else:
            used = 0
            for row, used, line in dialect.rows(text, line, is_last=not ahead[0] or len(text) > LONGEST_ROW):  # noqa: B007, B020
                if not (is_empty := not "".join(row.cells).strip()):
                    yield row._replace(after_gap=True) if gap else row
                gap = is_empty
            text = text[used:]
        text, ahead = text + ahead[0], [ahead[1], read_lines(file, max(_BLOCK, len(text)))]


class _PlainRows:
    """Tells, without a step for each row, whether each line of a block is a row that DuckDB reads as we would."""

    def __init__(self, dialect: Dialect, layout: Layout) -> None:
        self._dialect = dialect
        self._mark = mark = dialect.delimiter.encode()
        self._row = mark * (layout.width - 1) + b"\n"
        self._content = bytes(set(range(256)) - set(mark + b'\n"'))
        self._masked = bytes.maketrans(self._content, b"x" * len(self._content))
        self._header = "\n" + dialect.delimiter.join(layout.header.cells) + "\n" if layout.header else "\0"

    def run(self, text: str, line: int) -> Run | None:
        dialect = self._dialect
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if len(self._mark) > 1 or self._header in "\n" + text or (dialect.quote == "'" and "'" in text):
            return None
        data = text.encode(errors="replace")
        if len(self._row) == 1 and (b"\n\n" in data or data.startswith(b"\n")):
            return None
        outside = data
        if b'"' in data:
            parts = data.split(b'"')
            if dialect.quote != '"' or len(parts) % 2 == 0 or (dialect.backslash and b"\\" in data):
                return None
            outside = b'"'.join(parts[::2]).translate(self._masked)
            if b'x"' in outside or b'"x' in outside:
                return None
        count = data.count(b"\n")
        is_even = outside.translate(None, self._content + b'"') == self._row * count
        return Run(line, count, text) if is_even else None
