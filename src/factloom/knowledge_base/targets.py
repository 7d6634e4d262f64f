"""The targets that a question can be answered on: this collection's graph, and its tables."""

from __future__ import annotations

from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.knowledge_base.core import Core
from factloom.stores.graph.folders import open_graph
from factloom.stores.record.record import Record
from factloom.stores.snapshots import Snapshots

if TYPE_CHECKING:
    from collections.abc import Callable

    from factloom.questions.graph.target import GraphTarget
    from factloom.questions.table_target import TableTarget
    from factloom.questions.targets import Target
    from factloom.stores.rows.view import RowView


class Targets(Core):
    def _targets(self) -> list[Target]:
        """The graph if it has a statement, then the tables if there is a schema. Each lasts until the next write."""
        view = self._rows.view()
        targets: list[Target] = [self._graph_target()] if self._has_graph() else []
        return [*targets, self._table_targets(view)] if view.schemas else targets

    def _has_graph(self) -> bool:
        with self._database.reading():
            return any(claim.status == "accepted" for claim in self._record.claims.all())

    def _graph_target(self) -> GraphTarget:
        while True:
            folder = self._overviews.current()
            try:
                return self._graph_targets(folder)
            except FileNotFoundError:
                # A newer overview can replace the one that is about to be read.
                if folder == self._overviews.current():
                    raise

    @cached_property
    def _overviews(self) -> Snapshots:
        return Snapshots(self._record, self.home, "overview", self._build_overview)

    @cached_property
    def _graph_targets(self) -> Callable[[Path], GraphTarget]:
        from factloom.questions.graph.overview import read_overview
        from factloom.questions.graph.target import GraphTarget

        def target(folder: Path) -> GraphTarget:
            common = read_overview(folder), folder.name, self._record, self._sparql
            if not self._cypher_stores:
                return GraphTarget(*common, self.settings.query_rows)
            from factloom.questions.graph.cypher_target import CypherTarget

            return CypherTarget(*common, self.settings, self._cypher_stores, self._graph.current)

        return lru_cache(maxsize=1)(target)

    @cached_property
    def _table_targets(self) -> Callable[[RowView], TableTarget]:
        from factloom.questions.table_target import TableTarget

        return lru_cache(maxsize=1)(lambda view: TableTarget(view, self._record, self.settings.query_rows))

    def _build_overview(self, record: Record, folder: Path, earlier: tuple[Path, set[str]] | None) -> None:
        from factloom.questions.graph.upkeep import build_overview

        if not (graph := self._cassandra_graph):
            build_overview(record, folder, earlier, open_graph(self._graph.current()), self.settings.language)
            return
        graph.read(lambda quads: build_overview(record, folder, earlier, quads, self.settings.language))
