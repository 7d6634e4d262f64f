"""A text as search sees it: plain words, and the 3-grams of those."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np
import regex

from factloom.search.parts import Array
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
    """Without case, accents or punctuation. CX455 is the same as CX-455, and Fifth as 5th."""
    folded = unicodedata.normalize("NFC", text[:MOST_CHARACTERS]).translate(_FOLDING)
    words = _WORD.findall(folded)
    return words if _NUMBERS.keys().isdisjoint(words) else [_NUMBERS.get(word, word) for word in words]


def word_keys(words: Sequence[str]) -> Array:
    codes = _code_points(f" {' '.join(words)} ")
    return _words(codes, _triples(codes))[1]


def grams(texts: Iterable[Sequence[str]]) -> tuple[Array, Array]:
    """Each distinct pair of a gram's key and the number of a text that has it, sorted.

    Besides its 3-grams, a text's words count as grams. So do all its letters in any order, as a short text with two
    letters swapped may keep no other.
    """
    codes = _code_points("".join([f" {' '.join(words)} \n" for words in texts]))
    ends, triples = codes == ord("\n"), _triples(codes)
    owners = ends.cumsum(dtype=np.uint32) - ends
    within = ~(ends[:-2] | ends[1:-1] | ends[2:])
    word_starts, words = _words(codes, triples)
    text_starts = run_starts(owners)
    keys = [triples[within], words, np.add.reduceat(_mixed(codes), text_starts, dtype=np.uint32)]
    pairs = np.concatenate(keys, dtype=np.uint64)
    pairs <<= np.uint64(32)
    pairs |= np.concatenate([owners[:-2][within], owners[word_starts], owners[text_starts]])
    pairs.sort()
    pairs = pairs[_firsts(pairs)]
    return (pairs >> np.uint64(32)).astype(np.uint32), pairs.astype(np.uint32)


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def _mixed(numbers: Array) -> Array:
    mixed = numbers * np.uint32(0x9E3779B1)
    mixed ^= mixed >> np.uint32(15)
    return mixed


def _triples(codes: Array) -> Array:
    """The key of the 3-gram that starts at each place."""
    return _mixed(_mixed(_mixed(codes[:-2]) + codes[1:-1]) + codes[2:])


def _words(codes: Array, triples: Array) -> tuple[Array, Array]:
    """The place before each word, and its key: the sum of the 3-grams that its letters are the middle of."""
    letters = codes > ord(" ")
    starts = np.flatnonzero(letters[1:] & ~letters[:-1])
    return starts, np.add.reduceat(triples * letters[1:-1], starts, dtype=np.uint32) + np.uint32(1)


def run_starts(ordered: Array) -> Array:
    """The first place of each distinct number in a sorted array."""
    return np.flatnonzero(_firsts(ordered))


def _firsts(ordered: Array) -> Array:
    return np.concatenate([[True], ordered[1:] != ordered[:-1]])[: len(ordered)]


def rarity(holders: Array, total: int) -> Array:
    """The inverse document frequency. A gram that no text has counts as one that a single text has."""
    weights: Array = np.log((total + 2) / np.maximum(holders, 1), dtype=np.float32) + np.float32(0.5)
    return weights
