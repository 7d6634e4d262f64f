"""How near each candidate is to a query, by its 3-grams, its words, its numbers and its meaning."""

from collections.abc import Sequence
from itertools import chain, compress, islice
from operator import mul
from typing import NamedTuple

import numpy as np

from factloom.names import name_key
from factloom.search.alignment import Words, align
from factloom.search.grams import grams, word_keys
from factloom.search.parts import Array, highest, locate
from factloom.search.query import Query
from factloom.search.spelling import plain_words
from factloom.search.text_index import TextIndex

# The weights of the signals, which add up to 1, and of the penalties.
_MEANING = 0.30
_GRAMS = 0.21
_TELLING_WORDS = 0.25
_QUERY_WORDS = 0.13
_OWN_WORDS = 0.11
_OTHER_NUMBERS = 0.13
_EXTRA_NUMBERS = 0.06
# A candidate is near if its spelling is, or its meaning.
_NEAR_SPELLING, _NEAR_MEANING = 0.3, 0.6
_NEAR_PROSE_SPELLING, _NEAR_PROSE_MEANING = 0.6, 0.5
# The highest score of each sort of match.
_EXACT = 1
_SAME_NAME = 0.99
_SAME_WORDS = 0.98
_INEXACT = 0.97
_IN_PROSE = 0.6
_RIVALS = 25
_MOST_WORDS = 60


class Candidates:
    """Each score is from 0 to 1, and is 0 for a text that is not near. A cosine is NaN where there is no vector."""

    def __init__(self, query: Query, texts: Sequence[str], cosines: Array, index: TextIndex) -> None:
        self._query, self._texts, self._index = query, texts, index
        self._words = [plain_words(text) for text in texts]
        keys, owners = grams(self._words)
        weights = index.weights(keys)
        shared = np.bincount(owners, weights * locate(query.grams, keys)[0])
        self._contained = shared / index.weights(query.grams).sum()
        self._grams = np.sqrt(self._contained * shared / np.bincount(owners, weights))
        # The less the model can tell this query from nonsense, the less say it has.
        self._trust = np.where(np.isnan(cosines), 0, 1 - query.chance)
        self._above_chance = np.nan_to_num(cosines - query.chance).clip(0)
        self._meaning = self._above_chance / max(1 - query.chance, 0.3)

    def as_prose(self) -> Array:
        """Score the texts as sentences. One is near if it holds the query, whatever else it says."""
        near = (self._contained >= _NEAR_PROSE_SPELLING) | (self._meaning >= _NEAR_PROSE_MEANING)
        scores: Array = near * _IN_PROSE * ((self._contained + self._above_chance) / (1 + self._trust)).clip(0, 1)
        return scores

    def as_names(self, count: int) -> Array:
        """Score the texts as names. Only the `count` or so likeliest are compared word by word, and so can score."""
        scores = np.zeros(len(self._texts))
        if self._query.words and (self._grams.any() or self._meaning.max() >= _NEAR_MEANING):
            best = highest(self._grams + self._above_chance, max(_RIVALS, 2 * count))
            scores[best] = _INEXACT * self._compare(best)
        for place, words in enumerate(self._words):
            if words == self._query.words:
                scores[place] = _sameness(self._query, self._texts[place])
        return scores

    def _compare(self, places: Array) -> Array:
        asked, offered = self._query.words[:_MOST_WORDS], [self._words[place][:_MOST_WORDS] for place in places]
        rarities = iter(self._index.weights(word_keys([*asked, *chain.from_iterable(offered)])).tolist())
        rarity = np.array([*islice(rarities, len(asked))])
        pairs = [_compare_words(asked, words, [*islice(rarities, len(words))]) for words in offered]
        found, own, penalty, renumbered = map(np.array, zip(*pairs, strict=True))
        covered, leading = found @ rarity / rarity.sum(), np.array(_leading(rarity.tolist()))
        total = (
            _MEANING * self._above_chance[places]
            + _GRAMS * self._grams[places]
            + _TELLING_WORDS * _telling(found, rarity) * np.sqrt(covered.max())
            + _QUERY_WORDS * found @ leading / leading.sum()
            + _OWN_WORDS * own
        )
        blend = (total - penalty) / (1 - _MEANING * (1 - self._trust[places]))
        near = ((covered + self._grams[places]) / 2 >= _NEAR_SPELLING) | (self._meaning[places] >= _NEAR_MEANING)
        scores: Array = (near & ~renumbered) * blend.clip(0.01, 1)
        return scores


class _WordComparison(NamedTuple):
    found: list[float]
    """How well the candidate has each word of the query."""
    own: float
    """How much of the candidate the query accounts for."""
    penalty: float
    renumbered: bool
    """The numbers are all that differs, as in 12 Oak St and 21 Oak St, so it is another thing."""


def _compare_words(asked: Words, offered: Words, rarity: Sequence[float]) -> _WordComparison:
    ours, theirs = align(asked, offered)
    missed, extra = _unmatched(asked, ours), _unmatched(offered, theirs)
    numbers = list(map(str.isdigit, offered))
    unasked = _mean([1 - alike for alike in compress(theirs, numbers)], [*compress(rarity, numbers)])
    penalty = _EXTRA_NUMBERS * unasked + _OTHER_NUMBERS * (any(missed) and any(extra))
    renumbered = bool(missed and extra) and all(missed + extra)
    return _WordComparison(ours, _mean(theirs, _leading(rarity)), penalty, renumbered)


def _sameness(query: Query, text: str) -> float:
    if text == query.text:
        return _EXACT
    return _SAME_NAME if name_key(text) == name_key(query.text) else _SAME_WORDS * bool(query.words)


def _telling(found: Array, rarity: Array) -> Array:
    """Coverage of the words that tell the rivals apart: those that few of them have, but not none."""
    weights = rarity * found.max(axis=0) / (0.1 + found[:_RIVALS].mean(axis=0))
    coverage: Array = found @ weights / max(weights.sum(), 1e-9)
    return coverage


def _leading(weights: Sequence[float]) -> list[float]:
    """A name tends to start with what marks it out, and to end with what qualifies it."""
    return [weight / place for place, weight in enumerate(weights, 2)]


def _mean(values: Sequence[float], weights: Sequence[float]) -> float:
    return sum(map(mul, values, weights)) / sum(weights) if weights else 0


def _unmatched(words: Words, found: Sequence[float]) -> list[bool]:
    """For each word that the other text has nothing like, whether it is a number."""
    return [word.isdigit() for word, alike in zip(words, found, strict=True) if not alike]
