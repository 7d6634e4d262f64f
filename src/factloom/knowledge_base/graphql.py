"""The methods for GraphQL."""

from collections.abc import Mapping
from typing import Any

from factloom.knowledge_base.search import SearchMethods
from factloom.telemetry import measured


class GraphqlMethods(SearchMethods):
    @measured("graphql")
    def graphql(
        self, query: str, variables: Mapping[str, Any] | None = None, operation_name: str | None = None
    ) -> dict[str, Any]:
        """Query the tables. The answer is ready for JSON: `data`, with `errors` if the query failed, and with
        `extensions` if a limit that it did not ask for cut a list short."""
        from factloom.graphql.api import answer
        from factloom.graphql.filters import MOST_SIMILAR

        def similar(schema: str, field: str, text: str) -> list[tuple[str, float]]:
            return self._similar_values(schema, field, text, MOST_SIMILAR + 1)

        return self._rows.consistently(
            lambda: answer(self._rows.view(), query, variables, operation_name, similar, self.settings.query_rows)
        )

    def graphql_schema(self) -> str:
        """The GraphQL schema of the tables, in the schema definition language."""
        from factloom.graphql.api import api_of

        return api_of(self._rows.view()).sdl
