"""Whole queries, each as one SELECT."""

from functools import partial
from itertools import count

from factloom.plans import from_schemas
from factloom.plans.constants import read_constant
from factloom.plans.plan import (
    COMPARISONS,
    Call,
    Combination,
    Exists,
    Expression,
    Link,
    Node,
    Pattern,
    Plan,
    Query,
    Ref,
    Rows,
    Value,
    column_names,
    conjuncts,
)
from factloom.plans.scope import Scope
from factloom.plans.sql.shortcuts import constant_tests, pinned_values, with_plain_counts
from factloom.plans.sql.statement import Pins, Statement, Tables
from factloom.plans.sql.terms import Sql, among, joinable, literal, operation
from factloom.plans.vocabulary import Kind, Relation, Vocabulary
from factloom.tables.own_columns import CONFIDENCE, END, LINE, ROW_ID, SOURCE, START
from factloom.tables.schema import Field
from factloom.tables.sql import identifier

_OWN_COLUMNS = {
    from_schemas.SOURCE.id: SOURCE,
    from_schemas.LINE.id: LINE,
    from_schemas.CONFIDENCE.id: CONFIDENCE,
    from_schemas.START.id: START,
    from_schemas.END.id: END,
}


def render_sql(
    query: Query,
    vocabulary: Vocabulary,
    tables: Tables,
    *,
    most_rows: int | None = None,
    per: Expression | None = None,
    to_show: bool = False,
) -> Statement:
    """The SELECT for a checked plan.

    With `per`, the plan's limit and offset apply to each set of rows that share that value.
    A statement `to_show` has the schemas' own names, and would run on tables that had those.
    """
    statement = _Renderer(vocabulary, tables, to_show).query(query, per)
    if most_rows is None:
        return statement
    return Statement(f"SELECT * FROM ({statement.sql}) LIMIT {most_rows:d}", statement.columns)


