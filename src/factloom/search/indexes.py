"""A collection's search indexes on disk, and the stage that embeds their texts."""

import math
import shutil
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from factloom.errors import Error, Unavailable
from factloom.models.embedder import Embedder, EmbeddingFailed, Vectors, open_embedder
from factloom.models.vector_cache import RecentVectors
from factloom.progress import Progress
from factloom.search.corpus import Corpus
from factloom.search.parts import Array, text_ids
from factloom.search.query import Query
from factloom.search.segments import Entry
from factloom.search.spelling import MOST_CHARACTERS
from factloom.search.text_index import TextIndex, current_index, stored_index
from factloom.search.vectors import Shelf, open_vectors
from factloom.settings import Settings
from factloom.stores.record.record import Record
from factloom.stores.snapshots import changing

# A kill loses at most one batch.
BATCH = 2048
# What a search embeds itself, rather than go without: about a second's work.
QUICK_CHARACTERS = 50_000
# What a text costs besides its own characters.
_CHARACTERS_A_TEXT = 5
_SECONDS_AFTER_FAILURE = 60
_SECONDS_BETWEEN_CHECKS = 5


class _Checked(NamedTuple):
    """The vectors that one state of an index had. If some were missing, another process may be making them."""

    state: str | None
    shelf: Shelf
    until: float


