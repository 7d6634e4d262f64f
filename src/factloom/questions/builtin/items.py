"""A question as a row of items. Each has a one-letter tag, so that phrases can be written as regular expressions.

C class       O relation as a noun   R relation as a verb   A attribute      V stored name    Q other name or text
N number      D date                 > comparison           B between        t text test      a adjective ("old")
^ superlative g sum or average       # count                f common         u distinct       U unit
w what, list  W who, when, where     b be, do               r that, with     n not            v some other verb
o of          y by                   p preposition          m named          ' 's             i its, their
e each        l all                  s sorted               d direction      k kind of        = than
& and         | or                   z or more              , comma          . full stop      ? no sense at all
"""

from dataclasses import dataclass

from factloom.plans.vocabulary import Attribute, Class, Relation
from factloom.questions.linking import LinkedName


@dataclass(frozen=True)
class Item:
    tag: str
    text: str = ""
    """The question's own words."""
    meaning: str = ""
    """An operator, "max" or "min" for a direction, or a date as far as it is given (2024-03)."""
    number: int | float = 0
    of: Class | None = None
    relation: Relation | None = None
    attribute: Attribute | None = None
    """Also what a word implies: an age for "oldest", or the column that holds a name."""
    name: LinkedName | None = None
    stored: bool = False
    """The text is also a stored name, or a part of one."""
    others: tuple["Item", ...] = ()
    """The rest of a list such as "Oda, Vik or Sund"."""


@dataclass(frozen=True)
class Sense:
    """One way to read some words."""

    items: tuple[Item, ...]
    doubt: float = 0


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
