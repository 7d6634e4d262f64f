"""The values that a passage gives for one thing. Fields compete for its words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS
from factloom.extract.rows.builtin.choices import Choices, Cue, Phrases
from factloom.extract.rows.builtin.denials import is_denied, is_hedged
from factloom.extract.rows.builtin.reading import Answer, Reading, Verdict
from factloom.extract.rows.builtin.remarks import Remark
from factloom.extract.rows.builtin.wording import Column, Table
from factloom.extract.rows.spans import Span, Words, typed_values
from factloom.models.embedder import Embedder

_LEAST_SCORE = 0.5
_LEAST_CUE, _CLEAR_CUE = 0.3, 0.45
_ENTRY_SCORE, _GIVEAWAY_SCORE, _GUESS_SCORE = 2, 0.97, 0.1
"""The check adds from -0.5 to 0.5, so a number or date that the reader did not pick must be all but certain."""
_MOST_GUESSES = 2
_ENTAILED = _CONTRADICTED = 0.7
_NEGATIVE_PREFIX = regex.compile(r"(?i)\b(?:un|non|dis|in|ir)\w{4}")
_TRUTH_WORDS = {"yes": 0, "true": 0, "y": 0, "no": 1, "false": 1, "n": 1}
_NO_VALUE = regex.compile(r"(?i)n/?a|none|unknown|tb[acd]|not (?:known|given|stated)|\W*")


@dataclass(frozen=True)
class Claim:
    column: Column
    value: str
    span: Span
    score: float
    """Above 1 where the text labels the value, or both the reader's answer and its check point to it."""


class Passage:
    def __init__(self, remarks: Sequence[Remark], name: str) -> None:
        texts = [remark.text + ("." if remark.text[-1].isalnum() and remark.is_heading else "") for remark in remarks]
        # Without the name, no statement about it would follow from the passage.
        opening = f"{name}: " if name and not any(Words(text).find(name) for text in texts) else ""
        self.words = Words(opening + " ".join(texts))
        self.text = self.words.text
        self.remarks: dict[Span, Remark] = {}
        start = len(opening)
        for remark, text in zip(remarks, texts, strict=True):
            self.remarks[Span(start, start + len(text))] = remark
            start += len(text) + 1
        self.names = [
            Span(place.start + span.start, place.start + span.end)
            for place, remark in self.remarks.items()
            for span, tag in zip(remark.spans, remark.tags, strict=True)
            if tag == "N"
        ]

    def place_of(self, span: Span) -> Span:
        """The place in the chunk of the remark that has this span."""
        return next((remark.place for place, remark in self.remarks.items() if place.end > span.start), Span(0, 0))


