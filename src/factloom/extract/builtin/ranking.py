"""Which properties each name or value of a passage may be the object of, judged without the reader model."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from factloom.extract.builtin.english import root
from factloom.extract.builtin.kinds import Kind, Kinds, as_named
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.shapes import Shape
from factloom.extract.builtin.slots import Slot, cue_roots
from factloom.extract.builtin.tokens import Token
from factloom.models.embedder import Vectors

_NAME_KINDS = (Kind.PERSON, Kind.ORGANISATION, Kind.PLACE, Kind.OTHER)
_SHAPES_OF_TAG = {
    "N": (Shape.NAME, Shape.TEXT),
    "D": (Shape.DATE, Shape.YEAR),
    "Y": (Shape.DATE, Shape.YEAR, Shape.NUMBER),
    "Q": (Shape.NUMBER, Shape.TEXT),
    "Z": (Shape.TEXT,),
    "w": (Shape.PHRASE, Shape.TEXT),
    "z": (Shape.PHRASE, Shape.TEXT),
}
# All the words of a label, right beside the object, count for 1. These say what else counts, and what is taken off.
_RESEMBLING_RANGE = 0.8
_OF_RIGHT_KIND = 0.2
_FOR_PLAIN_WORDS = 0.25
_FOR_EACH_TOKEN_AWAY = 0.03
_LEAST_RELEVANCE = 0.1


class Ranker:
    def __init__(self, slots: Sequence[Slot], kinds: Kinds) -> None:
        self.slots, self.kinds = slots, kinds
        self.columns = {slot: column for column, slot in enumerate(slots)}
        namespaces = np.array([slot.vocabulary for slot in slots])
        self.vocabularies = {str(name): np.flatnonzero(namespaces == name) for name in np.unique(namespaces)}
        self._by_root: dict[str, list[Slot]] = defaultdict(list)
        for slot in slots:
            for wording in slot.wordings:
                self._by_root[cue_roots(wording)[0]].append(slot)
        cues = [cue for slot in slots for cue in slot.cues]
        words = {word: at for at, word in enumerate(dict.fromkeys(word for cue in cues for word in cue))}
        self._word_vectors = kinds.vectors(list(words))
        self._word_roots = np.array([root(word) for word in words])
        self._cue_words = np.array([words[word] for cue in cues for word in cue])
        self._cue_lengths = np.array([len(cue) for cue in cues])
        self._wording_counts = np.array([len(slot.cues) for slot in slots])
        self._ranges = kinds.vectors([slot.range.noun or slot.wordings[0].phrase for slot in slots])
        self._range_kinds = np.array([[kind in as_named(slot.range.kinds) for kind in _NAME_KINDS] for slot in slots])
        self._takes = {shape: np.array([shape in slot.shapes for slot in slots]) for shape in Shape}

    def echoed(self, passage: Passage) -> list[Slot]:
        """The properties whose label begins with a word that the passage has, in some form."""
        roots = (root(token.text.lower()) for token in passage.tokens if token.may_be_label)
        return list(dict.fromkeys(slot for word in roots for slot in self._by_root.get(word, ())))

    def rank(self, passage: Passage) -> "Ranking":
        cues = self._cues(passage.tokens)
        # One call embeds them all, and the cache serves them singly after that.
        self.kinds.vectors([passage.tokens[0].text, *(token.text for token in passage.tokens if token.tag == "N")])
        return Ranking(self, passage, cues, cues + np.stack([self._as_object(token) for token in passage.tokens]))

    def _cues(self, tokens: Sequence[Token]) -> Vectors:
        """For each token and property, how near the words around the token come to those of the label."""
        places = [at for at, token in enumerate(tokens) if token.may_be_label]
        if not places:
            return np.zeros((len(tokens), len(self.slots)), dtype=np.float32)
        words = [tokens[at].text.lower() for at in places]
        nearness = _cosines(self.kinds.vectors(words), self._word_vectors).clip(0)
        nearness[np.array([root(word) for word in words])[:, None] == self._word_roots] = 1
        distances = np.abs(np.arange(len(tokens))[:, None] - np.array(places))
        weights = (1 - _FOR_EACH_TOKEN_AWAY * (distances - 3)).clip(0.5, 1)
        best = np.stack([(row[:, None] * nearness).max(axis=0) for row in weights])
        lengths, counts = self._cue_lengths, self._wording_counts
        means = np.add.reduceat(best[:, self._cue_words], lengths.cumsum() - lengths, axis=1) / lengths
        cues: Vectors = np.maximum.reduceat(means, counts.cumsum() - counts, axis=1)
        return cues

    def _as_object(self, token: Token) -> Vectors:
        """How well the token would do as each property's object; minus infinity if not at all."""
        fit = np.full(len(self.slots), -np.inf, dtype=np.float32)
        for shape in _SHAPES_OF_TAG.get(token.tag, ()):
            score = np.float32(_OF_RIGHT_KIND if token.tag in "DYZ" or shape is Shape.NUMBER else 0)
            if shape in (Shape.NAME, Shape.PHRASE):
                score += _RESEMBLING_RANGE * _cosines(self.kinds.vectors([token.text]), self._ranges)[0].clip(0, 0.6)
            if shape is Shape.NAME:
                shares = self.kinds.of_name(token.text)
                score += _OF_RIGHT_KIND * self._range_kinds @ np.array([shares[kind] for kind in _NAME_KINDS])
            if token.tag in "wz":
                score = score / 2 - _FOR_PLAIN_WORDS
            fit = np.where(self._takes[shape], np.maximum(fit, score), fit)
        return fit


@dataclass(frozen=True)
class Ranking:
    """Its arrays have a row for each token and a column for each property."""

    ranker: Ranker
    passage: Passage
    cues: Vectors
    relevances: Vectors

    def relevance(self, slot: Slot, start: int, end: int) -> float:
        return max(float(self.relevances[start:end, self.ranker.columns[slot]].max()), 0.0)

    def most_relevance(self, vocabulary: str, start: int, end: int) -> float:
        return max(float(self.relevances[start:end, self.ranker.vocabularies[vocabulary]].max()), 0.0)

    def best(self, vocabulary: str, start: int, end: int) -> Iterator[Slot]:
        """The properties of a namespace that these tokens may be the object of, the likeliest first."""
        columns = self.ranker.vocabularies[vocabulary]
        row = self.relevances[start:end, columns].max(axis=0)
        # The more properties there are, the more seem relevant by chance.
        least = max(_LEAST_RELEVANCE, 0.18 * math.log(len(columns) / 25))
        order = np.argsort(-row, kind="stable")[: np.count_nonzero(row >= least)]
        return (self.ranker.slots[column] for column in columns[order])


def _cosines(rows: Vectors, columns: Vectors) -> Vectors:
    # For products this small, the threads that BLAS starts would only take the cores from the reader model.
    products: Vectors = np.einsum("ik,jk->ij", rows, columns)
    return products
