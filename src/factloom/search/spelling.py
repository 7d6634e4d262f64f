"""A text as search sees it: plain words."""

import re
import unicodedata
from itertools import chain, count

import regex

from factloom.values.number_words import ORDINALS, SMALL

MOST_CHARACTERS = 1000

# The ending of 44th is no word.
_WORD = re.compile(r"([0-9]+|[^0-9 ]+)(?:(?<=[0-9])(?:st|nd|rd|th)\b)?")
# V and X alone are more often letters.
_ROMAN = "i ii iii iv - vi vii viii ix - xi xii xiii xiv xv xvi xvii xviii xix xx"
_NUMBERS = {word: str(n) for word, n in chain(SMALL.items(), ORDINALS.items(), zip(_ROMAN.split(), count(1)))}
_SILENT = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f'’ʼ\p{Cf}]")
_WORD_BY_ITSELF = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{So}]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": " and "})


class _Folding(dict[int, str]):
    """A table for str.translate, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        parts = _SILENT.sub("", unicodedata.normalize("NFKD", chr(code))).casefold().translate(_PLAIN_LETTERS)
        plain = "".join(map(_plain, parts))
        self[code] = f" {plain} " if _WORD_BY_ITSELF.match(parts) else plain
        return self[code]


def _plain(character: str) -> str:
    kind = unicodedata.category(character)
    if kind == "Nd":
        return str(unicodedata.digit(character))
    return character if kind[0] in "LMN" or kind == "So" else " "


_FOLDING = _Folding()


def plain_words(text: str) -> list[str]:
    """A text's words without case, accents or punctuation. CX455 is the same as CX-455, and Fifth as 5th."""
    folded = unicodedata.normalize("NFC", text[:MOST_CHARACTERS]).translate(_FOLDING)
    words = _WORD.findall(folded)
    return words if _NUMBERS.keys().isdisjoint(words) else [_NUMBERS.get(word, word) for word in words]
