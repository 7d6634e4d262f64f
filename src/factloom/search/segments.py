"""Some of an index's texts, with the list of those that have each gram."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from factloom.search.grams import grams, rarity, run_starts
from factloom.search.parts import Array, highest, locate, read_part, spans, text_ids, write_part
from factloom.search.spelling import plain_words


class Entry(NamedTuple):
    text: str
    key: str = ""
    """What the text leads to, where that is not the text itself."""


class Segment:
    """Entries lie in the order of their texts' ids. Those at the places in `dropped` no longer count."""

    def __init__(self, path: Path, dropped: Sequence[int] = ()) -> None:
        self.path = path
        self.dropped = np.array(dropped, np.int64)
        self._arrays = read_part(path)
        self.ids = self._arrays["ids"]

    def __len__(self) -> int:
        return len(self.ids) - len(self.dropped)

    def entries(self, places: Array) -> list[Entry]:
        bounds, content = self._arrays["bounds"], self._arrays["content"].data
        edges = (bounds[2 * places + step].tolist() for step in range(3))
        return [
            Entry(str(content[start:middle], "utf-8"), str(content[middle:end], "utf-8"))
            for start, middle, end in zip(*edges, strict=True)
        ]

    def places(self, ids: Array | None = None, most_each: int | None = None) -> Array:
        """Where the entries with these texts are, or all entries."""
        if ids is None:
            places = np.arange(len(self.ids))
        else:
            starts, ends = self.ids.searchsorted(ids), self.ids.searchsorted(ids, "right")
            places = spans(starts, np.minimum(ends, starts + most_each + len(self.dropped)) if most_each else ends)
        return places[~locate(self.dropped, places)[0]]

    def without(self, keys: Array) -> "Segment":
        """`keys` holds the sorted ids of the keys whose entries go."""
        gone = np.flatnonzero(locate(keys, self._arrays["key_ids"])[0])
        return Segment(self.path, np.union1d(self.dropped, gone).tolist()) if len(gone) else self

    def holders(self, keys: Array) -> Array:
        """How many entries have each gram."""
        held, places = locate(self._arrays["grams"], keys)
        counts, starts = np.zeros(len(keys), np.int64), self._arrays["starts"]
        counts[held] = starts[places + 1] - starts[places]
        return counts

    def nearest(self, keys: Array, weights: Array, count: int, among: Array | None) -> tuple[Array, Array]:
        """The places of the entries that share most of these grams for their length, and a score for each."""
        held, found = locate(self._arrays["grams"], keys)
        starts, postings = self._arrays["starts"], self._arrays["postings"]
        scores = np.zeros(len(self.ids), np.float32)
        for start, end, weight in zip(starts[found].tolist(), starts[found + 1].tolist(), weights[held], strict=True):
            np.add.at(scores, postings[start:end], weight)
        scores /= self._arrays["lengths"]
        scores[self.dropped] = 0
        if among is None:
            best = highest(scores, count)
        else:
            places = self.places(among)
            best = places[highest(scores[places], count)]
        best = best[scores[best] > 0]
        return best, scores[best]


def write_segment(folder: Path, entries: Sequence[Entry], others: Sequence[Segment]) -> Segment:
    ids = text_ids(entry.text for entry in entries)
    order = np.argsort(ids, kind="stable")
    entries = [entries[place] for place in order.tolist()]
    keys, postings = grams(plain_words(entry.text) for entry in entries)
    starts = np.append(run_starts(keys), len(keys))
    distinct, holders = keys[starts[:-1]], np.diff(starts)
    # The lengths only choose candidates, so it does no harm that the weights drift as the index grows.
    weights = rarity(holders + sum(other.holders(distinct) for other in others), len(entries) + sum(map(len, others)))
    pieces = list(map(str.encode, chain.from_iterable(entries)))
    arrays = {
        "ids": ids[order],
        "key_ids": text_ids(entry.key for entry in entries if entry.key),
        "content": np.frombuffer(b"".join(pieces), np.uint8),
        "bounds": np.cumsum([0, *map(len, pieces)], dtype=np.int64),
        "grams": distinct,
        "starts": starts.astype(np.int64),
        "postings": postings,
        "lengths": np.sqrt(np.bincount(postings, weights.repeat(holders)), dtype=np.float32),
    }
    return Segment(write_part(folder, arrays))
