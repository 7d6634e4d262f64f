"""The SQLite file: its connections, its transactions and its format version."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from factloom.errors import Error

FORMAT = 1


class ColumnInfo(NamedTuple):
    name: str
    type: str
    required: bool
    in_key: bool


class Database:
    """Each thread has its own connection. Readers never wait for the writer."""

    def __init__(self, path: Path, patience: float) -> None:
        self._path = path
        self._patience = patience
        self._connections: dict[threading.Thread, sqlite3.Connection] = {}
        self._lock = threading.Lock()
        self._closed = False
        with self.reading():
            found = self._format()
        if not found:
            self._create()
        elif found > FORMAT:
            self.close()
            raise Error(f"{path} has format {found}, and this factloom reads up to {FORMAT}. Upgrade factloom.")

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        return self._connection().execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._connection().executemany(sql, rows)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Every read inside sees one state of the record."""
        with self._transaction("BEGIN", "ROLLBACK"):
            yield

    @contextmanager
    def writing(self, keep: bool = True) -> Iterator[None]:
        """All the writes inside happen, or none. Without `keep` they are a trial, undone at the end."""
        with self._transaction("BEGIN IMMEDIATE", "COMMIT" if keep else "ROLLBACK"):
            yield

    def table_names(self) -> list[str]:
        sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name"
        return [name for (name,) in self.run(sql)]

    def columns(self, table: str) -> list[ColumnInfo]:
        rows = self.run('SELECT name, type, "notnull", pk > 0 FROM pragma_table_info(?)', [table])
        return [ColumnInfo._make(row) for row in rows]

    def foreign_keys(self, table: str) -> dict[str, str]:
        """The table that each column refers to."""
        return dict(self.run('SELECT "from", "table" FROM pragma_foreign_key_list(?)', [table]))

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the pages of what was deleted."""
        with self._explained():
            self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._connections:
                self._connections.popitem()[1].close()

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
            raise Error(f"{self._path}: {error}. {advice}") from error

    def _connection(self) -> sqlite3.Connection:
        thread = threading.current_thread()
        return self._connections.get(thread) or self._connect(thread)

    def _connect(self, thread: threading.Thread) -> sqlite3.Connection:
        with self._lock:
            if self._closed:
                raise Error("This knowledge base is closed. Open it again with factloom.open.")
            for ended in [other for other in self._connections if not other.is_alive()]:
                self._connections.pop(ended).close()
            connection = sqlite3.connect(self._path, self._patience, isolation_level=None, check_same_thread=False)
            self._connections[thread] = connection
        connection.executescript(
            "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -64000"
        )
        return connection

    def _format(self) -> int:
        return int(self.run("PRAGMA user_version").fetchone()[0])

    def _create(self) -> None:
        from filelock import FileLock

        schema = "".join(path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.sql")))
        with FileLock(self._path.with_suffix(".lock")), self._explained():
            if not self._format():
                script = f"PRAGMA journal_mode = WAL; BEGIN; {schema}; PRAGMA user_version = {FORMAT}; COMMIT"
                self._connection().executescript(script)


_NO_ROOM = "Nothing stored is lost. Free some disk space, then run the same command again."
_ADVICE = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR: _NO_ROOM,
    sqlite3.SQLITE_BUSY: "Another process is writing. Try again when it is done, or raise lock_timeout.",
    sqlite3.SQLITE_READONLY: "Check that you may write to this folder.",
    sqlite3.SQLITE_CANTOPEN: "Check that you may write to this folder, and that the disk has room.",
    sqlite3.SQLITE_NOTADB: "This is not a factloom record. Choose another home.",
    sqlite3.SQLITE_CORRUPT: "Put back a copy of the home, or add the sources to a new one.",
    sqlite3.SQLITE_TOOBIG: "Split the source into smaller files.",
}
