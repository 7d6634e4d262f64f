"""What all parts of the facade share: settings, stores, models, and finding a source by its name."""

from __future__ import annotations

import os
from functools import cached_property, lru_cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Self

from factloom.errors import Error, NotFound, did_you_mean, needing
from factloom.extract.protocol import FactExtractor
from factloom.files import own_path
from factloom.knowledge_base.engines import Engines
from factloom.ontology.hierarchy import Ontology
from factloom.pipeline.publisher import Publisher
from factloom.pipeline.sync import within
from factloom.progress import Progress
from factloom.settings import Settings, load_settings
from factloom.stores.graph.index import graph_snapshots
from factloom.stores.graph.sparql import Sparql
from factloom.stores.record.choices import chosen_settings
from factloom.stores.record.record import Record
from factloom.stores.record.sources import StoredSource
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.view import stored_table
from factloom.tables.schema import Schema

if TYPE_CHECKING:
    from factloom.extract.rows.protocol import RowExtractor
    from factloom.ontology.selection.selecting import Selector
    from factloom.search.finder import Finder
    from factloom.stores.cassandra.graph import CassandraGraph
    from factloom.stores.cypher.stores import CypherStores

PathLike = str | os.PathLike[str]


def check_name(name: object, of: str) -> None:
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise Error(f"{name!r} cannot be {of}'s name. Use printable text.")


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
        check_name(collection, "a collection")
        check_name(workspace, "a workspace")
        self.workspace = workspace
        self.home = home.expanduser().resolve()
        self.collection = collection
        self._arguments = settings
        self._served = shared is not None
        self.settings = self._settings_with({})
        self._progress = progress or Progress()
        self._engines = shared or Engines.open(self.home, self.settings)
        self._database = self._engines.database
        # The workspace's own choices are in the record, which it took the operator's settings to open.
        if chosen := chosen_settings(self._database, workspace):
            self.settings = self._settings_with(chosen)
        self._record = self._record_of(collection)
        self._rows = RowStore(self._record, self.home, self.settings)
        self._publisher = Publisher(self._rows)
        self._graph = graph_snapshots(self._record, self.home, provenance=False)
        self._cassandra_graph = self._cassandra_graph_of(self._record, self.settings)
        all_graphs = self._cassandra_graph or graph_snapshots(self._record, self.home, provenance=True)
        self._sparql = Sparql(self._cassandra_graph or self._graph, all_graphs, self.settings, self._engines.workers)
        self._cypher_stores = self._cypher_stores_of(self._record, self.settings)
        self._selector = lru_cache(maxsize=1)(self._new_selector)
        self._extractor = lru_cache(maxsize=1)(self._new_extractor)
        self._row_extractor = lru_cache(maxsize=1)(self._new_row_extractor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the connections and query processes. A `with` block does this at its end."""
        self._rows.close()
        if self._cypher_stores:
            self._cypher_stores.close()
        if not self._served:
            self._engines.close()

    def _settings_with(self, chosen: dict[str, Any]) -> Settings:
        return load_settings(self.home, self.collection, self._arguments, chosen, self._served)

    def _record_of(self, collection: str) -> Record:
        return Record(self._database, self.workspace, collection, self.settings.language)

    def _cassandra_graph_of(self, record: Record, settings: Settings) -> CassandraGraph | None:
        if not settings.graph_url:
            return None
        with needing("cassandra", "graph_url"):
            from factloom.stores.cassandra.graph import CassandraGraph

        return CassandraGraph(record, settings)

    def _cypher_stores_of(self, record: Record, settings: Settings) -> CypherStores | None:
        if not settings.named_stores():
            return None
        from factloom.stores.cypher.stores import CypherStores

        return CypherStores(record, settings, self._progress.note)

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

    @cached_property
    def _finder(self) -> Finder:
        from factloom.search.finder import Finder

        return Finder(self._record, self._rows, self.home, self.settings, self._progress)

    def _user_sources(self) -> list[StoredSource]:
        return [source for source in self._record.sources.all() if source.edition.kind != "ontology"]

    def _stored_sources(self, source: PathLike) -> list[StoredSource]:
        return list(filter(None, map(self._record.sources.named, self._source_names(source))))

    def _one_source(self, source: PathLike) -> StoredSource:
        stored = self._stored_sources(source)
        if len(stored) != 1:
            raise Error(f"{source} stands for {len(stored)} stored sources. Name one.")
        return stored[0]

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
