"""The loads that workers have been given. The caller holds a transaction."""

import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from factloom.settings import Settings
from factloom.stores.record.database import OfCollection
from factloom.stores.record.encoding import AMONG, dump, number_for
from factloom.stores.record.layout import upsert

_KEPT_SECONDS = 24 * 3600


class Load(NamedTuple):
    id: int
    request: str
    state: str
    tokens: int
    capped: str | None
    error: str | None


def moment(milliseconds: int | None = None) -> str:
    """A time, or else now, as text that sorts as time does."""
    return f"{time.time_ns() // 10**6 if milliseconds is None else milliseconds:015}"


def stamp(settings: Settings) -> str | None:
    """Now, if there is a broker on which something older may be waiting."""
    return moment() if settings.pulsar_url else None


class Loads(OfCollection):
    def start(self, key: str, request: str) -> int:
        """Store a new load, and delete the finished ones that are old and have no dead letter. Returns its id."""
        old = (
            "DELETE FROM loads WHERE collection = ? AND state IN ('closed', 'embedding') AND created < ? "
            "AND id NOT IN (SELECT load FROM dead_letters JOIN tickets ON tickets.id = ticket)"
        )
        self._database.run(old, [self._collection, moment(int(time.time() - _KEPT_SECONDS) * 1000)])
        sql = "INSERT INTO loads (collection, key, created, request) VALUES (?, ?, ?, ?) RETURNING id"
        return int(self._database.value(sql, [self._collection, key, moment(), request]))

    def numbered(self, id: int | None) -> Load | None:
        return self._select("id = ?", id)

    def latest(self, key: str) -> Load | None:
        return self._select("key = ? ORDER BY id DESC LIMIT 1", key)

    def closed(self) -> list[int]:
        sql = "SELECT id FROM loads WHERE collection = ? AND state = 'closed'"
        return self._database.column(sql, [self._collection])

    def move(self, id: int, old: str, new: str) -> None:
        self._database.run("UPDATE loads SET state = ? WHERE id = ? AND state = ?", [new, id, old])

    def spend(self, id: int, tokens: int) -> None:
        self._database.run("UPDATE loads SET tokens = tokens + ? WHERE id = ?", [tokens, id])

    def cap(self, id: int, reason: str) -> None:
        self._database.run("UPDATE loads SET capped = ? WHERE id = ?", [reason, id])

    def fail(self, id: int, reason: str) -> None:
        self._database.run("UPDATE loads SET error = ? WHERE id = ?", [reason, id])

    def overtake(self, names: Collection[str], when: str | None) -> None:
        """Void what was submitted earlier under these names, and with `when` also what is still on the broker."""
        parameters = [self._collection, dump(list(names))]
        self._database.run(f"DELETE FROM tickets WHERE collection = ? AND name {AMONG}", parameters)
        if when:
            self._database.run_many(upsert("name_times"), ((key, when) for key in self._keys(names)))

    def is_overtaken(self, name: str, when: str) -> bool:
        """Whether what was submitted at that time is void. The empty name stands for the whole collection."""
        sql = "SELECT 1 FROM name_times WHERE name IN (?, ?) AND time >= ?"
        return self._database.run(sql, [*self._keys([name, ""]), when]).fetchone() is not None

    def forget(self, names: Collection[str] | None, when: str | None) -> None:
        """Void the work and delete the dead letters of removed sources, or with None of the whole collection.

        A dead letter with no source may quote any, so it goes too.
        """
        self.overtake([""] if names is None else names, when)
        sql = "DELETE FROM dead_letters WHERE collection = ?"
        if names is None:
            self._database.run(sql, [self._collection])
        else:
            self._database.run(f"{sql} AND source {AMONG}", [self._collection, dump(["", *names])])

    def _keys(self, names: Iterable[str]) -> list[int]:
        return [number_for(dump([self._collection, name])) for name in names]

    def _select(self, rest: str, parameter: object) -> Load | None:
        sql = f"SELECT {', '.join(Load._fields)} FROM loads WHERE collection = ? AND {rest}"
        row = self._database.run(sql, [self._collection, parameter]).fetchone()
        return Load._make(row) if row else None
