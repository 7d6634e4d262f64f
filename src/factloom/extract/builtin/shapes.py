"""The forms that the object of a fact can take in a text."""

from enum import Enum

from factloom.facts.evidence.tokens import word_set


class Shape(Enum):
    NAME = "Tern"
    PHRASE = "olive oil"
    DATE = "5 March 1998"
    YEAR = "1998"
    NUMBER = "1,200"
    TEXT = "any other words, or a code"


THINGS = frozenset({Shape.NAME, Shape.PHRASE})
_DATE_WORDS = frozenset({"date", "datetime", "datetimestamp", "gyearmonth"})
_NUMBER_WORDS = word_set(
    "number quantity amount count integer decimal float double int long short byte cost price length height width "
    "depth weight distance mass duration population size"
)
_TEXT_WORDS = word_set("string text literal url anyuri langstring token normalizedstring plainliteral")


def value_shape(word: str) -> Shape | None:
    """What a datatype stands for, or a class that an ontology uses as one, such as Date or Quantity."""
    word = word.lower()
    if word in ("year", "gyear"):
        return Shape.YEAR
    if word in _DATE_WORDS:
        return Shape.DATE
    if word in _NUMBER_WORDS or word.endswith("integer") or word.startswith(("unsigned", "quantitative")):
        return Shape.NUMBER
    return Shape.TEXT if word in _TEXT_WORDS else None
