"""Vectors in Qdrant, which has a collection for each of our workspaces, collections, schemas and dimensions."""

import atexit
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from hashlib import sha256
from urllib.parse import unquote, urlsplit
from uuid import UUID

import numpy as np
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException

from factloom.errors import Unavailable
from factloom.models.embedder import Vectors
from factloom.search.corpus import Corpus
from factloom.search.parts import Array, highest, text_ids
from factloom.search.segments import Entry
from factloom.search.text_index import TextIndex
from factloom.search.vectors import Shelf
from factloom.settings import Settings
from factloom.stores.record.record import Record

# A request may have 32 MB, which is 256 vectors of 4,096 numbers written as JSON.
_POINTS_AT_ONCE, _IDS_AT_ONCE = 256, 10_000
# No text has this id. Its point has no vector, and names the state of the index that the shelf matches exactly.
_MARK = 0


class Connection:
    def __init__(self, url: str, key: str | None, certificate: str | None, patience: int) -> None:
        place = urlsplit(url)
        self.is_server = place.scheme != "file"
        # The client's local mode is not safe for threads.
        self._turn = nullcontext() if self.is_server else threading.RLock()
        self._client = (
            QdrantClient(url, api_key=key, timeout=patience, check_compatibility=False, verify=certificate or True)
            if self.is_server
            else QdrantClient(path=unquote(place.path), force_disable_check_same_thread=True)
        )
        atexit.register(self._client.close)

    @contextmanager
    def __call__(self) -> Iterator[QdrantClient]:
        try:
            with self._turn:
                yield self._client
        except (ApiException, QdrantException) as error:
            cause = " ".join(str(error).split())[:200]
            raise Unavailable(
                f"Qdrant: {cause}. Check qdrant_url and qdrant_key, then run `factloom index`."
            ) from error


_connection = cache(Connection)


class Qdrant:
    """A `VectorStore`. Its collections are named by digests of fixed length, so no name begins with another."""

    def __init__(self, record: Record, settings: Settings) -> None:
        key = settings.qdrant_key.get_secret_value() if settings.qdrant_key else None
        certificate = str(settings.qdrant_ca_file) if settings.qdrant_ca_file else None
        self._connected = _connection(settings.qdrant_url, key, certificate, round(settings.query_timeout) + 1)
        self._prefix = f"factloom_{_digest(record.database.identity, record.workspace, record.collection)}_"

    def shelf(self, corpus: Corpus, model: str, dimension: int) -> "Points":
        return Points(self._connected, f"{self._of_schema(corpus)}{dimension}", corpus, model)

    def shelves(self, corpus: Corpus, model: str) -> list[Shelf]:
        return [Points(self._connected, name, corpus, model) for name in self._names(self._of_schema(corpus))]

    def is_empty(self) -> bool:
        return not self._names(self._prefix)

    def keep(self, indexes: Mapping[Corpus, TextIndex], strictly: bool) -> None:
        """Points carry their texts, so none may stay."""
        for name in self._names(self._prefix):
            own = [corpus for corpus in indexes if len(indexes[corpus]) and name.startswith(self._of_schema(corpus))]
            with self._connected() as client:
                if not own:
                    client.delete_collection(name)
                    continue
                client.delete(name, models.Filter(must_not=[_is("corpus", corpus.name) for corpus in own]))
                used = [str(hit.value) for hit in client.facet(name, "model", limit=1000, exact=True).hits]
            for corpus in own:
                for model in used:
                    Points(self._connected, name, corpus, model).keep(indexes[corpus])

    def delete(self) -> None:
        self.keep({}, strictly=True)

    def _of_schema(self, corpus: Corpus) -> str:
        return f"{self._prefix}{_digest(corpus.schema)}_"

    def _names(self, start: str) -> list[str]:
        with self._connected() as client:
            return [found.name for found in client.get_collections().collections if found.name.startswith(start)]


