"""A chunk as remarks: clauses, headings and "Label: value" entries, each about one thing at most."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import regex

from factloom.documents.chunks import Chunk, opens_with_header
from factloom.documents.sentences import Sentence
from factloom.extract.builtin.grammar import split_clauses
from factloom.extract.builtin.language import is_foreign
from factloom.extract.builtin.tokens import Token, tags_of, tokenise
from factloom.extract.rows.builtin.wording import Column, Table
from factloom.extract.rows.spans import Span
from factloom.names import words

_LONGEST_PARSED = 300


class Entry(NamedTuple):
    """For "Label: value", the column so labelled and where in the remark's text the value is."""

    column: Column
    value: Span


@dataclass(frozen=True, eq=False)
class Remark:
    text: str
    place: Span
    """In the chunk. The text may differ from what stands there: a table's cell gains its column's header."""
    is_heading: bool = False
    entry: Entry | None = None

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenise(self.text)

    @cached_property
    def tags(self) -> str:
        return tags_of(self.tokens)

    @cached_property
    def spans(self) -> list[Span]:
        """Where in `text` each token is."""
        spans, end = [], 0
        for token in self.tokens:
            found = regex.compile(r"\s*".join(map(regex.escape, token.text.split()))).search(self.text, end)
            spans.append(Span(*found.span()) if found else Span(end, end))
            end = spans[-1].end
        return spans


class RemarkReader:
    def __init__(self, table: Table) -> None:
        self._labelled = {
            label: column for column in table.columns for label in (f"{table.noun} {column.label}", *column.meanings)
        } | {column.label: column for column in table.columns}
        spellings = "|".join(r"[ _-]?".join(map(regex.escape, label.split())) for label in self._labelled)
        self._label = regex.compile(rf"(?:^|(?<=[\s(])(?=\p{{Lu}})|(?<=[,;.] ))(?i:{spellings}) *:\s+")

    def paragraphs(self, chunk: Chunk) -> Iterator[list[Remark]]:
        """Each row of a table is a paragraph."""
        if chunk.heading and not (chunk.sentences and chunk.sentences[0].kind == "heading"):
            yield [Remark(chunk.heading, Span(0, 0), is_heading=True)]
        for _, group in groupby(chunk.sentences, key=lambda sentence: sentence.paragraph):
            sentences = list(group)
            if sentences[0].kind == "row":
                yield from self._table(chunk, sentences)
            else:
                yield [remark for sentence in sentences for remark in self._sentence(chunk, sentence)]

    def _sentence(self, chunk: Chunk, sentence: Sentence) -> Iterator[Remark]:
        place = Span(sentence.start, sentence.end)
        text = place.of(chunk.text)
        labels = list(self._label.finditer(text))
        starts = [label.start() for label in labels] + [len(text)]
        if (prose := text[: starts[0]].strip()) and not is_foreign(prose):
            whole = Remark(prose, Span(place.start, place.start + len(prose)), sentence.kind == "heading")
            yield from [whole] if whole.is_heading or len(whole.tokens) > _LONGEST_PARSED else _clauses(whole)
        for label, end in zip(labels, starts[1:], strict=True):
            value = text[label.end() : end].rstrip(" ,;.\n")
            yield self._entry(label[0].strip(": \n"), value, Span(place.start + label.start(), place.start + end))

    def _table(self, chunk: Chunk, sentences: Sequence[Sentence]) -> Iterator[list[Remark]]:
        places = [Span(sentence.start, sentence.end) for sentence in sentences]
        rows = [(_cells(place.of(chunk.text)), place) for place in places]
        if any(len(cells) == 2 and self._column(cells[0]) for cells, _ in rows[1:]):
            yield [self._entry(cells[0], " ".join(cells[1:]), place) for cells, place in rows]
            return
        if chunk.header and sentences[0].start == 0:
            header = _cells(chunk.header)
        elif opens_with_header(chunk.text, sentences):
            header, _ = rows.pop(0)
        else:
            return
        for cells, place in rows:
            if len(cells) == len(header):
                yield [self._entry(label, cell, place) for label, cell in zip(header, cells, strict=True) if cell]

    def _entry(self, label: str, value: str, place: Span) -> Remark:
        label = label.rstrip(": ")
        text, column = f"{label}: {value}.", self._column(label)
        # Another colon may begin an entry that no column is named after.
        if column is None or not value or ": " in value:
            return Remark(text, place)
        return Remark(text, place, entry=Entry(column, Span(len(label) + 2, len(text) - 1)))

    def _column(self, label: str) -> Column | None:
        return self._labelled.get(words(label.rstrip(": ")))


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.split("|")]


def _clauses(sentence: Remark) -> Iterator[Remark]:
    index = {id(token): number for number, token in enumerate(sentence.tokens)}
    starts = [sentence.spans[index[id(clause[0])]].start for clause in split_clauses(sentence.tokens) if clause]
    for start, end in zip([0, *starts[1:]], [*starts[1:], len(sentence.text)], strict=True):
        text = sentence.text[start:end].rstrip()
        yield Remark(text, Span(sentence.place.start + start, sentence.place.start + start + len(text)))
