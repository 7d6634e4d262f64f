"""Texts to vectors, by a model on this machine or behind an OpenAI-compatible endpoint."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from factloom.errors import Error
from factloom.settings import Settings
from factloom.telemetry import measured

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
    return LocalEmbedder(settings)


class LocalEmbedder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        folder = Path(settings.embedding_model).expanduser()
        # A user may put another model in the same folder.
        changed = [file.stat().st_mtime_ns for file in folder.glob("onnx/*.onnx") if file.is_file()]
        self.name = f"{folder.resolve()} of {max(changed)}" if changed else settings.embedding_model

    @measured("embed")
    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, 0), np.float32)

        from factloom.models.embedding_network import load_network

        network = load_network(self._settings.embedding_model, self.name, self._settings.cache_dir)
        return network.embed(texts, self._settings.threads)


def unit_rows(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
