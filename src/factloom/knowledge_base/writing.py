"""What the methods that write share: the collection's lock, and erasing every trace of what was removed."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from factloom.errors import Error, Unavailable
from factloom.knowledge_base.core import Core
from factloom.settings import Settings, load_settings
from factloom.stores.record.jobs import forget_jobs
from factloom.stores.record.record import Record
from factloom.stores.rows.store import RowStore
from factloom.stores.snapshots import discard_indexes
from factloom.stores.write_lock import write_lock


class Writing(Core):
    _has_written = False

    @contextmanager
    def _writing(self, task: str) -> Iterator[None]:
        """Hold this collection's write lock. Whoever has to wait for it is told the `task`."""
        with self._write_lock(self._record, task):
            self._tidy_up()
            yield

    def _write_lock(self, record: Record, task: str) -> AbstractContextManager[None]:
        return write_lock(record, task, self.settings.lock_timeout, self._progress.note)

    def _tidy_up(self) -> None:
        """Finish what an earlier writer left when it was killed, or found the disk full or a store down."""
        try:
            if self._record.has_traces():
                self._erase_traces()
            elif not self._has_written and self._rows.folder.is_dir():
                self._rows.clear_drafts()
        except Error as error:
            self._progress.note(f"What an earlier command left behind could not be erased yet. {error}")
        self._has_written = True

    def _erase_traces(self) -> None:
        """Erase removed sources from the indexes, vectors and free pages. The caller holds the write lock."""
        self._rows.clear_drafts()
        self._note_unpurged(self._rows)
        forget_jobs(self._record)
        discard_indexes(self._record, self.home)
        self._purge_cypher_stores(self._record)
        if self._cassandra_graph:
            try:
                self._cassandra_graph.discard()
            except Unavailable:
                self._progress.note("Cassandra is down. The next query purges what was removed from its graph.")
        self._database.scrub()
        if self.settings.qdrant_url or (self.home / "vectors" / self._record.folder_name).is_dir():
            self._finder.purge()
        self._record.note_erased()

    def _erase_collection(self, record: Record) -> None:
        """As `_erase_traces`, after the record has dropped or replaced a whole collection."""
        self._discard_derived(record)
        self._purge_cypher_stores(record)
        self._database.scrub()
        record.note_erased()

    def _note_unpurged(self, rows: RowStore) -> None:
        if rows.segments.unpurged():
            self._progress.note("Removed rows are still on Cassandra. The next change of a table there purges them.")

    def _discard_derived(self, record: Record) -> None:
        from factloom.search.vectors import open_vectors

        discard_indexes(record, self.home)
        if graph := self._cassandra_graph_of(record, self._settings_of(record)):
            graph.discard()
        open_vectors(record, self.home, self.settings).delete()

    def _purge_cypher_stores(self, record: Record) -> None:
        if stores := self._cypher_stores_of(record, self._settings_of(record)):
            with closing(stores):
                stores.purge()

    def _settings_of(self, record: Record) -> Settings:
        """Another collection can name other stores than this one does."""
        return load_settings(self.home, record.collection, self._arguments)
