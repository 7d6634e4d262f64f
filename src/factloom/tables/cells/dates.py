"""Dates, times of day and timestamps. A timestamp with a zone is kept as UTC."""

import re
from contextlib import suppress

from factloom.errors import Error
from factloom.tables.cells.reading import Ambiguous, Choice, Column, Reading, all_fit, fitting
from factloom.tables.schema import FieldType
from factloom.tables.sql import let, literal, matches
from factloom.values.dates import MONTHS

_YEAR = r"(?:[1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])"
_CLEAN_TIME = r"(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?"
CLEAN = {
    "date": rf"{_YEAR}-\d\d-\d\d",
    "time": _CLEAN_TIME,
    "timestamp": rf"{_YEAR}-\d\d-\d\d(?:[ T]{_CLEAN_TIME}(?:Z|\+00(?::00)?)?)?",
}
TIME = r"(\d\d?)(?::(\d\d)(?::(\d\d(?:[.,]\d+)?))?)?" + "[ \u202f]?(?:([ap])[.]?m[.]?)?"
_ZONE = r" ?(?:z|utc|gmt)?(?:([-+])(\d\d?):?(\d\d)?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _NAME, _ANY_YEAR = r"(\d\d?)(?:st|nd|rd|th|er|\.)?", r"([^\d .,/-]{3,12})\.?", rf"({_YEAR}|\d\d)"
_CLOCK = r"(?:(?:t|,? +(?:at )?)(\d\d?(?::\d\d| ?[ap]).*))?"
_NUMERIC = rf"(\d\d?)[-/.] ?(\d\d?)[-/.] ?{_ANY_YEAR}"
_LAYOUTS = {
    rf"({_YEAR})[-/.年](\d\d?)[-/.月](\d\d?)日?": "ymd",
    rf"({_YEAR})(\d\d)(\d\d)": "ymd",
    rf"({_YEAR})[- ]{_NAME}[- ](\d\d?)": "ymd",
    rf"{_DAY}(?: of | de |[-/ ])?{_NAME}(?:,? | de |[-/])?{_ANY_YEAR}": "dmy",
    rf"{_NAME}[- ]{_DAY}(?:, ?|[- ]){_ANY_YEAR}": "mdy",
}
DATE = f"(?i:{_WEEKDAY}(?:{'|'.join([*_LAYOUTS, _NUMERIC])}))"
TIMESTAMP = f"{DATE}(?i:{_CLOCK})"
_SHORT_YEAR = r"\d\d?[-/. ]+(?:\d\d?|[^\d ]+)[-/. ]+\d\d(?: .*)?"
_MONTHS = "".join(f" {name}={number}" for name, number in MONTHS.items())

_LATE, _EARLY, _APART = r"(?:1[3-9]|2\d|3[01])", r"(?:0?[1-9]|1[0-2])", "[-/.] ?"
_BEFORE, _AFTER = r"(?:[A-Za-z]+\.?,? )?", rf"{_APART}(?:\d{{4}}|\d\d)(?:\D.*)?"
_UNEQUAL = "|".join(f"0?{a}{_APART}0?(?:{'|'.join(str(b) for b in range(1, 13) if b != a)})" for a in range(1, 13))
_DAY_OR_MONTH = Choice(
    {"mdy": _BEFORE + _EARLY + _APART + _LATE + _AFTER, "dmy": _BEFORE + _LATE + _APART + _EARLY + _AFTER},
    f"{_BEFORE}(?:{_UNEQUAL}){_AFTER}",
    TIMESTAMP,
)
ORDERS = ("dmy", "mdy", "ymd")
_USUAL = r"\d\d?[./]\d\d?[./][12]\d{3}(?: \d\d?:\d\d(?::\d\d)?)?"
_CODES = {"dmy": "%d/%m/%Y", "mdy": "%m/%d/%Y"}
_ASK = "Give the option date_format"
COUNTS = {"unix": (10**6, "1970-01-01"), "unix_ms": (1000, "1970-01-01"), "excel": (86400 * 10**6, "1899-12-30")}
_TOKENS = {
    "YYYY": "%Y", "YY": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "DD": "%d", "HH": "%H", "mm": "%M", "ss": "%S",
}  # fmt: skip


