"""What the variables at one place in a plan stand for, and so what kind of value each expression has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from factloom.plans.constants import own_kind
from factloom.plans.plan import TESTS, Call, Exists, Expression, Node, Pattern, Plan, Query, Ref, Rows, Value
from factloom.plans.signatures import SIGNATURES
from factloom.plans.vocabulary import Attribute, Kind, Vocabulary


@dataclass(frozen=True)
class Scope:
    """A variable, attribute or column that it does not know has the kind "any", so a faulty plan can be checked."""

    vocabulary: Vocabulary
    variables: Mapping[str, Node | Rows] = field(default_factory=dict)
    _row_kinds: Mapping[str, Mapping[str, Kind]] = field(default_factory=dict)

    def inside(self, pattern: Pattern) -> Scope:
        """With the variables of the pattern and of its optional parts."""
        nodes = {node.var: node for part in (pattern, *pattern.optional) for node in part.nodes}
        kinds = {var: self.column_kinds(node.query) for var, node in nodes.items() if isinstance(node, Rows)}
        return Scope(self.vocabulary, {**self.variables, **nodes}, {**self._row_kinds, **kinds})

    def attribute(self, ref: Ref) -> Attribute | None:
        """The attribute that a Ref names. It is None for a thing itself, and for a column of `Rows`."""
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

    def operand_kind(self, call: Call) -> Kind:
        """The kind as which the call's values are read."""
        takes = SIGNATURES[call.op].takes
        return self._common_kind(call.values()) if takes == "any" else takes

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
            return SIGNATURES[expression.op].gives or self._common_kind(expression.values())
        if isinstance(expression, Exists):
            return "boolean"
        return next(iter(self.column_kinds(expression.query).values()), "any")

    def _common_kind(self, expressions: Sequence[Expression]) -> Kind:
        """The kind in which values meet. Constants, which can be read as several kinds, decide only when alone."""
        kinds = [self.kind(expression) for expression in expressions]
        deciding = [kind for kind, value in zip(kinds, expressions, strict=True) if not isinstance(value, Value)]
        first: Kind = next((kind for kind in deciding or kinds if kind != "any"), "any")
        return "number" if first == "integer" and "number" in kinds else first

    def _ref_kind(self, ref: Ref) -> Kind:
        if ref.attribute is None:
            return "entity"
        if attribute := self.attribute(ref):
            return attribute.kind
        return self._row_kinds.get(ref.var, {}).get(ref.attribute, "any")
