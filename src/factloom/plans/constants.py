"""A plan's constant, read as the kind of value that it meets. The check and every renderer read it the same way."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

from pydantic import TypeAdapter

from factloom.errors import Error
from factloom.plans.plan import Value
from factloom.plans.vocabulary import Kind

Constant = bool | Decimal | str | date | time | datetime | timedelta | None

_NUMBER = re.compile(r"[-+]?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})([eE][-+]?\d{1,3})?", re.ASCII)
_SURROGATE = re.compile("[\ud800-\udfff]")
_OWN_KINDS: dict[type, Kind] = {bool: "boolean", int: "integer", float: "number", str: "text"}
_DURATION = TypeAdapter(timedelta)


def own_kind(constant: Value) -> Kind:
    """Its kind when it meets nothing."""
    return _OWN_KINDS.get(type(constant.value), "any")


def read_constant(constant: Value, meets: Kind = "any") -> Constant:
    """Every number is a Decimal, and a timestamp is in UTC with no zone. Raises Error if it is not of that kind."""
    if constant.value is None:
        return None
    read, wanted = _READERS[own_kind(constant) if meets == "any" else meets]
    try:
        return read(constant.value)
    except (ValueError, TypeError, OverflowError):
        raise Error(f"{constant.value!r:.60} is not {wanted}.") from None


def seconds_of(duration: timedelta) -> Decimal:
    """Its exact length, which `total_seconds` would round."""
    return Decimal(duration // timedelta(microseconds=1)).scaleb(-6)


def _text(value: object) -> str:
    if not isinstance(value, str) or _SURROGATE.search(value):
        raise ValueError
    return value


def _number(value: object) -> Decimal:
    if type(value) is not int and not _NUMBER.fullmatch(str(value)):
        raise ValueError
    return Decimal(str(value))


def _boolean(value: object) -> bool:
    return bool(["false", "true"].index(str(value).lower()))


def _timestamp(value: object) -> datetime:
    moment = datetime.fromisoformat(_text(value))
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _date(value: object) -> date:
    moment = _timestamp(value)
    return moment if moment.time() != time() else moment.date()


def _time(value: object) -> time:
    if (read := time.fromisoformat(_text(value))).tzinfo:
        raise ValueError
    return read


_READERS: dict[Kind, tuple[Callable[[object], Constant], str]] = {
    "text": (_text, "text"),
    "entity": (_text, "an IRI"),
    "integer": (_number, "a number"),
    "number": (_number, "a number"),
    "boolean": (_boolean, "true or false"),
    "date": (_date, "a date, such as 2024-03-31"),
    "time": (_time, "a time, such as 14:30:00"),
    "timestamp": (_timestamp, "a timestamp, such as 2024-03-31T14:30:00"),
    "duration": (lambda value: _DURATION.validate_python(_text(value)), "a duration, such as P1DT2H30M"),
}
