"""The segments of rows that have been sent to Cassandra, whole or in part, and are not yet deleted there."""

from typing import NamedTuple

from factloom.stores.record.database import OfCollection


class Placement(NamedTuple):
    segment: str
    keyspace: str
    owner: str
    """What the collection is called there."""
    schema: str
    rows: int


class Placements(OfCollection):
    def all(self) -> list[Placement]:
        """This collection's, and those that removed ones have left."""
        sql = f"SELECT {', '.join(Placement._fields)} FROM row_placements WHERE collection = ? OR collection IS NULL"
        return list(map(Placement._make, self._database.run(sql, [self._collection])))

    def of_others(self) -> set[str]:
        sql = "SELECT segment FROM row_placements WHERE collection != ?"
        return set(self._database.column(sql, [self._collection]))

    def add(self, placement: Placement) -> None:
        self._database.run("INSERT INTO row_placements VALUES (?, ?, ?, ?, ?, ?)", [self._collection, *placement])

    def disown(self) -> None:
        """Leave the segments of a removed collection for any other to delete."""
        self._database.run("UPDATE row_placements SET collection = NULL WHERE collection = ?", [self._collection])

    def forget(self, segment: str) -> None:
        self._database.run("DELETE FROM row_placements WHERE segment = ?", [segment])
