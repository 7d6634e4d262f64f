"""From the candidates that 3-grams and vectors propose to a ranked list, without those that are not near."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from factloom.names import name_key
from factloom.search.alignment import MOST_WORDS, align
from factloom.search.parts import Array, highest, locate, text_ids
from factloom.search.query import Query
from factloom.search.segments import Entry
from factloom.search.spelling import grams, plain_words, word_keys
from factloom.search.text_index import TextIndex
from factloom.search.vectors import VectorStore

NEAR = 0.35


class Hit(NamedTuple):
    text: str
    key: str
    score: float


def rank(
    query: Query, index: TextIndex, store: VectorStore | None, prose: bool, limit: int, among: Array | None
) -> list[Hit]:
    entries = []
    if query.text is not None:
        entries += index.nearest(query.grams, 60 + 2 * limit, among)
    if store and query.vector is not None:
        entries += index.entries(store.nearest(query.vector, 10 + limit, among), limit)
    texts = list(dict.fromkeys(entry.text for entry in entries))
    if not texts:
        return []
    cosines = np.full(len(texts), np.nan)
    if store and query.vector is not None:
        cosines = store.cosines(query.vector, text_ids(texts))
    scores = cosines
    if query.text is not None:
        words = [plain_words(text) for text in texts]
        keys, owners = grams(words)
        weights = index.weights(keys)
        shared = np.bincount(owners, weights * locate(query.grams, keys)[0], len(texts))
        total = index.weights(query.grams).sum()
        spelling = shared / (total if prose else np.sqrt(total * np.bincount(owners, weights)))
        meaning = (cosines - query.chance) / max(1 - query.chance, 0.2)
        scores = np.where(np.isnan(cosines), spelling, (spelling + meaning.clip(0)) / 2) * (0.8 if prose else 0.98)
        scores[[name_key(text) == name_key(query.text) and not prose for text in texts]] = 1
    by_text = dict(zip(texts, scores.tolist(), strict=True))
    return [Hit(*entry, round(by_text[entry.text], 4)) for entry in set(entries) if by_text[entry.text] >= NEAR]
