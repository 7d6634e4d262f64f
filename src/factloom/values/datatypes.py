"""The XSD datatypes: their hierarchy, their lexical forms and the canonical form of each value."""

import math
import re
import struct
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from factloom.namespaces import OWL, RDF, RDFS, XSD


@dataclass(frozen=True, slots=True)
class Value:
    """A literal in canonical XSD form, so that equal values of one datatype are equal."""

    lexical: str
    datatype: str


class Duration(NamedTuple):
    months: int
    seconds: Decimal


STRING, BOOLEAN, INTEGER, DECIMAL = XSD + "string", XSD + "boolean", XSD + "integer", XSD + "decimal"
DOUBLE, FLOAT, DURATION, ANY_URI = XSD + "double", XSD + "float", XSD + "duration", XSD + "anyURI"
DATE, TIME, DATE_TIME, YEAR, YEAR_MONTH = (XSD + name for name in ("date", "time", "dateTime", "gYear", "gYearMonth"))
NUMERIC = frozenset({INTEGER, DECIMAL, DOUBLE, FLOAT})
ANY_TEXT = frozenset({RDFS + "Literal", RDF + "langString", RDF + "PlainLiteral"})
"""Ranges that plain text satisfies, and that no value has as its own datatype unless it has a language."""

INTEGER_BOUNDS: dict[str, tuple[float, float]] = {
    INTEGER: (-math.inf, math.inf),
    XSD + "nonNegativeInteger": (0, math.inf),
    XSD + "positiveInteger": (1, math.inf),
    XSD + "nonPositiveInteger": (-math.inf, 0),
    XSD + "negativeInteger": (-math.inf, -1),
}
for _name, _bits in (("long", 64), ("int", 32), ("short", 16), ("byte", 8)):
    INTEGER_BOUNDS[XSD + _name] = (-(2 ** (_bits - 1)), 2 ** (_bits - 1) - 1)
    INTEGER_BOUNDS[XSD + "unsigned" + _name.title()] = (0, 2**_bits - 1)

_NAME = r"[\w.\-·\u0300-\u036f]"
_TEXT_FORMS = {
    XSD + "normalizedString": r"[^\t\n\r]*",
    XSD + "token": r"(?:[^ \t\n\r]+(?: [^ \t\n\r]+)*)?",
    XSD + "language": r"[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*",
    XSD + "NMTOKEN": rf"(?:{_NAME}|:)+",
    XSD + "Name": rf"(?:[^\W\d]|:)(?:{_NAME}|:)*",
    XSD + "NCName": rf"[^\W\d]{_NAME}*",
}
_FAMILIES = (
    dict.fromkeys(INTEGER_BOUNDS, INTEGER)
    | dict.fromkeys([*_TEXT_FORMS, *ANY_TEXT], STRING)
    | dict.fromkeys([OWL + "real", OWL + "rational"], DECIMAL)
    | dict.fromkeys([XSD + "dayTimeDuration", XSD + "yearMonthDuration"], DURATION)
    | {XSD + "dateTimeStamp": DATE_TIME}
)
_ZONE = r"(?P<zone>Z|[-+](?:(?:0\d|1[0-3]):[0-5]\d|14:00))?"
_YEAR = r"(?P<year>-?(?:[1-9]\d{3,8}|0\d{3}))"
_CLOCK = r"(?P<clock>(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?|24:00:00(?:\.0+)?)"
_MONTH, _DAY = r"-(?P<month>\d\d)", r"-(?P<day>\d\d)"
MOMENT_FORMS = {
    DATE_TIME: _YEAR + _MONTH + _DAY + "T" + _CLOCK + _ZONE,
    XSD + "dateTimeStamp": _YEAR + _MONTH + _DAY + "T" + _CLOCK + _ZONE.removesuffix("?"),
    DATE: _YEAR + _MONTH + _DAY + _ZONE,
    TIME: _CLOCK + _ZONE,
    YEAR_MONTH: _YEAR + _MONTH + _ZONE,
    YEAR: _YEAR + _ZONE,
    XSD + "gMonthDay": "-" + _MONTH + _DAY + _ZONE,
    XSD + "gMonth": "-" + _MONTH + _ZONE,
    XSD + "gDay": "--" + _DAY + _ZONE,
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,4000}")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)")
_DOUBLE = re.compile(_DECIMAL.pattern + r"(?:[eE][-+]?[0-9]+)?|[-+]?INF|NaN")
_DURATION = (
    r"(-)?P(?=.)(?:(\d{1,18})Y)?(?:(\d{1,18})M)?(?:(\d{1,18})D)?"
    r"(?:T(?=.)(?:(\d{1,18})H)?(?:(\d{1,18})M)?(?:(\d{1,18}(?:\.\d+)?)S)?)?"
)


def family(datatype: str) -> str:
    """The datatype that this one is read and compared as: xsd:integer for xsd:byte, xsd:string for xsd:token."""
    return _FAMILIES.get(datatype, datatype)


