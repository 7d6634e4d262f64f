"""What is looked for: a text, its vector, or both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np

from factloom.errors import Error
from factloom.models.embedder import Vectors, unit_rows
from factloom.search.grams import grams
from factloom.search.parts import Array
from factloom.search.spelling import MOST_CHARACTERS, plain_words

Sought = str | Sequence[float] | Array


@dataclass
class Query:
    text: str | None
    vector: Vectors | None = None
    chance: float = 0
    """The cosine of the text with nonsense in the same script. It is near 1 for a script that the model cannot read."""

    @cached_property
    def words(self) -> list[str]:
        return plain_words(self.text or "")

    @cached_property
    def grams(self) -> Array:
        return grams([self.words])[0]

    @property
    def nonsense(self) -> str:
        """Every model reads the Latin alphabet, so one text, embedded once, does for all that is written in it."""
        text = (self.text or "")[:MOST_CHARACTERS]
        return "epdups tusffu" if text.isascii() and any(map(str.isalpha, text)) else "".join(map(_next_letter, text))


def _next_letter(character: str) -> str:
    following = chr(ord(character) + 1) if character.isalnum() else character
    return following if following.isalnum() else character


def read_query(sought: Sought) -> Query:
    if isinstance(sought, str):
        return Query(sought.encode(errors="replace").decode())
    if not (isinstance(sought, list | tuple | np.ndarray) and _are_numbers(sought)):
        raise Error(f"Search for a text, or for a vector given as a list of numbers, not for {sought!r:.60}.")
    vector = np.array(sought, np.float32)
    if not (np.isfinite(vector).all() and vector.any()):
        raise Error("The vector to search for must have finite numbers, not all of them 0.")
    return Query(None, unit_rows(vector))


def _are_numbers(values: Sequence[float] | Array) -> bool:
    return all(isinstance(value, Real) for value in values)
