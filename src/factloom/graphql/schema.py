"""The GraphQL schema. It has no resolvers: a request is compiled to plans."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from graphql import (
    GraphQLArgument,
    GraphQLBoolean,
    GraphQLDefaultInput,
    GraphQLEnumType,
    GraphQLField,
    GraphQLInputField,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLNamedType,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLScalarType,
    GraphQLSchema,
    GraphQLString,
)

from factloom.graphql.compiling import Gives
from factloom.graphql.scalars import INT, SCALARS
from factloom.graphql.tables import MEASURES, Measure, Table
from factloom.plans.vocabulary import unique_name

DEFAULT_LIMIT = 100
T = TypeVar("T", bound=GraphQLNamedType)


@dataclass(frozen=True)
class Root:
    table: Table
    gives: Gives


def roots(tables: Mapping[str, Table]) -> dict[str, Root]:
    """The top fields of a query, by name: three for each table."""
    taken = {table.name for table in tables.values()}
    found = {}
    for table in tables.values():
        found[table.name] = Root(table, "rows")
        found[unique_name(f"{table.name}_aggregate", taken)] = Root(table, "aggregate")
        found[unique_name(f"{table.name}_groups", taken)] = Root(table, "groups")
    return found


def _list_of(type: Any) -> GraphQLList[Any]:
    return GraphQLList(GraphQLNonNull(type))


def _input_fields(types: Mapping[str, Any]) -> dict[str, GraphQLInputField]:
    return {name: GraphQLInputField(type) for name, type in types.items()}


@cache
def _scalar_filter(scalar: GraphQLScalarType) -> GraphQLInputObjectType:
    order = () if scalar is GraphQLBoolean else ("gt", "gte", "lt", "lte")
    fields = _input_fields(
        dict.fromkeys(("eq", "not", *order), scalar)
        | dict.fromkeys(("in", "not_in"), _list_of(scalar))
        | {"is_null": GraphQLBoolean}
    )
    if scalar is GraphQLString:
        fields |= _input_fields(dict.fromkeys(("contains", "startsWith", "endsWith"), scalar))
        fields["ignore_case"] = GraphQLInputField(GraphQLBoolean, description="For the other tests of this filter.")
        fields["similar"] = GraphQLInputField(scalar, description="The values that a fuzzy search for this finds.")
    return GraphQLInputObjectType(f"{scalar.name}Filter", fields, "All must hold. A null passes only is_null.")


_DIRECTION = GraphQLEnumType("SortDirection", {"ASC": "ASC", "DESC": "DESC"}, description="Nulls come last in both.")
_PAGING = {
    "limit": GraphQLArgument(INT, description="0 means no limit.", default=GraphQLDefaultInput(DEFAULT_LIMIT)),
    "offset": GraphQLArgument(INT),
}


class SchemaBuilder:
    """Types refer to each other in circles, so each is made once, and its fields only when they are asked for."""

    def __init__(self, found: Mapping[str, Root]) -> None:
        self._roots = found
        self._types: dict[tuple[Table, str], Any] = {}
        scalars = (scalar.name + end for scalar in SCALARS.values() for end in ("", "Filter"))
        self._taken = {"Query", _DIRECTION.name, *scalars}

    def schema(self) -> GraphQLSchema:
        makers = {"rows": self._rows, "aggregate": self._aggregate, "groups": self._groups}
        fields = {name: makers[root.gives](root.table) for name, root in self._roots.items()}
        return GraphQLSchema(GraphQLObjectType("Query", fields), assume_valid=True)

    def filter(self, table: Table) -> GraphQLInputObjectType:
        def fields() -> dict[str, GraphQLInputField]:
            own = self.filter(table)
            return _input_fields(
                {name: _scalar_filter(SCALARS[c.type]) for name, c in table.columns.items() if not c.is_source}
                | {name: self.filter(reference.target) for name, reference in table.references.items()}
                | {name: own if op == "not" else _list_of(own) for name, op in table.logic.items()}
            )

        return self._named(table, "Filter", lambda name: GraphQLInputObjectType(name, fields))

    def _named(self, table: Table, suffix: str, make: Callable[[str], T]) -> T:
        if (table, suffix) not in self._types:
            self._types[table, suffix] = make(unique_name(table.name.capitalize() + suffix, self._taken))
        found: T = self._types[table, suffix]
        return found

    def _rows(self, table: Table) -> GraphQLField:
        arguments = {
            "where": GraphQLArgument(self.filter(table)),
            "order_by": GraphQLArgument(GraphQLString, description="One field's name. `order` takes several."),
            "direction": GraphQLArgument(_DIRECTION, description="Of order_by."),
            "order": GraphQLArgument(_list_of(self._order(table))),
        }
        rows = GraphQLNonNull(_list_of(self._row(table)))
        return GraphQLField(rows, arguments | _PAGING, description=table.schema.description or None)

    def _row(self, table: Table) -> GraphQLObjectType:
        def fields() -> dict[str, GraphQLField]:
            found = {}
            for name, column in table.columns.items():
                scalar = SCALARS[column.type]
                type = GraphQLNonNull(scalar) if column.required else scalar
                found[name] = GraphQLField(type, description=column.description or None)
            for name, reference in table.references.items():
                target = reference.target
                found[name] = GraphQLField(self._row(target)) if reference.to_one else self._rows(target)
            return found | {name: self._aggregate(reference.target) for name, reference in table.summaries.items()}

        description = f"A row of {table.schema.name!r}."
        return self._named(table, "Type", lambda name: GraphQLObjectType(name, fields, description=description))

    def _order(self, table: Table) -> GraphQLInputObjectType:
        fields = _input_fields({name: _DIRECTION for name, column in table.columns.items() if not column.is_source})
        return self._named(table, "Order", lambda name: GraphQLInputObjectType(name, fields, is_one_of=True))

    def _aggregate(self, table: Table) -> GraphQLField:
        type = self._named(table, "Aggregate", lambda name: GraphQLObjectType(name, self._measures(table, keyed=False)))
        return GraphQLField(GraphQLNonNull(type), {"where": GraphQLArgument(self.filter(table))})

    def _groups(self, table: Table) -> GraphQLField:
        measures = {name: measure for name, measure in MEASURES.items() if _scalars(table, measure)}
        tests = {"count": _scalar_filter(INT)} | {name: self._measure_filter(table, m) for name, m in measures.items()}
        keys = _input_fields({"count": _DIRECTION} | dict.fromkeys(measures, self._order(table)))
        by = self._named(table, "Field", lambda name: GraphQLEnumType(name, {v: v for v in table.value_names}))
        having = self._named(table, "GroupFilter", lambda name: GraphQLInputObjectType(name, _input_fields(tests)))
        order = self._named(table, "GroupOrder", lambda name: GraphQLInputObjectType(name, keys, is_one_of=True))
        group = self._named(table, "Group", lambda name: GraphQLObjectType(name, self._measures(table, keyed=True)))
        arguments = {
            "by": GraphQLArgument(GraphQLNonNull(_list_of(by))),
            "where": GraphQLArgument(self.filter(table)),
            "having": GraphQLArgument(having),
            "order": GraphQLArgument(_list_of(order)),
        }
        return GraphQLField(GraphQLNonNull(_list_of(group)), arguments | _PAGING)

    def _measures(self, table: Table, keyed: bool) -> dict[str, GraphQLField]:
        return {"count": GraphQLField(GraphQLNonNull(INT), description="How many rows there are.")} | {
            name: GraphQLField(GraphQLNonNull(self._measure(table, measure)), description=measure.description)
            for name, measure in MEASURES.items()
            if (keyed or measure.op) and _scalars(table, measure)
        }

    def _measure(self, table: Table, measure: Measure) -> GraphQLObjectType:
        def make(name: str) -> GraphQLObjectType:
            return GraphQLObjectType(name, {key: GraphQLField(s) for key, s in _scalars(table, measure).items()})

        return self._named(table, measure.family, make)

    def _measure_filter(self, table: Table, measure: Measure) -> GraphQLInputObjectType:
        def make(name: str) -> GraphQLInputObjectType:
            filters = {key: _scalar_filter(scalar) for key, scalar in _scalars(table, measure).items()}
            return GraphQLInputObjectType(name, _input_fields(filters))

        return self._named(table, f"{measure.family}Filter", make)


def _scalars(table: Table, measure: Measure) -> dict[str, GraphQLScalarType]:
    return {name: SCALARS[type] for name, column in table.columns.items() if (type := measure.type_of(column))}
