"""The lines and table rows of a column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from factloom.documents.layout.columns import Column
from factloom.documents.layout.page import Piece, Row, usual_size

# Symbol fonts put their bullets in the private use area.
BULLET = re.compile(r"[•◦▪‣●○■□\ue000-\uf8ff]\s*|[-–*·]\s+")
NUMBERING = re.compile(r"(?:\d{1,3}[.)]|\(?[a-z]\)|\(\d{1,2}\))\s+")
_LEADER = re.compile(r"(?:\. ?){6,}")


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]


def lines_of(column: Column) -> Iterator[Piece | Table]:
    """Each row as one piece, but for rows whose cells line up as a table."""
    rows = [[_merged(row)] if _is_justified(row, column) else _cells(row) for row in column.rows]
    start = 0
    while start < len(rows):
        records, stop = _records(rows, start)
        stop = max(stop, start + 1)
        if len(records) > 1 and _line_up(records):
            yield Table(_aligned(records))
        else:
            yield from map(_line, rows[start:stop])
        start = stop


def _line(row: Row) -> Piece | Table:
    """A run of dots that leads the eye from a label to a figure parts two cells."""
    line = _merged(row)
    cells = _LEADER.split(line.text)
    return Table([cells]) if len(cells) > 1 else line


def _merged(pieces: Row) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    longest = max(pieces, key=lambda piece: len(piece.text))
    text = " ".join(piece.text for piece in pieces)
    right = max(piece.right for piece in pieces)
    return Piece(text, pieces[0].left, right, longest.baseline, usual_size(pieces), all(p.bold for p in pieces))


def _is_justified(row: Row, column: Column) -> bool:
    """Single words, spread evenly to fill the line."""
    spaces = [(following.left - piece.right) / piece.size for piece, following in pairwise(row)]
    return (
        len(row) > 2
        and max(spaces) < min(min(spaces) + 0.2, 4)
        and column.right - row[-1].right < row[-1].size
        and any(piece.text[0].islower() for piece in row)
    )


def _cells(row: Row) -> Row:
    cells = row[:1]
    for piece in row[1:]:
        label = cells[0].text + " "
        is_label = len(cells) == 1 and (BULLET.fullmatch(label) or NUMBERING.fullmatch(label))
        if is_label or piece.left - cells[-1].right < 0.7 * piece.size:
            cells[-1] = _merged([cells[-1], piece])
        else:
            cells.append(piece)
    return cells


def _records(rows: list[Row], start: int) -> tuple[list[Row], int]:
    """The rows of several cells from `start` on, with wrapped cells made whole, and the index after them."""
    records: list[Row] = []
    for stop in range(start, len(rows)):
        row = rows[stop]
        distance = (row[0].baseline - rows[stop - 1][0].baseline) / row[0].size if records else 0
        if records and distance < 1.45 and (whole := _with_wrapped(records[-1], row)):
            records[-1] = whole
        elif len(row) > 1 and distance < 4:
            records.append(row)
        else:
            return records, stop
    return records, len(rows)


def _with_wrapped(record: Row, row: Row) -> Row | None:
    """The record with the row added to its cells, if that is where the row's words belong."""
    if not row[0].text[0].islower() and (len(row) > 1 and row[0].left < record[0].right):
        return None
    if len(row) >= len(record):
        return None
    whole = list(record)
    for piece in row:
        under = [n for n, cell in enumerate(record) if cell.left < piece.right and piece.left < cell.right]
        if len(under) != 1 or (under == [0] and not piece.text[0].islower()):
            return None
        cell = record[under[0]]
        whole[under[0]] = replace(cell, text=f"{cell.text} {piece.text}", right=max(cell.right, piece.right))
    return whole


def _spans(records: list[Row]) -> list[float]:
    """The right edge of each stretch that some cell covers."""
    edges: list[float] = []
    for cell in sorted((cell for record in records for cell in record), key=lambda cell: cell.left):
        if edges and cell.left < edges[-1]:
            edges[-1] = max(edges[-1], cell.right)
        else:
            edges.append(cell.right)
    return edges


def _line_up(records: list[Row]) -> bool:
    """Whether the cells form columns, at least below a header. The loose spaces of justified text do not."""
    return len(_spans(records)) > 1 or (len(records) > 2 and len(_spans(records[1:])) > 1)


def _aligned(records: list[Row]) -> list[list[str]]:
    """Leaves a blank where a row has no cell, so that values stay under their headers."""
    edges = _spans(records)
    if len(edges) < max(map(len, records)):
        return [[cell.text for cell in record] for record in records]
    bounds = list(pairwise([float("-inf"), *edges]))
    return [[" ".join(c.text for c in record if low < c.right <= high) for low, high in bounds] for record in records]
