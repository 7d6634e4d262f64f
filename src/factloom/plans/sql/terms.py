"""Values and operators in DuckDB's SQL. Constants are written as literals, which DuckDB runs sooner than parameters."""

import json
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from unicodedata import normalize
from uuid import UUID

from factloom.errors import Error
from factloom.plans.constants import Constant
from factloom.plans.plan import COMPARISONS
from factloom.plans.vocabulary import Kind
from factloom.tables import sql
from factloom.tables.cells.numbers import DECIMAL_PLACES
from factloom.tables.schema import NUMBER_TYPES, Field
from factloom.values.datatypes import decimal_form

_MOST_DIGITS = 38
_MOST_LITERALS = 32
_MOMENTS = {date: "DATE", datetime: "TIMESTAMP", time: "TIME"}
_FORMS = {
    "is_null": "({} IS NULL)",
    "not": "(NOT {})",
    "if": "CASE WHEN {} THEN {} ELSE {} END",
    "days_between": "date_diff('day', {}, {})",
    "count_distinct": "count(DISTINCT {})",
    "number": "list_filter([TRY_CAST({} AS DOUBLE)], lambda n: isfinite(n))[1]",
}
_JOINTS = {"and": " AND ", "or": " OR ", "concat": " || "} | {op: f" {op} " for op in (*COMPARISONS, "+", "-", "*")}
_ON_TEXT = {"contains", "starts_with", "ends_with", "lower", "length", "concat", "text"}


@dataclass(frozen=True)
class Sql:
    """An expression, and what is known of its values."""

    text: str
    kind: Kind
    field: Field | None = None
    """The field whose values it has, if it has them unchanged."""

    @property
    def type(self) -> str:
        return self.field.type if self.field else self.kind

    def as_text(self) -> str:
        if self.type == "blob":
            return f"to_base64({self.text})"
        return self.text if self.type == "text" else f"CAST({self.text} AS VARCHAR)"


def literal(constant: Constant, meets: Field | None = None) -> str:
    """A constant, of the field's type where it can be: DuckDB uses no index on a column that it has to convert."""
    if constant is None:
        return "NULL"
    if isinstance(constant, bool):
        return str(constant).upper()
    if isinstance(constant, str):
        return _text(constant, meets)
    if isinstance(constant, Decimal):
        return _number(constant, meets)
    if isinstance(constant, timedelta):
        return f"to_microseconds({constant // timedelta(microseconds=1)})"
    return f"{_MOMENTS[type(constant)]} '{constant.isoformat()}'"


def among(tested: Sql, constants: Sequence[Constant]) -> str:
    """The test of whether a value is one of the constants."""
    if not constants:
        return "FALSE"
    listed = _as_json(tested, constants) if len(constants) > _MOST_LITERALS else None
    listed = listed or ", ".join(literal(constant, tested.field) for constant in constants)
    return f"({tested.text} IN ({listed}))"


def _as_json(tested: Sql, constants: Sequence[Constant]) -> str | None:
    """DuckDB takes some 50 microseconds to plan each literal, so a long list of keys goes as one piece of JSON."""
    keys: Sequence[object]
    if tested.kind == "integer":
        keys = [int(n) for n in constants if isinstance(n, Decimal) and abs(n) < 2**63 and n == int(n)]
    elif tested.type == "text":
        keys = [as_stored(text, tested.field) for text in constants if isinstance(text, str)]
    else:
        return None
    if len(keys) < len(constants):
        return None
    type = "BIGINT" if tested.kind == "integer" else "VARCHAR"
    return f"""SELECT unnest(from_json({literal(json.dumps(keys))}, '["{type}"]'))"""


def operation(op: str, arguments: Sequence[Sql]) -> str:
    texts = [argument.as_text() if op in _ON_TEXT else argument.text for argument in arguments]
    if op in ("+", "-", "*", "abs"):
        # DuckDB works in the column's own width, in which 100 + 100 may not fit.
        texts = [f"CAST({a.text} AS HUGEINT)" if a.kind == "integer" else a.text for a in arguments]
    if op == "*" and sum(argument.kind != "integer" for argument in arguments) > 1:
        # Decimal places add up in a product, until no digit is left before the point.
        texts = [f"CAST({text} AS DOUBLE)" for text in texts]
    if not texts:
        return {"and": "TRUE", "or": "FALSE", "count": "count(*)"}[op]
    if op == "/":
        return f"(CAST({texts[0]} AS DOUBLE){''.join(f' / nullif({text}, 0)' for text in texts[1:])})"
    if op in _JOINTS or op == "text":
        return f"({_JOINTS.get(op, '').join(texts)})"
    return _FORMS[op].format(*texts) if op in _FORMS else f"{op}({', '.join(texts)})"


def as_stored(text: str, field: Field | None) -> str:
    """Text is stored composed, and addresses in lower case."""
    return normalize("NFC", text.lower() if field and field.type == "inet" else text)


def joinable(first: Field, second: Field) -> bool:
    """Whether a reference compares their values as they are. If not, it compares them as text."""
    return first.type == second.type or (first.type in NUMBER_TYPES and second.type in NUMBER_TYPES)


def _text(text: str, meets: Field | None) -> str:
    try:
        if meets and meets.type == "uuid":
            return f"UUID '{UUID(text)}'"
        if meets and meets.type == "blob":
            return f"unhex('{b64decode(text, validate=True).hex()}')"
    except ValueError:
        raise Error(f"{text!r:.60} is not {'a UUID' if meets and meets.type == 'uuid' else 'Base64'}.") from None
    return sql.literal(as_stored(text, meets))


def _number(number: Decimal, meets: Field | None) -> str:
    digits = decimal_form(number)
    whole, _, places = digits.lstrip("-").partition(".")
    room = _MOST_DIGITS - (DECIMAL_PLACES if places or (meets and meets.type == "decimal") else 0)
    if (meets and meets.type in ("float", "double")) or len(whole) > room or len(places) > DECIMAL_PLACES:
        return f"CAST('{number}' AS DOUBLE)"
    return f"({digits})" if number < 0 else digits
