"""The graph as the target of questions, where a Cypher store can run them. Citations still come from the record."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from factloom.errors import TimedOut
from factloom.plans.cypher.rendering import render_cypher
from factloom.plans.cypher.terms import Unsayable
from factloom.plans.plan import AGGREGATES, Call, Link, Node, Query, Ref, column_names
from factloom.plans.scope import Scope
from factloom.plans.vocabulary import Kind
from factloom.plans.walking import every
from factloom.questions.graph.cypher_content import CypherContent
from factloom.questions.graph.overview import Overview
from factloom.questions.graph.target import GraphTarget
from factloom.questions.settling import settled
from factloom.results import QueryResult
from factloom.settings import Settings
from factloom.stores.cypher.routing import EMBEDDED
from factloom.stores.cypher.server import Refused, Unusable
from factloom.stores.cypher.stores import CypherStores
from factloom.stores.graph.sparql import Sparql
from factloom.stores.record.record import Record

_ARITHMETIC = {"+", "-", "*", "/", "sum", "avg", "round"}
_CYPHER = re.compile(r"\s*(MATCH|OPTIONAL|UNWIND|RETURN|CALL|MERGE)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class StoreResult(QueryResult):
    """Rows from a Cypher store."""

    query: str = ""
    store: str = ""


class CypherTarget(GraphTarget):
    def __init__(
        self,
        overview: Overview,
        version: str,
        record: Record,
        sparql: Sparql,
        settings: Settings,
        stores: CypherStores,
        graph: Callable[[], Path],
    ) -> None:
        super().__init__(overview, version, record, sparql, settings.query_rows)
        self.content = CypherContent(overview, self.vocabulary, version, graph, settings.language)
        self._stores = stores

    def run(self, query: Query) -> QueryResult:
        kind, router = kind_of(query), self._stores.router
        for name in self._stores.order(kind, self.content):
            if name == EMBEDDED:
                break
            with suppress(Unusable, Refused, Unsayable, TimedOut), router.watching(name, kind):
                return self._run_on(name, settled(query), kind)
        with router.watching(EMBEDDED, kind), router.timing(EMBEDDED, kind):
            return super().run(query)

    def run_text(self, query: str) -> QueryResult:
        """A model that is asked for SPARQL sometimes writes Cypher."""
        if not _CYPHER.match(query):
            return super().run_text(query)
        result = self._stores.query(query, {}, lambda: self.content)
        return StoreResult(result.columns, result.rows, result.truncated, query)

    def _run_on(self, name: str, query: Query, kind: str) -> StoreResult:
        index, attributes = self._stores.indexes[name], self._attributes(query)
        forms = {self._overview.layout.properties[id].form for id in attributes}
        if "number" in forms and any(call.op in _ARITHMETIC for call in every(Call, query)):
            raise Unsayable("exact arithmetic on decimals")
        server = index.server
        within = index.space if server.shares_database else None
        cypher = render_cypher(query, self.vocabulary, dialect=server.dialect, within=within)
        mark = index.catch_up(self.content, patience=0)
        if not attributes.isdisjoint(mark.inexact):
            raise Unsayable("a value that the store cannot hold")
        with self._stores.router.timing(name, kind):
            result = index.read(mark, cypher.text, cypher.parameters, confined=True)
        if result.truncated and len(result.rows) < self._most_rows:
            raise Unsayable("so many rows")
        kinds = Scope(self.vocabulary).column_kinds(query)
        columns = column_names(query)
        rows = [tuple(_typed(v, kinds[c], forms) for c, v in zip(columns, row, strict=True)) for row in result.rows]
        shown = render_cypher(query, self.vocabulary, dialect=server.dialect, inline=True).text
        return StoreResult(columns, rows, result.truncated, shown, name)

    def _attributes(self, query: Query) -> set[str]:
        classes = {None, *(node.of for node in every(Node, query))}
        names = {ref.attribute for ref in every(Ref, query) if ref.attribute}
        return {found.id for name in names for of in classes if (found := self.vocabulary.attribute(name, of))}


def kind_of(query: Query) -> str:
    """Stores differ most in how they do these."""
    if any(link.transitive for link in every(Link, query)):
        return "path"
    if any(call.op in AGGREGATES for call in every(Call, query)):
        return "aggregate"
    if any(node.iri for node in every(Node, query)):
        return "look_up"
    return "join" if any(every(Link, query)) else "scan"


def _typed(value: object, kind: Kind, forms: Collection[str]) -> object:
    """As the embedded graph gives it."""
    if isinstance(value, float) and kind == "integer" and value.is_integer():
        if abs(value) >= 1e15:
            raise Unsayable("so large a sum")
        return int(value)
    if isinstance(value, float) and "double" not in forms:
        return Decimal(repr(value).removesuffix(".0"))
    return value
