"""Finds times of day and durations in a text."""

import re
from decimal import Decimal
from typing import NamedTuple

from factloom.namespaces import XSD
from factloom.values.datatypes import Duration, canonical, parse_duration
from factloom.values.numbers import find_numbers, narrowed

_TIME = re.compile(
    r"(?<![\d:.])(?:(?P<hour>\d\d?)(?:(?::|\.(?=\d\d ?(?:[ap]\.?m\b|uhr))|h(?=\d\d\b))(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d(?:\.\d{1,9})?))?(?!\d)|(?= ?(?:[ap]\.?m\b|o['’]clock|uhr\b)))"
    r"(?: ?(?P<half>[ap])(?:\.m\.?|m\b)| ?o['’]clock| ?uhr\b)?"
    r"(?:(?P<utc>Z\b| ?(?:UTC|GMT)\b)?(?P<offset>(?:(?<=[CT])|(?<=:\d\d:\d\d)|(?<=\.\d{3})|(?=\+))[-+]\d\d:\d\d)?)"
    r"|\b(?P<word>noon|midday|midnight)\b)",
    re.IGNORECASE,
)
_ISO_DURATION = re.compile(r"(?<!\w)-?P[\dT][\dYMDTHS.]{1,40}(?<!\.)")
_UNIT = re.compile(r"[\s-]{0,3}([^\W\d_]{1,12})\b")
_JOINT = re.compile(r",?\s*(?:and\s+)?")
_CLOCK_LENGTH = re.compile(r"(?<![\d:])(\d{1,4}):([0-5]\d):([0-5]\d)(?![\d:])")
_LENGTHS = {
    "year years yr yrs jahr jahre jahren an ans año años": (12, 0),
    "month months monat monate monaten mois mes meses": (1, 0),
    "week weeks woche wochen semaine semaines semana semanas": (0, 604800),
    "day days d tag tage tagen jour jours día días": (0, 86400),
    "hour hours hr hrs h stunde stunden heure heures hora horas": (0, 3600),
    "minute minutes min mins minuten minuto minutos": (0, 60),
    "second seconds sec secs s sekunde sekunden seconde secondes segundo segundos": (0, 1),
}
_UNITS = {unit: length for units, length in _LENGTHS.items() for unit in units.split()}


class FoundTime(NamedTuple):
    start: int
    end: int
    lexical: str


class FoundDuration(NamedTuple):
    start: int
    end: int
    length: Duration


def find_times(text: str) -> list[FoundTime]:
    times = ((match, canonical(_clock(match), XSD + "time")) for match in _TIME.finditer(narrowed(text)))
    return [FoundTime(*match.span(), lexical) for match, lexical in times if lexical]


def _clock(match: re.Match[str]) -> str:
    if match["word"]:
        return "00:00:00" if match["word"].lower() == "midnight" else "12:00:00"
    hour = int(match["hour"])
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] in "pP" else 0)
    zone = match["offset"] or ("Z" if match["utc"] else "")
    return f"{hour:02}:{int(match['minute'] or 0):02}:{match['second'] or '00'}{zone}"


def find_durations(text: str) -> list[FoundDuration]:
    """The durations in a text, such as "PT90M", "1:30:00", "1.5 hours" and "1 hour and 30 minutes"."""
    text = narrowed(text)
    found: list[FoundDuration] = []
    last_unit = (0, 0)
    # A space keeps the 30 of "1h30min" from passing for part of a code, and leaves offsets as they are.
    for number in find_numbers(re.sub(r"(?<=\d)[hd](?=\d)", " ", text)):
        word = _UNIT.match(text, number.end)
        letter = text[number.end : number.end + 1]
        unit = _UNITS.get(word[1].lower() if word else letter)
        if unit is None or number.readings[0] < 0 or number.readings[0].adjusted() > 15:
            continue
        months, seconds = number.readings[0] * unit[0], number.readings[0] * unit[1]
        if months != int(months):
            continue
        start = number.start
        if found and unit < last_unit and _JOINT.fullmatch(text, found[-1].end, start):
            start, _, earlier = found.pop()
            months, seconds = months + earlier.months, seconds + earlier.seconds
        found.append(FoundDuration(start, word.end() if word else number.end + 1, Duration(int(months), seconds)))
        last_unit = unit
    for match in _ISO_DURATION.finditer(text):
        if length := parse_duration(match[0]):
            found.append(FoundDuration(*match.span(), length))
    for match in _CLOCK_LENGTH.finditer(text):
        seconds = Decimal(int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3]))
        found.append(FoundDuration(*match.span(), Duration(0, seconds)))
    return sorted(found)
