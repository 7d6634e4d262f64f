"""Lines into paragraphs, across columns and pages."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from factloom.documents.blocks import ends_sentence, runs_on
from factloom.documents.document import Document, gap, paragraph, table
from factloom.documents.layout.columns import Column, columns_of
from factloom.documents.layout.hyphens import Speller
from factloom.documents.layout.lines import BULLET, NUMBERING, Table, lines_of
from factloom.documents.layout.margins import without_margins
from factloom.documents.layout.page import Page, Piece, name_pages, usual_size

_LONGEST_HEADING = 160


@dataclass(frozen=True, slots=True)
class _Line:
    piece: Piece
    page: int
    column: Column
    scale: float
    """Its size against that of the body text."""


@dataclass(frozen=True)
class _Insert:
    """A table or a label, which no line continues."""

    text: str
    page: int


_Block = list[_Line] | _Insert


def read_pages(pages: list[Page], notes: tuple[str, ...] = ()) -> Document:
    """The pages as Markdown, with the offset at which each starts."""
    parts = list(_parts(without_margins(pages)))
    lines = [part for part in parts if isinstance(part, _Line)]
    speller = Speller([line.piece.text for line in lines])
    has_plain_text = sum(line.piece.bold for line in lines) < 0.7 * len(lines)
    written: list[str] = []
    lengths = [0] * len(pages)
    before, page = "", 0
    for block in _blocks(parts, _usual_pitch(lines)):
        runs = [(block.page, block.text)] if isinstance(block, _Insert) else _runs(block, speller, has_plain_text)
        if not runs[0][1]:
            continue
        for on_page, words in [(page, gap(before, runs[0][1])), *runs]:
            page = max(page, on_page)
            lengths[page] += len(words)
            written.append(words)
        before = runs[0][1]
    if unclear := [number for number, source in enumerate(pages, start=1) if source.unclear]:
        notes += (f"Not everything on {name_pages(unclear)} could be made out. If that is text, scan it at 300 dpi.",)
    return Document("".join(written), tuple(accumulate(lengths, initial=0))[:-1], notes)


def _parts(pages: list[Page]) -> Iterator[_Line | _Insert]:
    body = usual_size(piece for page in pages if not page.scanned for piece in page.pieces)
    for number, page in enumerate(pages):
        size = usual_size(page.pieces) if page.scanned else body
        for column in columns_of(page):
            for line in lines_of(column):
                if isinstance(line, Table):
                    yield _Insert(table(line.rows), number)
                else:
                    yield _Line(line, number, column, line.size / size)
        yield from (_Insert(paragraph(words), number) for words in page.sideways)


def _pitch(above: _Line, line: _Line) -> float:
    return (line.piece.baseline - above.piece.baseline) / line.piece.size


def _usual_pitch(lines: list[_Line]) -> float:
    """How far apart the lines of one paragraph are, in multiples of the font size."""
    pitches = Counter(
        round(_pitch(above, line), 1)
        for above, line in pairwise(lines)
        if above.column is line.column and not ends_sentence(above.piece.text) and _is_wrapped(above, line)
    )
    return max(pitches, key=pitches.__getitem__, default=1.2)


def _blocks(parts: list[_Line | _Insert], pitch: float) -> list[_Block]:
    blocks: list[_Block] = []
    for part in parts:
        if isinstance(part, _Insert):
            blocks.append(part)
        elif blocks and isinstance(last := blocks[-1], list) and _continues(last, part, pitch):
            last.append(part)
        elif interrupted := _take_interrupted(blocks, part, pitch):
            blocks.append([*interrupted, part])
        else:
            blocks.append([part])
    return blocks


def _take_interrupted(blocks: list[_Block], line: _Line, pitch: float) -> list[_Line] | None:
    """Removes and gives the paragraph that this line goes on with, where footnotes or a table came between."""
    for n in reversed(range(max(len(blocks) - 10, 0), len(blocks))):
        block = blocks[n]
        if isinstance(block, list) and block[-1].scale > 0.95 * line.scale:
            last = block[-1]
            if last.column is line.column or ends_sentence(last.piece.text) or not _continues(block, line, pitch):
                return None
            del blocks[n]
            return block
    return None


def _continues(lines: list[_Line], line: _Line, pitch: float) -> bool:
    above = lines[-1]
    text, stopped = line.piece.text, ends_sentence(above.piece.text)
    if abs(line.scale - above.scale) > 0.07 * line.scale or BULLET.match(text):
        return False
    if NUMBERING.match(text) and (NUMBERING.match(lines[0].piece.text) or (stopped and text.startswith(("1.", "1)")))):
        return False
    if above.piece.bold != line.piece.bold and (stopped or _room(above) > 0.2) and not text[0].islower():
        return False
    if above.column is not line.column:
        return _is_wrapped(above, line) and (not stopped or text[0].islower())
    if _pitch(above, line) > 1.15 * max(pitch, 1.2) and not (text[0].islower() and _pitch(above, line) < 2.6):
        return False
    hanging = len(lines) == 1 and _label(above.piece.text)
    if stopped and line.piece.left > above.piece.left + 0.7 * line.piece.size and not hanging:
        return False
    return _is_wrapped(above, line) or (line.scale > 1.1 and not stopped)


def _room(line: _Line) -> float:
    """The share of the line that is left empty."""
    return (line.column.right - line.piece.right) / max(line.column.right - line.piece.left, 1)


def _is_wrapped(above: _Line, line: _Line) -> bool:
    """Whether the line's first word would not have fitted above, or plainly carries on from there."""
    text = line.piece.text
    if not ends_sentence(above.piece.text) and (_room(above) < 0.15 or runs_on(above.piece.text, text)):
        return True
    word = (line.piece.right - line.piece.left) * (len(text[:20].partition(" ")[0]) + 1) / len(text)
    return above.piece.right + 1.2 * word > above.column.right


def _label(text: str) -> str:
    found = BULLET.match(text) or NUMBERING.match(text)
    return found[0] if found else ""


def _runs(lines: list[_Line], speller: Speller, has_plain_text: bool) -> list[tuple[int, str]]:
    """A paragraph in Markdown, as the part of it that lies on each page."""
    texts = [line.piece.text for line in lines]
    is_short = sum(map(len, texts)) <= _LONGEST_HEADING and not BULLET.match(texts[0])
    is_bold = has_plain_text and lines[0].scale > 0.85 and all(line.piece.bold for line in lines)
    # A whole sentence in bold is emphasis; "Norline Ltd." ends with a stop all the same.
    is_sentence = texts[-1].endswith(".") and texts[-1].split()[-1].islower()
    mark = "# " if is_short and (lines[0].scale > 1.12 or is_bold) and not is_sentence else ""
    if not mark and (label := _label(texts[0])) and label != texts[0]:
        mark, texts[0] = "- ", texts[0].removeprefix(label)
    by_page: dict[int, str] = {}
    for line, text in zip(lines, [*(speller.lead_in(*pair) for pair in pairwise(texts)), texts[-1]], strict=True):
        by_page[line.page] = by_page.get(line.page, "") + text
    return [
        (page, paragraph(words, mark if page == lines[0].page else "") + " " * words.endswith(" "))
        for page, words in by_page.items()
    ]
