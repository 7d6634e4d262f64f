"""The methods for queries in SPARQL, Cypher and GraphQL."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from factloom.errors import Error
from factloom.knowledge_base.ontologies import OntologyMethods
from factloom.knowledge_base.search import SearchMethods
from factloom.knowledge_base.targets import Targets
from factloom.results import QueryResult, WrittenResult
from factloom.stores.graph.export import prefixes
from factloom.stores.record.tables import StoredTable
from factloom.stores.record.totals import predicate_counts
from factloom.stores.rows.view import Reader, RowView
from factloom.tables.schema import Schema
from factloom.telemetry import measured

if TYPE_CHECKING:
    from factloom.stores.cypher.writing import Content


class QueryMethods(SearchMethods, Targets, OntologyMethods):
    def sparql(self, query: str) -> QueryResult:
        """Run a read-only SPARQL 1.1 query on the graph, and return its rows as plain values.

        The ontologies' prefixes and the standard ones are predeclared. A result with more rows than the setting
        `query_rows` is cut there, and marked `truncated`.
        """
        return self._sparql.query(query, prefixes(self._record))

    def sparql_text(
        self,
        query: str,
        media_types: Sequence[str] = ("*/*",),
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
    ) -> WrittenResult:
        """Run a query as `sparql` does, and return its result in a standard format.

        The format is the first of the `media_types` that suits the query: by default SPARQL's JSON, or Turtle.
        `default_graphs` and `named_graphs` choose the dataset by IRI, as in the SPARQL Protocol.
        """
        return self._sparql.written(query, prefixes(self._record), media_types, default_graphs, named_graphs)

    @measured("cypher")
    def cypher(self, query: str, parameters: dict[str, Any] | None = None) -> QueryResult:
        """Run a read-only Cypher query on the graph, and return its rows. It needs the setting `cypher_url`.

        Classes are labels, and a node is returned as its IRI.
        """
        if not self._cypher_stores:
            raise Error(
                "Cypher needs a Cypher store: Neo4j, Memgraph or FalkorDB. Name one in the setting cypher_url, "
                "such as bolt://localhost:7687. `ask` and `sparql` need none."
            )
        return self._cypher_stores.query(query, parameters or {}, self._cypher_content)

    @measured("graphql")
    def graphql(
        self, query: str, variables: Mapping[str, Any] | None = None, operation_name: str | None = None
    ) -> dict[str, Any]:
        """Run a GraphQL query on the tables, and return the standard response, ready for JSON.

        It has `data`; `errors` if the query failed; and `extensions` if a limit that the query did not ask for cut a
        list short.
        """
        from factloom.graphql.api import answer
        from factloom.graphql.filters import MOST_SIMILAR

        def similar(schema: str, field: str, text: str) -> list[tuple[str, float]]:
            return self._similar_values(schema, field, text, MOST_SIMILAR + 1)

        return self._rows.consistently(
            lambda: answer(self._rows.view(), query, variables, operation_name, similar, self.settings.query_rows)
        )

    def graphql_schema(self) -> str:
        """Return the GraphQL schema of the tables, in the schema definition language."""
        from factloom.graphql.api import api_of

        return api_of(self._rows.view()).sdl

    def try_graphql(
        self,
        schemas: Sequence[Schema],
        query: str,
        variables: Mapping[str, Any] | None = None,
        operation_name: str | None = None,
    ) -> dict[str, Any]:
        """Return what `graphql` would if the collection had just these schemas, and no rows."""
        from factloom.graphql.api import answer

        with closing(Reader(self._rows.segments, self.settings)) as reader:
            view = RowView({s.name: StoredTable.empty(s) for s in schemas}, {}, reader, self.settings.base_iri)
            return answer(view, query, variables, operation_name, lambda *sought: [], self.settings.query_rows)

    def vocabulary(self, topic: str | None = None) -> str:
        """Describe the classes, properties and tables as queries spell them, in a page or two for an agent to read.

        With a `topic`, it describes those that bear on it.
        """
        from factloom.graphql.api import api_of
        from factloom.questions.guide import GraphGuide, table_guide

        with self._database.reading():
            graph = GraphGuide(self._record.ontology(), prefixes(self._record), predicate_counts(self._record))
            counts = {name: table.count for name, table in self._record.tables.all().items()}
        selection = self.select(topic) if topic else None
        view = self._rows.view()
        # A topic that matches nothing is better served by the most used terms than by none.
        parts = [graph.text(selection) or graph.text(None)]
        if view.schemas:
            parts.append(table_guide(api_of(view).tables.values(), counts, topic))
        return "\n\n".join(filter(None, parts)) or "Nothing is stored in this collection yet."

    def _refresh_cypher_stores(self) -> None:
        if self._cypher_stores:
            self._cypher_stores.catch_up(self._cypher_content())

    def _cypher_content(self) -> Content:
        from factloom.questions.graph.cypher_target import CypherTarget

        target = self._graph_target()
        assert isinstance(target, CypherTarget)
        return target.content
