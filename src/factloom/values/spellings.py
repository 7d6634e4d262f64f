"""Reads a whole string as one value of a datatype, from the way people write it."""

import re
from collections.abc import Callable
from decimal import Decimal

from factloom.errors import Error
from factloom.values import datatypes as xsd
from factloom.values.dates import MONTHS, Reading, find_dates, iso_form
from factloom.values.number_words import SCALES
from factloom.values.numbers import CURRENCY_CODES, CURRENCY_SIGNS, find_numbers, narrowed
from factloom.values.times import find_durations, find_times

_BOOLEANS = dict.fromkeys(["true", "yes", "1", "ja", "oui", "sí", "sim", "да", "是"], "true") | dict.fromkeys(
    ["false", "no", "0", "nein", "nee", "nei", "nej", "non", "não", "нет", "否"], "false"
)
_BEFORE_NUMBER = re.compile(
    r"(?i:(?:about|around|approx\.?|approximately|roughly|circa|ca?\.|exactly|no\.|number)\s*|[~≈#约約]\s*)?\+?"
    rf"(?:(?:[A-Z]{{0,3}}\s?[{CURRENCY_SIGNS}]|(?:{CURRENCY_CODES})\.?)\s*)?"
)
_UNIT = re.compile(rf"-?(?:(?:[^\W\d_¼-¾⅐-⅞²³¹⁰-⁹]|[{CURRENCY_SIGNS}%‰°℃℉/(])[^\s+<>≤≥]{{0,24}}(?:\s+|\Z)){{0,4}}")
_NOT_A_UNIT = re.compile(
    r"\b(?:or|and|to|plus|minus|more|less|fewer|over|under|above|below|least|most|max|maximum|minimum|not|odd|ish|"
    r"half|halves|thirds?|quarters|fifths|bce?|oder|mehr|ou|mil|mille|hundreds|thousands|dozens)\b|以上|以下|未満|超|多|余",
    re.IGNORECASE,
)
_BEFORE_DATE = re.compile(
    r"(?:(?:on|in|am|le|el|em|den|ad)\s+)?(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\.?,?\s+)?",
    re.IGNORECASE,
)
_AFTER_DATE = re.compile(r"\s*(?:г|года?|году|r)?\.?")
_EARLY_YEAR = re.compile(r"(?:AD\s*)?(\d{1,4})(?:\s*(?:AD|CE))?")
_DATE_TO_TIME = re.compile(r"T|,?\s*(?:(?:at|um|à|on)\s+)?")
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:.|[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}(?:[/:?#]|\Z)|\.{0,2}/|#")
_LONGEST = 500


class Unreadable(Error):
    """The text is nearly a value. The message says what stands in the way, and follows the text in a sentence."""


def lexical_form(text: str, datatype: str) -> str | None:
    """A form for `canonical` to check, or None when the text is no value of this kind."""
    kind = xsd.family(datatype)
    if kind == xsd.ANY_URI:
        return text if _ADDRESS.match(text) else None
    if kind not in _READERS:
        return " ".join(text.split()) if kind == xsd.STRING and datatype != xsd.STRING else text
    text = narrowed(text)
    if xsd.canonical(text, datatype):
        return text
    return _READERS[kind](text) if len(text) <= _LONGEST else None


def number_readings(text: str, could_be_text: bool) -> tuple[Decimal, ...]:
    """The readings of a text that is one number, perhaps with a unit or a currency.

    Where text would do as well, what looks like a code or an address ("007", "221B", "12 Quay") is no number.
    """
    text = narrowed(text)
    if len(text) > _LONGEST or (could_be_text and text[0] == "0" and text[1:2].isdigit()):
        return ()
    if text.isdecimal():
        return (Decimal(text),)
    found = find_numbers(text)
    if len(found) != 1 and not (len(found) == 2 and text.endswith(("per second", "/second"))):
        return ()
    start, end, readings = found[0]
    unit = text[end:].strip().removesuffix(".")
    if not _BEFORE_NUMBER.fullmatch(text, 0, start):
        return ()
    if unit and not _is_unit(unit, attached=not text[end].isspace(), could_be_text=could_be_text):
        return ()
    return readings


def _is_unit(unit: str, attached: bool, could_be_text: bool) -> bool:
    words = unit.split()
    if not _UNIT.fullmatch(unit) or _NOT_A_UNIT.search(unit):
        return False
    if any(word.lower() in MONTHS or word.lower() in SCALES for word in words):
        return False
    if attached and (words[0] in ("K", "M", "B", "s") or any(map(str.isdigit, words[0][:-1]))):
        return False  # 5M may be five million, the 1990s are no number, and 0x1F is a code.
    names = sum(word.istitle() and len(word) > 2 for word in words)
    return not (names or (attached and unit.isupper())) if could_be_text else names < 2


def _reading(text: str) -> Reading | None:
    found = find_dates(text)
    if len(found) != 1:
        return None
    start, end, readings = found[0]
    if not (_BEFORE_DATE.fullmatch(text, 0, start) and _AFTER_DATE.fullmatch(text, end)):
        return None
    if len(readings) > 1:
        raise Unreadable(f"could be {iso_form(*readings[0])} or {iso_form(*readings[1])}")
    return readings[0]


def _date(text: str) -> str | None:
    reading = _reading(text.removesuffix("T00:00:00"))
    if reading and not reading[2]:
        raise Unreadable("is not a date: it gives no day")
    return iso_form(*reading) if reading else None


def _year_month(text: str) -> str | None:
    reading = _reading(text)
    return iso_form(*reading) if reading else None


def _year(text: str) -> str | None:
    early = _EARLY_YEAR.fullmatch(text)
    return iso_form(int(early[1])) if early else _year_month(text)


def _time(text: str) -> str | None:
    found = find_times(text)
    return found[0].lexical if found and text[: found[0].start] in ("", "at ") and found[0].end == len(text) else None


def _date_time(text: str) -> str | None:
    times = find_times(text)
    if not times:
        if _reading(text):
            raise Unreadable("is not a date and time: it gives no time of day")
        return None
    start, end, clock = times[0]
    if end == len(text):
        day = re.sub(r"(?:T|,? ?(?: (?:at|um|à) )?)\Z", "", text[:start], count=1)
    elif start == 0 and (joint := _DATE_TO_TIME.match(text, end)):
        day = text[joint.end() :]
    else:
        return None
    return f"{lexical}T{clock}" if (lexical := _date(day)) else None


def _duration(text: str) -> str | None:
    found = find_durations(text)
    whole = len(found) == 1 and found[0].start == 0 and text[found[0].end :] in ("", ".")
    return xsd.duration_form(found[0].length) if whole else None


_READERS: dict[str, Callable[[str], str | None]] = {
    xsd.BOOLEAN: lambda text: _BOOLEANS.get(text.lower()),
    xsd.DATE: _date,
    xsd.YEAR_MONTH: _year_month,
    xsd.YEAR: _year,
    xsd.TIME: _time,
    xsd.DATE_TIME: _date_time,
    xsd.DURATION: _duration,
}
