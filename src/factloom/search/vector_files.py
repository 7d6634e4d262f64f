"""Vectors in the home: a folder for each corpus and model, with a few files that never change."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from factloom.models.embedder import Vectors
from factloom.search.corpus import Corpus
from factloom.search.parts import SUFFIX, Array, highest, locate, merge_count, read_part, text_ids, write_part
from factloom.search.segments import Entry
from factloom.search.text_index import TextIndex
from factloom.search.vectors import Shelf

# Up to this many vectors are all compared. Beyond it, one bit a dimension picks the share that is.
MOST_EXACT = 4000
COMPARED_SHARE = 1 / 600
_SPARE_SHARE = 0.2


class VectorFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def shelf(self, corpus: Corpus, model: str, dimension: int) -> Shelf:
        return Blocks(self._folder / corpus.name / f"{model}-{dimension}")

    def shelves(self, corpus: Corpus, model: str) -> list[Shelf]:
        return [Blocks(folder) for folder in (self._folder / corpus.name).glob(f"{model}-*")]

    def is_empty(self) -> bool:
        return not any(self._folder.glob("*"))

    def keep(self, indexes: Mapping[Corpus, TextIndex], strictly: bool) -> None:
        named = {corpus.name: index for corpus, index in indexes.items()}
        for folder in list(self._folder.glob("*")):
            if folder.name in named and len(ids := named[folder.name].ids()):
                for model in folder.iterdir():
                    Blocks(model).keep(ids, 0 if strictly else _SPARE_SHARE)
            else:
                shutil.rmtree(folder)

    def delete(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


class Block:
    """A vector is a byte a dimension and a scale. Its signs are taken about the block's mean, to tell most."""

    def __init__(self, path: Path) -> None:
        self.path = path
        arrays = read_part(path)
        self.ids, self.codes, self.scales = arrays["ids"], arrays["codes"], arrays["scales"]
        self._mean, self._signs = arrays["mean"], arrays["signs"]

    def cosines(self, vector: Vectors, places: Array) -> Array:
        cosines = np.empty(len(places), np.float32)
        # In pieces that stay in the processor's cache.
        for piece in _pieces(len(places), 256):
            cosines[piece] = self.codes.take(places[piece], axis=0).astype(np.float32) @ vector
        return cosines * self.scales.take(places)

    def likely(self, vector: Vectors, count: int, among: Array | None) -> Array:
        """The places worth comparing."""
        allowed = None if among is None else locate(self.ids, among)[1]
        size = len(self.ids if allowed is None else allowed)
        if size <= MOST_EXACT:
            return np.arange(size) if allowed is None else allowed
        agreed = np.zeros(len(self.ids), np.uint16)
        for signs, opposite in zip(self._signs, ~_signs(vector[None] - self._mean), strict=True):
            agreed += np.bitwise_count(signs ^ opposite)
        count = max(8 * count, int(size * COMPARED_SHARE))
        return highest(agreed, count) if allowed is None else allowed[highest(agreed[allowed], count)]


class Blocks:
    """The blocks that a folder had when this was made. Change it only under the lock of its collection's vectors."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.blocks: list[Block] = []
        for path in folder.glob(f"*{SUFFIX}"):
            # What a block held that is damaged, or was merged just now, counts as not embedded.
            with suppress(OSError, ValueError):
                self.blocks.append(Block(path))
        self.blocks.sort(key=lambda block: (-len(block.ids), block.path.name))

    def missing(self, ids: Array) -> Array:
        for block in self.blocks:
            ids = ids[~locate(block.ids, ids)[0]]
        return ids

    def lacking(self, index: TextIndex) -> Array:
        return self.missing(index.ids())

    def is_quick_to_check(self, index: TextIndex) -> bool:
        return True

    def cosines(self, vector: Vectors, ids: Array) -> Array:
        cosines = np.full(len(ids), np.nan, np.float32)
        for block in self.blocks:
            held, places = locate(block.ids, ids)
            cosines[held] = block.cosines(vector, places)
        return cosines

    def nearest(self, vector: Vectors, count: int, among: Array | None) -> Array:
        ids, cosines = [np.empty(0, np.uint64)], [np.empty(0, np.float32)]
        for block in self.blocks:
            places = block.likely(vector, count, among)
            ids.append(block.ids[places])
            cosines.append(block.cosines(vector, places))
        return np.concatenate(ids)[highest(np.concatenate(cosines), count)]

    def add(self, entries: Sequence[Entry], vectors: Vectors) -> None:
        ids = text_ids(entry.text for entry in entries)
        scales = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
        codes = np.rint(vectors / scales[:, None]).astype(np.int8)
        count = merge_count([len(block.ids) for block in self.blocks], len(ids))
        merged = self.blocks[len(self.blocks) - count :]
        self._replace(
            merged,
            np.concatenate([ids, *(block.ids for block in merged)]),
            np.concatenate([codes, *(block.codes for block in merged)]),
            np.concatenate([scales, *(block.scales for block in merged)]),
        )

    def keep(self, ids: Array, spare_share: float) -> None:
        """Drop the vectors of other texts, from each block in which they are more than this share."""
        for block in list(self.blocks):
            kept = locate(ids, block.ids)[0]
            if (~kept).mean() > spare_share:
                self._replace([block], block.ids[kept], block.codes[kept], block.scales[kept])
        for path in set(self._folder.iterdir()) - {block.path for block in self.blocks}:
            path.unlink()

    def _replace(self, old: Sequence[Block], ids: Array, codes: Array, scales: Array) -> None:
        self.blocks = [block for block in self.blocks if block not in old]
        if len(ids):
            self._folder.mkdir(parents=True, exist_ok=True)
            self.blocks.append(_write_block(self._folder, ids, codes, scales))
        for block in old:
            block.path.unlink()


def _write_block(folder: Path, ids: Array, codes: Array, scales: Array) -> Block:
    ids, order = np.unique(ids, return_index=True)
    codes, scales = codes[order], scales[order]
    pieces = _pieces(len(ids), 1024)
    mean = np.sum([scales[piece] @ codes[piece] for piece in pieces], axis=0) / np.float32(len(ids))
    signs = np.hstack([_signs(codes[piece] * scales[piece, None] - mean) for piece in pieces])
    return Block(write_part(folder, {"ids": ids, "codes": codes, "scales": scales, "mean": mean, "signs": signs}))


def _pieces(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


def _signs(vectors: Vectors) -> Array:
    """A row for each 64 dimensions, with a column for each vector."""
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), bool)
    bits[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(bits, axis=1).view(np.uint64).T
