"""A checked plan as a GraphQL request, where GraphQL can say it.

It can say what starts from one table and follows references: to single rows anywhere, and to many inside `Exists`.
Only that table's fields can be ordered by, grouped by and aggregated, and nothing can be calculated.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from graphql import Undefined, coerce_input_value, parse, print_ast

from factloom.graphql.api import Api
from factloom.graphql.compiling import Gives
from factloom.graphql.filters import OPERATORS
from factloom.graphql.tables import MEASURES, Table, TableColumn
from factloom.plans.constants import read_constant
from factloom.plans.plan import Call, Exists, Expression, Node, Pattern, Plan, Query, Ref, Value, conjuncts, parts
from factloom.plans.vocabulary import Kind

Json = dict[str, Any]
Path = tuple[str, ...]

_TESTS = {op: name for name, op in OPERATORS.items()}
_MEASURES = {measure.op: name for name, measure in MEASURES.items()}
_MIRRORED = {"=": "eq", "!=": "not", "<": "gt", "<=": "gte", ">": "lt", ">=": "lte"}


@dataclass(frozen=True)
class GraphqlRequest:
    query: str
    variables: Json
    schemas: tuple[str, ...]
    """The names of those that it reads."""


class _Unsayable(Exception):
    """GraphQL cannot say the plan, at least from the table that was tried as its root."""


def render_graphql(query: Query, api: Api) -> GraphqlRequest | None:
    """None if GraphQL cannot say the query."""
    if not isinstance(query, Plan) or query.limit == 0:
        return None
    for root in query.nodes:
        try:
            return _Renderer(api).request(query, root.var)
        except _Unsayable:
            continue
    return None


class _Renderer:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._tables: dict[str, Table] = {}
        self._read: dict[str, None] = {}

    def request(self, plan: Plan, root: str) -> GraphqlRequest:
        paths, where = self._pattern(plan, root, to_one=True)
        outputs = [column.value for column in plan.select]
        grouped = plan.is_grouped()
        gives: Gives
        if grouped:
            keys = plan.group_keys()
            gives = "groups" if keys else "aggregate"
        else:
            keys = outputs if plan.distinct else []
            gives = "groups" if keys else "rows"
        if (grouped and plan.distinct) or (gives == "aggregate" and (plan.having or plan.offset)):
            raise _Unsayable
        if gives == "rows":
            shown = [path for output in outputs for path in self._row_paths(output, paths)]
            order: list[Path] = [(self._column(key.by, root).name,) for key in plan.order_by]
        else:
            shown = [self._measure(output, root) for output in outputs]
            order = [self._measure(key.by, root) for key in plan.order_by]
        having: Json = {}
        for test in conjuncts(plan.having):
            tested, entry = self._test(test, root)
            _merge(having, _nested(self._measure(tested, root), entry))
        ways = ("DESC" if key.descending else "ASC" for key in plan.order_by)
        names = {column.name: name for name, column in self._tables[root].value_names.items()}
        values: Json = {
            "by": [names.get(self._column(key, root).name) for key in keys],
            "where": where,
            "having": having,
        }
        paging = []
        if gives != "aggregate":
            values["order"] = list(map(_nested, order, ways))
            paging.append(f"limit: {plan.limit or 0}")
            if plan.offset:
                paging.append(f"offset: {plan.offset}")
        return self._written(self._tables[root], gives, {k: v for k, v in values.items() if v}, paging, shown)

    def _written(
        self, table: Table, gives: Gives, values: Json, paging: list[str], shown: list[Path]
    ) -> GraphqlRequest:
        name = next(name for name, root in self._api.roots.items() if root.table is table and root.gives == gives)
        assert self._api.schema.query_type
        types = {key: argument.type for key, argument in self._api.schema.query_type.fields[name].args.items()}
        if any(coerce_input_value(value, types[key]) is Undefined for key, value in values.items()):
            raise _Unsayable
        declared = ", ".join(f"${key}: {types[key]}" for key in values)
        arguments = ", ".join([*(f"{key}: ${key}" for key in values), *paging])
        text = f"query {declared and f'({declared})'} {{ {name} {arguments and f'({arguments})'} {_selection(shown)} }}"
        return GraphqlRequest(print_ast(parse(text)), values, tuple(self._read))

    def _pattern(self, pattern: Pattern, root: str, to_one: bool) -> tuple[dict[str, Path], Json]:
        """The references that lead from the root to each variable, and the root's filter."""
        for node in pattern.nodes:
            if not isinstance(node, Node) or pattern.optional:
                raise _Unsayable
            self._tables[node.var] = self._api.tables[node.of or ""]
            self._read[node.of or ""] = None
        steps = self._tree(pattern, root, to_one)
        filters: dict[str, list[Json]] = {var: [] for var in (root, *steps)}
        for test in conjuncts(pattern.where):
            used = _variables(test)
            if len(used) != 1 or not used <= filters.keys():
                raise _Unsayable
            [var] = used
            filters[var].append(self._condition(test, var))
        for var, (parent, name) in reversed(steps.items()):
            filters[parent].append({name: self._all(filters[var], var)})
        paths: dict[str, Path] = {root: ()}
        for var, (parent, name) in steps.items():
            paths[var] = (*paths[parent], name)
        return paths, self._all(filters[root], root)

    def _tree(self, pattern: Pattern, root: str, to_one: bool) -> dict[str, tuple[str, str]]:
        """Each variable's parent, and the parent's reference to it. Parents come first."""
        steps: dict[str, tuple[str, str]] = {}
        reached = [root]
        for parent in reached:
            for link in pattern.links:
                other = link.subject if link.object == parent else link.object
                if parent in (link.subject, link.object) and other not in reached and not link.transitive:
                    for name, reference in self._tables[parent].references.items():
                        is_it = (reference.relation.id, reference.backwards) == (link.relation, link.object == parent)
                        if is_it and (reference.to_one or not to_one):
                            steps[other] = parent, name
                            reached.append(other)
        if len(steps) != len(pattern.links) or set(reached) != {root, *(node.var for node in pattern.nodes)}:
            raise _Unsayable
        return steps

    def _all(self, filters: list[Json], var: str) -> Json:
        merged = {key: entry for part in filters for key, entry in part.items()}
        return merged if len(merged) == sum(map(len, filters)) else {self._logic("and", var): filters}

    def _logic(self, op: str, var: str) -> str:
        return next(name for name, meaning in self._tables[var].logic.items() if meaning == op)

    def _condition(self, condition: Expression, var: str) -> Json:
        if isinstance(condition, Exists):
            return self._pattern(condition.exists, var, to_one=False)[1]
        if isinstance(condition, Call) and condition.op in ("and", "or", "not"):
            filters = [self._condition(argument, var) for argument in condition.args]
            return {self._logic(condition.op, var): filters[0] if condition.op == "not" else filters}
        tested, entry = self._test(condition, var)
        return {self._column(tested, var).name: entry}

    def _test(self, test: Expression, var: str) -> tuple[Expression, Json]:
        """What is tested, and its filter."""
        if not (isinstance(test, Call) and test.op in (*_TESTS, "in", "is_null")):
            raise _Unsayable
        tested, *operands = test.args
        name = _TESTS.get(test.op, test.op)
        if isinstance(tested, Value) and test.op in _MIRRORED:
            tested, operands, name = operands[0], [tested], _MIRRORED[test.op]
        entry: Json = {}
        if (lowered := _inside_lower(tested)) is not tested:
            if any(isinstance(x, Value) and x.value != str(x.value).lower() for x in operands):
                raise _Unsayable
            tested, operands, entry = lowered, list(map(_inside_lower, operands)), {"ignore_case": True}
        kind = self._column(tested, var).attribute.kind if isinstance(tested, Ref) else "any"
        values = [_constant(operand, kind) for operand in operands]
        if name == "is_null":
            return tested, {name: True} | entry
        return tested, {name: values if name == "in" else values[0]} | entry

    def _column(self, ref: Expression, var: str) -> TableColumn:
        table = self._tables[var]
        if isinstance(ref, Ref) and ref.var == var and ref.attribute:
            attribute = self._api.vocabulary.attribute(ref.attribute, table.schema.name)
            for column in table.columns.values():
                if column.attribute is attribute and not column.is_source:
                    return column
        raise _Unsayable

    def _row_paths(self, output: Expression, paths: Mapping[str, Path]) -> list[Path]:
        """A row itself is shown by all its fields."""
        if not isinstance(output, Ref):
            raise _Unsayable
        every_column = self._tables[output.var].value_names.values()
        columns = [self._column(output, output.var)] if output.attribute else every_column
        return [(*paths[output.var], column.name) for column in columns]

    def _measure(self, output: Expression, var: str) -> Path:
        if output in (Call("count"), Call("count", (Ref(var),)), Call("count_distinct", (Ref(var),))):
            return ("count",)
        op, of = (output.op, output.args[0]) if isinstance(output, Call) and output.args else (None, output)
        name = next((name for known, name in _MEASURES.items() if known == op), "")
        column = self._column(of, var)
        if not (name and MEASURES[name].type_of(column)):
            raise _Unsayable
        return name, column.name


