"""The places in a passage that may mean one of a field's choices, or speak of a yes-or-no field."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from factloom.extract.builtin.english import FUNCTION_WORDS, root
from factloom.extract.rows.builtin.wording import Column
from factloom.extract.rows.spans import Span, Words
from factloom.models.embedder import Embedder, Vectors
from factloom.names import words
from factloom.values.numbers import find_numbers

_LONGEST_PHRASE = 3
_NEAR = 0.6
_NEAR_ANSWER = 0.35
_SAME_ROOT = 0.85
_MOST_TRIED = 3


class Cue(NamedTuple):
    span: Span
    nearness: float


class Mention(NamedTuple):
    choice: str
    span: Span
    nearness: float
    """1 for the choice's own words."""


class Phrases:
    """The short runs of words in a passage, outside the spans that are spoken for."""

    def __init__(self, text: Words, taken: Sequence[Span], embedder: Embedder) -> None:
        self.text = text
        self._embedder = embedder
        self._free = [not any(map(span.overlaps, taken)) for span in text.spans]

    @cached_property
    def roots(self) -> list[str]:
        return [_root(word) if free else "" for word, free in zip(self.text.words, self._free, strict=True)]

    @cached_property
    def spans(self) -> list[Span]:
        every = self.text.spans
        ends = [free and word not in FUNCTION_WORDS for word, free in zip(self.text.words, self._free, strict=True)]
        return [
            every[first].joined(every[last])
            for first in range(len(every))
            for last in range(first, min(first + _LONGEST_PHRASE, len(every)))
            if ends[first] and ends[last] and all(self._free[first:last])
        ]

    @cached_property
    def _vectors(self) -> Vectors:
        return self._embedder.embed([span.of(self.text.text).lower() for span in self.spans])

    def nearest(self, meanings: Vectors) -> list[Cue]:
        """For each meaning, the phrase that comes nearest to it."""
        if not self.spans:
            return []
        return [Cue(self.spans[row.argmax()], float(row.max())) for row in meanings @ self._vectors.T]


class Choices:
    def __init__(self, column: Column, embedder: Embedder) -> None:
        self._column, self._embedder = column, embedder
        self._roots = {choice: list(map(_root, Words(words(choice)).words)) for choice in column.field.enum}
        parts = {choice: words(choice).upper().split() for choice in column.field.enum}
        self._initials = {"".join(word[0] for word in each): choice for choice, each in parts.items() if len(each) > 1}

    def cue(self, phrases: Phrases) -> Cue | None:
        """Where the passage comes nearest to speaking of the field, and how near."""
        return max(phrases.nearest(self._meanings), key=lambda cue: cue.nearness, default=None)

    def mentions(self, phrases: Phrases, answers: Sequence[Span]) -> list[Mention]:
        """Choices in the text's own words; and in other words, where the reader's answer has none of those."""
        spelt = list(self._spelt(phrases))
        spelt = [one for one in spelt if not any(o.span != one.span and o.span.covers(one.span) for o in spelt)]
        unexplained = [answer for answer in answers if not any(answer.overlaps(found.span) for found in spelt)]
        if spelt and not unexplained:
            return spelt
        choices = self._column.field.enum
        near = [Mention(choice, *found) for choice, found in zip(choices, phrases.nearest(self._vectors), strict=False)]
        near = [mention for mention in near if mention.nearness > _NEAR]
        for answer in unexplained[:1]:
            nearness = self._vectors @ self._embedder.embed([answer.of(phrases.text.text).lower()])[0]
            near += [Mention(c, answer, float(n)) for c, n in zip(choices, nearness, strict=True) if n > _NEAR_ANSWER]
        near = [mention for mention in near if _numbers_agree(mention.choice, mention.span.of(phrases.text.text))]
        return spelt + sorted(near, key=lambda mention: -mention.nearness)[:_MOST_TRIED]

    def _spelt(self, phrases: Phrases) -> Iterator[Mention]:
        spans, roots = phrases.text.spans, phrases.roots
        for choice, sought in self._roots.items():
            for at in (at for at, first in enumerate(roots) if sought and first == sought[0]):
                if roots[at : at + len(sought)] == sought:
                    span = spans[at].joined(spans[at + len(sought) - 1])
                    # The grade "A" and the state "IN" are no words of grammar.
                    if choice.lower() not in FUNCTION_WORDS or span.of(phrases.text.text) == choice:
                        is_exact = phrases.text.words[at : at + len(sought)] == Words(words(choice)).words
                        yield Mention(choice, span, 1 if is_exact else _SAME_ROOT)
        for span, free in zip(spans, roots, strict=True):
            if free and (choice := self._initials.get(span.of(phrases.text.text), "")):
                yield Mention(choice, span, _SAME_ROOT)

    @cached_property
    def _vectors(self) -> Vectors:
        return self._embedder.embed([words(choice) for choice in self._column.field.enum])

    @cached_property
    def _meanings(self) -> Vectors:
        return self._embedder.embed(self._column.meanings)


def _root(word: str) -> str:
    numbers = find_numbers(word)
    whole = len(numbers) == 1 and numbers[0].end - numbers[0].start == len(word)
    return str(numbers[0].readings[0]) if whole else root(word)


def _numbers_agree(choice: str, phrase: str) -> bool:
    """Embeddings hardly tell one number from another."""
    wanted, given = ([number.readings[0] for number in find_numbers(text)] for text in (choice, phrase))
    return wanted[:1] == given[:1]
