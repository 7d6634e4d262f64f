"""The method for Cypher."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from factloom.errors import Error
from factloom.knowledge_base.targets import TargetMethods
from factloom.results import QueryResult
from factloom.telemetry import measured

if TYPE_CHECKING:
    from factloom.stores.cypher.writing import Content


class CypherMethods(TargetMethods):
    @measured("cypher")
    def cypher(self, query: str, parameters: dict[str, Any] | None = None) -> QueryResult:
        """Run a read-only Cypher query on a Cypher store. Classes are labels, and a node is returned as its IRI."""
        if not self._cypher_stores:
            raise Error(
                "Cypher needs a Cypher store: Neo4j, Memgraph or FalkorDB. Name one in the setting cypher_url, "
                "such as bolt://localhost:7687. `ask` and `sparql` need none."
            )
        return self._cypher_stores.query(query, parameters or {}, self._cypher_content)

    def _refresh_cypher_stores(self) -> None:
        if self._cypher_stores:
            self._cypher_stores.catch_up(self._cypher_content())

    def _cypher_content(self) -> Content:
        from factloom.questions.graph.cypher_target import CypherTarget

        target = self._graph_target()
        assert isinstance(target, CypherTarget)
        return target.content
