"""From a file's cells to a schema's values, as SQL that checks each one and never changes its meaning."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple
from uuid import UUID

from factloom.errors import Error
from factloom.tables.cells.dates import date_format, date_reading, time_reading
from factloom.tables.cells.missing import MISSING
from factloom.tables.cells.numbers import DECIMAL_DIGITS, DECIMAL_PLACES, decimal_mark, number_reading
from factloom.tables.cells.others import READINGS
from factloom.tables.cells.reading import Column, Reading, all_fit
from factloom.tables.mapping import FieldOptions, ReadOptions
from factloom.tables.matching import listed, match_columns
from factloom.tables.raw import RawTable
from factloom.tables.schema import INTEGER_TYPES, NUMBER_TYPES, Field, FieldType, Schema
from factloom.tables.sql import literal, literals, matches, trimmed
from factloom.values.datatypes import decimal_form

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_STORED: dict[FieldType, str] = {
    "text": "VARCHAR", "int": "INTEGER", "varint": "HUGEINT", "float": "DOUBLE",
    "decimal": f"DECIMAL(38, {DECIMAL_PLACES})", "duration": "INTERVAL", "inet": "VARCHAR",
}  # fmt: skip
# Unlike doubles and dates, which may be infinite.
_ALWAYS_SOUND = ("bigint", "boolean", "decimal", "uuid")
_BITS = dict(zip(INTEGER_TYPES, (7, 15, 31, 63, 127), strict=True))


class _Check(NamedTuple):
    test: str
    """SQL to put after the value, such as IS NULL."""
    reason: str
    """SQL for why a row that meets the test is refused, or for NULL if it is not."""
    on_size: bool = False
    """The test is of the value's length."""


@dataclass(frozen=True)
class Conversion:
    field: Field
    value: str
    """SQL over the raw table, of the field's DuckDB type."""
    checks: tuple[_Check, ...]

    @property
    def problem(self) -> str:
        """SQL for the reason to refuse the row, or NULL. It computes the value again, which `typed_rows` does not."""
        return self.problem_of(f"({self.value})")

    def problem_of(self, value: str) -> str:
        size = f"{'octet_length' if self.field.type == 'blob' else 'length'}({value})"
        cases = "".join(f" WHEN {size if c.on_size else value} {c.test} THEN {c.reason}" for c in self.checks)
        return f"CASE{cases} END" if cases else "NULL::VARCHAR"


def duckdb_type(field: Field) -> str:
    return _STORED.get(field.type, field.type.upper())


def python_cell(field: Field, cell: object) -> object:
    """The plain Python value of a fetched cell."""
    if field.type == "decimal" and isinstance(cell, Decimal):
        return Decimal(decimal_form(cell))
    return str(cell) if isinstance(cell, UUID) else cell


def conversions(
    raw: RawTable, schema: Schema, options: ReadOptions, connection: DuckDBPyConnection
) -> list[Conversion]:
    """How each field gets its value from the file, in order. What the user should know is added to `raw.notes`."""
    match = match_columns(raw, schema, options)
    if match.unused:
        raw.note(
            f"The schema {schema.name!r} has no field for these columns, which were not loaded: {listed(match.unused)}."
        )
    converted = []
    for field in schema.fields:
        position = match.positions.get(field.name)
        column = None if position is None else Column(raw, position, connection)
        converted.append(_conversion(field, column, options.of(field.name), schema.requires(field), connection))
    return converted


def typed_rows(raw: RawTable, converted: Sequence[Conversion]) -> str:
    """For a FROM clause: the raw table's columns, the values as v0..vN, and the row's first `problem`, or NULL."""
    values = ", ".join(f"{conversion.value} AS v{number}" for number, conversion in enumerate(converted))
    problems = [conversion.problem_of(f"v{number}") for number, conversion in enumerate(converted)]
    return f"(SELECT *, coalesce({', '.join(problems)}) AS problem FROM (SELECT *, {values} FROM {raw.sql}))"


def reading_of(field: Field, column: Column | None, options: FieldOptions) -> Reading:
    """How the column spells values of the field's type. Raises Ambiguous if the file leaves that open."""
    if field.type in NUMBER_TYPES:
        mark = "."
        if column and column.raw.types.get(column.position, "text") == "text":
            mark = options.decimal_mark or decimal_mark(column, whole=field.type in INTEGER_TYPES)
        return number_reading(field.type, duckdb_type(field), mark)
    if field.type in ("date", "timestamp"):
        form = date_format(column, options.date_format) if column else ""
        return date_reading(field.type, form, column.every_value if column else None)
    return time_reading() if field.type == "time" else READINGS[field.type]


def absent(cell: str, options: FieldOptions) -> str:
    """Whether a cell that should be a number, a date or the like says that there is none."""
    markers = (*MISSING, *(marker.lower() for marker in options.missing))
    return f"coalesce(lower({trimmed(cell)}) IN ({literals(markers)}), true)"


