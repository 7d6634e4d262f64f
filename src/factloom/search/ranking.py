"""What one index has near a query: 3-grams and vectors propose candidates, and those are scored."""

from typing import NamedTuple

import numpy as np

from factloom.search.parts import Array, text_ids
from factloom.search.query import Query
from factloom.search.scoring import Candidates
from factloom.search.text_index import TextIndex
from factloom.search.vectors import Shelf

BY_GRAMS, BY_VECTOR = 55, 5
_NEAR_VECTOR = 0.3


class Hit(NamedTuple):
    text: str
    key: str
    score: float


def rank(
    query: Query, index: TextIndex, shelf: Shelf | None, prose: bool, limit: int, among: Array | None
) -> list[Hit]:
    """The hits, in no order and perhaps more than `limit`. `among` holds the ids of the only texts allowed."""
    entries = [] if query.text is None else index.nearest(query.grams, BY_GRAMS + 2 * limit, among)
    if shelf and query.vector is not None:
        entries += index.entries(shelf.nearest(query.vector, BY_VECTOR + limit, among), limit)
    if not (texts := sorted({entry.text for entry in entries})):
        return []
    cosines = np.full(len(texts), np.nan)
    if shelf and query.vector is not None:
        cosines = shelf.cosines(query.vector, text_ids(texts))
    if query.text is None:
        scores = np.where(cosines >= _NEAR_VECTOR, cosines.clip(max=1), 0)
    else:
        candidates = Candidates(query, texts, cosines, index)
        scores = candidates.as_prose() if prose else candidates.as_names(limit)
    near = {text: round(score, 4) for text, score in zip(texts, scores.tolist(), strict=True) if score}
    return [Hit(*entry, near[entry.text]) for entry in set(entries) if entry.text in near]