def _variables(condition: Expression) -> set[str]:
    """The variables that a condition uses and does not itself introduce."""
    used = set()
    for part in parts(condition):
        if isinstance(part, Ref):
            used.add(part.var)
        elif isinstance(part, Exists):
            linked = {var for link in part.exists.links for var in (link.subject, link.object)}
            used |= linked - {node.var for node in part.exists.nodes}
    return used


def _inside_lower(expression: Expression) -> Expression:
    return expression.args[0] if isinstance(expression, Call) and expression.op == "lower" else expression


def _constant(operand: Expression, kind: Kind) -> object:
    if not isinstance(operand, Value) or operand.value is None:
        raise _Unsayable
    if isinstance(read := read_constant(operand, kind), Decimal):
        return int(read) if read == int(read) else float(read)
    return read if isinstance(read, bool) else operand.value


def _nested(path: Path, value: object) -> Json:
    return {path[0]: _nested(path[1:], value) if path[1:] else value}


def _merge(into: Json, more: Json) -> None:
    for key, value in more.items():
        if key not in into:
            into[key] = value
        elif isinstance(value, dict) and "ignore_case" not in value | into[key]:
            _merge(into[key], value)
        else:
            raise _Unsayable


def _selection(paths: Iterable[Path]) -> str:
    rests: dict[str, list[Path]] = {}
    for name, *rest in paths:
        rests.setdefault(name, []).extend([tuple(rest)] if rest else [])
    return f"{{ {' '.join(f'{name} {_selection(rest)}' if rest else name for name, rest in rests.items())} }}"
