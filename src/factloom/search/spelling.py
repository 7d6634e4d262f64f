"""A text as search sees it: plain words, and the 3-grams of those."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, count
from zlib import crc32

import numpy as np
import regex

from factloom.search.parts import Array
from factloom.values.number_words import ORDINALS, SMALL

MOST_CHARACTERS = 1000

_ORDINAL_ENDING = re.compile(r"(?<=[0-9])(?:st|nd|rd|th)\b")
_WORD = re.compile(r"[0-9]+|[^0-9 ]+")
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
    """Without case, accents or punctuation. CX455 is the same as CX-455, and Fifth as 5th."""
    folded = unicodedata.normalize("NFC", text[:MOST_CHARACTERS]).translate(_FOLDING)
    return [_NUMBERS.get(word, word) for word in _WORD.findall(_ORDINAL_ENDING.sub("", folded))]


def word_keys(words: Sequence[str]) -> Array:
    return np.fromiter(map(crc32, map(str.encode, words)), np.uint32, len(words))


def grams(texts: Sequence[Sequence[str]]) -> tuple[Array, Array]:
    """Each distinct pair of a gram's key and the number of a text that has it, sorted.

    Besides its 3-grams, a text's words count as grams. So do its letters in sorted order, as a short text with two
    letters swapped may keep no other.
    """
    lines = [f" {' '.join(words)} \n" for words in texts]
    numbers = np.arange(len(texts), dtype=np.uint32)
    codes = np.frombuffer("".join(lines).encode("utf-32-le"), "<u4")
    within = codes != ord("\n")
    within = within[:-2] & within[1:-1] & within[2:]
    triples = ((codes[:-2] * np.uint32(0x9E3779B1) + codes[1:-1]) * np.uint32(0x85EBCA6B) + codes[2:])[within]
    keys = np.concatenate(
        [triples, word_keys([*chain.from_iterable(texts), *("".join(sorted(line)) for line in lines)])]
    )
    owners = [numbers.repeat(list(map(len, lines)))[:-2][within], numbers.repeat(list(map(len, texts))), numbers]
    pairs = keys.astype(np.uint64) << np.uint64(32) | np.concatenate(owners)
    pairs.sort()
    pairs = pairs[run_starts(pairs)]
    return (pairs >> np.uint64(32)).astype(np.uint32), pairs.astype(np.uint32)


def run_starts(ordered: Array) -> Array:
    """The first place of each distinct number in a sorted array."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]])[: len(ordered)])


def rarity(holders: Array, total: int) -> Array:
    """The inverse document frequency. A gram that no text has counts as one that a single text has."""
    weights: Array = np.log((total + 2) / np.maximum(holders, 1), dtype=np.float32) + np.float32(0.5)
    return weights
