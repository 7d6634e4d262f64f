"""The tables as the target of questions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from hashlib import sha256
from operator import itemgetter

from duckdb import InterruptException

from factloom.errors import Error, TimedOut
from factloom.plans.from_schemas import from_schemas
from factloom.plans.plan import Call, Column, Node, Order, Plan, Query, Ref, call, column_names
from factloom.plans.sql.rendering import render_sql
from factloom.plans.vocabulary import Vocabulary
from factloom.questions.matches import Matches, Row, narrowed
from factloom.questions.settling import settled
from factloom.questions.targets import Cited
from factloom.results import Evidence, QueryResult
from factloom.stores.citations import Citations
from factloom.stores.record.record import Record
from factloom.stores.rows.view import RowView
from factloom.tables.columns import python_cell
from factloom.tables.own_columns import END, LINE, ROW_ID, SOURCE, START

_MOST_MATCHES = 1000


class TableTarget:
    """One state of the tables."""

    language = "sql"
    languages = ("sql", "graphql")

    def __init__(self, view: RowView, record: Record, most_rows: int) -> None:
        self.view = view
        self.version = sha256(repr([(name, view.version(name)) for name in view.schemas]).encode()).hexdigest()[:16]
        self._record = record
        self._most_rows = most_rows
        self._commonest = cache(self._read_commonest)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return from_schemas(self.view.schemas.values())

    def render(self, query: Query, language: str | None = None) -> str:
        if language in (None, "sql"):
            return render_sql(settled(query), self.vocabulary, self.view, to_show=True).sql
        raise Error(f"A question about tables can be written in sql or graphql, not in {language!r}.")

    def run(self, query: Query) -> QueryResult:
        return self._run(settled(query))

    def citations(self, query: Query, limit: int, rows: Collection[Row] = ()) -> Cited:
        matches = Matches(self._run, self.vocabulary, max(limit, _MOST_MATCHES))
        used: dict[tuple[str, int], None] = {}
        for match in matches.of(settled(narrowed(query, rows, self.vocabulary))):
            for node in (node for part in (match.pattern, *match.pattern.optional) for node in part.nodes):
                if isinstance(node, Node) and node.of and (id := match.values[Ref(node.var)]) is not None:
                    used[node.of, id] = None
            if len(used) >= limit:
                break
        listed = list(used)[:limit]
        by_table = defaultdict(list)
        for table, id in listed:
            by_table[table].append(id)
        with self._record.database.reading():
            evidence = {table: dict(self._evidence(table, ids)) for table, ids in by_table.items()}
        return Cited([evidence[table][id] for table, id in listed])

    def labels(self, iris: Iterable[str]) -> dict[str, str]:
        return {}

    def samples(self, attribute: str, limit: int) -> list[object]:
        return self._commonest(attribute, limit)

    def _run(self, query: Query) -> QueryResult:
        try:
            rows = render_sql(query, self.vocabulary, self.view, most_rows=self._most_rows + 1).run(self.view)
        except Error as error:
            if isinstance(error.__cause__, InterruptException):
                raise TimedOut(str(error)) from None
            raise
        return QueryResult(column_names(query), rows[: self._most_rows], len(rows) > self._most_rows)

    def _read_commonest(self, attribute: str, limit: int) -> list[object]:
        domain, value = self.vocabulary.attributes[attribute].domain, Ref("row", attribute)
        if not domain:
            return []
        plan = Plan(
            nodes=(Node("row", min(domain[0])),),
            where=call("not", call("is_null", value)),
            select=(Column("value", value),),
            group_by=(value,),
            order_by=(Order(Call("count"), descending=True),),
            limit=limit,
        )
        return [row[0] for row in self.run(plan).rows]

    def _evidence(self, table: str, ids: Collection[int]) -> Iterator[tuple[int, Evidence]]:
        """Each row's id and evidence. A table's text is not kept, so a row from one is quoted by its cells."""
        fields, citations = self.view.schemas[table].fields, Citations(self._record)
        columns = ", ".join(self.view.column(table, field.name) for field in fields)
        sql = (
            f"SELECT {ROW_ID}, {SOURCE}, {LINE}, {START}, {END}, {columns} FROM {self.view.table(table)} "
            f"WHERE {ROW_ID} IN ({', '.join(map(str, ids))})"
        )
        # In the order of their sources, so that each document is read once.
        for id, source, line, start, end, *cells in sorted(self.view.execute(sql), key=itemgetter(1)):
            if start is None:
                named = ((f.name, python_cell(f, cell)) for f, cell in zip(fields, cells, strict=True))
                quote = "; ".join(f"{name}: {value}" for name, value in named if value is not None)
                yield id, Evidence(self.view.source_name(source), 0, 0, quote, line=line)
            else:
                yield id, citations.span(source, start, end)
