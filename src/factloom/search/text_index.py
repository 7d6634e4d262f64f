"""The 3-gram index of one corpus. Whoever first needs it brings it up to date."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from factloom.search.corpus import Corpus, Update
from factloom.search.grams import rarity, run_starts
from factloom.search.parts import LARGEST_PART, Array, highest, merge_count, publish, text_ids
from factloom.search.segments import Entry, Segment, write_segment
from factloom.stores.snapshots import changing
from factloom.telemetry import measured

_MANIFEST = "index-2.json"
# The commonest grams of a query cost most and tell least. Past this many entries read, they are left out.
MOST_POSTINGS = 1_000_000
_MOST_NAMESAKES = 16
_CODE = re.compile(r"[^\s\d@]*[\d@]\S*", re.ASCII)


class TextIndex:
    """One state of the index. It stays readable whatever happens to its folder."""

    def __init__(self, segments: Sequence[Segment], state: str | None = None, bookmark: str | None = None) -> None:
        self.state, self.bookmark = state, bookmark
        self.segments = segments
        self._size = sum(map(len, segments))

    def __len__(self) -> int:
        return self._size

    def ids(self) -> Array:
        """Those of the distinct texts, sorted."""
        ids = np.concatenate([np.empty(0, np.uint64), *(one.ids[one.places()] for one in self.segments)])
        ids.sort()
        return ids[run_starts(ids)]

    @cached_property
    def is_of_codes(self) -> bool:
        """Nearly all its texts are like N14228 or ada@example.org. Ids are hashes, so the first are a fair sample."""
        texts = [entry.text for one in self.segments[:1] for entry in one.entries(np.arange(min(len(one.ids), 100)))]
        return sum(text.isascii() and bool(_CODE.fullmatch(text)) for text in texts) > 0.9 * len(texts)

    def entries(self, ids: Array, most_each: int) -> list[Entry]:
        return [entry for segment in self.segments for entry in segment.entries(segment.places(ids, most_each))]

    def weights(self, keys: Array) -> Array:
        return rarity(self._holders(keys), self._size)

    def nearest(self, keys: Array, count: int, among: Array | None) -> list[Entry]:
        """Candidates for a text with these grams. `among` holds the ids of the only texts allowed."""
        holders = self._holders(keys)
        rarest = np.argsort(holders, kind="stable")
        used = rarest[holders[rarest].cumsum() - holders[rarest] < MOST_POSTINGS]
        weights = rarity(holders[used], self._size)
        found = [segment.nearest(keys[used], weights, count, among) for segment in self.segments]
        scores = np.concatenate([scores for _, scores in found])
        chosen = np.zeros(len(scores), bool)
        chosen[highest(scores, count)] = True
        shares = np.split(chosen, np.cumsum([len(places) for places, _ in found[:-1]], dtype=int))
        return [
            entry
            for segment, (places, _), share in zip(self.segments, found, shares, strict=True)
            for entry in segment.entries(places[share])
        ]

    def _holders(self, keys: Array) -> Array:
        return sum((segment.holders(keys) for segment in self.segments), np.zeros(len(keys), np.int64))


def current_index(corpus: Corpus, folder: Path) -> TextIndex:
    index = stored_index(folder)
    if index.state == corpus.state():
        return index
    # The corpus is read under the lock, so nothing that a removal has just purged can be written again.
    with changing(folder):
        index = stored_index(folder)
        update = corpus.update(index.bookmark)
        return index if update.state == index.state else _write(folder, index, update)


def stored_index(folder: Path) -> TextIndex:
    """An index that is damaged, or is being replaced just now, counts as empty."""
    try:
        state, bookmark, segments = json.loads((folder / _MANIFEST).read_bytes())
        return TextIndex([Segment(folder / name, dropped) for name, dropped in segments], state, bookmark)
    except (OSError, ValueError):
        return TextIndex([])


@measured("index")
def _write(folder: Path, earlier: TextIndex, update: Update) -> TextIndex:
    segments = [] if update.afresh else list(earlier.segments)
    if update.dropped:
        keys = np.sort(text_ids(update.dropped))
        segments = [kept for segment in segments if len(kept := segment.without(keys))]
    kept_index = TextIndex([*segments])
    for batch in _batches(update.entries):
        batch = _new_entries(batch, kept_index)
        for _ in range(merge_count([len(segment) for segment in segments], len(batch))):
            merged = segments.pop()
            batch += merged.entries(merged.places())
        if batch:
            segments.append(write_segment(folder, batch, segments))
    listed = [(segment.path.name, segment.dropped.tolist()) for segment in segments]
    publish(folder / _MANIFEST, json.dumps([update.state, update.bookmark, listed]).encode())
    for path in set(folder.iterdir()) - {folder / _MANIFEST, *(segment.path for segment in segments)}:
        path.unlink()
    return TextIndex(segments, update.state, update.bookmark)


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    remaining = iter(entries)
    while batch := list(islice(remaining, LARGEST_PART)):
        yield batch


def _new_entries(batch: list[Entry], index: TextIndex) -> list[Entry]:
    """Later rows may bring a value again."""
    known = set(index.entries(np.sort(text_ids(entry.text for entry in batch)), _MOST_NAMESAKES)) if len(index) else ()
    return [entry for entry in dict.fromkeys(batch) if entry not in known]
