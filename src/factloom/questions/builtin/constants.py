"""The numbers and dates in a question, each alone and with the attributes that it may be the time of."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from factloom.questions.builtin.items import Item, Sense
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.phrases import TIME
from factloom.questions.builtin.units import CURRENCY_SIGNS
from factloom.questions.tokens import Token
from factloom.values.dates import MONTHS, find_dates
from factloom.values.numbers import find_numbers

_BEFORE_YEAR = regex.compile(r"(?i)\b(?:in|after|before|since|from|to|between|and|or|during|of|year|both|either) $|, $")


def find_constants(question: str, tokens: Sequence[Token], lexicon: Lexicon) -> Iterator[tuple[int, int, list[Sense]]]:
    times = lexicon.measuring(TIME)

    def timed(*items: Item, doubt: float = 0) -> list[Sense]:
        of_each = ((tuple(replace(i, attribute=time) if i.tag in "ND" else i for i in items), time) for time in times)
        return [Sense(items, doubt), *(Sense(own, doubt + 0.4 + lexicon.aside(time)) for own, time in of_each)]

    def in_columns(**parts: int) -> list[Sense]:
        """A table may keep the year, the month and the day apart."""
        rows = ({a.label.lower(): a for a in lexicon.attributes_of(id)} for id in lexicon.vocabulary.classes)
        fitting = (own for own in rows if {*parts} <= {*own})
        return [Sense(tuple(Item("N", number=n, attribute=own[p]) for p, n in parts.items()), 0.1) for own in fitting]

    for start, end, (value, *_) in find_numbers(question):
        item = Item("N", number=int(value) if value == int(value) else float(value))
        if (sign := question[start - 1 : start]) in CURRENCY_SIGNS:
            yield start - 1, end, [Sense((item, Item("U", meaning=sign)))]
        elif end - start == 4 and 1000 <= value <= 2200 and _BEFORE_YEAR.search(question, 0, start):
            yield start, end, timed(item)
        elif not question[start:end].lower().endswith(("first", "second", "third", "th")):
            yield start, end, [Sense((item,))]
    for start, end, readings in (dates := list(find_dates(question))):
        if len(readings) == 1 and readings[0][1]:
            parts = {name: part for name, part in zip(("year", "month", "day"), readings[0], strict=True) if part}
            day = Item("D", meaning="-".join(f"{part:02}" for part in parts.values()))
            plain = question[:start].endswith((" on ", " in "))
            yield start, end, timed(day) + in_columns(**parts) * plain
    for start, end, word in ((token.start, token.end, token.word) for token in tokens if token.looks_like_name):
        if len(word) > 2 and word in MONTHS and not any(readings[0][1] for *_, readings in dates):
            month = Item("N", meaning="month", number=MONTHS[word])
            yield start, end, timed(month, doubt=0.4) + in_columns(month=MONTHS[word])
        elif regex.fullmatch(r"[12]\d\d0s", word) and question[:start].endswith(" in the "):
            first, last = (Item("N", number=int(word[:4]) + years) for years in (0, 9))
            yield start, end, timed(Item("B"), first, Item("&"), last)
