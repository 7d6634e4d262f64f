"""The numbers and dates in a question, each alone and with the attributes that it may be the time of."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from factloom.questions.builtin.items import Item, Sense
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.words.phrases import TIME
from factloom.questions.builtin.words.units import CURRENCY_SIGNS
from factloom.questions.tokens import Token
from factloom.values.dates import MONTHS, find_dates
from factloom.values.numbers import find_numbers

Found = Iterator[tuple[int, int, list[Sense]]]
"""The start and the end of some characters, and their senses."""

# As in "since 1998", "May 2, 1998" and "Spring 1998".
_BEFORE_YEAR = regex.compile(
    r"(?:\b(?i:in|after|before|since|from|to|between|and|or|during|of|year|both|either|the)|,|\b\p{Lu}\p{Ll}+) $"
)


def find_constants(question: str, tokens: Sequence[Token], lexicon: Lexicon) -> Found:
    yield from _numbers(question, lexicon)
    yield from _dates(question, tokens, lexicon)


def _numbers(question: str, lexicon: Lexicon) -> Found:
    """Such as "900", "two", "$50" and the year of "in 1998"."""
    for start, end, (value, *_) in find_numbers(question):
        item = Item("NUMBER", number=int(value) if value == int(value) else float(value))
        if (sign := question[start - 1 : start]) in CURRENCY_SIGNS:
            yield start - 1, end, [Sense((item, Item("UNIT", meaning=sign)))]
        elif end - start == 4 and 1000 <= value <= 2200 and _BEFORE_YEAR.search(question, 0, start):
            yield start, end, _as_time(lexicon, item)
        else:
            ordinal = question[start:end].lower().endswith(("st", "second", "2nd", "rd", "th"))
            yield start, end, [Sense((replace(item, tag="ORDINAL"),), 0.3) if ordinal else Sense((item,))]


def _dates(question: str, tokens: Sequence[Token], lexicon: Lexicon) -> Found:
    """Such as "1 June 2011", "March" and "the 1990s"."""
    dates = list(find_dates(question))
    for start, end, readings in dates:
        if len(readings) == 1 and readings[0][1]:
            parts = {name: part for name, part in zip(("year", "month", "day"), readings[0], strict=True) if part}
            senses = _as_time(lexicon, Item("DATE", meaning="-".join(f"{part:02}" for part in parts.values())))
            if question[:start].endswith((" on ", " in ")):
                senses += _in_columns(lexicon, parts)
            yield start, end, senses
    has_month = any(readings[0][1] for *_, readings in dates)
    for start, end, word in ((token.start, token.end, token.word) for token in tokens if token.looks_like_name):
        if len(word) > 2 and word in MONTHS and not has_month:
            month = Item("NUMBER", meaning="month", number=MONTHS[word])
            yield start, end, _as_time(lexicon, month, doubt=0.4) + _in_columns(lexicon, {"month": MONTHS[word]})
        elif regex.fullmatch(r"[12]\d\d0s", word) and question[:start].endswith(" in the "):
            first, last = (Item("NUMBER", number=int(word[:4]) + years) for years in (0, 9))
            yield start, end, _as_time(lexicon, Item("BETWEEN"), first, Item("AND"), last)


def _as_time(lexicon: Lexicon, *items: Item, doubt: float = 0) -> list[Sense]:
    """For "launched in 1998" the value is alone, and for "ships of 1998" it has to bring its attribute."""
    senses = [Sense(items, doubt)]
    for time in lexicon.measuring(TIME):
        own = tuple(replace(item, attribute=time) if item.tag in ("NUMBER", "DATE") else item for item in items)
        senses.append(Sense(own, doubt + 0.4 + lexicon.doubt_as_time(time)))
    return senses


def _in_columns(lexicon: Lexicon, parts: dict[str, int]) -> list[Sense]:
    """A table may keep the year, the month and the day apart."""
    senses = []
    for id in lexicon.vocabulary.classes:
        columns = {attribute.label.lower(): attribute for attribute in lexicon.attributes_of(id)}
        if parts.keys() <= columns.keys():
            senses.append(Sense(tuple(Item("NUMBER", number=parts[one], attribute=columns[one]) for one in parts), 0.1))
    return senses
