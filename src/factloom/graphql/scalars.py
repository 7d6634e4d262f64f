"""The GraphQL type of each kind of field, and the JSON of its values."""

from base64 import b64encode
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from math import isfinite
from typing import Any

from graphql import (
    FloatValueNode,
    GraphQLBoolean,
    GraphQLError,
    GraphQLFloat,
    GraphQLScalarType,
    GraphQLString,
    IntValueNode,
    StringValueNode,
    ValueNode,
    print_ast,
)

from factloom.errors import Error
from factloom.plans.constants import read_constant
from factloom.plans.plan import Value
from factloom.plans.vocabulary import Kind
from factloom.tables.schema import INTEGER_TYPES, FieldType
from factloom.values.datatypes import Duration, decimal_form, duration_form

_MOST_DIGITS = 300


def _whole(value: object) -> int:
    if isinstance(value, bool) or not (isinstance(value, int) or (isinstance(value, float) and value.is_integer())):
        raise GraphQLError(f"Int cannot represent non-integer value: {value!r:.60}")
    if abs(value) >= 10**_MOST_DIGITS:
        raise GraphQLError(f"Int cannot have more than {_MOST_DIGITS} digits.")
    return int(value)


def _whole_literal(node: ValueNode) -> int:
    if not isinstance(node, IntValueNode):
        raise GraphQLError(f"Int cannot represent non-integer value: {print_ast(node):.60}", node)
    return _whole(int(node.value[: _MOST_DIGITS + 2]))


def _written(kind: Kind, value: object, node: ValueNode | None = None) -> str:
    """It stays text in the plan, so that no digit is lost. A Python date or Decimal is welcome as a variable."""
    text = _duration(value) if isinstance(value, timedelta) else str(value)
    try:
        read_constant(Value(value if kind != "number" and isinstance(value, int | float) else text), kind)
    except Error as error:
        raise GraphQLError(str(error), node) from None
    return text


def _written_literal(kind: Kind, node: ValueNode) -> str:
    is_number = kind == "number" and isinstance(node, IntValueNode | FloatValueNode)
    if not (is_number or isinstance(node, StringValueNode)):
        raise GraphQLError(f"Write {print_ast(node):.60} in quotes.", node)
    return _written(kind, node.value if isinstance(node, StringValueNode) else print_ast(node), node)


def _scalar(name: str, kind: Kind, description: str) -> GraphQLScalarType:
    return GraphQLScalarType(
        name,
        description=description,
        coerce_input_value=partial(_written, kind),
        coerce_input_literal=partial(_written_literal, kind),
    )


# GraphQL's own Int stops at 32 bits, and graphql-core lets no other type be made under its name.
INT = GraphQLScalarType(
    "WholeNumber",
    description="A whole number, not limited to 32 bits.",
    coerce_input_value=_whole,
    coerce_input_literal=_whole_literal,
)
INT.name = "Int"

SCALARS: dict[FieldType, GraphQLScalarType] = {
    **dict.fromkeys(INTEGER_TYPES, INT),
    **dict.fromkeys(("text", "uuid", "inet", "blob"), GraphQLString),
    **dict.fromkeys(("float", "double"), GraphQLFloat),
    "boolean": GraphQLBoolean,
    "decimal": _scalar("Decimal", "number", "An exact number. It is text where a JSON number would lose digits."),
    "date": _scalar("Date", "date", "A date, such as 2024-03-31."),
    "time": _scalar("Time", "time", "A time of day, such as 14:30:00."),
    "timestamp": _scalar("Timestamp", "timestamp", "A moment, such as 2024-03-31T14:30:00. With no zone it is UTC."),
    "duration": _scalar("Duration", "duration", "A length of time, such as P1DT2H30M."),
}


def _float(value: float) -> float | str:
    return value if isfinite(value) else str(value)


def _decimal(value: Decimal) -> float | str:
    number = float(value)
    return number if Decimal(repr(number)) == value else decimal_form(value)


def _duration(value: timedelta) -> str:
    return duration_form(Duration(0, Decimal(value // timedelta(microseconds=1)).scaleb(-6)))


# For the types whose values are not JSON as they are. None of these is given a null.
TO_JSON: dict[FieldType, Callable[[Any], object]] = {
    "float": _float,
    "double": _float,
    "decimal": _decimal,
    "date": date.isoformat,
    "time": time.isoformat,
    "timestamp": datetime.isoformat,
    "duration": _duration,
    "uuid": str,
    "blob": lambda value: b64encode(value).decode(),
}
