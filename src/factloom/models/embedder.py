"""Texts to vectors, by a model on this machine or behind an OpenAI-compatible endpoint."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from factloom.errors import Error
from factloom.settings import Settings

Vectors = NDArray[np.float32]


class EmbeddingFailed(Error):
    """The model could not be loaded or reached, or its reply was not a vector for each text."""


class Embedder(Protocol):
    name: str
    """Vectors can be compared, and kept, for as long as this stays the same."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text, whatever other texts come with it. No texts give a 0 by 0 array."""


def open_embedder(settings: Settings) -> Embedder:
    """Nothing is loaded or contacted until the first text comes."""
    if settings.embedding_url:
        from factloom.models.remote_embedder import RemoteEmbedder

        return RemoteEmbedder(settings.embedding_url, settings)
    return _local_embedder(settings.embedding_model, settings.threads)


@cache
def _local_embedder(model: str, threads: int | None) -> Embedder:
    from factloom.models.local_embedder import LocalEmbedder

    return LocalEmbedder(model, threads)


def unit_rows(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, np.float32(1e-12))
