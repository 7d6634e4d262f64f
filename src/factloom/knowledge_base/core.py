"""What all parts of the facade share: settings, stores, models and the write lock."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Self

from factloom.errors import Error, NotFound, Unavailable, did_you_mean, needing
from factloom.extract.protocol import FactExtractor
from factloom.files import own_path
from factloom.ontology.hierarchy import Ontology
from factloom.pipeline.publisher import Publisher
from factloom.pipeline.sync import within
from factloom.progress import Progress
from factloom.settings import Settings, load_settings
from factloom.stores.graph.index import build_graph
from factloom.stores.graph.sparql import Sparql, Workers
from factloom.stores.record.choices import chosen_settings
from factloom.stores.record.database import Database, open_database
from factloom.stores.record.jobs import forget_jobs
from factloom.stores.record.record import Record
from factloom.stores.record.sources import StoredSource
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.view import stored_table
from factloom.stores.snapshots import Snapshots, discard_indexes
from factloom.stores.write_lock import write_lock
from factloom.tables.schema import Schema

if TYPE_CHECKING:
    from factloom.bus.broker import Broker
    from factloom.extract.rows.protocol import RowExtractor
    from factloom.ontology.selection.selecting import Selector
    from factloom.search.finder import Finder
    from factloom.stores.cassandra.graph import CassandraGraph
    from factloom.stores.cypher.stores import CypherStores

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Engines:
    """A home's connections and processes. On a server, all collections share them."""

    database: Database
    workers: Workers
    broker: Broker | None

    @classmethod
    def open(cls, home: Path, settings: Settings) -> Engines:
        try:
            home.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Error(f"The home {home} cannot be made: {error.strerror}. Choose another folder.") from error
        database = open_database(home, settings)
        if not settings.pulsar_url:
            return cls(database, Workers(settings), None)
        with needing("pulsar", "pulsar_url"):
            from factloom.bus.broker import Broker

        return cls(database, Workers(settings), Broker(settings, database))

    def close(self) -> None:
        if self.broker:
            self.broker.close()
        self.workers.close()
        self.database.close()


def _cassandra_graph(record: Record, settings: Settings) -> CassandraGraph | None:
    if not settings.graph_url:
        return None
    with needing("cassandra", "graph_url"):
        from factloom.stores.cassandra.graph import CassandraGraph

    return CassandraGraph(record, settings)


class Core:
    def __init__(
        self,
        home: Path,
        collection: str,
        progress: Progress | None,
        settings: dict[str, Any],
        workspace: str = "default",
        shared: Engines | None = None,
    ) -> None:
        for kind, name in (("collection", collection), ("workspace", workspace)):
            if not (isinstance(name, str) and name.strip() and name.isprintable()):
                raise Error(f"{name!r} cannot be a {kind}'s name. Use printable text.")
        self.workspace = workspace
        self.home = home.expanduser().resolve()
        self.collection = collection
        self._arguments, self._served = settings, shared is not None
        self.settings = self._settings_with({})
        self._progress = progress or Progress()
        self._engines = shared or Engines.open(self.home, self.settings)
        self._database = self._engines.database
        if chosen := chosen_settings(self._database, workspace):
            self.settings = self._settings_with(chosen)
        self._record = self._record_of(collection)
        self._rows = RowStore(self._record, self.home, self.settings)
        self._publisher = Publisher(self._rows)
        self._graph = Snapshots(self._record, self.home, "graph", build_graph)
        self._cassandra_graph = _cassandra_graph(self._record, self.settings)
        self._sparql = Sparql(self._cassandra_graph or self._graph, self.settings, self._engines.workers)
        self._cypher_stores = self._cypher_stores_of(self._record, self.settings)
        self._has_written = False
        self._selector = lru_cache(maxsize=1)(self._new_selector)
        self._extractor = lru_cache(maxsize=1)(self._new_extractor)
        self._row_extractor = lru_cache(maxsize=1)(self._new_row_extractor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._rows.close()
        if self._cypher_stores:
            self._cypher_stores.close()
        if not self._served:
            self._engines.close()

    def _settings_with(self, chosen: dict[str, Any]) -> Settings:
        return load_settings(self.home, self.collection, self._arguments, chosen, self._served)

    def _record_of(self, collection: str) -> Record:
        return Record(self._database, self.workspace, collection, self.settings.language)

    def _cypher_stores_of(self, record: Record, settings: Settings) -> CypherStores | None:
        if not settings.named_stores():
            return None
        from factloom.stores.cypher.stores import CypherStores

        return CypherStores(record, settings, self._progress.note)

    def _purge_cypher_stores(self, record: Record) -> None:
        settings = load_settings(self.home, record.collection, self._arguments)
        if stores := self._cypher_stores_of(record, settings):
            with closing(stores):
                stores.purge()

    @contextmanager
    def _writing(self, task: str) -> Iterator[None]:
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

    def _new_selector(self, ontology: Ontology) -> Selector:
        from factloom.models.embedder import open_embedder
        from factloom.ontology.selection.selecting import Selector

        return Selector(ontology, open_embedder(self.settings), self.settings, self._progress.note)

    def _new_extractor(self, ontology: Ontology) -> FactExtractor:
        from factloom.extract.choice import choose_extractor

        return choose_extractor(ontology, self._selector(ontology), self.settings, self._progress.note)

    def _new_row_extractor(self, schema: Schema) -> RowExtractor:
        from factloom.extract.rows.choice import choose_row_extractor
        from factloom.models.embedder import open_embedder

        return choose_row_extractor(schema, open_embedder(self.settings), self.settings)

    def _schema_named(self, name: str) -> Schema:
        with self._database.reading():
            return stored_table(self._record.tables.all(), name).schema

    def _erase_traces(self) -> None:
        """After a removal, under the write lock."""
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
        """After the record has dropped or replaced all of a collection, under its write lock."""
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
        if graph := _cassandra_graph(record, load_settings(self.home, record.collection, self._arguments)):
            graph.discard()
        open_vectors(record, self.home, self.settings).delete()

    @cached_property
    def _finder(self) -> Finder:
        from factloom.search.finder import Finder

        return Finder(self._record, self._rows, self.home, self.settings, self._progress)

    def _user_sources(self) -> list[StoredSource]:
        return [source for source in self._record.sources.all() if source.edition.kind != "ontology"]

    def _stored_sources(self, source: PathLike) -> list[StoredSource]:
        return [found for name in self._source_names(source) if (found := self._record.sources.named(name))]

    def _one_source(self, source: PathLike) -> StoredSource:
        found = self._stored_sources(source)
        if len(found) != 1:
            raise Error(f"{source} stands for {len(found)} stored sources. Name one.")
        return found[0]

    def _source_names(self, source: PathLike) -> list[str]:
        """The source with this name, or with this path, or all those in this folder."""
        given, names = os.fspath(source), self._record.sources.names()
        if given in names:
            return [given]
        if given and (path := own_path(given)) and (inside := within(names, path)):
            return inside
        alike = [name for name in names if PurePath(name).name == PurePath(given).name]
        hint = f" Did you mean {alike[0]!r}?" if alike else did_you_mean(given, names)
        raise NotFound(f"There is no source {given!r} in this collection.{hint or ' `factloom sources` lists them.'}")
