"""One field of a request that reads a table, as one plan. The fields nested in it get plans of their own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from factloom.errors import Error, did_you_mean
from factloom.graphql.filters import Filters, Similar, given
from factloom.graphql.scalars import TO_JSON
from factloom.graphql.selections import Selection
from factloom.graphql.tables import MEASURES, Reference, Table, TableColumn
from factloom.plans.plan import Call, Column, Exists, Expression, Node, Order, Plan, Ref, Value, call, parts
from factloom.tables.schema import FieldType

ROW = "row"
Gives = Literal["rows", "aggregate", "groups"]


@dataclass(frozen=True)
class Cell:
    """One of the plan's columns."""

    index: int
    to_json: Callable[[Any], object] | None = None
    source: str = ""
    """The name of the field, if it shows the row's source."""


@dataclass(frozen=True)
class Nested:
    key: Cell
    reference: Reference
    selection: Selection
    gives: Gives


# What goes under each key of a result.
Layout = Mapping[str, "Cell | Nested | Layout"]


class Compiled:
    """A field's `plan`, which has no limit yet, and the `layout` of its results. `via` leads to it from its parent.

    GraphQL's own validation has done the work of `check`.
    """

    def __init__(
        self, table: Table, selection: Selection, gives: Gives, similar: Similar, via: Reference | None
    ) -> None:
        self._table = table
        self._columns: dict[Expression, int] = {}
        self.filters = Filters(similar)
        arguments = selection.arguments
        self._keys = [_ref(table.value_names[name]) for name in arguments.get("by", ())]
        self.parent_key = _join_key(via.theirs, via) if via else None
        self.parent_cell = self._join_cell(via.theirs, via) if via else None
        where = self.filters.condition(table, ROW, arguments.get("where", {}))
        if gives == "rows":
            self.layout = self._row(selection.children)
            order, keys = self._row_order(arguments, where), []
        else:
            self.layout = self._summary(selection.children)
            self._cell(call("count"), "bigint")  # It makes the plan aggregate, whatever else is asked for.
            order = self._group_order(arguments)
            keys = [self.parent_key] if self.parent_key else self._keys
        columns = tuple(Column(str(index), value) for value, index in self._columns.items())
        self.plan = Plan(
            nodes=(Node(ROW, table.schema.name),),
            where=where,
            select=columns or (Column("0", Ref(ROW)),),
            group_by=tuple(keys),
            having=Call("and", tuple(self._having(arguments["having"]))) if "having" in arguments else None,
            order_by=tuple(order),
            offset=arguments.get("offset", 0),
        )

    def _cell(self, value: Expression, type: FieldType, source: str = "") -> Cell:
        return Cell(self._columns.setdefault(value, len(self._columns)), TO_JSON.get(type), source)

    def _join_cell(self, column: TableColumn, reference: Reference) -> Cell:
        return self._cell(_join_key(column, reference), "text" if reference.as_text else column.type)

    def _row(self, children: Sequence[Selection]) -> Layout:
        table = self._table
        layout: dict[str, Cell | Nested] = {}
        for child in children:
            if column := table.columns.get(child.name):
                layout[child.key] = self._cell(_ref(column), column.type, column.name if column.is_source else "")
            elif reference := table.references.get(child.name) or table.summaries.get(child.name):
                gives: Gives = "rows" if child.name in table.references else "aggregate"
                layout[child.key] = Nested(self._join_cell(reference.own, reference), reference, child, gives)
            else:
                layout[child.key] = self._type_name(child)
        return layout

    def _summary(self, children: Sequence[Selection], measure: str = "") -> Layout:
        layout: dict[str, Cell | Layout] = {}
        for child in children:
            if child.name == "__typename":
                layout[child.key] = self._type_name(child)
            elif measure:
                layout[child.key] = self._cell(*self._measured(measure, child.name))
            elif child.name == "count":
                layout[child.key] = self._cell(call("count"), "bigint")
            else:
                layout[child.key] = self._summary(child.children, child.name)
        return layout

    def _type_name(self, selection: Selection) -> Cell:
        return self._cell(Value(selection.parent_type), "text")

    def _measured(self, name: str, field: str) -> tuple[Expression, FieldType]:
        measure, column = MEASURES[name], self._table.columns[field]
        if (type := measure.type_of(column)) is None:
            raise Error(f"The field {field} has no {name}.")
        if measure.op is None and _ref(column) not in self._keys:
            raise Error(f"{field} is not a key of these groups. Add it to `by`, or ask for its min or max.")
        return call(measure.op, _ref(column)) if measure.op else _ref(column), type

    def _having(self, having: Mapping[str, Any]) -> Iterator[Expression]:
        for name, entry in given(having):
            if name == "count":
                yield self.filters.tests(call("count"), entry, None)
            else:
                yield from (self.filters.tests(self._measured(name, f)[0], tests, None) for f, tests in given(entry))

    def _row_order(self, arguments: Mapping[str, Any], where: Expression) -> list[Order]:
        asked = [pair for entry in arguments.get("order", ()) for pair in entry.items()]
        if "order_by" in arguments:
            asked.insert(0, (arguments["order_by"], arguments.get("direction")))
        order = [Order(_ref(self._ordered_by(name)), direction == "DESC") for name, direction in asked]
        order = order or list(self.filters.best_first(ROW))
        # Rows come as they were loaded unless a sort or a join moves them, and then a first page needs no full scan.
        moved = order or self.parent_key or any(map(_may_join, parts(where)))
        return [*order, Order(Ref(ROW))] if moved else []

    def _ordered_by(self, name: str) -> TableColumn:
        columns = {key: column for key, column in self._table.columns.items() if not column.is_source}
        found = columns.get(name) or next((c for c in columns.values() if name and c.attribute.field == name), None)
        if found is None:
            hint = did_you_mean(name, columns) or " To order by several, write `order: [{a: ASC}, {b: DESC}]`."
            raise Error(f"{self._table.name} has no field {name!r} to order by.{hint}")
        return found

    def _group_order(self, arguments: Mapping[str, Any]) -> list[Order]:
        order = []
        for name, entry in (pair for item in arguments.get("order", ()) for pair in item.items()):
            if name == "count":
                order.append(Order(call("count"), entry == "DESC"))
            else:
                order += [Order(self._measured(name, field)[0], way == "DESC") for field, way in entry.items()]
        return [*order, *map(Order, self._keys)]


def _may_join(part: Expression) -> bool:
    return isinstance(part, Exists) or (isinstance(part, Call) and part.op == "in")


def _ref(column: TableColumn) -> Expression:
    return Ref(ROW, column.attribute.id)


def _join_key(column: TableColumn, reference: Reference) -> Expression:
    return call("text", _ref(column)) if reference.as_text else _ref(column)
