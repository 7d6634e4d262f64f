"""CSV and TSV. Runs of plain rows are checked and copied whole, and only the others are taken apart."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

from factloom.errors import Error
from factloom.tables.raw import RawTable
from factloom.tables.readers.dialect import Dialect, find_dialect
from factloom.tables.readers.grid import Run, grid_table
from factloom.tables.readers.job import Job
from factloom.tables.readers.layout import TAIL_ROWS, Layout, Row, find_layout
from factloom.tables.readers.text import LONGEST_ROW, open_text, read_lines

_BLOCK = 1 << 15
_TELLING = 200
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n])"?\1*(?:\r\n?|\n)', re.IGNORECASE)


def read_delimited(job: Job, encoding: str, usual: str) -> RawTable:
    """`usual` is the delimiter that the file's name suggests."""
    options = job.options
    with open_text(job.path, encoding, newline="") as file:
        head = read_lines(file, 4 * _BLOCK)
        is_whole = len(head) < 4 * _BLOCK
        if said := _SEPARATOR_LINE.match(head):
            options = replace(options, delimiter=options.delimiter or said[1])
            head = "\n" + head[said.end() :]
        if not is_whole and head.count("\n") + head.count("\r") < 20:
            head += read_lines(file, LONGEST_ROW)
        dialect = find_dialect(head, is_whole, options, usual)
        layout = find_layout(dialect.head(head, is_whole) or dialect.head(head, True), options)
        if layout.header and layout.header.fault:
            raise Error(f"Line {layout.header.line}, the header: {layout.header.fault}. Correct the line.")
        return grid_table(job, layout, _items(file, head, dialect, layout), dialect.delimiter)


def _items(file: TextIO, text: str, dialect: Dialect, layout: Layout) -> Iterator[Row | Run]:
    """The rows of `text` and of the rest of the file. Two blocks are read ahead, to see the end coming."""
    plain = _PlainRows(dialect, layout)
    line, gap = 1, False
    next_block, later_block = read_lines(file, _BLOCK), read_lines(file, _BLOCK)
    while text:
        # The first and last rows are always taken apart, for titles and totals.
        limit = len(text) if later_block else _start_of_tail(text, next_block)
        at = 0
        while at < len(text):
            if line >= layout.first_line and at < limit and (end := plain.end(text, at, limit)) > at:
                lines = _with_newlines(text[at:end])
                run = Run(line, lines.count("\n"), lines)
                yield run
                at, line, gap = end, line + run.count_of_lines, False
            elif parsed := dialect.row(text, at, line, is_last=not next_block or len(text) > LONGEST_ROW):
                row, at, line = parsed
                is_empty = row.is_empty
                if not is_empty:
                    yield row._replace(after_gap=True) if gap else row
                gap = is_empty
            else:
                break  # A quoted cell goes on in the next block.
        unread = text[at:]
        text = unread + next_block
        next_block, later_block = later_block, read_lines(file, max(_BLOCK, len(unread)))


def _start_of_tail(text: str, last_block: str) -> int:
    rest = (text + last_block).rstrip("\r\n").rsplit("\n", 2 * TAIL_ROWS)
    return min(len(rest[0]) + 1, len(text)) if len(rest) > 2 * TAIL_ROWS else 0


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class _PlainRows:
    """Finds, without a step for each, the lines that hold one row each, which DuckDB reads as we would."""

    def __init__(self, dialect: Dialect, layout: Layout) -> None:
        self._row = dialect.delimiter.encode() * (layout.width - 1) + b"\n"
        self._content = bytes(set(range(256)) - set(self._row + b'"'))
        self._masked = bytes.maketrans(self._content, b"x" * len(self._content))
        mark = re.escape(dialect.delimiter)
        banned = dialect.quote + ("\\" if dialect.backslash else "")
        self._is_simple = banned == '"' and dialect.delimiter.isascii()
        header = dialect.delimiter.join(layout.header.cells if layout.header else [])
        # The start of a long header is enough to have a line looked at.
        repeat = re.escape(header[:_TELLING]) + ("[\r\n]" if len(header) <= _TELLING else "")
        odd = rf'(?:[{mark} \t"]*+[\r\n]|{repeat})'
        self._odd, self._after_odd = re.compile(odd), re.compile(f"\n{odd}")
        bare = rf'[^{mark}"{re.escape(banned)}\r\n]*+'
        cell = rf'(?:"(?:[^{re.escape(banned)}\r\n]++|"")*+"|{bare})' if dialect.quote == '"' else bare
        self._rows = re.compile(rf"(?:(?!{odd}){cell}(?:{mark}{cell}){{{layout.width - 1}}}(?:\r\n?+|\n))*+")

    def end(self, text: str, start: int, limit: int) -> int:
        """Where the plain rows that begin at `start` end."""
        if start == 0 and limit == len(text) and self._is_simple and self._all_are_plain(_with_newlines(text)):
            return limit
        found = self._rows.match(text, start, limit)
        return found.end() if found else start

    def _all_are_plain(self, text: str) -> bool:
        """Several times quicker than the pattern: it leaves only the delimiters outside quotes, and compares."""
        outside = data = text.encode(errors="replace")
        if b'"' in data:
            parts = data.split(b'"')
            outside = b'"'.join(parts[::2]).translate(self._masked)
            if len(parts) % 2 == 0 or b'x"' in outside or b'"x' in outside:
                return False
        is_even = outside.translate(None, self._content + b'"') == self._row * data.count(b"\n")
        return is_even and not self._odd.match(text) and not self._after_odd.search(text)
