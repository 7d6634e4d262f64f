"""Reading order, from positions alone: the order in which a file draws its text means little."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from factloom.documents.layout.page import Page, Piece, Row, rows_of, usual_size

_NARROWEST_COLUMN = 8
"""In multiples of the font size."""


@dataclass(frozen=True)
class Column:
    rows: list[Row]
    right: float
    """Where its lines wrap."""


class _Split(NamedTuple):
    """A stretch of rows that a gutter parts into two columns."""

    gutter: float
    start: int
    stop: int


def columns_of(page: Page) -> list[Column]:
    """In reading order. Text that runs across the page, above or below columns, is a column too."""
    # A page of short lines does not show where a long one would have wrapped.
    return list(_columns(page.pieces, 0.7 * page.width, depth=8))


def _columns(pieces: list[Piece], least_right: float, depth: int) -> Iterator[Column]:
    if not pieces:
        return
    rows = rows_of(pieces)
    splits = [
        _Split(gutter, start, stop)
        for gutter in (_gutters(rows, usual_size(pieces)) if depth else ())
        for start, stop in _stretches(rows, gutter)
        if _are_columns(*_sides(rows[start:stop], gutter))
    ]
    if not splits:
        right = max(piece.right for piece in pieces)
        yield Column(rows, right if len(rows) > 4 and _runs_on(pieces) else max(right, least_right))
        return
    gutter, start, stop = max(splits, key=lambda split: (split.stop - split.start, -split.gutter, split.start))
    yield from _columns([piece for row in rows[:start] for piece in row], least_right, depth - 1)
    for side in _sides(rows[start:stop], gutter):
        yield from _columns(side, 0, depth - 1)
    yield from _columns([piece for row in rows[stop:] for piece in row], least_right, depth - 1)


def _gutters(rows: list[Row], size: float) -> list[float]:
    """Just left of where many wide pieces start."""
    first = min(row[0].left for row in rows) + _NARROWEST_COLUMN * size
    starts = Counter(round(piece.left) for row in rows for piece in row if piece.left > first and _is_wide(piece))
    return [left - 0.4 * size for left, _ in starts.most_common(6)]


def _stretches(rows: list[Row], gutter: float) -> Iterator[tuple[int, int]]:
    """The runs of rows in which nothing crosses the gutter."""
    start = 0
    for crossed, group in groupby(rows, key=lambda row: any(piece.left < gutter < piece.right for piece in row)):
        stop = start + len(list(group))
        if not crossed:
            # A short heading under the columns belongs to the wide text that follows it.
            last = rows[stop - 1]
            under = start + 1 < stop < len(rows) and last[-1].right < gutter
            apart = under and last[0].baseline - rows[stop - 2][0].baseline > 1.7 * rows[stop - 2][0].size
            yield start, stop - 1 if apart else stop
        start = stop


def _sides(rows: list[Row], gutter: float) -> tuple[list[Piece], list[Piece]]:
    pieces = [piece for row in rows for piece in row]
    return [piece for piece in pieces if piece.left < gutter], [piece for piece in pieces if piece.left >= gutter]


def _are_columns(left: list[Piece], right: list[Piece]) -> bool:
    """A table has gutters too, but its cells are short or do not run on from row to row."""
    if len(left) < 2 or not right or not (_is_text(left) and _is_text(right)):
        return False
    if right[0].baseline > left[-1].baseline or left[0].baseline > right[-1].baseline + right[-1].size:
        return False
    return _runs_on(left) or (_runs_on(right) and len(left) > 0.7 * len(right))


def _is_wide(piece: Piece) -> bool:
    return piece.right - piece.left > _NARROWEST_COLUMN * piece.size


def _is_text(pieces: list[Piece]) -> bool:
    return sum(len(piece.text) for piece in pieces if _is_wide(piece)) > 0.6 * sum(len(piece.text) for piece in pieces)


def _runs_on(pieces: list[Piece]) -> bool:
    return sum(piece.text[0].isalpha() and not piece.text[0].isupper() for piece in pieces) >= 0.2 * len(pieces)
