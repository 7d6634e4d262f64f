"""Where a collection's vectors are kept: in files in the home, or in Qdrant."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from factloom.errors import needing
from factloom.models.embedder import Vectors
from factloom.search.corpus import Corpus
from factloom.search.parts import Array
from factloom.search.segments import Entry
from factloom.search.text_index import TextIndex
from factloom.settings import Settings
from factloom.stores.record.record import Record


class Shelf(Protocol):
    """One model's vectors for one corpus, kept by the ids of their texts so that they outlive the 3-gram index."""

    def missing(self, ids: Array) -> Array: ...

    def lacking(self, index: TextIndex) -> Array:
        """The ids of the texts that have no vector."""

    def is_quick_to_check(self, index: TextIndex) -> bool:
        """Whether a search can afford to ask what is lacking."""

    def cosines(self, vector: Vectors, ids: Array) -> Array:
        """NaN for a text that has no vector."""

    def nearest(self, vector: Vectors, count: int, among: Array | None) -> Array: ...

    def add(self, entries: Sequence[Entry], vectors: Vectors) -> None: ...


class VectorStore(Protocol):
    def shelf(self, corpus: Corpus, model: str, dimension: int) -> Shelf: ...

    def shelves(self, corpus: Corpus, model: str) -> list[Shelf]:
        """Those that there are, of any dimension."""

    def is_empty(self) -> bool: ...

    def keep(self, indexes: Mapping[Corpus, TextIndex], strictly: bool) -> None:
        """Delete every model's vectors of other texts. Unless `strictly`, a few may stay where that saves work."""

    def delete(self) -> None: ...


def open_vectors(record: Record, home: Path, settings: Settings) -> VectorStore:
    if settings.qdrant_url is None:
        from factloom.search.vector_files import VectorFiles

        return VectorFiles(home / "vectors" / record.folder_name)
    with needing("qdrant", "qdrant_url"):
        from factloom.search.qdrant import Qdrant

    return Qdrant(record, settings)
