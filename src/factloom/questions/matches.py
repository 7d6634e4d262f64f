"""The matches that reach a query's result, found by running further plans on the same target."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from factloom.plans.plan import (
    TESTS,
    Call,
    Column,
    Combination,
    Exists,
    Expression,
    Node,
    Order,
    Pattern,
    Plan,
    Query,
    Ref,
    Rows,
    Subquery,
    Value,
    all_of,
    call,
    column_names,
    parts,
)
from factloom.plans.ranking import ranking_of
from factloom.plans.scope import Scope
from factloom.plans.vocabulary import Vocabulary
from factloom.results import QueryResult

Row = tuple[Any, ...]
_MOST_CONSTANTS = 1000


@dataclass(frozen=True)
class Match:
    pattern: Pattern
    values: Mapping[Ref, Any]
    """Each variable's thing, and the values of the attributes that the result depends on."""


class Matches:
    """`run` takes plans as they are, so a query must already be `settled`.

    It reads at most `most` matches of each pattern. A least or greatest value rests on one match that has it, or with
    `rivals` on all that it was compared with.
    """

    def __init__(
        self, run: Callable[[Query], QueryResult], vocabulary: Vocabulary, most: int, rivals: bool = False
    ) -> None:
        self._run = run
        self._vocabulary = vocabulary
        self._most = most
        self._rivals = rivals

    def of(self, query: Query, wanted: Collection[Row] | None = None) -> Iterator[Match]:
        """Those behind the wanted rows of the query, or behind all its rows."""
        if isinstance(query, Combination):
            rows = self._kept(query, wanted)
            for plan in query.queries[:1] if query.combine == "except" else query.queries:
                yield from self.of(plan, rows)
        elif query.distinct and _is_cut(query):
            yield from self.of(replace(_uncut(query), distinct=False), self._kept(query, wanted))
        elif self._rivals or not (firsts := _firsts(query)):
            yield from self._of_plan(query, wanted)
        elif wanted is None or wanted:
            for first in firsts:
                yield from self.of(first)

    def _of_plan(self, query: Plan, wanted: Collection[Row] | None) -> Iterator[Match]:
        """The plan is run without its grouping, selecting the things and values of each match."""
        scope = Scope(self._vocabulary).inside(query)
        outputs = [column.value for column in query.select]
        body, keys = replace(query, distinct=False), outputs
        if query.is_grouped():
            keys = query.group_keys()
            if wanted is not None or query.having or _is_cut(query):
                groups = self._kept(_selecting(body, [*outputs, *keys]), wanted)
                wanted = dict.fromkeys(row[len(outputs) :] for row in groups)
            body = replace(_uncut(query), distinct=False, group_by=(), having=None, order_by=())
        refs = list(dict.fromkeys(_refs(query, scope)))
        if wanted is not None and not _is_cut(body):
            body = replace(body, where=all_of(body.where, *_narrowing(keys, wanted, scope)), order_by=())
        rows = self._kept(_selecting(body, [*keys, *refs]), wanted)
        found = []
        # Each store has an order of its own, which the citations should not take on.
        for row in rows if body.order_by else sorted(rows, key=repr):
            found.append(dict(zip(refs, row[len(keys) :], strict=False)))
            yield Match(query, found[-1])
        if found or (query.is_grouped() and not keys and wanted != {}):
            yield from self._beneath(query, scope, found)

    def _beneath(self, plan: Plan, scope: Scope, found: Sequence[Mapping[Ref, Any]]) -> Iterator[Match]:
        """The matches of the queries and patterns within a plan, and the values that passed its tests."""
        for node in scope.variables.values():
            if isinstance(node, Rows):
                yield from self.of(node.query, _rows(found, [Ref(node.var, c) for c in column_names(node.query)]))
        used = [part for expression in _expressions(plan) for part in parts(expression)]
        lists = {part.args[-1]: part.args[0] for part in used if isinstance(part, Call) and part.op == "in"}
        for part in dict.fromkeys(used):
            if isinstance(part, Subquery):
                tested = lists.get(part)
                if isinstance(tested, Ref) and found and tested in found[0]:
                    yield from self.of(part.query, _rows(found, [tested]))
                else:
                    yield from self.of(part.query)
            elif isinstance(part, Exists):
                yield from self._within(part.exists, scope, found)
        for test in _tests(plan):
            for ref in scope.many_valued(test):
                yield from self._passing(test, ref, scope, found)

    def _within(self, pattern: Pattern, scope: Scope, found: Sequence[Mapping[Ref, Any]]) -> Iterator[Match]:
        outer = [node for var, node in scope.variables.items() if var in set(_variables(pattern))]
        keys = [ref for node in outer for ref in _own_refs(node)]
        plan = Plan(
            nodes=(*outer, *pattern.nodes),
            links=pattern.links,
            optional=pattern.optional,
            where=pattern.where,
            select=(),
        )
        # A constant column gives a pattern that uses no outer variable something to select.
        wanted = dict.fromkeys(
            (*row, True) for row in _rows(found, keys) if None not in row or any(isinstance(n, Rows) for n in outer)
        )
        return self.of(_selecting(plan, [*keys, Value(True)]), wanted)

    def _passing(self, test: Call, ref: Ref, scope: Scope, found: Sequence[Mapping[Ref, Any]]) -> Iterator[Match]:
        """The values for which a test is true. Where there are none, it rests on all of them."""
        things = dict.fromkeys(row for row in _rows(found, [Ref(ref.var)]) if None not in row)
        narrowing = _narrowing([Ref(ref.var)], things, scope)
        if not narrowing:
            return
        alone = all(part == ref or isinstance(part, Call | Value) for part in parts(test))
        node = scope.variables[ref.var]
        plan = Plan(nodes=(node,), where=narrowing[0], select=())
        rows = self._kept(_selecting(plan, [Ref(ref.var), ref, test if alone else Value(True)]), things)
        passed = {thing for thing, _, outcome in rows if outcome}
        for thing, value, outcome in rows:
            if outcome or thing not in passed:
                yield Match(Pattern(), {Ref(ref.var): thing, ref: value})

    def _kept(self, query: Query, wanted: Collection[Row] | None) -> dict[Row, None]:
        """The rows that start with a wanted one."""
        if wanted is not None and not wanted:
            return {}
        if isinstance(query, Plan) and (query.limit is None or query.limit > self._most):
            query = replace(query, limit=self._most)
        result = self._run(query)
        width = len(next(iter(wanted or ()), ()))
        starts = set(map(_comparable, wanted or ()))
        return dict.fromkeys(row for row in result.rows if wanted is None or _comparable(row[:width]) in starts)


