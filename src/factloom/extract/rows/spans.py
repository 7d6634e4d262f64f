"""Where a text has a given phrase, and where it has values of a field's type."""

import unicodedata
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import regex

from factloom.tables.schema import NUMBER_TYPES, FieldType
from factloom.values.dates import find_dates
from factloom.values.numbers import find_numbers
from factloom.values.times import find_durations, find_times

FOUND_BY_FORM: tuple[FieldType, ...] = (*NUMBER_TYPES, "date", "time", "timestamp", "duration")

# Scripts that put no spaces between words are matched by the character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(
    rf"[{_UNSPACED}]|(?:\d[.,](?=\d)|(?![{_UNSPACED}])[\p{{L}}\p{{M}}\p{{N}}])+(?:\+\+|#)?|[\p{{Sc}}%+]"
)
_DAY_TO_TIME = regex.compile(r"T|,? ?(?:at |on )?")


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def covers(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def joined(self, other: "Span") -> "Span":
        return Span(min(self.start, other.start), max(self.end, other.end))

    def growth(self, other: "Span") -> int:
        """How much longer it must be to cover the other."""
        return max(self.start - other.start, 0) + max(other.end - self.end, 0)


class Words:
    """A text in which phrases are found as whole words, whatever their case, spacing and punctuation."""

    def __init__(self, text: str) -> None:
        self.text = text
        found = list(_WORD.finditer(text))
        self.spans = [Span(*word.span()) for word in found]
        self.words = [unicodedata.normalize("NFKC", word[0]).casefold() for word in found]

    def find(self, phrase: str) -> list[Span]:
        """Punctuation at either end of the phrase is taken in where the text has it too."""
        sought = Words(phrase)
        if not sought.words:
            return []
        size, before, after = len(sought.words), phrase[: sought.spans[0].start], phrase[sought.spans[-1].end :]
        places = []
        for at, word in enumerate(self.words):
            if word == sought.words[0] and self.words[at : at + size] == sought.words:
                start, end = self.spans[at].start, self.spans[at + size - 1].end
                start -= len(before) if self.text.endswith(before, 0, start) else 0
                places.append(Span(start, end + (len(after) if self.text.startswith(after, end) else 0)))
        return places


def typed_values(type: FieldType, text: str) -> dict[Span, Hashable]:
    """The values of a type in FOUND_BY_FORM, each with a meaning that is equal for all its spellings."""
    dates = {Span(start, end): readings for start, end, readings in find_dates(text) if readings[0][1]}
    times = {Span(start, end): lexical for start, end, lexical in find_times(text)}
    if type in NUMBER_TYPES:
        numbers = {Span(start, end): readings[0] for start, end, readings in find_numbers(text)}
        return {span: value for span, value in numbers.items() if not any(map(span.overlaps, (*dates, *times)))}
    if type == "duration":
        return {Span(start, end): length for start, end, length in find_durations(text)}
    if type == "timestamp":
        moments = {day.joined(time): (dates[day], times[time]) for day, time in _adjacent(text, [*dates], [*times])}
        return {**{day: dates[day] for day in dates if not any(map(day.overlaps, moments))}, **moments}
    return dict(dates if type == "date" else times)


def _adjacent(text: str, dates: list[Span], times: list[Span]) -> Iterator[tuple[Span, Span]]:
    for day in dates:
        for time in times:
            first, second = sorted((day, time))
            if first.end <= second.start and _DAY_TO_TIME.fullmatch(text, first.end, second.start):
                yield day, time
