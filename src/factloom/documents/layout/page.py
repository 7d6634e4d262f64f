"""A page as positioned text."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Piece:
    """Words on one line with no wide gap between them. Positions count from the page's top left corner."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False


@dataclass(frozen=True)
class Page:
    width: float
    height: float
    pieces: list[Piece]
    sideways: tuple[str, ...] = ()
    """Text that runs across the rest, such as the label of an axis."""
    scanned: bool = False
    unclear: bool = False
    """Whether some or all of a scan could not be made out."""


Row = list[Piece]


def rows_of(pieces: Iterable[Piece]) -> list[Row]:
    """Pieces side by side, from the top down and from left to right."""
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda piece: piece.baseline):
        if rows and piece.baseline - rows[-1][0].baseline < 0.5 * min(piece.size, 1.5 * rows[-1][0].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def name_pages(numbers: list[int]) -> str:
    """Such as "pages 1-3, 7"."""
    known = set(numbers)
    ends = zip((n for n in numbers if n - 1 not in known), (n for n in numbers if n + 1 not in known), strict=True)
    ranges = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ends)
    return f"page {ranges}" if len(numbers) == 1 else f"pages {ranges}"


def usual_size(pieces: Iterable[Piece]) -> float:
    """The size in which most of the text is set."""
    characters: Counter[float] = Counter()
    for piece in pieces:
        characters[piece.size] += len(piece.text)
    return max(characters, key=characters.__getitem__, default=1.0)
