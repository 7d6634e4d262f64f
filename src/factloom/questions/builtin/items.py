"""What a word may mean, and why a choice of meanings may fail."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from factloom.extract.builtin.english import lemmas, tag_of
from factloom.plans.vocabulary import Attribute, Class, Relation

if TYPE_CHECKING:
    from factloom.questions.linking import LinkedName

MARGIN = 0.2
"""Readings that differ in doubt by less are equally good."""

Tag = Literal[
    # The data's own words
    "CLASS",  # ships
    "ROLE",  # the operator: a relation as a noun
    "RELATION",  # operates
    "ATTRIBUTE",  # tonnage
    # Values
    "NAME",  # Tern, ferry: an entity or a value that is stored
    "TEXT",  # Titanic, "er": any other name or text
    "NUMBER",
    "ORDINAL",  # second
    "DATE",
    "UNIT",  # kg
    # Tests
    "COMPARE",  # over, older, before
    "THAN",
    "OR_MORE",  # or more, or earlier
    "BETWEEN",
    "CONTAINS",  # contains, starts with
    # Figures and order
    "COUNT",  # how many
    "SHARE",  # what percentage of
    "TOTAL",  # total, average
    "MOST",  # most, lowest, oldest
    "COMMON",  # common, often
    "ADJECTIVE",  # old
    "DISTINCT",
    "EACH",
    "SORTED",
    "DIRECTION",  # descending
    # Grammar
    "WHAT",  # what, which, list
    "WHO",  # who, when, where
    "BE",  # is, does
    "THAT",  # that, with, has: it leads to a description
    "VERB",  # one that the data has no word for
    "NOT",
    "AND",
    "OR",
    "OF",
    "BY",
    "IN",  # in, at, from, to
    "CALLED",
    "APOSTROPHE",  # 's
    "ITS",
    "ALL",
    "KIND",
    "COMMA",
    "STOP",
    "UNKNOWN",
]


@dataclass(frozen=True)
class Item:
    tag: Tag
    text: str = ""
    """The question's own words."""
    meaning: str = ""
    """Which of its tag it is: ">=" for a COMPARE, "max" for a MOST, "when" for a WHO, "2024-03" for a DATE."""
    number: int | float = 0
    of: Class | None = None
    relation: Relation | None = None
    attribute: Attribute | None = None
    """Also what a word implies: an age for "oldest", or the column that holds a name."""
    half_of: Attribute | None = None
    """The amount of whose name it is only the noun or the verb, as "sells" is of "copies sold"."""
    name: LinkedName | None = None
    stored: bool = False
    """A TEXT is also a stored name, or a part of one."""
    others: tuple[Item, ...] = ()
    """The rest of a list such as "Oda, Vik or Sund"."""

    @property
    def is_past(self) -> bool:
        """Its word has a form such as "launched" or "flown"."""
        return tag_of(self.text.lower()) == "v"

    @property
    def is_verb(self) -> bool:
        """It is or starts with one that can make a sentence, or it denies one."""
        word = self.text.lower().partition(" ")[0]
        if self.tag in ("NAME", "TEXT") or tag_of(word) in "pg":
            return False
        as_verb = self.tag in ("VERB", "RELATION", "THAT") or self.meaning == "implied"
        return tag_of(word) in "bhmvn" or (as_verb and "VERB" in lemmas(word))


@dataclass(frozen=True)
class Sense:
    """One way to read some words."""

    items: tuple[Item, ...]
    doubt: float = 0

    def classes(self) -> frozenset[str]:
        """Those that it names, or whose attributes it does."""
        domains = (item.attribute.domain[0] for item in self.items if item.attribute and item.attribute.domain)
        return frozenset([*map(min, filter(None, domains)), *(item.of.id for item in self.items if item.of)])


class Unreadable(Exception):
    """These senses make no question that the grammar knows."""

    def __init__(self, *items: Item, why: str = "") -> None:
        self.vague = not why
        words = " ".join(dict.fromkeys(item.text for item in items))
        super().__init__(why or f'I could not tell how "{words}" fits into the question.')


class Ambiguous(Unreadable):
    """The words are understood, so less likely senses of them would be no way out."""


def not_found(*items: Item) -> Unreadable:
    words = ", ".join(f'"{text}"' for text in dict.fromkeys(item.text for item in items))
    return Unreadable(why=f"I found nothing in the data for {words}.")
