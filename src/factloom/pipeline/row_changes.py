"""A change to tables: drafted on a workbench, then published in one transaction."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from factloom.pipeline.publisher import Publisher
from factloom.stores.record.tables import StoredTable
from factloom.stores.rows.draft import Draft
from factloom.stores.rows.keys import is_keyed, settle
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.view import stored_table
from factloom.stores.rows.workbench import Workbench, workbench
from factloom.tables.own_columns import SOURCE


class Outdated(Exception):
    """A schema changed while rows were being fitted to it. The work starts again from the rows as they were read."""


class RowChange:
    def __init__(self, store: RowStore, bench: Workbench) -> None:
        self.bench = bench
        self.drafts: dict[str, Draft] = {}
        self.former: list[str] = []
        """The tables that the withdrawn sources had rows in."""
        self.vacated: set[str] = set()
        """The inferred ones among those that no source is left in. They go, unless rows come."""
        self.inferred: set[str] = set()
        """The tables whose schemas this change inferred."""
        self.stale: set[str] = set()
        """The tables to which their earlier sources might now give other rows."""
        self._store = store
        self._record = store.record
        self._withdrawn: Collection[int] = ()
        with self._record.database.reading():
            self.stored = self._record.tables.all()
            self.source_names = self._record.tables.source_names()

    def draft(self, name: str, new: StoredTable | None = None) -> Draft:
        """The draft of a stored table, or else of the `new` one. It will be published."""
        if name not in self.drafts:
            self.drafts[name] = self.read(name, new)
        return self.drafts[name]

    def read(self, name: str, new: StoredTable | None = None) -> Draft:
        """A draft to look at, which is not published."""
        table = new if new and name not in self.stored else stored_table(self.stored, name)
        with self._store.lock:
            self._require_current([name])
            self._store.open(self.bench, table)
        return Draft(self.bench, table)

    def withdraw(self, sources: Collection[int]) -> None:
        """Drop these sources' rows from the drafts."""
        self._withdrawn = sources
        tables = self._record.tables
        with self._record.database.reading():
            self.former = sorted({part.schema for source in sources for part in tables.parts_of(source)})
            shared = {
                name
                for name in self.former
                if any(part.source not in sources for part in tables.parts_in(name, len(sources) + 1))
            }
        for name in self.former:
            self.draft(name).drop(f"{SOURCE} IN ({', '.join(map(str, sources))})")
        self.vacated = {name for name in self.former if name not in shared and self.stored[name].schema.inferred}

    def publish(
        self, note_source: Callable[[], None] | None = None, reach: Callable[[float], None] = lambda share: None
    ) -> None:
        """Make the drafts the stored tables. `note_source` writes to the record before the graph follows the rows."""
        with self.publishing(note_source, reach):
            pass

    @contextmanager
    def publishing(
        self, note_source: Callable[[], None] | None = None, reach: Callable[[float], None] = lambda share: None
    ) -> Iterator[None]:
        """The same, with the caller's block as the end of the transaction."""
        replaced = {name: settle(draft) for name, draft in self.drafts.items() if is_keyed(draft)}
        finished = [draft.finish() for draft in self.drafts.values()]
        tables, publisher = self._record.tables, Publisher(self._store)
        with self._store.publishing():
            self._require_current(self.drafts)
            self._store.adopt(self.bench, finished, reach)
            with publisher.change():
                for source in self._withdrawn:
                    tables.delete_parts(source)
                for table in finished:
                    tables.put(table)
                for name in self.stale:
                    tables.make_stale(name)
                if note_source:
                    note_source()
                for name in self.drafts:
                    tables.set_replaced(name, replaced.get(name, {}))
                for name in self.vacated:
                    tables.delete(name)
                # A schema whose mapping no longer suits the ontology must not stand in the way of a removal.
                is_removal = self._withdrawn and note_source is None
                publisher.rows_changed(() if is_removal else self.drafts.keys() - self.vacated)
                yield

    def _require_current(self, names: Collection[str]) -> None:
        with self._record.database.reading():
            now = self._record.tables.revisions(names)
        if now != {name: self.stored[name].revision for name in names if name in self.stored}:
            raise Outdated


@contextmanager
def withdrawing(store: RowStore, names: Collection[str]) -> Iterator[None]:
    """A transaction that also takes away the rows of these sources. The caller holds the collection's write lock."""
    record = store.record
    with record.database.reading():
        stored = [source for name in names if (source := record.sources.named(name))]
    if sources := [source.id for source in stored if source.edition.gives_rows]:
        with store.lock, workbench(store.folder / "loading", store.settings, "Removing rows") as bench:
            change = RowChange(store, bench)
            change.withdraw(sources)
            with change.publishing():
                yield
    else:
        with Publisher(store).change():
            yield
