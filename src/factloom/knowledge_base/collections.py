"""The methods for collections."""

from __future__ import annotations

from factloom.errors import Error, did_you_mean
from factloom.knowledge_base.writing import Writing
from factloom.stores.record.loads import stamp
from factloom.stores.rows.store import RowStore


class CollectionMethods(Writing):
    def collections(self) -> list[str]:
        """List the names of this workspace's collections."""
        with self._database.reading():
            return self._record.collections()

    def remove_collection(self, name: str) -> None:
        """Purge a collection of this workspace, with its ontologies, schemas, sources, facts and rows."""
        record = self._record_of(name)
        if not (record.exists() or record.has_traces()):
            raise Error(f"There is no collection {name!r}.{did_you_mean(name, self.collections())}")
        with self._write_lock(record, "collection remove"):
            # If a store is down, this fails while the collection can still be named and removed again.
            self._discard_derived(record)
            rows = RowStore(record, self.home, self.settings)
            with rows.discarding():
                record.loads.forget(None, stamp(self.settings))
                record.delete()
            self._note_unpurged(rows)
            self._erase_collection(record)