def canonical(lexical: str, datatype: str) -> str | None:
    """The value's canonical form, or None if it is not one of the datatype's. An unknown datatype takes any form."""
    normalise = _CANONICAL.get(datatype)
    if normalise is None:
        return lexical
    return normalise(lexical if datatype in _TEXT_FORMS else lexical.strip())


def is_day(year: int, month: int, day: int) -> bool:
    return 1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1]


def decimal_form(number: Decimal) -> str:
    """With no exponent, and no zeros at the end of its fraction."""
    digits = f"{number:f}" if number else "0"
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits


def parse_duration(lexical: str) -> Duration | None:
    match = re.fullmatch(_DURATION, lexical, re.ASCII)
    if not match:
        return None
    years, months, days, hours, minutes, seconds = (Decimal(part or 0) for part in match.groups()[1:])
    sign = -1 if match[1] else 1
    return Duration(sign * int(years * 12 + months), sign * (((days * 24 + hours) * 60 + minutes) * 60 + seconds))


def duration_form(length: Duration) -> str:
    years, months = divmod(Decimal(abs(length.months)), 12)
    minutes, seconds = divmod(abs(length.seconds), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    calendar = _in_units(Y=years, M=months, D=days)
    clock = _in_units(H=hours, M=minutes, S=seconds)
    sign = "-" if length.months < 0 or length.seconds < 0 else ""
    return f"{sign}P{calendar}{'T' if clock else ''}{clock}" if calendar or clock else "PT0S"


def _in_units(**counts: Decimal) -> str:
    return "".join(decimal_form(count) + unit for unit, count in counts.items() if count)


def _integer(low: float, high: float, lexical: str) -> str | None:
    if not _INTEGER.fullmatch(lexical):
        return None
    number = int(lexical)
    return str(number) if low <= number <= high else None


def _decimal(lexical: str) -> str | None:
    return decimal_form(Decimal(lexical)) if _DECIMAL.fullmatch(lexical) else None


def _floating(single: bool, lexical: str) -> str | None:
    if not _DOUBLE.fullmatch(lexical):
        return None
    number = float(lexical)
    if math.isnan(number):
        return "NaN"
    if abs(number) > (3.4028235e38 if single else 1.7976931348623157e308):
        return "INF" if number > 0 else "-INF"
    shortest = repr(number)
    if single:
        stored = struct.pack("f", number)
        forms = (f"{number:.{places}e}" for places in range(17))
        shortest = next(form for form in forms if struct.pack("f", float(form)) == stored)
    mantissa, exponent = f"{Decimal(shortest).normalize():E}".split("E")
    return f"{mantissa}{'' if '.' in mantissa else '.0'}E{int(exponent)}"


def _moment(form: str, lexical: str) -> str | None:
    match = re.fullmatch(form, lexical, re.ASCII)
    if not match:
        return None
    parts = match.groupdict()
    if not is_day(int(parts.get("year", 2000)), int(parts.get("month", 1)), int(parts.get("day", 1))):
        return None
    zone = parts["zone"] or ""
    body = lexical.removesuffix(zone)
    if "." in body:
        body = body.rstrip("0").removesuffix(".")
    if body.endswith("24:00:00"):
        day = body.removesuffix("24:00:00").removesuffix("T")
        if day and not (len(day) == 10 and "0001" <= day < "9999"):
            return None
        body = (datetime.fromisoformat(day) + timedelta(days=1)).isoformat() if day else "00:00:00"
    return body + ("Z" if zone[1:] == "00:00" else zone)


def _duration(has_months: bool, has_seconds: bool, lexical: str) -> str | None:
    length = parse_duration(lexical)
    if length is None or (length.months and not has_months) or (length.seconds and not has_seconds):
        return None
    return duration_form(length) if has_seconds or length.months else "P0M"


def _matching(form: str, lexical: str) -> str | None:
    return lexical if re.fullmatch(form, lexical) else None


_CANONICAL: dict[str, Callable[[str], str | None]] = {
    **{datatype: partial(_integer, *bounds) for datatype, bounds in INTEGER_BOUNDS.items()},
    **{datatype: partial(_moment, form) for datatype, form in MOMENT_FORMS.items()},
    **{datatype: partial(_matching, form) for datatype, form in _TEXT_FORMS.items()},
    **dict.fromkeys([DECIMAL, OWL + "real"], _decimal),
    OWL + "rational": lambda lexical: _decimal(lexical) or _matching(r"[-+]?[0-9]+/0*[1-9][0-9]*", lexical),
    DOUBLE: partial(_floating, False),
    FLOAT: partial(_floating, True),
    BOOLEAN: {"true": "true", "1": "true", "false": "false", "0": "false"}.get,
    DURATION: partial(_duration, True, True),
    XSD + "dayTimeDuration": partial(_duration, False, True),
    XSD + "yearMonthDuration": partial(_duration, True, False),
    ANY_URI: partial(_matching, r'[^\s<>"]*'),
    XSD + "hexBinary": lambda lexical: _matching(r"(?:[0-9A-F]{2})*", lexical.upper()),
    XSD + "base64Binary": lambda lexical: _matching(
        r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?", "".join(lexical.split())
    ),
}
