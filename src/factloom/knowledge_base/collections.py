"""The methods for collections."""

from __future__ import annotations

import shutil

from factloom.errors import Error, did_you_mean
from factloom.knowledge_base.core import Core
from factloom.stores.rows.store import RowStore
from factloom.stores.snapshots import discard_indexes


class CollectionMethods(Core):
    def collections(self) -> list[str]:
        with self._database.reading():
            return self._record.collections()

    def remove_collection(self, name: str) -> None:
        """Purge a collection of this home: its ontologies, schemas, sources, facts and rows."""
        if name not in (names := self.collections()):
            raise Error(f"There is no collection {name!r}.{did_you_mean(name, names)}")
        record = self._record_of(name)
        with self._writing("collection remove", record):
            rows = RowStore(record, self.home, self.settings)
            with rows.discarding(), self._database.writing():
                record.delete()
            discard_indexes(record, self.home)
            shutil.rmtree(self.home / "vectors" / record.folder_name, ignore_errors=True)
            self._database.scrub()
