"""The record in a SQLite file in the home."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from factloom.errors import Error, Unavailable
from factloom.stores.disk import NO_ROOM, READ_ONLY, writing_in
from factloom.stores.record.database import BUSY, CLOSED, FORMAT, Database, Locked, Unstorable, check_format
from factloom.stores.record.layout import creation_script

_ADVICE = {
    sqlite3.SQLITE_FULL: NO_ROOM,
    sqlite3.SQLITE_IOERR: NO_ROOM,
    sqlite3.SQLITE_BUSY: BUSY,
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: f"The disk may be full or read-only. {READ_ONLY}",
    sqlite3.SQLITE_NOTADB: "This is not a factloom record. Choose another home.",
    sqlite3.SQLITE_CORRUPT: "Put back a copy of the home, or add the sources to a new one.",
    sqlite3.SQLITE_TOOBIG: "Split the source into smaller files.",
}


class Sqlite(Database):
    """Each thread has its own connection."""

    def __init__(self, path: Path, patience: float) -> None:
        super().__init__()
        self._path = path
        self._patience = patience
        self._connections: dict[threading.Thread, sqlite3.Connection] = {}
        self._connecting = threading.Lock()
        self._closed = False
        try:
            with self.reading():
                found = self._format()
            check_format(found or self._create(), path)
        except Error:
            self.close()
            raise

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        try:
            return self._connection().execute(sql, parameters)
        except sqlite3.IntegrityError as error:
            raise Unstorable(str(error)) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self._connection().executemany(sql, rows)
        except sqlite3.IntegrityError as error:
            raise Unstorable(str(error)) from error

    stream = run

    def reading(self) -> AbstractContextManager[None]:
        return self._transaction("BEGIN", "ROLLBACK")

    def writing(self, keep: bool = True) -> AbstractContextManager[None]:
        return self._transaction("BEGIN IMMEDIATE", "COMMIT" if keep else "ROLLBACK")

    def scrub(self) -> None:
        # The write-ahead log still holds the pages of what was deleted.
        with self._explained():
            self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._connecting:
            self._closed = True
            while self._connections:
                self._connections.popitem()[1].close()

    @contextmanager
    def _lock(self, name: str, patience: float | None, holder: str) -> Iterator[None]:
        lock = FileLock(self._path.with_name(f"{name}.lock"))
        note = self._path.with_name(f"{name}.holder")
        with writing_in(self._path.parent):
            try:
                lock.acquire(timeout=-1 if patience is None else patience)
            except Timeout:
                with suppress(OSError):
                    raise Locked(note.read_text("utf-8")) from None
                raise Locked from None
        try:
            # The note is a courtesy: a full disk must not stop the removal that would make room.
            if holder:
                with suppress(OSError):
                    note.write_text(holder, "utf-8")
            yield
        finally:
            with suppress(OSError):
                note.unlink()
            lock.release()

    @contextmanager
    def _transaction(self, begin: str, end: str) -> Iterator[None]:
        with self._explained():
            connection = self._connection()
            if connection.in_transaction:
                yield
                return
            connection.execute(begin)
            try:
                yield
                connection.execute(end)
            finally:
                connection.rollback()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if advice is None:
                raise
            raise (Unavailable if advice == BUSY else Error)(f"{self._path}: {error}. {advice}") from error

    def _connection(self) -> sqlite3.Connection:
        thread = threading.current_thread()
        return self._connections.get(thread) or self._connect(thread)

    def _connect(self, thread: threading.Thread) -> sqlite3.Connection:
        with self._connecting:
            if self._closed:
                raise Error(CLOSED)
            for ended in [other for other in self._connections if not other.is_alive()]:
                self._connections.pop(ended).close()
            connection = sqlite3.connect(self._path, self._patience, isolation_level=None, check_same_thread=False)
            self._connections[thread] = connection
        connection.executescript(
            "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -64000"
        )
        return connection

    def _format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def _create(self) -> int:
        with self.lock("record"), self._explained():
            if not self._format():
                self._connection().executescript(
                    f"PRAGMA journal_mode = WAL; BEGIN; {creation_script()}; PRAGMA user_version = {FORMAT}; COMMIT"
                )
            return self._format()