def date_format(column: Column, given: str | None) -> str:
    """The user's format, or else "dmy" or "mdy", as the column's values and then the other columns prove it."""
    form = checked_format(column, given) if given else _order(column)
    if short := fitting(_SHORT_YEAR, column.values):
        numbers = [re.findall(r"\d+", value.split(" ")[0]) for value in short]
        firsts, lasts = {int(parts[0]) for parts in numbers}, {int(parts[-1]) for parts in numbers}
        # Days vary more than years do.
        if not given and form == "dmy" and "." not in short[0] and max(lasts) <= 31 and len(firsts) <= len(lasts):
            raise Ambiguous(f"{column.place(short[0])} may have the day or the year first. {_ASK}, as dmy or ymd.")
        column.raw.note(f"The column {column.name!r} has years of two digits. They were read as 1969 to 2068.")
    return form


def checked_format(column: Column, form: str) -> str:
    """A valid format, with % codes in place of letters such as DD and YYYY."""
    from duckdb import InvalidInputException

    if form in (*ORDERS, *COUNTS):
        return form
    coded = form
    if "%" not in form:
        letters = re.sub("[yd]", lambda letter: letter[0].upper(), form) if "HH" in form else form.upper()
        coded = re.sub("|".join(_TOKENS), lambda token: _TOKENS[token[0]], letters)
    with suppress(InvalidInputException):
        column.connection.execute(f"SELECT try_strptime('', {literal(coded)})")
        if re.search("%-?[Yycx]", coded):
            return coded
    others = ", ".join((*ORDERS, *COUNTS))
    raise Error(f"{form!r} is not a date format. Write one with a year, such as %d/%m/%Y, or one of: {others}.")


def _order(column: Column) -> str:
    proved, doubt = _DAY_OR_MONTH.settle(column)
    if doubt is None:
        return proved or ""
    nearby = _DAY_OR_MONTH.of_neighbours(column) or ("dmy" if re.match(r"\d+\.", doubt) else None)
    if nearby is not None and nearby in _DAY_OR_MONTH.proofs:
        return nearby
    raise Ambiguous(f"{column.place(doubt)} may have the day or the month first. {_ASK}, as dmy or mdy.")


def date_reading(kind: FieldType, form: str, every_value: list[str] | None = None) -> Reading:
    """Where `every_value` is known, SQL that none of them needs is left out, as it takes long to plan."""
    is_usual = every_value is not None and all_fit(_USUAL, every_value)

    def moment(text: str) -> str:
        if form in _CODES:
            return _usual_or(text, form, "NULL::TIMESTAMP" if is_usual else _moment(text, form))
        if form in ("", *ORDERS):
            return _moment(text, form)
        value = _counted(text, *COUNTS[form]) if form in COUNTS else _formatted(text, form)
        return let("m", value, "CASE WHEN year(m) BETWEEN 1 AND 9999 THEN m END")

    def day(text: str) -> str:
        return let("s", moment(text), "CASE WHEN s = s::DATE THEN s::DATE END")

    example = {"dmy": "31/01/2024", "mdy": "01/31/2024"}.get(form, "2024-01-31")
    example += "" if kind == "date" else " 13:30"
    like = f"in the format {form}" if len(form) > 3 else f"such as {example}"
    # A format such as %Y-%d-%m gives its own meaning to what looks clean.
    clean = None if form.startswith("%Y-%d") else CLEAN[kind]
    return Reading(f"a {kind} {like}", clean, day if kind == "date" else moment)


