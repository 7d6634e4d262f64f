"""The methods for fuzzy search."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from factloom.errors import Error
from factloom.knowledge_base.core import Core
from factloom.search.match import Match

if TYPE_CHECKING:
    from factloom.search.graph import Kind
    from factloom.search.query import Sought
    from factloom.stores.rows.view import RowView

_MOST_TEXTS = 10_000


class SearchMethods(Core):
    def find(
        self,
        text: Sought,
        schema: str | None = None,
        index: str | None = None,
        where: Mapping[str, Any] | None = None,
        limit: int = 10,
    ) -> list[Match]:
        """Search fuzzily for a text or a vector, and return the nearest values with their rows, best first.

        `schema` keeps the search to one table; without it, entities and the ontology's terms are searched too. `index`
        keeps it to one index: a field's name, "entity" or "term". `where` is a GraphQL filter on the rows, which
        applies before the `limit`.
        """
        return self.find_all([text], schema, index, where, limit)[0]

    def find_all(
        self,
        texts: Iterable[Sought],
        schema: str | None = None,
        index: str | None = None,
        where: Mapping[str, Any] | None = None,
        limit: int = 10,
    ) -> list[list[Match]]:
        """Search for each text as `find` does, in less time than one by one."""
        if isinstance(texts, str):
            raise Error("find_all takes a list of texts. For one text, use find.")

        def passing(view: RowView, schema: str) -> str:
            from factloom.graphql.api import passing_rows_sql

            return passing_rows_sql(view, schema, where or {}, self._similar_values)

        sought = list(texts)
        return self._rows.consistently(
            lambda: self._finder.find(sought, schema, index, passing if where else None, limit)
        )

    def embed(self, texts: list[str]) -> list[list[float]]:
        """Return a vector for each text, from the model that `find` uses."""
        from factloom.models.embedder import open_embedder

        if isinstance(texts, str):
            raise Error("embed takes a list of texts. Put a single text in a list too.")
        if len(texts) > _MOST_TEXTS:
            raise Error(f"That is {len(texts):,} texts, and the limit is {_MOST_TEXTS:,}. Send them in parts.")
        vectors = open_embedder(self.settings).embed([text.encode(errors="replace").decode() for text in texts])
        return [vector.tolist() for vector in vectors]

    def _look_up(
        self,
        texts: Sequence[str],
        fields: Sequence[tuple[str, str]] = (),
        kinds: Sequence[Kind] = (),
        limit: int = 5,
        meaning: bool = True,
    ) -> list[list[Match]]:
        """Matches without their rows: among the values of (schema, field) pairs, and the names of entities or terms.

        A field with no fuzzy index is searched by spelling alone, as all are without `meaning`, which loads no model.
        """
        return self._finder.look_up(texts, fields, kinds, limit, meaning)

    def _similar_values(self, schema: str, field: str, text: str, limit: int = 100) -> list[tuple[str, float]]:
        return [(match.text, match.score) for match in self._look_up([text], [(schema, field)], limit=limit)[0]]