def narrowed(query: Query, rows: Collection[Row], vocabulary: Vocabulary) -> Query:
    """A query with the same rows, which looks them up instead of sorting or counting all the others again."""
    if isinstance(query, Combination) or query.offset or not rows:
        return query
    if not ((ranking := ranking_of(query)) or query.having or query.limit is not None):
        return query
    scope, conditions = Scope(vocabulary).inside(query), []
    for index, key in enumerate(column.value for column in query.select):
        if isinstance(key, Ref) and not (query.is_grouped() and scope.is_many_valued(key)):
            conditions += _narrowing([key], [row[index : index + 1] for row in rows], scope)
    return ranking.among(*conditions) if ranking else replace(query, where=all_of(query.where, *conditions))


def _firsts(plan: Plan) -> list[Plan]:
    """If the plan gives nothing but least and greatest values, for each a plan of one match that has it."""
    if plan.group_by or plan.having or plan.offset or plan.limit == 0:
        return []
    extremes = plan.aggregates()
    has_subquery = any(isinstance(part, Subquery) for part in plan.output_parts())
    if has_subquery or any(extreme.op not in ("min", "max") for extreme in extremes):
        return []
    orders = [Order(extreme.args[0], descending=extreme.op == "max") for extreme in extremes]
    return [replace(_selecting(plan, [order.by]), distinct=False, order_by=(order,), limit=1) for order in orders]


def _comparable(row: Row) -> Row:
    """A combination can widen a value, and a sum of doubles can differ in its last digits from run to run."""
    numbers = (float(f"{cell:.13g}") if isinstance(cell, float | Decimal) else cell for cell in row)
    return tuple(datetime.combine(cell, time()) if type(cell) is date else cell for cell in numbers)


def _is_cut(plan: Plan) -> bool:
    return plan.limit is not None or bool(plan.offset)


def _uncut(plan: Plan) -> Plan:
    return replace(plan, limit=None, offset=0)


def _selecting(plan: Plan, expressions: Sequence[Expression]) -> Plan:
    return replace(plan, select=tuple(Column(f"c{i}", one) for i, one in enumerate(expressions or [Value(True)])))


def _rows(found: Sequence[Mapping[Ref, Any]], refs: Sequence[Ref]) -> dict[Row, None]:
    return dict.fromkeys(tuple(values[ref] for ref in refs) for values in found)


def _narrowing(keys: Sequence[Expression], wanted: Collection[Row], scope: Scope) -> list[Expression]:
    """Conditions that the wanted rows meet, from those of their values that a constant can say exactly."""
    conditions: list[Expression] = []
    for index, key in enumerate(keys):
        values, kind = {row[index] for row in wanted}, scope.kind(key)
        exact = kind in ("entity", "text", "integer", "date") and not isinstance(key, Value) and None not in values
        texts = [] if any(isinstance(value, bytes) for value in values) else sorted(map(str, values))
        if exact and 0 < len(texts) <= _MOST_CONSTANTS and not any(text.startswith("_:") for text in texts):
            conditions.append(call("in", key, *map(Value, texts)))
    return conditions


def _conditions(pattern: Pattern) -> list[Expression]:
    return [part.where for part in (pattern, *pattern.optional) if part.where]


def _expressions(plan: Plan) -> list[Expression]:
    return [*plan.outputs(), *plan.group_by, *_conditions(plan)]


def _tests(plan: Plan) -> list[Call]:
    used = (part for condition in _conditions(plan) for part in parts(condition))
    return list(dict.fromkeys(part for part in used if isinstance(part, Call) and part.op in TESTS))


def _own_refs(node: Node | Rows) -> list[Ref]:
    return [Ref(node.var)] if isinstance(node, Node) else [Ref(node.var, name) for name in column_names(node.query)]


def _refs(plan: Plan, scope: Scope) -> Iterator[Ref]:
    """All that can be selected without repeating a match."""
    tried = {ref for test in _tests(plan) for ref in scope.many_valued(test)}
    yield from (ref for node in scope.variables.values() for ref in _own_refs(node))
    yield from (part for one in (*plan.outputs(), *plan.group_by) for part in parts(one) if isinstance(part, Ref))
    yield from (part for one in _conditions(plan) for part in parts(one) if isinstance(part, Ref) and part not in tried)


def _variables(pattern: Pattern) -> Iterator[str]:
    for one in (pattern, *pattern.optional):
        yield from (var for link in one.links for var in (link.subject, link.object))
    for part in (part for condition in _conditions(pattern) for part in parts(condition)):
        if isinstance(part, Ref):
            yield part.var
        elif isinstance(part, Exists):
            yield from _variables(part.exists)