class Indexes:
    """Keeps each corpus's 3-grams and vectors up to date.

    3-grams lie with the other indexes, which a removal discards. Vectors lie apart, and are sifted instead.
    """

    def __init__(self, record: Record, home: Path, settings: Settings, progress: Progress) -> None:
        self._grams, self._prefix = home / "indexes", f"{record.folder_name}-search-"
        self._vectors = home / "vectors" / record.folder_name
        self._store = open_vectors(record, home, settings)
        self._settings, self._progress = settings, progress
        self._texts: dict[str, TextIndex] = {}
        self._checked: dict[str, _Checked] = {}
        self._resting_until = 0.0

    def texts(self, corpus: Corpus) -> TextIndex:
        """The corpus's 3-gram index, brought up to date."""
        index = self._texts.get(corpus.name)
        if index is None or index.state != corpus.state():
            index = self._texts[corpus.name] = current_index(corpus, self._grams / (self._prefix + corpus.name))
        return index

    def vectors(self, corpora: Sequence[Corpus], queries: Sequence[Query]) -> dict[str, Shelf]:
        """The vectors of each corpus, having given the queries theirs."""
        corpora = list(filter(self._has_meaning, corpora))
        given = [query.vector for query in queries if query.vector is not None]
        if given and not self._settings.search_embeddings:
            raise Error("A search by vector needs embeddings. Set search_embeddings to true.")
        if not (corpora and self._settings.search_embeddings and (given or time.monotonic() >= self._resting_until)):
            return {}
        if wrong := [len(vector) for vector in given if len(vector) != self._dimension]:
            raise Error(f"The vector has {wrong[0]} numbers, and {self._embedder.name} gives {self._dimension}.")
        self._embed_queries([query for query in queries if query.text])
        return self._embed_if_quick(corpora)

    @contextmanager
    def optional_vectors(self, queries: Sequence[Query] = ()) -> Iterator[None]:
        """If the embedder or the store of vectors fails, the block ends with a note, unless a query has no text."""
        try:
            yield
        except (EmbeddingFailed, Unavailable) as error:
            if any(query.text is None for query in queries):
                raise
            self._resting_until = time.monotonic() + _SECONDS_AFTER_FAILURE
            self._progress.note(f"{error} Until then, search goes by spelling alone.")

    def refresh(self, corpora: Sequence[Corpus], on_demand: Sequence[Corpus], embed_at_most: int | None) -> None:
        """Index and embed `corpora`. An index of anything but those and the ones built on demand is deleted."""
        self._progress.started("Indexing", len(corpora))
        # A removal may have deleted the files of those that are open.
        self._texts = {}
        for corpus in corpora:
            self.texts(corpus)
            self._progress.advanced("")
        wanted = {self._prefix + corpus.name for corpus in (*corpora, *on_demand)}
        for folder in self._grams.glob(f"{self._prefix}*/"):
            if folder.name not in wanted:
                with changing(folder):
                    shutil.rmtree(folder)
        with self.optional_vectors():
            try:
                if self._settings.search_embeddings:
                    self._embed_missing(list(filter(self._has_meaning, corpora)), embed_at_most)
            finally:
                self.sift(corpora, strictly=False)

    def unembedded(self, corpus: Corpus, among: Sequence[str] | None) -> Iterator[Entry]:
        """The entries that have no vector yet, of these texts or of all."""
        if not self._has_meaning(corpus):
            return
        index, shelf = self.texts(corpus), self._shelf(corpus)
        ids = shelf.lacking(index) if among is None else shelf.missing(text_ids(among))
        for start in range(0, len(ids), BATCH):
            yield from _entries_of(index, ids[start : start + BATCH])

    def put(self, corpus: Corpus, model: str, texts: Sequence[str], vectors: Vectors) -> None:
        """Store the vectors of those of the texts that the corpus still has."""
        if model != self._embedder.name:
            raise Error(f"These vectors are of {model!r}, and the search uses {self._embedder.name!r}.")
        with changing(self._vectors):
            # A source may have been removed meanwhile, and its vectors sifted out.
            if entries := _entries_of(self.texts(corpus), text_ids(texts)):
                places = {text: place for place, text in enumerate(texts)}
                shelf = self._store.shelf(corpus, self._model_key, vectors.shape[1])
                shelf.add(entries, vectors[[places[entry.text] for entry in entries]])

    def lag(self, corpus: Corpus) -> tuple[bool, int | None]:
        """Whether its 3-grams are current, and if so how many texts have no vector. No model is loaded for this."""
        index = stored_index(self._grams / (self._prefix + corpus.name))
        if not (current := index.state == corpus.state()) or not self._settings.search_embeddings:
            return current, None
        return True, self._count_unembedded(corpus, index) if self._has_meaning(corpus, index) else 0

    def sift(self, corpora: Sequence[Corpus], strictly: bool) -> None:
        """Delete every model's vectors of texts that none of the collection's corpora has any more."""
        self._checked = {}
        if not self._store.is_empty():
            with changing(self._vectors):
                self._store.keep({corpus: self.texts(corpus) for corpus in corpora}, strictly)

    @cached_property
    def _embedder(self) -> Embedder:
        return open_embedder(self._settings)

    @cached_property
    def _model_key(self) -> str:
        return sha256(self._embedder.name.encode()).hexdigest()[:16]

    @cached_property
    def _recent(self) -> RecentVectors:
        return RecentVectors(self._embedder, 1024)

    @cached_property
    def _dimension(self) -> int:
        return int(self._embedder.embed(["dimension"]).shape[1])

    def _has_meaning(self, corpus: Corpus, index: TextIndex | None = None) -> bool:
        """A model makes nothing of codes, so they are embedded only where a user has declared the index."""
        index = self.texts(corpus) if index is None else index
        return len(index) > 0 and not (index.is_of_codes and corpus.inferred)

    def _count_unembedded(self, corpus: Corpus, index: TextIndex) -> int:
        """No model is loaded for this."""
        counts = [len(shelf.lacking(index)) for shelf in self._store.shelves(corpus, self._model_key)]
        return min(counts) if counts else len(index.ids())

    def _embed_queries(self, queries: Sequence[Query]) -> None:
        texts = [text for query in queries for text in ((query.text or "")[:MOST_CHARACTERS], query.nonsense)]
        vectors = self._recent.embed(texts)
        for query, vector, nonsense in zip(queries, vectors[::2], vectors[1::2], strict=True):
            query.vector, query.chance = vector, float(vector @ nonsense)

    def _embed_missing(self, corpora: Sequence[Corpus], at_most: int | None) -> None:
        """Under a limit, each corpus is done whole or left, the smallest first."""
        waiting = 0
        if at_most is not None:
            counts = {corpus: self._count_unembedded(corpus, self.texts(corpus)) for corpus in corpora}
            due = sorted(filter(counts.get, counts), key=counts.__getitem__)
            corpora = due[: bisect_right(list(accumulate(counts[corpus] for corpus in due)), at_most)]
            waiting = sum(counts[corpus] for corpus in due[len(corpora) :])
        missing = [(corpus, self._shelf(corpus).lacking(self.texts(corpus))) for corpus in corpora]
        self._progress.started("Embedding", sum(len(ids) for _, ids in missing))
        for corpus, ids in missing:
            self._embed(corpus, ids, self._progress)
            self._checked.pop(corpus.name, None)
        self._tell_of_waiting(waiting)

    def _tell_of_waiting(self, texts: int) -> None:
        if texts:
            self._progress.note(
                f"{texts:,} texts are not embedded yet, so only their spelling finds them. "
                "`factloom index`, or refresh() in Python, embeds them."
            )

    def _embed_if_quick(self, corpora: Sequence[Corpus]) -> dict[str, Shelf]:
        """Each corpus's vectors. Those that are missing are made first, as far as a search can afford to."""
        allowance = QUICK_CHARACTERS
        waiting = 0
        shelves = {}
        for corpus in corpora:
            index, checked = self.texts(corpus), self._checked.get(corpus.name)
            if checked and checked.state != index.state:
                checked = None
            if checked and time.monotonic() < checked.until:
                shelves[corpus.name] = checked.shelf
                continue
            shelf = self._shelf(corpus)
            until = time.monotonic() + _SECONDS_BETWEEN_CHECKS
            if shelf.is_quick_to_check(index):
                missing = shelf.lacking(index)
                cost = _cost(_entries_of(index, missing[: allowance // _CHARACTERS_A_TEXT + 1]))
                if cost <= allowance:
                    allowance -= cost
                    self._embed(corpus, missing, Progress())
                    until = math.inf
                elif not checked:  # The user is told once for each state.
                    waiting += len(missing)
            shelves[corpus.name] = self._shelf(corpus)
            self._checked[corpus.name] = _Checked(index.state, shelves[corpus.name], until)
        self._tell_of_waiting(waiting)
        return shelves

    def _shelf(self, corpus: Corpus) -> Shelf:
        # A server may put another model behind the same name, and a change of dimension shows that.
        return self._store.shelf(corpus, self._model_key, self._dimension)

    def _embed(self, corpus: Corpus, ids: Array, progress: Progress) -> None:
        for start in range(0, len(ids), BATCH):
            batch = ids[start : start + BATCH]
            entries = _entries_of(self.texts(corpus), self._shelf(corpus).missing(batch))
            vectors = self._embedder.embed([entry.text[:MOST_CHARACTERS] for entry in entries])
            self.put(corpus, self._embedder.name, [entry.text for entry in entries], vectors)
            progress.advanced("", len(batch))


def _cost(entries: Sequence[Entry]) -> int:
    return sum(len(entry.text) + _CHARACTERS_A_TEXT for entry in entries)


def _entries_of(index: TextIndex, ids: Array) -> list[Entry]:
    """One for each text."""
    return list({entry.text: entry for entry in index.entries(ids, 1)}.values())
