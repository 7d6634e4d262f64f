"""Chunks: runs of whole sentences, small enough for an extractor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import groupby, pairwise
from zlib import crc32

from factloom.documents.sentences import Sentence, readable_sentences


@dataclass(frozen=True)
class Chunk:
    start: int
    text: str
    """The readable form of the document, from `start` on."""
    sentences: tuple[Sentence, ...]
    """Offsets and paragraph numbers count from the chunk's start, so a passage is the same wherever it moves."""
    heading: str
    """The heading that the chunk opens with, or else the nearest one above it."""
    header: str = ""
    """The header row of the table that the chunk opens in the middle of, if it does."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def opens_with_header(text: str, rows: Sequence[Sentence]) -> bool:
    """Whether a table's first row has a rule under it, which the readable text leaves as a blank line."""
    return len(rows) > 1 and text.count("\n", rows[0].end, rows[1].start) > 1


class _Gap(IntEnum):
    """What lies between two sentences. The lower it is, the more they belong together."""

    IN_SHORT_PARAGRAPH = 0
    AFTER_HEADING = 1
    IN_LONG_PARAGRAPH = 2
    BETWEEN_PARAGRAPHS = 3
    BETWEEN_SECTIONS = 4


def split_chunks(text: str, size: int) -> list[Chunk]:
    """Chunks of at most `size` characters, which break at sections and paragraphs where they can.

    A heading stays with what follows it. Where the two do not fit together, it is only that chunk's `heading`.
    """
    plain, whole = readable_sentences(text)
    sentences = [piece for sentence in whole for piece in _cut(sentence, plain, size)]
    runs = list(_runs(sentences, plain, size))
    headers = _headers(whole, plain)
    chunks = []
    heading = ""
    for run, following in pairwise([*runs, []]):
        titles = [" ".join(plain[s.start : s.end].split()) for s in run if s.kind == "heading"]
        only_heads_the_next = len(run) == len(titles) == 1 and following and following[0].kind != "heading"
        if not only_heads_the_next:
            opening = titles[0] if run[0].kind == "heading" else heading
            chunks.append(_chunk(run, plain, opening, headers.get(run[0].paragraph)))
        heading = titles[-1] if titles else heading
    return chunks


def _chunk(run: list[Sentence], plain: str, heading: str, header_row: Sentence | None) -> Chunk:
    start, paragraph = run[0].start, run[0].paragraph
    sentences = tuple(Sentence(s.start - start, s.end - start, s.paragraph - paragraph, s.kind) for s in run)
    header = plain[header_row.start : header_row.end] if header_row and header_row.end <= start else ""
    return Chunk(start, plain[start : run[-1].end], sentences, heading, header)


def _headers(sentences: Sequence[Sentence], plain: str) -> dict[int, Sentence]:
    """The header row of each table that has one, by the table's paragraph number."""
    rows = (sentence for sentence in sentences if sentence.kind == "row")
    tables = (list(table) for _, table in groupby(rows, key=lambda row: row.paragraph))
    return {table[0].paragraph: table[0] for table in tables if opens_with_header(plain, table)}


def _cut(sentence: Sentence, plain: str, size: int) -> Iterator[Sentence]:
    """The sentence in pieces of at most `size` characters, parted at spaces where it has any."""
    start = sentence.start
    while sentence.end - start > size:
        space = plain.rfind(" ", start, start + size + 1)
        end = start + (len(plain[start:space].rstrip()) if space > start else size)
        yield replace(sentence, start=start, end=end)
        start = end
        while plain[start].isspace():
            start += 1
    yield sentence if start == sentence.start else replace(sentence, start=start)


def _runs(sentences: list[Sentence], plain: str, size: int) -> Iterator[list[Sentence]]:
    """Closes every gap that leaves a run within `size`, the lowest gaps first.

    Equal gaps are taken in the order of a hash of the words after them. Filling chunks from the front
    would let one edit move every later break; this way, a break depends only on the text near it.
    """
    order = sorted(
        (gap, crc32(plain[sentences[n].start : sentences[n].end].encode(errors="replace")), n)
        for n, gap in enumerate(_gaps(sentences, size), start=1)
    )
    # At either end of a run, the index of its other end.
    other_end = list(range(len(sentences)))
    for gap, _, n in order:
        first, last = other_end[n - 1], other_end[n]
        ends_on_heading = gap > _Gap.AFTER_HEADING and sentences[last].kind == "heading"
        if sentences[last].end - sentences[first].start <= size and not (ends_on_heading and last + 1 < len(sentences)):
            other_end[first], other_end[last] = last, first
    first = 0
    while first < len(sentences):
        yield sentences[first : other_end[first] + 1]
        first = other_end[first] + 1


def _gaps(sentences: list[Sentence], size: int) -> Iterator[_Gap]:
    before = None
    for _, group in groupby(sentences, key=lambda sentence: sentence.paragraph):
        paragraph = list(group)
        if before and before.kind == "heading":
            yield _Gap.AFTER_HEADING
        elif before:
            yield _Gap.BETWEEN_SECTIONS if paragraph[0].kind == "heading" else _Gap.BETWEEN_PARAGRAPHS
        fits = paragraph[-1].end - paragraph[0].start <= size
        yield from [_Gap.IN_SHORT_PARAGRAPH if fits else _Gap.IN_LONG_PARAGRAPH] * (len(paragraph) - 1)
        before = paragraph[-1]
