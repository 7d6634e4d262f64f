"""The collections of which one store may still hold what was removed, as it was down or the removal was cut short."""

from factloom.stores.record.database import Database


class Purges:
    def __init__(self, database: Database, store: str) -> None:
        self._database = database
        self._store = store

    def waiting(self) -> list[str]:
        with self._database.reading():
            return self._database.column("SELECT folder_name FROM purges WHERE store = ?", [self._store])

    def add(self, folder_name: str) -> None:
        with self._database.writing():
            self._database.run("INSERT INTO purges VALUES (?, ?) ON CONFLICT DO NOTHING", [self._store, folder_name])

    def done(self, folder_name: str) -> None:
        with self._database.writing():
            self._database.run("DELETE FROM purges WHERE store = ? AND folder_name = ?", [self._store, folder_name])
