"""A workspace's config items, the collections that follow them, and the labels of collections."""

from collections.abc import Iterable
from typing import NamedTuple

from factloom.stores.record.database import Database
from factloom.stores.record.layout import upsert


class ConfigItem(NamedTuple):
    type: str
    key: str
    value: str | None
    """None deletes it."""


class ConfigStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace

    def since(self, version: int = 0) -> tuple[list[ConfigItem], int]:
        """The items that changed after a version, and the present version."""
        sql = "SELECT type, key, value, version FROM config_items WHERE workspace = ? AND version > ? ORDER BY 1, 2"
        with self._database.reading():
            rows = self._database.run(sql, [self._workspace, version]).fetchall()
        return [ConfigItem(*row[:3]) for row in rows], max((row[3] for row in rows), default=version)

    def version(self) -> int:
        sql = "SELECT coalesce(max(version), 0) FROM config_items WHERE workspace = ?"
        with self._database.reading():
            return int(self._database.value(sql, [self._workspace]))

    def values(self, type: str) -> dict[str, str]:
        sql = "SELECT key, value FROM config_items WHERE workspace = ? AND type = ? AND value IS NOT NULL"
        with self._database.reading():
            return dict(self._database.run(sql, [self._workspace, type]).fetchall())

    def put(self, items: Iterable[ConfigItem]) -> None:
        """Store the items together, as the next version."""
        with self._database.writing():
            version = self.version() + 1
            self._database.run_many(upsert("config_items"), [(self._workspace, *item, version) for item in items])

    def followers(self) -> dict[str, int]:
        """The version that each collection has reached."""
        sql = "SELECT name, f.version FROM config_followers f JOIN collections USING (collection) WHERE workspace = ?"
        with self._database.reading():
            return dict(self._database.run(sql, [self._workspace]).fetchall())

    def reached(self, collection: str, version: int) -> None:
        self._set("config_followers", "version", collection, version)

    def labels(self) -> dict[str, str | None]:
        """Every collection, with the label that it was given."""
        sql = "SELECT name, label FROM collections LEFT JOIN collection_labels USING (collection) WHERE workspace = ?"
        with self._database.reading():
            return dict(sorted(self._database.run(sql, [self._workspace]).fetchall()))

    def label(self, collection: str, label: str) -> None:
        self._set("collection_labels", "label", collection, label)

    def _set(self, table: str, column: str, collection: str, value: int | str) -> None:
        sql = (
            f"INSERT INTO {table} SELECT collection, ? FROM collections WHERE workspace = ? AND name = ? "
            f"ON CONFLICT (collection) DO UPDATE SET {column} = excluded.{column}"
        )
        with self._database.writing():
            self._database.run(sql, [value, self._workspace, collection])
