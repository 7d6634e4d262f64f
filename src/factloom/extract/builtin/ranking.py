"""Which properties a passage may state, judged without the reader model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factloom.extract.builtin.english import root
from factloom.extract.builtin.kinds import Kind, Kinds
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.slots import Shape, Side, Slot, cue_roots, cue_words
from factloom.models.embedder import Vectors

_NAME_KINDS = (Kind.PERSON, Kind.ORGANISATION, Kind.PLACE, Kind.OTHER)


@dataclass(frozen=True)
class Ranked:
    slot: Slot
    cue: float
    """How near the passage's words come to those of the label; 1 if it has them all."""
    relevance: float


class Ranker:
    def __init__(self, slots: Sequence[Slot], kinds: Kinds) -> None:
        self._slots, self._kinds = slots, kinds
        self._wordings = [(number, wording) for number, slot in enumerate(slots) for wording in slot.wordings]
        self._owners = np.array([number for number, _ in self._wordings])
        cues = [cue_words(wording) for _, wording in self._wordings]
        vocabulary = {word: at for at, word in enumerate(dict.fromkeys(word for cue in cues for word in cue))}
        self._word_vectors = kinds.vectors(list(vocabulary))
        self._word_roots = np.array([root(word) for word in vocabulary])
        self._cue_words = np.array([vocabulary[word] for cue in cues for word in cue])
        self._cue_lengths = np.array([len(cue) for cue in cues])
        self._by_root: dict[str, list[Slot]] = defaultdict(list)
        for number, wording in self._wordings:
            self._by_root[cue_roots(wording)[0]].append(slots[number])
        self._topics = kinds.vectors([f"{slot.domain.noun} {slot.wordings[0].phrase}".strip() for slot in slots])
        self._ranges = kinds.vectors([slot.range.noun or slot.wordings[0].phrase for slot in slots])
        self._range_kinds = np.array([_allowed(slot.range) for slot in slots])
        self._domain_kinds = np.array([_allowed(slot.domain) for slot in slots])
        self._takes = {shape: np.array([shape in slot.shapes for slot in slots]) for shape in Shape}
        self._takes[Shape.PHRASE] &= np.array([not slot.range.needs_name for slot in slots])

    def echoed(self, passage: Passage) -> list[Slot]:
        """The properties whose label begins with a word that the passage has, in some form."""
        roots = dict.fromkeys(
            root(token.text.lower()) for token in passage.tokens if token.tag != "N" or token.doubtful
        )
        return list(dict.fromkeys(slot for word in roots for slot in self._by_root.get(word, ())))

    def rank(self, passage: Passage) -> list[Ranked]:
        """Best first, and without those for which the passage has no value."""
        parts = self.parts(passage)
        relevance = parts @ WEIGHTS
        order = np.argsort(-relevance, kind="stable")
        possible = self._possible(passage.tags)
        return [Ranked(self._slots[at], float(parts[at, 0]), float(relevance[at])) for at in order[possible[order]]]

    def parts(self, passage: Passage) -> Vectors:
        names = [token.text for token in passage.tokens if token.tag == "N"]
        words = [token.text.lower() for token in passage.tokens if token.tag in "wzvg" or token.doubtful]
        topic = self._topics @ self._kinds.vectors([passage.text])[0]
        cue = self._cue(words)
        if not names:
            return np.stack([cue, topic, 0 * cue, 0 * cue, 0 * cue], axis=1)
        likeness = (self._ranges @ self._kinds.vectors(names).T).max(axis=1)
        shares = np.array([[self._kinds.of_name(name)[kind] for kind in _NAME_KINDS] for name in names])
        fits = [(allowed @ shares.T).max(axis=1) for allowed in (self._range_kinds, self._domain_kinds)]
        return np.stack([cue, topic, likeness, *(np.log(fit + 0.05) for fit in fits)], axis=1)

    def _cue(self, words: list[str]) -> Vectors:
        best = np.zeros(len(self._slots), dtype=np.float32)
        if words:
            nearness = (self._word_vectors @ self._kinds.vectors(words).T).max(axis=1)
            nearness[np.isin(self._word_roots, [root(word) for word in words])] = 1
            sums = np.add.reduceat(nearness[self._cue_words], self._cue_lengths.cumsum() - self._cue_lengths)
            np.maximum.at(best, self._owners, sums / self._cue_lengths)
        return best

    def _possible(self, tags: str) -> Vectors:
        present = {
            Shape.NAME: tags.count("N") > 1,
            Shape.PHRASE: any(tag in tags for tag in "wz"),
            Shape.DATE: "D" in tags or "Y" in tags,
            Shape.NUMBER: "Q" in tags or "Y" in tags,
            Shape.TEXT: True,
        }
        possible: Vectors = np.any([self._takes[shape] for shape in Shape if present[shape]], axis=0)
        return possible


WEIGHTS = np.array([1.0, 1.0, 0.5, 0.1, 0.05])


def _allowed(side: Side) -> list[bool]:
    if not side.needs_name:
        return [True] * len(_NAME_KINDS)
    return [kind in side.kinds or (kind is Kind.OTHER and Kind.WORK in side.kinds) for kind in _NAME_KINDS]