def time_reading() -> Reading:
    def spelt(text: str) -> str:
        parts = f"regexp_extract(lower({text}), {literal(f'^{TIME}$')}, ['h', 'm', 's', 'half'])"
        return let("k", parts, _TIME_OF_DAY)

    return Reading("a time such as 13:30", CLEAN["time"], spelt)


_TIME_OF_DAY = """TRY_CAST(CASE
    WHEN k.half = '' AND k.m <> '' AND TRY_CAST(k.h AS INT) < 24 THEN TRY_CAST(k.h AS INT)
    WHEN k.half <> '' AND TRY_CAST(k.h AS INT) <= 12 THEN TRY_CAST(k.h AS INT) % 12 + if(k.half = 'p', 12, 0)
    END || ':' || if(k.m = '', '00', k.m) || ':' || if(k.s = '', '00', replace(k.s, ',', '.')) AS TIME)"""


def _moment(text: str, order: str) -> str:
    """Every layout is rewritten as year|month|day|clock, and that is read."""
    cases = ""
    for layout, parts in (_LAYOUTS | {_NUMERIC: order or "dmy"}).items():
        pattern = literal(f"^{_WEEKDAY}{layout}{_CLOCK}$")
        groups = "|".join(f"\\{parts.index(part) + 1}" for part in "ymd")
        if layout == _NUMERIC and not order:
            cases += f" WHEN {matches('t', _DAY_OR_MONTH.doubtful)} THEN NULL"
        cases += f" WHEN regexp_matches(t, {pattern}) THEN regexp_replace(t, {pattern}, '{groups}|\\4')"
    year = "CASE WHEN length(p[1]) = 4 THEN p[1] WHEN length(p[1]) = 2 THEN if(p[1] < '69', '20', '19') || p[1] END"
    month = f"if(p[2] < ':', p[2], split_part(split_part({literal(_MONTHS)}, ' ' || p[2] || '=', 2), ' ', 1))"
    day = f"TRY_CAST({year} || '-' || {month} || '-' || p[3] AS DATE)"
    clock = f"regexp_extract(p[4], {literal(f'^{TIME}{_ZONE}$')}, ['h', 'm', 's', 'half', 'sign', 'zh', 'zm'])"
    offset = (
        "to_minutes(coalesce(TRY_CAST(k.sign || k.zh AS INT) * 60 + coalesce(TRY_CAST(k.sign || k.zm AS INT), 0), 0))"
    )
    time = let("k", clock, f"to_microseconds(epoch_us({_TIME_OF_DAY})) - {offset}")
    whole = f"{day} + CASE WHEN p[4] = '' THEN INTERVAL 0 SECOND ELSE {time} END"
    return let("p", let("t", f"lower({text})", f"string_split(CASE{cases} END, '|')"), whole)


def _usual_or(text: str, order: str, other: str) -> str:
    """A quick way for dates such as 31/01/2024."""
    formats = [_CODES[order] + clock for clock in ("", " %H:%M", " %H:%M:%S")]
    return f"CASE WHEN {matches(text, _USUAL)} THEN try_strptime(replace({text}, '.', '/'), {formats}) ELSE {other} END"


def _counted(text: str, microseconds: int, start: str) -> str:
    count = (
        f"TRY_CAST(round(TRY_CAST({text} AS DOUBLE) * {microseconds}, {-3 if microseconds > 10**6 else 0}) AS BIGINT)"
    )
    pattern = r"-?\d+(?:\.\d+)?"
    return f"CASE WHEN {matches(text, pattern)} THEN try(TIMESTAMP '{start}' + to_microseconds({count})) END"


def _formatted(text: str, form: str) -> str:
    # %Y would take the year 24 as it stands, and strptime takes words such as "epoch" for dates.
    digits = r".*\d{4}.*" if "%Y" in form else r".*\d.*"
    return f"CASE WHEN {matches(text, digits)} THEN make_timestamp(epoch_us(try_strptime({text}, {literal(form)}))) END"
