"""Finds the dates in a text, however they are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from factloom.values.datatypes import is_day
from factloom.values.number_words import ORDINALS
from factloom.values.numbers import narrowed

Reading = tuple[int, int | None, int | None]
"""Year, month and day. Years count as in XSD 1.1 and ISO 8601, where 1 BC is 0 and 44 BC is -43."""

_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene janeiro gennaio januari stycznia styczeń январь января січня",
    "february feb februar février fevrier févr febrero fevereiro fev febbraio februari lutego luty февраль февраля",
    "march mar märz mär mars marzo março maart mrt marts marca marzec март марта",
    "april apr avril avr abril abr aprile kwietnia kwiecień апрель апреля",
    "may mai mayo maio maggio mei maj maja май мая",
    "june jun juni juin junio junho giugno czerwca czerwiec июнь июня",
    "july jul juli juillet juil julio julho luglio lipca lipiec июль июля",
    "august aug août aout agosto augustus augusti sierpnia sierpień август августа",
    "september sep sept septembre septiembre setiembre setembro settembre września wrzesień сентябрь сентября",
    "october oct oktober okt octobre octubre outubro ottobre października październik октябрь октября",
    "november nov novembre noviembre novembro listopada listopad ноябрь ноября",
    "december dec dezember dez décembre déc diciembre dic dezembro dicembre desember grudnia grudzień декабрь декабря",
)
_RUSSIAN_IN = "январе феврале марте апреле мае июне июле августе сентябре октябре ноябре декабре"
_HINDI = "जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर"
_ARABIC = "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر"
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()} | {
    name: month for names in (_RUSSIAN_IN, _HINDI, _ARABIC) for month, name in enumerate(names.split(), 1)
}

_ERA = r"\s?(?:(?P<before>BCE?\b|B\.\s?C\.(?:E\.)?|v\.\s?Chr\.|av\.\sJ\.-C\.)|(?:AD|CE)\b|A\.D\.|n\.\s?Chr\.)"
# In "1200–1100 BC" the era is that of both years.
_TO_ERA = rf"(?P<span>\s?(?:[-–]|to|and|or)\s?\d{{1,4}})?{_ERA}"
_ERA_AFTER = re.compile(_TO_ERA)
_RECENT_BEFORE_NAME = re.compile(r"(?:19|20)\d\d BC [A-Z]")  # "In 2019 BC Hydro ..."
# Every spelling has a year, so the search starts from years and looks a short way to each side.
_YEAR = re.compile(rf"\d(?<!\d\d)(?:\d{{2,3}}|\d?(?={_TO_ERA})|(?<=\bAD \d)\d?)(?!\d)")
_REACH = 48
_LETTERS = re.compile(r"(?:[^\W\d_]|[\u0900-\u0963])+")
_MONTH = r"(?<![^\W\d_])(?P<month>(?:[^\W\d_]|[\u0900-\u0963]){2,12})"
_ORDINAL = rf"(?:(?:twenty|thirty)[- ])?(?:{'|'.join(ORDINALS)})"
_DAY = rf"(?P<day>\d\d?|{_ORDINAL})(?:st|nd|rd|th|er|\.?[º°]|\.)?"
_UNTIL = r"(?:\s*(?:[-–]|to|and)\s*(?P<until>\d\d?)(?:st|nd|rd|th|\.)?)?"
_TO_YEAR = r"\.?(?:\s*,\s*|\s+(?:(?:of|del?|in)\s+)?|[-/])\Z"
_DAY_FIRST = re.compile(
    rf"(?:(?<![\w:])(?<!\d[.,])(?:the\s+)?{_DAY}{_UNTIL}(?:\s+(?:day\s+)?(?:of|de)\s+|\s*|[-/]))?{_MONTH}{_TO_YEAR}",
    re.IGNORECASE,
)
_MONTH_FIRST = re.compile(rf"{_MONTH}\.?,?\s*(?:the\s+)?{_DAY}{_UNTIL}{_TO_YEAR}", re.IGNORECASE)
_NUMERIC = re.compile(r"(?<![\d./])(\d\d?)(?:([-/.])(\d\d?)\2|(\.) (\d\d?)\. |/)\Z")
_YEAR_FIRST = re.compile(
    r"([-/.])(?P<month>\d\d?)\1(?P<day>\d\d?)(?!\d)|-(?P<only>\d\d)(?![\d-])"
    r"|\s?[年년](?:\s?(?P<cjk_month>\d\d?)\s?[月월](?:\s?(?P<cjk_day>\d\d?)\s?[日일号號])?)?"
)
_NAMED_AFTER = re.compile(rf"[- ]{_MONTH}[- ](?P<day>\d\d?)(?!\w)")
_IN_NUMBER_OR_CODE = re.compile(r"(?<=\d[.,])|(?<=[A-Za-z$€£¥])|\d+(?:[.,]\d(?!\d{3}\b)|[A-Za-z%])")


class FoundDate(NamedTuple):
    start: int
    end: int
    readings: tuple[Reading, ...]
    """Two when the text could mean either, as "01/02/2024" does."""


def find_dates(text: str) -> list[FoundDate]:
    """The dates in a text, in order. The two ends of "5–7 March 2023" share one span."""
    text = narrowed(text)
    return [found for year in _YEAR.finditer(text) for found in _around(text, year)]


def iso_form(year: int, month: int | None = None, day: int | None = None) -> str:
    """As xsd:gYear, xsd:gYearMonth or xsd:date writes it."""
    return "-" * (year < 0) + "-".join([f"{abs(year):04}", *(f"{part:02}" for part in (month, day) if part)])


def _around(text: str, match: re.Match[str]) -> Iterator[FoundDate]:
    start, end = match.span()
    year = int(match[0])
    full = end - start == 4
    era = None if _RECENT_BEFORE_NAME.match(text, start) else _ERA_AFTER.match(text, end)
    if era:
        year, end = 1 - year if era["before"] else year, end if era["span"] else era.end()
    has_era = bool(era) or text.endswith("AD ", 0, start)
    if full and not era and (found := _year_first(text, start, end, year) or _numeric(text, start, end, year)):
        if found.readings:
            yield found
    elif named := _named(text, start):
        month = MONTHS[named["month"].lower()]
        days = [_day(day) for day in (named["day"], named["until"]) if day]
        yield from (FoundDate(named.start(), end, ((year, month, day),)) for day in days if is_day(year, month, day))
        if not days and (full or has_era):
            yield FoundDate(named.start(), end, ((year, month, None),))
    elif (has_era or (full and 1000 <= year < 3000)) and not _IN_NUMBER_OR_CODE.match(text, start):
        yield FoundDate(start, end, ((year, None, None),))


def _year_first(text: str, start: int, end: int, year: int) -> FoundDate | None:
    if match := _YEAR_FIRST.match(text, end):
        month, day = match["month"] or match["only"] or match["cjk_month"], match["day"] or match["cjk_day"]
        reading = (year, int(month) if month else None, int(day) if day else None)
        if match["only"] and int(month) > 12:
            return None  # A span of years, such as 1914-18.
        if match["only"] and int(month) == (year + 1) % 100:  # 2010-11 may be a season.
            return FoundDate(start, match.end(), _real(reading, (year, None, None)))
        return FoundDate(start, match.end(), _real(reading))
    if (match := _NAMED_AFTER.match(text, end)) and match["month"].lower() in MONTHS and not _named(text, start):
        return FoundDate(start, match.end(), _real((year, MONTHS[match["month"].lower()], int(match["day"]))))
    return None


def _numeric(text: str, start: int, end: int, year: int) -> FoundDate | None:
    match = _NUMERIC.search(text, max(0, start - 8), start)
    if not match:
        return None
    first, second = int(match[1]), match[3] or match[5]
    if not second:
        return FoundDate(match.start(), end, ((year, first, None),)) if 1 <= first <= 12 else None
    readings = _real((year, int(second), first), (year, first, int(second)))
    # Countries that write dots put the day first.
    return FoundDate(match.start(), end, readings[:1] if "." in (match[2], match[4]) else readings)


def _named(text: str, year_start: int) -> re.Match[str] | None:
    reach = max(0, year_start - _REACH)
    if MONTHS.keys().isdisjoint(_LETTERS.findall(text[reach:year_start].lower())):
        return None
    for pattern in (_DAY_FIRST, _MONTH_FIRST):
        if (match := pattern.search(text, reach, year_start)) and match["month"].lower() in MONTHS:
            return match
    return None


def _day(written: str) -> int:
    if written.isdecimal():
        return int(written)
    *tens, last = written.casefold().replace("-", " ").split()
    return ORDINALS.get(last, 99) + sum(20 if word == "twenty" else 30 for word in tens)


def _real(*readings: Reading) -> tuple[Reading, ...]:
    return tuple(
        (year, month, day)
        for year, month, day in dict.fromkeys(readings)
        if is_day(year, 1 if month is None else month, 1 if day is None else day)
    )
