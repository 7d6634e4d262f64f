"""Checks a value against the facets of a data range."""

import operator
import re
from datetime import date
from decimal import Decimal

from factloom.namespaces import XSD
from factloom.values import datatypes as xsd
from factloom.values.data_range import DataRange
from factloom.values.datatypes import Value, canonical, family

_SECONDS_IN_A_MONTH = 2_629_746


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}…"'


def breach(value: Value, data_range: DataRange, written: str) -> str | None:
    """Why a well-formed value is outside the range, if it is. A pattern may match the value as it was written."""
    reason = _bounds(value, data_range) or _size(value, data_range)
    if not reason and data_range.one_of and not any(_same(value, member) for member in data_range.one_of):
        members = ", ".join(data_range.one_of[:10]) + (", …" if len(data_range.one_of) > 10 else "")
        reason = f"is not one of {members}"
    if not reason and data_range.patterns:
        reason = _pattern(value, data_range, written)
    if not reason:
        return None
    if family(value.datatype) in xsd.NUMERIC:
        return f"{written if len(written) <= 80 else quoted(written)} {reason}"
    return f"{quoted(value.lexical)} {reason}"


def _bounds(value: Value, data_range: DataRange) -> str | None:
    for bound, holds, fault in (
        (data_range.min_inclusive, operator.ge, "is below the minimum,"),
        (data_range.max_inclusive, operator.le, "is above the maximum,"),
        (data_range.min_exclusive, operator.gt, "is not above"),
        (data_range.max_exclusive, operator.lt, "is not below"),
    ):
        if bound is not None:
            position, limit = _position(value.lexical, value.datatype), _position(bound, value.datatype)
            if position is None or limit is None:
                return f"cannot be compared with the bound {bound}"
            if not holds(position, limit):
                return f"{fault} {bound}"
    return None


def _size(value: Value, data_range: DataRange) -> str | None:
    length, unit = len(value.lexical), "characters"
    if value.datatype == XSD + "hexBinary":
        length, unit = length // 2, "bytes"
    elif value.datatype == XSD + "base64Binary":
        length, unit = len(value.lexical.rstrip("=")) * 3 // 4, "bytes"
    if data_range.min_length is not None and length < data_range.min_length:
        return f"is shorter than {data_range.min_length} {unit}"
    if data_range.max_length is not None and length > data_range.max_length:
        return f"is longer than {data_range.max_length} {unit}"
    if data_range.total_digits is None and data_range.fraction_digits is None:
        return None
    whole, _, fraction = value.lexical.lstrip("-0").partition(".")
    if data_range.total_digits is not None and len(whole + fraction) > data_range.total_digits:
        return f"has more than {data_range.total_digits} digits"
    if data_range.fraction_digits is not None and len(fraction) > data_range.fraction_digits:
        return f"has more than {data_range.fraction_digits} digits after the point"
    return None


def _pattern(value: Value, data_range: DataRange, written: str) -> str | None:
    from factloom.values.patterns import UnusablePattern, matches

    forms = {value.lexical, written} if canonical(written, value.datatype) == value.lexical else {value.lexical}
    try:
        missed = (pattern for pattern in data_range.patterns if not any(matches(pattern, form) for form in forms))
        return next((f"does not match the pattern {pattern}" for pattern in missed), None)
    except UnusablePattern as error:
        return f"cannot be checked: {error}"


def _same(value: Value, member: str) -> bool:
    if member == value.lexical or canonical(member, value.datatype) == value.lexical:
        return True
    position = _position(value.lexical, value.datatype) if family(value.datatype) in xsd.NUMERIC else None
    return position is not None and position == _position(member, value.datatype)


def _position(lexical: str, datatype: str) -> Decimal | None:
    """Where a value lies among those of its kind. A moment with no time zone counts as UTC."""
    kind, lexical = family(datatype), lexical.strip()
    if kind in xsd.NUMERIC:
        usable = canonical(lexical, xsd.DOUBLE) not in (None, "NaN") and len(lexical.upper().partition("E")[2]) < 9
        return Decimal(lexical) if usable else None
    if kind == xsd.DURATION:
        length = xsd.parse_duration(lexical)
        return length.months * _SECONDS_IN_A_MONTH + length.seconds if length else None
    if kind in xsd.MOMENT_FORMS:
        for form in (kind, xsd.DATE_TIME, xsd.DATE, xsd.YEAR_MONTH, xsd.YEAR):
            if canonical(lexical, form) and (match := re.fullmatch(xsd.MOMENT_FORMS[form], lexical)):
                return _seconds(match)
    return None


def _seconds(moment: re.Match[str]) -> Decimal:
    parts = moment.groupdict()
    # The calendar repeats every 400 years, which brings any year within reach of `date`.
    cycles, year = divmod(int(parts.get("year", 2000)), 400)
    days = cycles * 146_097 + date(400 + year, int(parts.get("month", 1)), int(parts.get("day", 1))).toordinal()
    hours, minutes, seconds = map(Decimal, parts.get("clock", "0:0:0").split(":"))
    if (zone := parts["zone"]) and zone != "Z":
        hours, minutes = hours - int(zone[:3]), minutes - int(zone[0] + zone[4:])
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
