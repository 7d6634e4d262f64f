"""Numbers, with either decimal mark, groups of thousands and currency signs."""

import re

from factloom.tables.cells.reading import Ambiguous, Choice, Column, Reading, all_fit, fitting
from factloom.tables.schema import INTEGER_TYPES, FieldType
from factloom.tables.sql import let, literal, matches
from factloom.values.numbers import CURRENCY_CODES, CURRENCY_SIGNS

DECIMAL_PLACES = 12
DECIMAL_DIGITS = 38 - DECIMAL_PLACES
CURRENCY = f"(?:(?:US|R|A|C)?[{CURRENCY_SIGNS}]|{CURRENCY_CODES})"

_SPACES = "\u00a0\u202f\u2009"
_GAP = f"[ {_SPACES}]?"
_PLAIN = r"-?\d+(?:\.(?:\d\d?|\d{4,}))?"
_OTHER = {".": ",", ",": "."}


def spelling(mark: str, currency: str = CURRENCY, signs: str = "-+−", loose: bool = True) -> str:
    """A pattern for numbers. Loose ones may have brackets for a minus, and plain spaces between thousands."""
    spaces = f"{_SPACES}'’{' ' * loose}"
    whole = rf"\d+|[1-9]\d?\d?(?:(?:[{_OTHER[mark]}]\d{{3}})+|(?:[{spaces}]\d{{3}})+)"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    return _dressed(
        rf"(?:(?:{whole}{lakhs})(?:[{mark}]\d+)?|[{mark}]\d+)(?:[eE][-+]?\d{{1,3}})?", currency, signs, loose
    )


def _dressed(digits: str, currency: str = CURRENCY, signs: str = "-+−", loose: bool = True) -> str:
    before, after = (f"(?:{currency}{_GAP})?", f"(?:{_GAP}{currency})?") if currency else ("", "")
    brackets = rf"|{before}\({before}{digits}{after}\)" if loose else ""
    return f"(?:[{signs}]?{before}|{before}[{signs}]){digits}{after}{brackets}"


def _noise(mark: str) -> str:
    return f"{CURRENCY}|[ {_SPACES}'’){_OTHER[mark]}]|^\\+"


def plain(text: str, mark: str) -> str:
    """A number that fits `spelling`, as a program writes it."""
    return re.sub(_noise(mark), "", text).translate(str.maketrans(f"(−{mark}", "--."))


def plain_sql(text: str, mark: str) -> str:
    usual = f"replace(replace({text}, '{_OTHER[mark]}', ''), '{mark}', '.')"
    bare = f"regexp_replace({text}, {literal(_noise(mark))}, '', 'g')"
    other = f"replace(replace(replace({bare}, '(', '-'), '−', '-'), '{mark}', '.')"
    return f"CASE WHEN {matches(text, '-?[0-9.,]+')} THEN {usual} ELSE {other} END"


def _proof(mark: str) -> str:
    grouped = rf"[1-9]\d?\d?(?:(?:[{_OTHER[mark]}]\d{{3}})+|(?:[ {_SPACES}'’]\d{{3}})+)"
    fraction = rf"\d*[{mark}](?:\d\d?|\d{{4,}}|\d+[eE][-+]?\d+)|(?:0?|\d{{4,}}|{grouped})[{mark}]\d+"
    return _dressed(rf"(?:{fraction}|[1-9]\d?\d?(?:[{_OTHER[mark]}]\d\d\d?)+[{_OTHER[mark]}]\d{{3}})")


# The decimal point comes last, to win a tie.
MARKS = Choice(
    {",": _proof(","), ".": _proof(".")}, _dressed(r"[1-9]\d?\d?[.,]\d{3}"), f"{spelling('.')}|{spelling(',')}"
)


def decimal_mark(column: Column, whole: bool = False) -> str:
    """The column's decimal mark. Its own values decide, then its type and the rest of the file."""
    delimiter = column.raw.delimiter
    # The patterns below take longer to compile than a small file does to load.
    if delimiter == "," and column.values and all_fit(_PLAIN, column.values):
        return "."
    nearby = MARKS.of_neighbours(column) if delimiter == ";" else None
    if delimiter == ";" and nearby not in _OTHER:
        _look_for_marks(column)
    proved, doubt = MARKS.settle(column)
    if doubt is None:
        return proved or ("," if nearby == "," else ".")
    # Only values such as 1,234 are left, whose mark may part the decimals or the thousands.
    written = "," if "," in doubt else "."
    nearby = MARKS.of_neighbours(column)
    if delimiter is None and written == "." and nearby in (None, "."):
        return "."
    usual = "." if delimiter == "," or (written == "." and delimiter != ";") else None
    if usual is None and nearby is None and whole:
        return _OTHER[written]
    if len(answers := {usual, nearby} - {None}) == 1 and (answer := answers.pop()) in _OTHER:
        return answer
    readings = " or ".join(plain(doubt, mark) for mark in (written, _OTHER[written]))
    raise Ambiguous(f'{column.place(doubt)} may be {readings}. Give the option decimal_mark, as "." or ",".')


def _look_for_marks(column: Column) -> None:
    """Neither mark is usual in a file of semicolons, so its first fraction matters, however late it comes."""
    if not column.sample.is_whole:
        wholes = [at for at, values in enumerate(column.sample.values) if fitting(r"-?\d+", values)]
        column.raw.look_for([(at, f"contains(c{at}, '.') OR contains(c{at}, ',')") for at in wholes], column.connection)


def number_reading(kind: FieldType, stored: str, mark: str) -> Reading:
    # DuckDB's casts round, and take 0x10 and 1_000 for numbers, so they only see what a pattern has passed.
    power = "coalesce(TRY_CAST(regexp_extract(p, '[eE](.*)', 1) AS INT), 0)"
    places = f"length(rtrim(regexp_extract(p, '[.]([0-9]*)', 1), '0')) - {power}"
    if kind in INTEGER_TYPES:
        exact = f"CASE WHEN {places} <= 0 THEN TRY_CAST(TRY_CAST(p AS DECIMAL(38, 0)) AS {stored}) END"
        expected, clean = "a whole number", r"-?\d+"
    elif kind == "decimal":
        exact = f"CASE WHEN {places} <= {DECIMAL_PLACES} THEN TRY_CAST(p AS {stored}) END"
        expected, clean = "a number", rf"-?\d+(?:\.\d{{1,{DECIMAL_PLACES}}})?"
    else:
        exact = "CASE WHEN isfinite(TRY_CAST(p AS DOUBLE)) THEN TRY_CAST(p AS DOUBLE) END"
        expected, clean = "a number", r"-?\d{1,30}(?:\.\d+)?"
    exact = f"CASE WHEN {matches('p', clean)} THEN TRY_CAST(p AS {stored}) ELSE {exact} END"
    return Reading(
        expected if mark == "." else f"{expected} (the decimal mark is a comma here)",
        clean if mark == "." else r"-?\d{1,30}",
        lambda text: f"CASE WHEN {matches(text, spelling(mark))} THEN {let('p', plain_sql(text, mark), exact)} END",
    )
