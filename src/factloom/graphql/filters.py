"""A filter, whose types graphql-core has checked, as a condition of a plan."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from factloom.errors import Error
from factloom.graphql.tables import Reference, Table, TableColumn
from factloom.plans.plan import Call, Exists, Expression, Link, Node, Operator, Order, Pattern, Ref, Value, call

# The stored values of a schema's field that are like a text, with their scores, best first.
Similar = Callable[[str, str, str], Sequence[tuple[str, float]]]
MOST_SIMILAR = 100
_MOST_REFERENCES = 100

OPERATORS: dict[str, Operator] = {
    "eq": "=",
    "not": "!=",
    "gt": ">",
    "gte": ">=",
    "lt": "<",
    "lte": "<=",
    "contains": "contains",
    "startsWith": "starts_with",
    "endsWith": "ends_with",
}


@dataclass
class Filters:
    """Compiles the filters of one field of a request."""

    similar: Similar
    found: list[tuple[Expression, list[Value]]] = field(default_factory=list)
    """What each `similar` found."""
    cut_off: bool = False
    _references: int = 0

    def condition(self, table: Table, var: str, where: Mapping[str, Any]) -> Expression:
        return Call("and", tuple(self._entry(table, var, name, test) for name, test in given(where)))

    def tests(self, tested: Expression, tests: Mapping[str, Any], of: tuple[Table, TableColumn] | None) -> Expression:
        """All the tests of one value. `of` is its table and column, unless it is an aggregate."""
        fold = bool(tests.get("ignore_case"))
        asked = ((name, operand) for name, operand in given(tests) if name != "ignore_case")
        return Call("and", tuple(self._test(tested, name, operand, fold, of) for name, operand in asked))

    def best_first(self, var: str) -> Iterator[Order]:
        """The order that puts the values most like a `similar` text first."""
        for tested, values in self.found:
            if isinstance(tested, Ref) and tested.var == var and len(values) > 1:
                ranks = (call("if", call("=", tested, value), Value(n), Value(None)) for n, value in enumerate(values))
                yield Order(call("coalesce", *ranks))

    def _entry(self, table: Table, var: str, name: str, test: Any) -> Expression:
        if column := table.columns.get(name):
            return self.tests(Ref(var, column.attribute.id), test, (table, column))
        if reference := table.references.get(name):
            return self._any(reference, var, test)
        if table.logic[name] == "not":
            return call("not", self.condition(table, var, test))
        return Call("and" if table.logic[name] == "and" else "or", tuple(self.condition(table, var, t) for t in test))

    def _any(self, reference: Reference, var: str, where: Mapping[str, Any]) -> Expression:
        self._references += 1
        if self._references > _MOST_REFERENCES:
            raise Error(f"A filter follows more than {_MOST_REFERENCES} references. Put `or` or `in` inside one.")
        other = f"{var}'"
        subject, object = (other, var) if reference.backwards else (var, other)
        nodes, links = (Node(other, reference.target.schema.name),), (Link(subject, reference.relation.id, object),)
        return Exists(Pattern(nodes=nodes, links=links, where=self.condition(reference.target, other, where)))

    def _test(
        self, tested: Expression, name: str, operand: Any, fold: bool, of: tuple[Table, TableColumn] | None
    ) -> Expression:
        if name == "is_null":
            return call("is_null", tested) if operand else call("not", call("is_null", tested))
        if name == "similar":
            return self._similar(tested, operand, of)
        if name in OPERATORS:
            operands = (tested, Value(operand))
            return Call(OPERATORS[name], tuple(call("lower", x) for x in operands) if fold else operands)
        if fold:
            among = Call("or", tuple(self._test(tested, "eq", value, fold, of) for value in operand))
        else:
            among = call("in", tested, *map(Value, operand))
        return among if name == "in" else call("not", among)

    def _similar(self, tested: Expression, text: str, of: tuple[Table, TableColumn] | None) -> Expression:
        if of is None or of[1].type != "text":
            raise Error("`similar` can be used only in `where`, on a text field.")
        table, column = of
        found = self.similar(table.schema.name, column.attribute.field, text)
        self.cut_off |= len(found) > MOST_SIMILAR
        values = [Value(value) for value, _ in found[:MOST_SIMILAR]]
        self.found.append((tested, values))
        return call("in", tested, *values)


def given(entries: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A filter's entries. A null is refused: it would let every row through, and may mean those with no value."""
    for name, value in entries.items():
        if value is None:
            raise Error(f"`{name}` is null in a filter. Leave it out, or use `is_null: true` to find missing values.")
        yield name, value