def _conversion(
    field: Field, column: Column | None, options: FieldOptions, is_needed: bool, connection: DuckDBPyConnection
) -> Conversion:
    cell = column.cell if column else "NULL::VARCHAR"
    stored = duckdb_type(field)
    label = literal(f"{field.name}: ")
    shown = f"""{label} || '"' || if(length({cell}) > 60, left({cell}, 57) || '…', coalesce({cell}, '')) || '"'"""
    required = literal(f"{field.name}: a value is required") if is_needed else "NULL"
    checks = [_Check("IS NULL", required)] if is_needed else []
    if field.type == "text":
        value = _text(cell, options)
        if column and (spaced := next((text for text in column.values if "\xa0" in text), None)):
            column.raw.note(f"{column.place(spaced)} has a no-break space. Such spaces are kept as they are.")
    elif column and _is_proved(field, column, options):
        value = f"TRY_CAST({cell} AS {stored})"
    else:
        reading = reading_of(field, column, options)
        value = _typed(field, column, reading, options, _default(field, options, connection))
        wrong = f"{shown} || {_misfit(field, cell, reading)}"
        checks = [_Check("IS NULL", f"CASE WHEN {absent(cell, options)} THEN {required} ELSE {wrong} END")]
    if field.enum:
        members = ", ".join(f"TRY_CAST({literal(member)} AS {stored})" for member in field.enum)
        checks.append(_Check(f"NOT IN ({members})", f"{shown} || {literal(f' is not one of {listed(field.enum)}')}"))
    if field.size and field.type in ("text", "blob"):
        unit = "characters" if field.type == "text" else "bytes"
        checks.append(_Check(f"> {field.size}", f"{shown} || ' is longer than {field.size} {unit}'", on_size=True))
    return Conversion(field, value, tuple(checks))


def _is_proved(field: Field, column: Column, options: FieldOptions) -> bool:
    """Whether every cell is already known to need nothing but a cast."""
    is_plain = not options.missing and options.default is None and not options.date_format and not options.decimal_mark
    declared = column.raw.types.get(column.position)
    proved = declared if declared in _ALWAYS_SOUND else column.sample.proved.get(column.position)
    return is_plain and proved == field.type


def _text(cell: str, options: FieldOptions) -> str:
    value = trimmed(cell) if options.trim else cell
    if options.missing:
        value = f"CASE WHEN {trimmed(cell)} NOT IN ({literals(options.missing)}) THEN {value} END"
    if options.case == "title":
        words = rf"regexp_extract_all(lower({value}), '[\pL\pM\pN''’]+|[^\pL\pM\pN''’]+')"
        value = f"array_to_string(list_transform({words}, lambda w: upper(w[1]) || w[2:]), '')"
    elif options.case:
        value = f"{options.case}({value})"
    value = f"nfc_normalize({value})"
    return value if options.default is None else f"coalesce({value}, {literal(str(options.default))})"


def _typed(field: Field, column: Column | None, reading: Reading, options: FieldOptions, default: str) -> str:
    if column is None:
        return default
    cell, cases = column.cell, ""
    if options.missing:
        cases += f" WHEN {cell} IN ({literals(options.missing)}) THEN {default}"
    if reading.clean:
        cases += f" WHEN {matches(cell, reading.clean)} THEN TRY_CAST({cell} AS {duckdb_type(field)})"
    cases += f" WHEN {absent(cell, options)} THEN {default}"
    # A small file is quicker to load than the SQL for other spellings is to plan, and mostly needs none.
    values = column.every_value
    if reading.clean and values is not None and all_fit(reading.clean, values):
        return f"CASE{cases} ELSE TRY_CAST({trimmed(cell)} AS {duckdb_type(field)}) END"
    return f"CASE{cases} ELSE {reading.spelt(trimmed(cell))} END"


def _default(field: Field, options: FieldOptions, connection: DuckDBPyConnection) -> str:
    if options.default is None:
        return f"NULL::{duckdb_type(field)}"
    reading = reading_of(field, None, options)
    value = reading.spelt(literal(str(options.default)))
    if connection.execute(f"SELECT {value} IS NULL").fetchall()[0][0]:
        raise Error(
            f"The default {options.default!r} of {field.name!r} is not {reading.expected}. Correct the mapping."
        )
    return value


def _misfit(field: Field, cell: str, reading: Reading) -> str:
    """SQL for what is wrong with a cell that gave no value."""
    wrong = literal(f" is not {reading.expected}")
    if field.type == "decimal":
        digits = r"[-+]?(?:\d{27}.*|\d*[.,]\d{13,})"
        beyond = f" has over {DECIMAL_DIGITS} digits or {DECIMAL_PLACES} decimals, which a decimal cannot hold"
    elif field.type in INTEGER_TYPES:
        digits = r"[-+]?\d+"
        beyond = f" is outside the range of {field.type}, {-(2 ** _BITS[field.type])} to {2 ** _BITS[field.type] - 1}"
    else:
        return wrong
    return f"if({matches(trimmed(cell), digits)}, {literal(beyond)}, {wrong})"