class Points:
    """A `Shelf`. A point's id is a number for its corpus and model, then its text's id, so a write can be repeated."""

    def __init__(self, connected: Connection, name: str, corpus: Corpus, model: str) -> None:
        self._connected, self._name, self._corpus = connected, name, corpus
        self._labels = {"corpus": corpus.name, "model": model}
        self._own = [_is(field, value) for field, value in self._labels.items()]
        self._high_bits = int(_digest(corpus.name, model)[:16], 16) << 64
        with connected() as client:
            self._exists = client.collection_exists(name)

    def missing(self, ids: Array) -> Array:
        with self._connected() as client:
            pieces = self._pieces(ids) if self._exists else ()
            held = [point for piece in pieces for point in client.retrieve(self._name, piece, with_payload=False)]
        return ids[~np.isin(ids, _text_ids(held))]

    def lacking(self, index: TextIndex) -> Array:
        return np.empty(0, np.uint64) if self._matches(index) else self.missing(index.ids())

    def is_quick_to_check(self, index: TextIndex) -> bool:
        return len(index) <= _IDS_AT_ONCE or self._matches(index)

    def cosines(self, vector: Vectors, ids: Array) -> Array:
        found = self._scored(vector, len(ids), ids)
        scores = dict(zip(_text_ids(found).tolist(), (point.score for point in found), strict=True))
        return np.array([scores.get(id, np.nan) for id in ids.tolist()], np.float32)

    def nearest(self, vector: Vectors, count: int, among: Array | None) -> Array:
        found = self._scored(vector, count, among)
        return _text_ids(found)[highest(np.array([point.score for point in found]), count)]

    def add(self, entries: Sequence[Entry], vectors: Vectors) -> None:
        self._create(vectors.shape[1])
        ids = [self._point_id(id) for id in text_ids(entry.text for entry in entries).tolist()]
        with self._connected() as client:
            client.delete(self._name, [self._point_id(_MARK)])
            for start in range(0, len(ids), _POINTS_AT_ONCE):
                piece = slice(start, start + _POINTS_AT_ONCE)
                payloads = [self._payload(entry) for entry in entries[piece]]
                client.upsert(
                    self._name, models.Batch(ids=[*ids[piece]], vectors=vectors[piece].tolist(), payloads=[*payloads])
                )

    def keep(self, index: TextIndex) -> None:
        if self._matches(index):
            return
        wanted, held = index.ids(), self._held()
        with self._connected() as client:
            for piece in self._pieces(np.setdiff1d(held, wanted)):
                client.delete(self._name, models.PointIdsList(points=piece))
            if np.isin(wanted, held).all():
                payload = self._labels | {"state": index.state}
                client.upsert(self._name, [models.PointStruct(id=self._point_id(_MARK), vector={}, payload=payload)])

    def _matches(self, index: TextIndex) -> bool:
        with self._connected() as client:
            marks = client.retrieve(self._name, [self._point_id(_MARK)]) if self._exists else []
        return any(mark.payload and mark.payload["state"] == index.state for mark in marks)

    def _held(self) -> Array:
        pages, offset = [], None
        with self._connected() as client:
            while True:
                own = models.Filter(must=[*self._own])
                points, offset = client.scroll(self._name, own, _IDS_AT_ONCE, offset=offset, with_payload=False)
                pages.append(_text_ids(points))
                if offset is None:
                    return np.concatenate(pages)

    def _scored(self, vector: Vectors, count: int, among: Array | None) -> list[models.ScoredPoint]:
        if not self._exists:
            return []
        if among is None:
            filters = [models.Filter(must=[*self._own])]
        else:
            filters = [models.Filter(must=[models.HasIdCondition(has_id=ids)]) for ids in self._pieces(among)]
        with self._connected() as client:
            replies = [
                client.query_points(self._name, vector.tolist(), query_filter=each, limit=count, with_payload=False)
                for each in filters
            ]
        return [point for reply in replies for point in reply.points]

    def _create(self, dimension: int) -> None:
        with self._connected() as client:
            if not (self._exists or client.collection_exists(self._name)):
                try:
                    client.create_collection(
                        self._name, models.VectorParams(size=dimension, distance=models.Distance.COSINE)
                    )
                except ApiException:
                    if not client.collection_exists(self._name):  # Another writer may have been first.
                        raise
            # These are asked for again, as the writer that made the collection may have died.
            for field in self._labels if self._connected.is_server else ():
                client.create_payload_index(self._name, field, models.PayloadSchemaType.KEYWORD)
        self._exists = True

    def _payload(self, entry: Entry) -> dict[str, object]:
        values = [value or "" for value in self._corpus.values(*entry)]
        return {"index_name": self._corpus.index_name, "index_value": values, "text": entry.text, **self._labels}

    def _point_id(self, text_id: int) -> str:
        return str(UUID(int=self._high_bits | text_id))

    def _pieces(self, ids: Array) -> Iterator[list[models.ExtendedPointId]]:
        for start in range(0, len(ids), _IDS_AT_ONCE):
            yield [self._point_id(id) for id in ids[start : start + _IDS_AT_ONCE].tolist()]


def _text_ids(points: Sequence[models.Record | models.ScoredPoint]) -> Array:
    return np.array([UUID(str(point.id)).int % 2**64 for point in points], np.uint64)


def _is(field: str, value: str) -> models.FieldCondition:
    return models.FieldCondition(key=field, match=models.MatchValue(value=value))


def _digest(*parts: str | None) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:24]
