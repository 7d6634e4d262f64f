"""A rendered SELECT, and the tables that it is written for and run on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from factloom.plans.constants import Constant
from factloom.plans.sql.terms import Sql
from factloom.tables.schema import Field, Schema

_DECIMAL = Field("", "decimal")

# For some fields, the values that a row must have one of to play any part in a query.
Pins = Callable[[], Mapping[str, Sequence[Constant]]]


class Tables(Protocol):
    """One state of the stored rows. Beside its fields' columns, each table has those of `own_columns`."""

    @property
    def schemas(self) -> Mapping[str, Schema]: ...
    def table(self, schema: str, pins: Pins | None = None) -> str: ...
    def column(self, schema: str, field: str) -> str: ...
    def execute(self, sql: str) -> list[tuple[Any, ...]]: ...


@dataclass(frozen=True)
class Statement:
    sql: str
    columns: tuple[Sql, ...]

    def run(self, tables: Tables) -> list[tuple[Any, ...]]:
        """The rows, in plain Python values."""
        from factloom.tables.columns import python_cell

        rows = tables.execute(self.sql)
        fields = [_converted_as(column) for column in self.columns]
        if not any(fields):
            return rows
        return [tuple(python_cell(f, cell) if f else cell for f, cell in zip(fields, row, strict=True)) for row in rows]


def _converted_as(column: Sql) -> Field | None:
    """The field as whose cells the column's are converted, if DuckDB does not give plain values for it."""
    # A sum or a product is no field's value, but has a decimal's trailing zeros all the same.
    if column.type in ("decimal", "number"):
        return _DECIMAL
    return column.field if column.type == "uuid" else None
