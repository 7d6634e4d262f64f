"""A collection's search indexes on disk, and the stage that embeds their texts."""

import math
import shutil
import time
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from factloom.errors import Error
from factloom.models.embedder import Embedder, EmbeddingFailed, open_embedder
from factloom.models.vector_cache import RecentVectors
from factloom.progress import Progress
from factloom.search.corpus import Corpus
from factloom.search.parts import Array, changing, text_ids
from factloom.search.query import Query
from factloom.search.spelling import MOST_CHARACTERS
from factloom.search.text_index import TextIndex, current_index, stored_index
from factloom.search.vectors import VectorStore
from factloom.settings import Settings

# A kill loses at most one batch.
BATCH = 2048
# What a search embeds itself, rather than go without: about a second's work.
QUICK_CHARACTERS = 50_000
_SECONDS_AFTER_FAILURE = 60
_SECONDS_BETWEEN_CHECKS = 5
_SPARE_VECTORS = 0.2


class _Checked(NamedTuple):
    """The vectors that one state of an index had. If some were missing, another process may be making them."""

    state: str | None
    store: VectorStore
    until: float


class Indexes:
    """3-grams lie with the other indexes, which a removal discards. Vectors lie apart, and are sifted instead."""

    def __init__(self, home: Path, folder_name: str, settings: Settings, progress: Progress) -> None:
        self._grams, self._prefix = home / "indexes", f"{folder_name}-search-"
        self._vectors = home / "vectors" / folder_name
        self._settings, self._progress = settings, progress
        self._texts: dict[str, TextIndex] = {}
        self._checked: dict[str, _Checked] = {}
        self._resting_until = 0.0

    def texts(self, corpus: Corpus) -> TextIndex:
        index = self._texts.get(corpus.name)
        if index is None or index.state != corpus.state():
            index = self._texts[corpus.name] = current_index(corpus, self._grams / (self._prefix + corpus.name))
        return index

    def vectors(self, corpora: Sequence[Corpus], queries: Sequence[Query]) -> dict[str, VectorStore]:
        """The vectors of each corpus, having given the queries theirs. Empty if 3-grams alone must serve."""
        given = [query.vector for query in queries if query.vector is not None]
        if given and not self._settings.search_embeddings:
            raise Error("A search by vector needs embeddings. Set search_embeddings to true.")
        if not (corpora and self._settings.search_embeddings and (given or time.monotonic() >= self._resting_until)):
            return {}
        try:
            if wrong := [len(vector) for vector in given if len(vector) != self._dimension]:
                raise Error(f"The vector has {wrong[0]} numbers, and {self._embedder.name} gives {self._dimension}.")
            self._embed_queries([query for query in queries if query.text])
            return self._embed_if_quick(corpora)
        except EmbeddingFailed as error:
            if given:
                raise
            self._rest(error)
            return {}

    def refresh(self, corpora: Sequence[Corpus], on_demand: Sequence[Corpus], embed_at_most: int | None) -> None:
        """Index and embed `corpora`. An index of anything but those and the ones built on demand is deleted."""
        self._progress.started("Indexing", len(corpora))
        for corpus in corpora:
            self.texts(corpus)
            self._progress.advanced("")
        wanted = {self._prefix + corpus.name for corpus in (*corpora, *on_demand)}
        for folder in self._grams.glob(f"{self._prefix}*/"):
            if folder.name not in wanted:
                with changing(folder):
                    shutil.rmtree(folder)
        self.sift(corpora, _SPARE_VECTORS)
        if self._settings.search_embeddings:
            try:
                self._embed_missing(corpora, embed_at_most)
            except EmbeddingFailed as error:
                self._rest(error)

    def lag(self, corpus: Corpus) -> tuple[bool, int | None]:
        """Whether its 3-grams are current, and if so how many texts have no vector. No model is loaded for this."""
        index = stored_index(self._grams / (self._prefix + corpus.name))
        if not (current := index.state == corpus.state()) or not self._settings.search_embeddings:
            return current, None
        ids, folders = index.ids(), (self._vectors / corpus.name).glob(f"{self._model_key}-*")
        return True, min((len(VectorStore(folder).missing(ids)) for folder in folders), default=len(ids))

    def sift(self, corpora: Sequence[Corpus], spare_share: float = 0) -> None:
        """Delete every model's vectors of texts that none of the collection's corpora has any more."""
        self._checked = {}
        if not self._vectors.is_dir():
            return
        named = {corpus.name: corpus for corpus in corpora}
        with changing(self._vectors):
            for folder in list(self._vectors.iterdir()):
                if folder.name in named and len(ids := self.texts(named[folder.name]).ids()):
                    for model in folder.iterdir():
                        VectorStore(model).keep(ids, spare_share)
                else:
                    shutil.rmtree(folder)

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

    def _rest(self, error: EmbeddingFailed) -> None:
        self._resting_until = time.monotonic() + _SECONDS_AFTER_FAILURE
        self._progress.note(f"{error} Until then, search goes by spelling alone.")

    def _embed_queries(self, queries: Sequence[Query]) -> None:
        texts = [text for query in queries for text in ((query.text or "")[:MOST_CHARACTERS], query.nonsense)]
        vectors = self._recent.embed(texts)
        for query, vector, nonsense in zip(queries, vectors[::2], vectors[1::2], strict=True):
            query.vector, query.chance = vector, float(vector @ nonsense)

    def _embed_missing(self, corpora: Sequence[Corpus], at_most: int | None) -> None:
        """Each corpus is done whole or left, the smallest first."""
        missing = [(corpus, self._missing(corpus)) for corpus in corpora if len(self.texts(corpus))]
        missing.sort(key=lambda pair: len(pair[1]))
        totals = list(accumulate(len(ids) for _, ids in missing))
        affordable = len(totals) if at_most is None else bisect_right(totals, at_most)
        self._progress.started("Embedding", sum(len(ids) for _, ids in missing[:affordable]))
        for corpus, ids in missing[:affordable]:
            self._embed(corpus, ids, self._progress)
            self._checked.pop(corpus.name, None)
        self._tell_of_waiting(sum(len(ids) for _, ids in missing[affordable:]))

    def _tell_of_waiting(self, texts: int) -> None:
        if texts:
            self._progress.note(
                f"{texts:,} texts are not embedded yet, so only their spelling finds them. "
                "`factloom index`, or refresh() in Python, embeds them."
            )

    def _embed_if_quick(self, corpora: Sequence[Corpus]) -> dict[str, VectorStore]:
        allowance, waiting, stores = QUICK_CHARACTERS, 0, {}
        for corpus in corpora:
            index, checked = self.texts(corpus), self._checked.get(corpus.name)
            known = checked is not None and checked.state == index.state
            if not (checked and known and time.monotonic() < checked.until):
                missing, until = self._missing(corpus), math.inf
                cost = sum(len(text) + 5 for text in _texts_of(index, missing[: allowance // 5 + 1]))
                if cost <= allowance:
                    allowance -= cost
                    self._embed(corpus, missing, Progress())
                else:
                    waiting += 0 if known else len(missing)
                    until = time.monotonic() + _SECONDS_BETWEEN_CHECKS
                checked = self._checked[corpus.name] = _Checked(index.state, self._store(corpus), until)
            stores[corpus.name] = checked.store
        self._tell_of_waiting(waiting)
        return stores

    def _missing(self, corpus: Corpus) -> Array:
        return self._store(corpus).missing(self.texts(corpus).ids())

    def _store(self, corpus: Corpus) -> VectorStore:
        # A server may put another model behind the same name, and a change of dimension shows that.
        return VectorStore(self._vectors / corpus.name / f"{self._model_key}-{self._dimension}")

    def _embed(self, corpus: Corpus, ids: Array, progress: Progress) -> None:
        for start in range(0, len(ids), BATCH):
            batch = ids[start : start + BATCH]
            texts = _texts_of(self.texts(corpus), self._store(corpus).missing(batch))
            vectors = self._embedder.embed([text[:MOST_CHARACTERS] for text in texts])
            with changing(self._vectors):
                # A source may have been removed meanwhile, and its vectors sifted out.
                kept = self.texts(corpus).holds(done := text_ids(texts))
                if kept.any():
                    self._store(corpus).add(done[kept], vectors[kept])
            progress.advanced("", len(batch))


def _texts_of(index: TextIndex, ids: Array) -> list[str]:
    return list(dict.fromkeys(entry.text for entry in index.entries(ids, 1)))
