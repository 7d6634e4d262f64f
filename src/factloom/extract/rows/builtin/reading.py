"""What the reader model says of a passage."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS
from factloom.extract.builtin.questions import ENTAILMENT_OPTIONS, entailment_prompt, question_prompt
from factloom.extract.rows.builtin.wording import Column
from factloom.extract.rows.spans import Span, Words, typed_values
from factloom.models.reader import Reader, Reply

_UNUSUAL_LETTER = regex.compile(r"(?V1)[\p{Latin}--\p{ASCII}]")
_STROKED = str.maketrans("øØłŁđĐðÐþÞæÆœŒßı", "oOlLdDdDtTaAoOsi")


class Answer(NamedTuple):
    column: Column
    span: Span
    probability: float


class Verdict(NamedTuple):
    yes: float
    no: float


class Reading:
    """Puts questions to the reader, and remembers its answers so that none is asked twice."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._replies: dict[str, Reply] = {}

    def answers(self, text: str, columns: Sequence[Column]) -> list[Answer]:
        """Each place in the text that has an answer. For a number or a date, only one of those is an answer."""
        plain = Words(_plain(text))
        values = {c: typed_values(c.field.type, text) for c in columns if c.is_typed and c.is_copied}
        asked = [
            (column, question_prompt(plain.text, question))
            for column in columns
            if values.get(column, True)
            for question in column.questions
        ]
        if new := list(dict.fromkeys(prompt for _, prompt in asked if prompt not in self._replies)):
            self._replies.update(zip(new, self._reader.answer(new), strict=True))
        answers = []
        for column, prompt in asked:
            reply = self._replies[prompt]
            if reply.text.lower() in FUNCTION_WORDS and not reply.text.isupper():
                continue
            for span in plain.find(reply.text.strip(" .,;:")):
                spans = [value for value in values[column] if value.overlaps(span)] if column in values else [span]
                if len(spans) == 1:
                    answers.append(Answer(column, spans[0], reply.probability))
        return answers

    def verdicts(self, text: str, statements: Sequence[str]) -> dict[str, Verdict]:
        distinct = list(dict.fromkeys(statements))
        prompts = [_plain(entailment_prompt(text, statement)) for statement in distinct]
        shares = self._reader.choose(prompts, ENTAILMENT_OPTIONS) if prompts else []
        return {statement: Verdict(yes, no) for statement, (yes, no, _) in zip(distinct, shares, strict=True)}


def _plain(text: str) -> str:
    """The reader has no token for many accented letters. Each gets one plain letter, so that offsets stay valid."""
    plain: str = _UNUSUAL_LETTER.sub(lambda found: unicodedata.normalize("NFKD", found[0])[0], text)
    return plain.translate(_STROKED)
