"""A model of which pairs of mentions have which property, learnt from examples in a few seconds.

It is one logistic regression for each property, on top of one that all share. Its other signals, such as how near a
label's words are, have the same weight for every property, so that even one example is of use.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factloom.extract.builtin.english import singular
from factloom.extract.builtin.kinds import Kinds
from factloom.extract.builtin.mentions import Mention
from factloom.extract.builtin.pairs import Pair, describe, mentions_in, pairs_of, spellings_of
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.ranking import Ranker
from factloom.extract.builtin.slots import Slot
from factloom.facts.examples import Example
from factloom.models.embedder import Vectors
from factloom.names import name_key

# Time and memory grow with the text, so beyond this much an even sample is taken.
_MOST_CHARACTERS = 150_000
_ROUNDS, _RATE, _DAMPING = 8, 0.25, 0.1
_DROPOUT = 0.35
_PRIOR = -6.0
_SIGNALS = 7


class Guess(NamedTuple):
    passage: Passage
    subject: Mention
    slot: Slot
    object: Mention
    belief: float


class _Sample(NamedTuple):
    """One passage. The first axis of each array but `features` is the pair."""

    features: NDArray[np.intp]
    present: NDArray[np.bool_]
    is_general: NDArray[np.bool_]
    """For each feature: it says nothing of which things are named."""
    signals: NDArray[np.float16]
    truth: NDArray[np.bool_]


class Learnt:
    def __init__(
        self, examples: Sequence[Example], read: Callable[[str], Sequence[Passage]], ranker: Ranker, kinds: Kinds
    ) -> None:
        self._ranker, self._kinds = ranker, kinds
        # Sorted, so that the same examples give the same model in any order.
        ordered = sorted(examples, key=lambda example: (example.text, example.triples))
        ordered = ordered[:: 1 + sum(len(example.text) for example in ordered) // _MOST_CHARACTERS]
        self.support = Counter(iri for example in ordered for _, iri, _ in example.triples)
        self._slots = [slot for slot in ranker.slots if slot.term.iri in self.support]
        self._columns = {slot.term.iri: column for column, slot in enumerate(self._slots)}
        self._memory: dict[tuple[str, str], Counter[int]] = {}
        for key, column in chain.from_iterable(map(self._remembered, ordered)):
            self._memory.setdefault(key, Counter())[column] += 1
        spelt = Counter(name for example in ordered for triple in example.triples for name in triple[::2])
        self._spellings = {name_key(name): name for name, _ in reversed(spelt.most_common())}
        self._numbers: dict[str, int] = {}
        samples = []
        for example in ordered if self._slots else ():
            for passage in read(example.text):
                _, sample = self._sample(passage, example)
                if sample:
                    samples.append(sample)
        self._weights = np.zeros((len(self._numbers), len(self._slots) + 1), np.float32)
        self._signal_weights = np.zeros(_SIGNALS, np.float32)
        self._train(samples)

    def spelling(self, name: str) -> str:
        """As the examples most often have it, where only case, punctuation or a plural ending differs."""
        keys = (name_key(name), singular(name)) if name.islower() else (name_key(name),)
        return next((self._spellings[key] for key in keys if key in self._spellings), name)

    def guesses(self, passage: Passage, least: float) -> Iterator[Guess]:
        """The facts that are believed at least this much. Of those with overlapping mentions, only the likeliest."""
        pairs, sample = self._sample(passage, None)
        if sample is None:
            return
        beliefs = self._beliefs(sample.features, sample.present.astype(np.float32), sample.signals.astype(np.float32))
        kept: list[Guess] = []
        for row, column in sorted(np.argwhere(beliefs >= least).tolist(), key=lambda at: -beliefs[at[0], at[1]]):
            (subject, object), slot = pairs[row], self._slots[column]
            if not any(g.slot is slot and g.subject.overlaps(subject) and g.object.overlaps(object) for g in kept):
                kept.append(Guess(passage, subject, slot, object, float(beliefs[row, column])))
        yield from kept

    def _remembered(self, example: Example) -> set[tuple[tuple[str, str], int]]:
        """Each subject, object and pair of them, with the property that it has."""
        return {
            (key, self._columns[iri])
            for subject, iri, object in example.triples
            if iri in self._columns
            for key in _keys(subject, object)
        }

    def _sample(self, passage: Passage, example: Example | None) -> tuple[list[Pair], _Sample | None]:
        """An example is described by what the others say, as a new text would be."""
        own = self._remembered(example) if example else set()

        def seen(key: tuple[str, str]) -> list[int]:
            return [column for column, n in self._memory.get(key, {}).items() if n > ((key, column) in own)]

        found = mentions_in(passage, lambda text: any(map(seen, _keys(text, text)[:2])))
        pairs = pairs_of(passage, found)
        if not pairs or not self._slots:
            return pairs, None
        described = describe(passage, pairs, self._kinds)
        names = [name for name in dict.fromkeys(chain.from_iterable(described)) if example or name in self._numbers]
        places = {name: place for place, name in enumerate(names)}
        present = np.zeros((len(pairs), len(names)), np.bool_)
        signals = np.zeros((len(pairs), len(self._slots), _SIGNALS), np.float16)
        fits = dict(zip(found, self._fits(passage, found), strict=True))
        for row, ((subject, object), features) in enumerate(zip(pairs, described, strict=True)):
            present[row, [places[name] for name in features if name in places]] = True
            signals[row, :, 3:] = fits[object]
            for signal, key in enumerate(_keys(subject.text, object.text)):
                signals[row, seen(key), signal] = 1
        truth, rows = np.zeros(signals.shape[:2], np.bool_), {pair: row for row, pair in enumerate(pairs)}
        for first, iri, second in example.triples if example else ():
            for pair in product(spellings_of(first, found), spellings_of(second, found)):
                if pair in rows and iri in self._columns:
                    truth[rows[pair], self._columns[iri]] = True
        numbers = np.array([self._numbers.setdefault(name, len(self._numbers)) for name in names], np.intp)
        return pairs, _Sample(numbers, present, np.array([name[0] != "=" for name in names]), signals, truth)

    def _fits(self, passage: Passage, found: Sequence[Mention]) -> Iterator[Vectors]:
        """For each mention and property, what the ontology alone says of the one as the other's object."""
        ranking, columns = self._ranker.rank(passage), [self._ranker.columns[slot] for slot in self._slots]
        for one in found:
            cue = ranking.cues[one.start : one.end, columns].max(axis=0)
            relevance = ranking.relevances[one.start : one.end, columns].max(axis=0).clip(0)
            takes = [one.shape in slot.shapes for slot in self._slots]
            yield np.stack([2 * cue, 2 * relevance, takes, np.ones_like(cue)], axis=1)

    def _beliefs(self, features: NDArray[np.intp], present: Vectors, signals: Vectors) -> Vectors:
        sums = present @ self._weights[features]
        odds = _PRIOR + sums[:, 1:] + sums[:, :1] + signals @ self._signal_weights
        beliefs: Vectors = (1 + np.tanh(odds / 2)) / 2
        return beliefs

    def _train(self, samples: Sequence[_Sample]) -> None:
        """AdaGrad. Half the time the names are hidden, since new texts are about other things than the examples."""
        squares, signal_squares = np.full_like(self._weights, _DAMPING), np.full(_SIGNALS, _DAMPING)
        random = np.random.default_rng(0)
        for turn in range(_ROUNDS):
            for number in random.permutation(len(samples)):
                sample = samples[number]
                present, signals = sample.present.astype(np.float32), sample.signals.astype(np.float32)
                if (turn + number) % 2:
                    present *= sample.is_general
                    signals[:, :, :3] = 0
                present *= (random.random(len(sample.features), np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
                errors = sample.truth - self._beliefs(sample.features, present, signals)
                slopes = present.T @ np.hstack([errors.sum(axis=1, keepdims=True), errors])
                squares[sample.features] += slopes**2
                self._weights[sample.features] += _RATE * slopes / np.sqrt(squares[sample.features])
                signal_slopes = errors.ravel() @ signals.reshape(-1, _SIGNALS)
                signal_squares += signal_slopes**2
                self._signal_weights += _RATE * signal_slopes / np.sqrt(signal_squares)


def _keys(subject: str, object: str) -> tuple[tuple[str, str], ...]:
    return (name_key(subject), ""), ("", name_key(object)), (name_key(subject), name_key(object))
