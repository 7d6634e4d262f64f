"""An embedding model behind an OpenAI-compatible endpoint."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from factloom.models.embedder import EmbeddingFailed, Vectors, unit_rows
from factloom.models.failures import Broken, Refused, TooSlow, Unreachable, excerpt
from factloom.settings import Settings
from factloom.telemetry import measured

BATCH = 32  # The most that some servers take by default.
MAX_CHARACTERS = 1000  # Within the 512 tokens of small models, whose servers refuse longer texts.
TIMEOUT = 60
RETRIES = 2


class _Row(BaseModel):
    index: int = 0
    embedding: list[FiniteFloat]


class _Reply(BaseModel):
    data: list[_Row]


class RemoteEmbedder:
    def __init__(self, url: str, settings: Settings) -> None:
        self._url, self._model = url, settings.embedding_model
        self._key = settings.embedding_key.get_secret_value().strip() if settings.embedding_key else ""
        self._dimension = 0
        self.name = f"{self._model} at {url}"

    @measured("embed")
    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, 0), np.float32)
        return np.vstack([self._embed_batch(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)])

    def _embed_batch(self, texts: Sequence[str]) -> Vectors:
        # Servers refuse an empty text.
        rows = self._request([text[:MAX_CHARACTERS].strip() or "." for text in texts])
        lengths = {len(row.embedding) for row in rows}
        if len(rows) != len(texts) or 0 in lengths or lengths != {self._dimension or max(lengths)}:
            raise self._failure("did not give one vector of the same length for each text")
        self._dimension = max(lengths)
        return unit_rows(np.array([row.embedding for row in sorted(rows, key=lambda row: row.index)], np.float32))

    def _request(self, texts: list[str]) -> list[_Row]:
        from factloom.models.endpoint import Endpoint

        if not (self._key.isascii() and self._key.isprintable()):
            raise self._failure("was given a key with a character that no key has")
        request = {"model": self._model, "input": texts, "encoding_format": "float"}
        try:
            reply = Endpoint(self._url, self._key, TIMEOUT).post("/embeddings", request, RETRIES)
            return _Reply.model_validate_json(reply).data
        except Refused as refusal:
            raise self._failure(f"answered {refusal.status}: {excerpt(refusal.body, self._key)}") from None
        except TooSlow:
            raise self._failure(f"gave no reply in {TIMEOUT} s") from None
        except Broken as error:
            raise self._failure(str(error)) from None
        except Unreachable as error:
            raise self._failure(f"cannot be reached ({str(error).rstrip('.')})") from None
        except ValidationError as error:
            raise self._failure("answered with something other than embeddings") from error

    def _failure(self, what: str) -> EmbeddingFailed:
        return EmbeddingFailed(
            f"The embedder {self.name} {what}. Check embedding_url (it usually ends in /v1), embedding_model and "
            "embedding_key."
        )
