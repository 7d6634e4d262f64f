"""What the numbers, dates and durations of a sentence mean, so that a value is found however it is written."""

import re
from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal

from factloom.values import datatypes as xsd
from factloom.values.datatypes import Value
from factloom.values.dates import find_dates
from factloom.values.numbers import find_numbers
from factloom.values.times import find_durations, find_times

Readings = Iterator[tuple[int, int, Hashable, str | None]]
"""Each value's start and end, its meaning, and any doubt about that."""
Reader = Callable[[str], Readings]

_ZONE = re.compile(r"(?:Z|[-+]\d\d:\d\d)$")


def meaning_of(value: Value) -> tuple[Reader, Hashable] | None:
    """Which reader finds the value, and under what meaning. None for a value that is found by its words."""
    kind = xsd.family(value.datatype)
    reader = _READERS.get(kind)
    lexical = xsd.canonical(value.lexical, kind) if reader else None
    if reader is None or lexical is None:
        return None
    if kind in (xsd.INTEGER, xsd.DECIMAL):
        return reader, Decimal(lexical)
    if kind == xsd.DOUBLE:
        return reader, float(lexical)
    if kind == xsd.DURATION:
        return reader, xsd.parse_duration(lexical)
    if kind == xsd.YEAR and lexical < "1000":
        return _integers, Decimal(_ZONE.sub("", lexical))
    return reader, _ZONE.sub("", lexical)


def _integers(text: str) -> Readings:
    return ((start, end, reading, None) for start, end, readings in find_numbers(text) for reading in readings)


def _decimals(text: str) -> Readings:
    return ((start, end, readings[0], None) for start, end, readings in find_numbers(text))


def _doubles(text: str) -> Readings:
    return ((start, end, float(readings[0]), None) for start, end, readings in find_numbers(text))


def _floats(text: str) -> Readings:
    for start, end, readings in find_numbers(text):
        yield start, end, xsd.canonical(xsd.decimal_form(readings[0]), xsd.FLOAT), None


def _dates(text: str) -> Readings:
    """A date also gives its month and its year."""
    for start, end, readings in find_dates(text):
        yield start, end, f"{readings[0][0]:04}", None
        doubt = f'"{text[start:end]}" can be read as two dates' if len(readings) > 1 else None
        for year, month, day in readings:
            if month:
                yield start, end, f"{year:04}-{month:02}", doubt
            if day:
                yield start, end, f"{year:04}-{month:02}-{day:02}", doubt


def _times(text: str) -> Readings:
    return ((start, end, _ZONE.sub("", lexical), None) for start, end, lexical in find_times(text))


def _date_times(text: str) -> Readings:
    days = [reading for reading in _dates(text) if len(str(reading[2])) == 10]
    times = list(_times(text)) if days else []
    for start, end, day, doubt in days:
        # A sentence with more times than this is a timetable, in which only a date's neighbours are its own.
        clocks = [time[2] for time in times[:64] if len(times) <= 4 or abs(time[0] - start) < 40]
        yield from ((start, end, f"{day}T{clock}", doubt) for clock in clocks)
        if "00:00:00" not in clocks:
            yield start, end, f"{day}T00:00:00", "the text gives the date, but not this time of day"


def _durations(text: str) -> Readings:
    return ((start, end, length, None) for start, end, length in find_durations(text))


_READERS: dict[str, Reader] = {
    xsd.INTEGER: _integers,
    xsd.DECIMAL: _decimals,
    xsd.DOUBLE: _doubles,
    xsd.FLOAT: _floats,
    xsd.DATE: _dates,
    xsd.YEAR_MONTH: _dates,
    xsd.YEAR: _dates,
    xsd.TIME: _times,
    xsd.DATE_TIME: _date_times,
    xsd.DURATION: _durations,
}
