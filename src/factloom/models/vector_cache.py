"""Vectors that are worked out once: on disk for an ontology's terms, and only in memory for users' text."""

import sqlite3
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import closing, suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock

import numpy as np

from factloom.models.embedder import Embedder, Vectors
from factloom.telemetry import tally_cache


class RecentVectors:
    """Keeps the vectors of the texts that were used last."""

    def __init__(self, embedder: Embedder, limit: int) -> None:
        self.name = embedder.name
        self._embedder, self._limit = embedder, limit
        self._recent: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, 0), np.float32)
        with self._lock:
            found = {text: self._recent[text] for text in texts if text in self._recent}
        tally_cache("vectors", len(found), of=len(set(texts)))
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            # A row that was not copied would keep its whole batch alive.
            found.update(zip(new, map(np.copy, self._embedder.embed(new)), strict=True))
        with self._lock:
            for text, vector in found.items():
                self._recent[text] = vector
                self._recent.move_to_end(text)
            while len(self._recent) > self._limit:
                self._recent.popitem(last=False)
        return np.stack([found[text] for text in texts])


def stored_vectors(embedder: Embedder, texts: Sequence[str], cache_dir: Path) -> Vectors:
    """Embeds only the texts that this model has not met. A damaged or unwritable cache costs only time."""
    # A server may put another model behind the same name, and a change of dimension shows that.
    dimension = embedder.embed(["dimension"]).shape[1]
    path = cache_dir / "terms" / f"{sha256(embedder.name.encode()).hexdigest()[:32]}-{dimension}.sqlite"
    keys = [sha256(text.encode()).digest()[:16] for text in texts]
    stored = _read(path, keys, dimension)
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in stored}:
        made = dict(zip(new, embedder.embed(list(new.values())), strict=True))
        with suppress(OSError, sqlite3.Error), closing(_connect(path)) as database, database:
            database.executemany(
                "REPLACE INTO vectors VALUES (?, ?)", ((key, row.tobytes()) for key, row in made.items())
            )
        stored |= made
    return np.stack([stored[key] for key in keys])


def _read(path: Path, keys: list[bytes], dimension: int) -> dict[bytes, Vectors]:
    query = "SELECT vector FROM vectors WHERE key = ? AND length(vector) = ? AND typeof(vector) = 'blob'"
    try:
        with closing(_connect(path)) as database:
            database.execute("BEGIN")
            rows = {key: database.execute(query, (key, 4 * dimension)).fetchone() for key in keys}
    except (OSError, sqlite3.OperationalError):
        return {}
    except sqlite3.DatabaseError:
        with suppress(OSError):
            path.unlink()
        return {}
    vectors = {key: np.frombuffer(row[0], np.float32) for key, row in rows.items() if row}
    with np.errstate(all="ignore"):  # A damaged vector, which no longer has length 1, may hold any bits.
        return {key: vector for key, vector in vectors.items() if abs(vector @ vector - 1) < 1e-4}


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path)
    try:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    except sqlite3.Error:
        database.close()
        raise
    return database