class Claims:
    def __init__(self, table: Table, embedder: Embedder) -> None:
        self._table, self._embedder = table, embedder
        self._choices = {column: Choices(column, embedder) for column in table.columns if not column.is_copied}

    def of(self, name: str, passage: Passage, reading: Reading) -> list[Claim]:
        """What the passage gives for the thing of this name: one value for a column at most."""
        subject = self._table.subject(name)
        entries, labelled = self._entries(passage)
        # In small letters, as in an e-mail address, the same words are not the name.
        named = [span for span in passage.words.find(name) if name.islower() or not span.of(passage.text).islower()]
        taken = [*named, *(claim.span for claim in entries)]
        columns = [column for column in self._table.columns if column not in (self._table.anchor, *labelled)]
        if all(remark.entry for remark in passage.remarks.values()):
            entered = {remark.entry.column for remark in passage.remarks.values() if remark.entry}
            columns = [column for column in columns if column in entered]
        phrases = Phrases(passage.words, taken, self._embedder)
        answers = reading.answers(passage.text, [column for column in columns if not column.truths])
        answers = [answer for answer in answers if not any(map(answer.span.overlaps, taken))]
        proposed = [claim for column in columns for claim in self._proposed(column, answers, passage, phrases)]
        proposed = [claim for claim in proposed if not any(map(claim.span.overlaps, taken))]
        statements = [claim.column.statements(subject, claim.value) for claim in proposed]
        verdicts = reading.verdicts(passage.text, [each for group in statements for each in group])
        checked = [
            _checked(claim, max(verdicts[each] for each in group), passage)
            for claim, group in zip(proposed, statements, strict=True)
        ]
        return _winners([*entries, *checked]) + self._truths(subject, columns, passage, phrases, reading)

    def _truths(
        self, subject: str, columns: Sequence[Column], passage: Passage, phrases: Phrases, reading: Reading
    ) -> list[Claim]:
        """The values of the yes-or-no columns that the passage speaks of."""
        nearest = {column: self._choices[column].cue(phrases) for column in columns if column.truths}
        cues = {column: cue for column, cue in nearest.items() if cue}
        verdicts = reading.verdicts(passage.text, [column.assertion(subject) for column in cues])
        truths = [_truth(column, cue, verdicts[column.assertion(subject)], passage) for column, cue in cues.items()]
        return [claim for claim in truths if claim]

    def _entries(self, passage: Passage) -> tuple[list[Claim], list[Column]]:
        """What "Label: value" settles, and the columns that need no asking."""
        claims, settled = [], []
        for place, remark in passage.remarks.items():
            if remark.entry and remark.entry.column is not self._table.anchor:
                column, span = remark.entry
                written = span.of(remark.text)
                if value := _entered(column, written):
                    claims.append(Claim(column, value, Span(place.start, place.end), _ENTRY_SCORE))
                if value or _NO_VALUE.fullmatch(written):
                    settled.append(column)
        return claims, settled

    def _proposed(self, column: Column, answers: list[Answer], passage: Passage, phrases: Phrases) -> Iterator[Claim]:
        """The score so far is how much the reader's answer, or the choice's own words, speak for each."""
        its_answers = sorted(
            (answer for answer in answers if answer.column is column), key=lambda answer: -answer.probability
        )
        if column.is_copied:
            for answer in its_answers:
                span = answer.span if column.is_typed else _trimmed(answer.span, passage)
                yield Claim(column, span.of(passage.text), span, answer.probability)
            if not column.is_typed:
                for found in column.giveaway.finditer(passage.text):
                    yield Claim(column, found[0], Span(*found.span()), _GIVEAWAY_SCORE)
            elif not its_answers:
                values = typed_values(column.field.type, passage.text)
                unclaimed = (span for span in values if not any(span.overlaps(answer.span) for answer in answers))
                for span in islice(unclaimed, _MOST_GUESSES):
                    yield Claim(column, span.of(passage.text), span, _GUESS_SCORE)
        elif not column.truths:
            for choice, span, nearness in self._choices[column].mentions(
                phrases, [answer.span for answer in its_answers]
            ):
                answered = max((answer.probability for answer in its_answers if answer.span.overlaps(span)), default=0)
                in_name = any(name.covers(span) and name != span for name in passage.names)
                yield Claim(column, choice, span, nearness * (1.3 + answered) - 0.5 - 0.4 * in_name)


def _entered(column: Column, written: str) -> str | None:
    if column.truths:
        return column.truths[_TRUTH_WORDS[written.lower()]] if written.lower() in _TRUTH_WORDS else None
    if column.field.enum:
        return next((choice for choice in column.field.enum if choice.casefold() == written.casefold()), None)
    if column.is_typed:
        values = typed_values(column.field.type, written)
        return next(iter(values)).of(written) if len(values) == 1 else None
    return None if _NO_VALUE.fullmatch(written) else written


def _trimmed(span: Span, passage: Passage) -> Span:
    """Without the small words before it."""
    for word in passage.words.spans:
        if span.covers(word) and word.of(passage.text) not in FUNCTION_WORDS:
            return Span(word.start, span.end) if span.of(passage.text)[0].islower() else span
    return span


def _checked(claim: Claim, verdict: Verdict, passage: Passage) -> Claim:
    before = passage.text[: claim.span.start]
    if is_denied(before, directly=True) or is_hedged(before) or verdict.no > _CONTRADICTED:
        return replace(claim, score=0)
    return replace(claim, score=claim.score + verdict.yes - 0.5)


def _truth(column: Column, cue: Cue, verdict: Verdict, passage: Passage) -> Claim | None:
    before = passage.text[: cue.span.start]
    if not column.truths or cue.nearness < _LEAST_CUE or is_hedged(before):
        return None
    yes, no = column.truths
    # The reader often misses a denial, so a plain one outweighs it.
    if cue.nearness > _CLEAR_CUE and is_denied(before) and (verdict.yes < 0.9 or cue.nearness > 0.9):
        return Claim(column, no, cue.span, 1)
    if verdict.yes > _ENTAILED:
        return Claim(column, yes, cue.span, verdict.yes)
    # It also takes much that a text leaves unsaid to be false.
    has_sign = cue.nearness > 0.6 or is_denied(before) or _NEGATIVE_PREFIX.search(cue.span.of(passage.text))
    return Claim(column, no, cue.span, verdict.no) if has_sign and verdict.no > _CONTRADICTED else None


def _winners(claims: Sequence[Claim]) -> list[Claim]:
    won: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: -claim.score):
        if claim.score >= _LEAST_SCORE and not any(
            other.column is claim.column or other.span.overlaps(claim.span) for other in won
        ):
            won.append(claim)
    return won
