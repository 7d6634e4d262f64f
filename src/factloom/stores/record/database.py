"""What the record needs of a database. Its SQL is written once, for SQLite, and `dialect` rewords it for PostgreSQL."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from factloom.errors import Error, needing
from factloom.settings import Settings

FORMAT = 1
BUSY = "Another process is writing. Try again when it is done, or raise lock_timeout."
CLOSED = "This knowledge base is closed. Open it again with factloom.open."


class Result(Protocol):
    @property
    def rowcount(self) -> int: ...

    def __iter__(self) -> Iterator[Any]: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...


class Locked(Error):
    """Someone else has the lock. The message says who."""


class Unstorable(Error):
    """A row breaks a constraint of its table."""


class _Held(threading.local):
    names: frozenset[str] = frozenset()


class Database(ABC):
    """Threads can share it. There is one writer at a time, and readers never wait for it."""

    def __init__(self) -> None:
        self._held = _Held()

    @abstractmethod
    def run(self, sql: str, parameters: Sequence[Any] = ()) -> Result: ...

    @abstractmethod
    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """The result of a statement with one column and at most one row, or None if it has no row."""
        return next(iter(self.column(sql, parameters)), None)

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """The results of a statement with one column."""
        return [value for (value,) in self.run(sql, parameters)]

    @abstractmethod
    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterable[Any]:
        """For a result that may not fit in memory. Read it within the transaction."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[None]:
        """Every read inside sees one state of the record."""

    @abstractmethod
    def writing(self, keep: bool = True) -> AbstractContextManager[None]:
        """All the writes inside happen, or none. Without `keep` they are a trial, undone at the end."""

    @abstractmethod
    def scrub(self) -> None:
        """Overwrite what was deleted, as far as the database lets us."""

    @abstractmethod
    def close(self) -> None: ...

    @cached_property
    def identity(self) -> str:
        """Tells this record from any other that uses the same servers."""
        with self.reading():
            return str(self.value("SELECT id FROM identity"))

    @contextmanager
    def lock(self, name: str, patience: float | None = None, holder: str = "") -> Iterator[None]:
        """Shuts out other threads and processes, and is freed when its holder dies. Take it before any transaction."""
        before = self._held.names
        if name in before:
            yield
            return
        with self._lock(name, patience, holder):
            self._held.names = before | {name}
            try:
                yield
            finally:
                self._held.names -= {name}

    @abstractmethod
    def _lock(self, name: str, patience: float | None, holder: str) -> AbstractContextManager[None]:
        """Raises Locked after `patience` seconds."""


class OfCollection:
    """Some of the record's tables, as far as they concern the collection with this key."""

    def __init__(self, database: Database, collection: int) -> None:
        self._database = database
        self._collection = collection


def open_database(home: Path, settings: Settings) -> Database:
    patience = max(settings.lock_timeout, 1)
    if not settings.record_url:
        from factloom.stores.record.sqlite import Sqlite

        return Sqlite(home / "record.db", patience)
    with needing("postgres", "record_url"):
        from factloom.stores.record.postgres import Postgres

    return Postgres(settings.record_url.get_secret_value(), patience, settings.record_connections)


def check_format(found: int, place: object, latest: int = FORMAT) -> None:
    """Refuse what a later factloom has stored."""
    if found > latest:
        raise Error(f"{place} has format {found}, and this factloom reads up to {latest}. Upgrade factloom.")
