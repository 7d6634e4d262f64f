"""The 3-grams of plain words, as numbers."""

from collections.abc import Iterable, Sequence

import numpy as np

from factloom.search.parts import Array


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