class _Renderer:
    """In what runs, tables, variables and columns all have generated names, so no name of a user's is part of it."""

    def __init__(self, vocabulary: Vocabulary, tables: Tables, to_show: bool) -> None:
        self._to_show = to_show
        self._row_id = "rowid" if to_show else ROW_ID
        self._vocabulary = vocabulary
        self._tables = tables
        self._numbers = count()
        self._aliases: dict[str, str] = {}
        self._row_columns: dict[int, tuple[Sql, ...]] = {}

    def query(self, query: Query, per: Expression | None = None) -> Statement:
        if isinstance(query, Combination):
            parts = [self.query(part) for part in query.queries]
            return Statement(f" {query.combine.upper()} ".join(f"({part.sql})" for part in parts), parts[0].columns)
        query = with_plain_counts(query)
        scope = Scope(self._vocabulary).inside(query)
        matches = self._matches(query, scope)
        columns = tuple(self._expression(column.value, scope) for column in query.select)
        listed = ", ".join(f"{column.text} AS o{index}" for index, column in enumerate(columns))
        clauses = [f"SELECT {'DISTINCT ' * query.distinct}{listed} {matches}"]
        if query.is_grouped():
            keys = (self._expression(key, scope).text for key in query.group_keys())
            clauses.append(f"GROUP BY {', '.join(keys) or '()'}")
        if query.having:
            clauses.append(f"HAVING {self._expression(query.having, scope, 'boolean').text}")
        return Statement(" ".join([*clauses, self._order_and_cut(query, scope, per)]).rstrip(), columns)

    def _order_and_cut(self, plan: Plan, scope: Scope, per: Expression | None) -> str:
        keys = ", ".join(
            f"{self._expression(order.by, scope).text}{' DESC' * order.descending} NULLS LAST"
            for order in plan.order_by
        )
        ordering = f"ORDER BY {keys}" if keys else ""
        if per is None:
            limit = "" if plan.limit is None else f" LIMIT {plan.limit:d}"
            offset = f" OFFSET {plan.offset:d}" if plan.offset else ""
            return ordering + limit + offset
        last = 2**63 - 1 if plan.limit is None else plan.offset + plan.limit
        window = f"PARTITION BY {self._expression(per, scope).text} {ordering}"
        return f"QUALIFY row_number() OVER ({window}) BETWEEN {plan.offset + 1:d} AND {last:d} {ordering}"

    def _matches(self, pattern: Pattern, scope: Scope) -> str:
        sources, conditions = self._joined(pattern, scope)
        for part in pattern.optional:
            its_sources, its_links = self._joined(part, scope)
            joined = f"({' CROSS JOIN '.join(its_sources)})" if len(its_sources) > 1 else its_sources[0]
            on = " AND ".join([*its_links, *self._where(part, scope)]) or "TRUE"
            sources[-1] += f" LEFT JOIN {joined} ON {on}"
        conditions += self._where(pattern, scope)
        where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
        return f"FROM {' CROSS JOIN '.join(sources)}{where}"

    def _where(self, pattern: Pattern, scope: Scope) -> list[str]:
        """The pattern's conditions, without those that `_source` has tested."""
        made = [self._indexed_test(node, pattern, scope) for node in pattern.nodes if isinstance(node, Node)]
        left = (test for test in conjuncts(pattern.where) if not any(test is other for other in made))
        return [self._expression(test, scope, "boolean").text for test in left]

    def _joined(self, pattern: Pattern, scope: Scope) -> tuple[list[str], list[str]]:
        """What a pattern's FROM lists, and the conditions of its links."""
        sources = [self._source(node, pattern, scope) for node in pattern.nodes]
        conditions = []
        for link in pattern.links:
            relation = self._vocabulary.relations[link.relation]
            subject, object = self._alias(link.subject), self._alias(link.object)
            if _is_recursive(link, relation):
                paths = f"p{next(self._numbers)}"
                sources.append(f"({self._paths(relation)}) {paths}")
                conditions.append(
                    f"{paths}.subject = {subject}.{self._row_id} AND {paths}.object = {object}.{self._row_id}"
                )
            else:
                conditions.append(self._refers(relation, subject, object))
        return sources or [f"(SELECT 1) p{next(self._numbers)}"], conditions

    def _source(self, node: Node | Rows, pattern: Pattern, scope: Scope) -> str:
        alias = self._alias(node.var)
        if isinstance(node, Rows):
            statement = self.query(node.query)
            self._row_columns[id(node)] = statement.columns
            return f"({statement.sql}) {alias}"
        table = f"{self._table(node.of or '', partial(pinned_values, node, pattern, scope))} {alias}"
        if (test := self._indexed_test(node, pattern, scope)) is None:
            return table
        # DuckDB uses an index only for a scan with no other filter, and OFFSET 0 keeps the others out.
        return f"(SELECT * FROM {table} WHERE {self._expression(test, scope).text} OFFSET 0) {alias}"

    def _table(self, schema: str, pins: Pins | None = None) -> str:
        return identifier(schema) if self._to_show else self._tables.table(schema, pins)

    def _indexed_test(self, node: Node, pattern: Pattern, scope: Scope) -> Expression | None:
        """A test of an indexed field against constants, if there is anything to keep it apart from.

        It is that of the earliest index, as the key comes first.
        """
        conditions = conjuncts(pattern.where)
        is_alone = isinstance(pattern, Plan) and len(conditions) == len(pattern.nodes) == 1 and not pattern.order_by
        if is_alone or self._to_show:
            return None
        tests = {attribute.field: test for attribute, test in constant_tests(node, conditions, scope)}
        indexes = self._tables.schemas[node.of or ""].exact_indexes
        return next((tests[index[0]] for index in indexes if index[0] in tests), None)

    def _refers(self, relation: Relation, subject: str, object: str) -> str:
        (table,), (target,) = relation.domain[0], relation.range[0]
        ends = self._column(subject, table, relation.field), self._column(object, target, relation.target_field)
        plain = ends[0].field and ends[1].field and joinable(ends[0].field, ends[1].field)
        return " = ".join(end.text if plain else end.as_text() for end in ends)

    def _paths(self, relation: Relation) -> str:
        table = self._table(min(relation.domain[0]))
        return (
            f"WITH RECURSIVE steps AS (SELECT a.{self._row_id} AS subject, b.{self._row_id} AS object "
            f"FROM {table} a JOIN {table} b ON {self._refers(relation, 'a', 'b')}), "
            "paths AS (SELECT * FROM steps UNION "
            "SELECT paths.subject, steps.object FROM paths JOIN steps ON paths.object = steps.subject) FROM paths"
        )

    def _expression(self, expression: Expression, scope: Scope, kind: Kind = "any", meets: Field | None = None) -> Sql:
        if isinstance(expression, Value):
            text = literal(read_constant(expression, kind), meets)
            return Sql(text, scope.kind(expression) if kind in ("any", "integer", "number") else kind, meets)
        if isinstance(expression, Ref):
            return self._ref(expression, scope)
        if isinstance(expression, Call):
            return self._call(expression, scope)
        if isinstance(expression, Exists):
            matches = self._matches(expression.exists, scope.inside(expression.exists))
            return Sql(f"EXISTS (SELECT 1 {matches})", "boolean")
        statement = self.query(expression.query)
        return Sql(f"({statement.sql})", statement.columns[0].kind, statement.columns[0].field)

    def _ref(self, ref: Ref, scope: Scope) -> Sql:
        alias, node = self._alias(ref.var), scope.variables[ref.var]
        if isinstance(node, Rows):
            index = column_names(node.query).index(ref.attribute or "")
            column = self._row_columns[id(node)][index]
            return Sql(f"{alias}.o{index}", column.kind, column.field)
        if (attribute := scope.attribute(ref)) is None:
            return Sql(f"{alias}.{self._row_id}", "entity")
        if attribute.built_in:
            return Sql(f"{alias}.{_OWN_COLUMNS[attribute.id]}", attribute.kind)
        return self._column(alias, node.of or "", attribute.field)

    def _column(self, alias: str, table: str, name: str) -> Sql:
        field = self._tables.schemas[table].field(name)
        column = identifier(name) if self._to_show else self._tables.column(table, name)
        return Sql(f"{alias}.{column}", from_schemas.KINDS[field.type], field)

    def _call(self, call: Call, scope: Scope) -> Sql:
        if call.op == "in":
            return Sql(self._in(call, scope), "boolean")
        values, kind = call.values(), scope.operand_kind(call)
        # Constants are written last, in the type of the field that they are compared with.
        written = [None if isinstance(value, Value) else self._expression(value, scope) for value in values]
        meets = next((sql.field for sql in written if sql), None) if call.op in COMPARISONS else None
        arguments = [sql or self._expression(v, scope, kind, meets) for sql, v in zip(written, values, strict=True)]
        if kind == "text" and len({argument.type for argument in arguments}) > 1:
            arguments = [Sql(argument.as_text(), "text") for argument in arguments]
        if call.op == "if":
            arguments.insert(0, self._expression(call.args[0], scope, "boolean"))
        field = arguments[0].field if call.op in ("min", "max") else None
        return Sql(operation(call.op, arguments), scope.kind(call), field)

    def _in(self, call: Call, scope: Scope) -> str:
        tested, *listed = call.args
        if query := call.listed_query():
            statement = self.query(query)
            sql = self._expression(tested, scope, statement.columns[0].kind, statement.columns[0].field)
            return f"({sql.text} IN (SELECT o0 FROM ({statement.sql}) WHERE o0 IS NOT NULL))"
        sql = self._expression(tested, scope)
        constants = (read_constant(value, sql.kind) for value in listed if isinstance(value, Value))
        return among(sql, [constant for constant in constants if constant is not None])

    def _alias(self, var: str) -> str:
        return self._aliases.setdefault(var, f"t{len(self._aliases)}")


def _is_recursive(link: Link, relation: Relation) -> bool:
    return link.transitive and relation.domain == relation.range
