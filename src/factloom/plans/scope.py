"""What the variables at one place in a plan stand for, and so what kind of value each expression has."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from factloom.plans.constants import own_kind
from factloom.plans.plan import TESTS, Call, Exists, Expression, Node, Pattern, Plan, Query, Ref, Rows, Value
from factloom.plans.signatures import SIGNATURES
from factloom.plans.vocabulary import Attribute, Kind, Vocabulary

_RESULTS: dict[str, Kind] = {
    **dict.fromkeys([*TESTS, "and", "or", "not"], "boolean"),
    **dict.fromkeys(["count", "count_distinct", "length", "year", "month", "day", "days_between"], "integer"),
    **dict.fromkeys(["/", "avg", "number"], "number"),
    **dict.fromkeys(["lower", "concat", "text"], "text"),
}


@dataclass(frozen=True)
class Scope:
    """What it does not know has the kind "any"."""

    vocabulary: Vocabulary
    variables: Mapping[str, Node | Rows] = field(default_factory=dict)
    _row_kinds: Mapping[str, Mapping[str, Kind]] = field(default_factory=dict)

    def inside(self, pattern: Pattern) -> Scope:
        """With the variables of the pattern and of its optional parts."""
        nodes = {node.var: node for part in (pattern, *pattern.optional) for node in part.nodes}
        kinds = {var: self.column_kinds(node.query) for var, node in nodes.items() if isinstance(node, Rows)}
        return Scope(self.vocabulary, {**self.variables, **nodes}, {**self._row_kinds, **kinds})

    def attribute(self, ref: Ref) -> Attribute | None:
        """None for a thing itself, and for a column of `Rows`."""
        node = self.variables.get(ref.var)
        return self.vocabulary.attribute(ref.attribute, node.of) if isinstance(node, Node) and ref.attribute else None

    def is_many_valued(self, ref: Ref) -> bool:
        attribute = self.attribute(ref)
        return bool(attribute and not attribute.single)

    def many_valued(self, test: Call) -> list[Ref]:
        """The attributes of which any value will do for this test. A test inside it has its own."""
        found = []
        for argument in test.args:
            if isinstance(argument, Ref) and self.is_many_valued(argument):
                found.append(argument)
            elif isinstance(argument, Call) and argument.op not in TESTS:
                found += self.many_valued(argument)
        return list(dict.fromkeys(found))

    def operands(self, call: Call) -> tuple[tuple[Expression, ...], Kind]:
        """The arguments but for the condition of an `if`, and the kind as which they are read."""
        takes, values = SIGNATURES[call.op].takes, call.args[call.op == "if" :]
        return values, self.common_kind(values) if takes == "any" else takes

    def column_kinds(self, query: Query) -> dict[str, Kind]:
        if not isinstance(query, Plan):
            return self.column_kinds(query.queries[0]) if query.queries else {}
        scope = Scope(self.vocabulary).inside(query)
        return {column.name: scope.kind(column.value) for column in query.select}

    def kind(self, expression: Expression) -> Kind:
        if isinstance(expression, Value):
            return own_kind(expression)
        if isinstance(expression, Ref):
            return self._ref_kind(expression)
        if isinstance(expression, Call):
            values = expression.args[expression.op == "if" :]
            return _RESULTS.get(expression.op) or self.common_kind(values)
        if isinstance(expression, Exists):
            return "boolean"
        return next(iter(self.column_kinds(expression.query).values()), "any")

    def common_kind(self, expressions: Iterable[Expression]) -> Kind:
        """The kind in which values meet, and as which the constants among them are read."""
        given = [(isinstance(expression, Value), self.kind(expression)) for expression in expressions]
        kinds = [kind for constant, kind in given if not constant] or [kind for _, kind in given]
        first: Kind = next((kind for kind in kinds if kind != "any"), "any")
        return "number" if first == "integer" and any(kind == "number" for _, kind in given) else first

    def _ref_kind(self, ref: Ref) -> Kind:
        if ref.attribute is None:
            return "entity"
        if attribute := self.attribute(ref):
            return attribute.kind
        return self._row_kinds.get(ref.var, {}).get(ref.attribute, "any")
