"""The type of each column. The first rows suggest it, and every row must bear it out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from factloom.names import words
from factloom.tables.cells import dates, numbers
from factloom.tables.cells.others import IPV4, READINGS, UUID
from factloom.tables.cells.reading import Ambiguous, Column, all_fit, fitting
from factloom.tables.columns import absent, reading_of
from factloom.tables.mapping import FieldOptions, ReadOptions
from factloom.tables.schema import Field, FieldType
from factloom.tables.sql import literals, matches, trimmed

_CODE = re.compile(r"\b(?:zip|(?:zip|post|postal) ?code|plz|(?:tele)?phone|fax|isbn|ean|upc|ssn)(?: number| no)?$")
_DATED = re.compile(r"\b(?:date|day|time|timestamp|born|due)\b|(?:[^e]ed| at| on)$")
_SO_TEXT = "so the column is text. If it stands for no value, list it under the option missing."
_MOSTLY = 0.6
_SERIAL_DAY = r"[2-4]\d{4}(?:\.\d+)?"
_MONEY = re.compile(r"\b(?:price|cost|amount|total|salary|revenue|fee|balance|tax|paid|payment|usd|eur|gbp)s?\b")
_CAST_TO_NULL = ("NA", "N/A", "n/a", "NULL", "null")
_HAS_DIGIT = r"\D*\d[\s\S]*"
_NOTHING = r"[^\s\S]"
_WHOLE = r"-?(?:0|[1-9]\d{0,17})"
_PLACES = rf"\.\d{{1,{numbers.DECIMAL_PLACES}}}"
_DECIMAL = rf"-?(?:(?:0|[1-9]\d{{0,{numbers.DECIMAL_DIGITS - 1}}})(?:{_PLACES})?|{_PLACES})"
# Plain digits, versions such as 1.2.13, and scores such as 3-1-12.
_NOT_DATES = r"\d+|(?:\d[.-]\d\d?|\d\d[.-]\d)[.-]\d\d"
_LONG_TIMESTAMP = r".*:\d\d[.,]\d{6}0*[1-9].*"


def _of_digits(count: int) -> str:
    """A pattern for numbers of at most so many significant digits. Codes such as 12E3 are none."""
    splits = "|".join(rf"[1-9]\d{{0,{whole - 1}}}\.\d{{1,{count - whole}}}0*" for whole in range(1, count))
    power = rf"\d(?:\.\d{{1,{count + 1}}}[eE][-+]?|[eE][-+])[0-2]?\d\d?"
    return rf"-?(?:0|[1-9]\d{{0,14}}|0?\.0*\d{{1,{count}}}0*|{splits}|{power})"


# A double gives back any 15 digits. Those of 17 are doubles as programs print them.
_SHORT, _LONG = _of_digits(15), _of_digits(17)


@dataclass(frozen=True)
class _Guess:
    type: FieldType
    clean: str = ""
    """A pattern for the cells that a cast to the type reads without loss."""
    fits: str = ""
    """SQL: whether the type holds any other cell without loss."""
    description: str = ""


def infer_types(columns: Mapping[str, Column], options: ReadOptions) -> list[Field]:
    """A field for each column. A value that refutes a guess joins the sample, for the next guess."""
    first = next(iter(columns.values()))
    raw, connection = first.raw, first.connection
    sample = raw.sample(connection)
    given = {name: _options_of(name, options) for name in columns}
    if not sample.is_whole:
        unseen = [(name, column) for name, column in columns.items() if not column.values]
        raw.look_for([(c.position, f"NOT {absent(c.cell, given[name])}") for name, c in unseen], connection)
    guesses = {name: _guess(name, column, given[name]) for name, column in columns.items()}
    unproved = list(columns)
    # Each round is one pass over the file, and most files need only one.
    while unproved := [name for name in unproved if guesses[name].clean]:
        tests = {name: _misfit(guesses[name], columns[name], given[name]) for name in unproved}
        misfits = raw.look_for([(columns[name].position, test) for name, test in tests.items()], connection)
        for name, misfit in zip(tests, misfits, strict=True):
            guess, column = guesses[name], columns[name]
            if misfit is None:
                unproved.remove(name)
                if _looks_clean(guess, column):
                    sample.proved[column.position] = guess.type
                continue
            guesses[name] = _guess(name, column, given[name])
            if guesses[name] == guess and _misfit(guess, column, given[name]) == tests[name]:
                raw.note(f"{column.place(misfit)} is not a {guess.type}, {_SO_TEXT}")
                guesses[name] = _Guess("text")
    return [Field(name, guess.type, description=guess.description) for name, guess in guesses.items()]


def _options_of(name: str, options: ReadOptions) -> FieldOptions:
    """Any number can count days or seconds, so a whole file's format of that kind is for columns named like dates."""
    is_apt = options.date_format not in dates.COUNTS or _DATED.search(words(name))
    return (options if is_apt else replace(options, date_format=None)).of(name)


def _looks_clean(guess: _Guess, column: Column) -> bool:
    values = column.sample.values[column.position].keys() - _CAST_TO_NULL
    return column.position not in column.sample.padded and all_fit(guess.clean, values)


def _misfit(guess: _Guess, column: Column, options: FieldOptions) -> str:
    """SQL for a cell that refutes the guess. While all seems clean, it is cheapest to try to prove just that."""
    cell = column.cell
    clean = matches(cell, guess.clean)
    if guess.type in dates.CLEAN:
        clean += f" AND TRY_CAST({cell} AS {guess.type}) IS NOT NULL"
    if _looks_clean(guess, column):
        return f"CASE WHEN {clean} THEN false ELSE {cell} NOT IN ({literals(_CAST_TO_NULL)}) END"
    return f"CASE WHEN {clean} THEN false WHEN {guess.fits} THEN false ELSE NOT {absent(cell, options)} END"


def _guess(name: str, column: Column, options: FieldOptions) -> _Guess:
    if formatted := _formatted_type(column, options):
        return _moment(formatted, column, options)
    if declared := column.raw.types.get(column.position):
        return _Guess(declared)
    values = [value for value in column.values if value not in options.missing]
    if not values or options.case or _CODE.search(words(name)):
        return _Guess("text")
    try:
        guess = next(_guesses(name, column, values, options), None)
    except Ambiguous as doubt:
        column.raw.note(f"{doubt} Until then, the column is text.")
        return _Guess("text")
    if guess is None:
        _note_odd_value(column, values)
    elif _DATED.search(words(name)) and all_fit(_SERIAL_DAY, values):
        column.raw.note(f"If the numbers in {name!r} are a spreadsheet's dates, give it the date_format excel.")
    return guess or _Guess("text")


def _formatted_type(column: Column, options: FieldOptions) -> FieldType | None:
    """The type of a column whose values follow the user's date format."""
    values = [value for value in column.values if value not in options.missing]
    if not options.date_format or options.date_format in dates.ORDERS or not values:
        return None
    reading = dates.date_reading("timestamp", dates.checked_format(column, options.date_format))
    moments = f"SELECT {reading.spelt('t')} AS moment FROM unnest([{literals(values)}]) AS cells(t)"
    query = f"SELECT count(moment) = count(*), bool_and(moment = moment::DATE) FROM ({moments})"
    [(all_follow, are_days)] = column.connection.execute(query).fetchall()
    if not all_follow:
        return None
    return "date" if are_days else "timestamp"


def _guesses(name: str, column: Column, values: list[str], options: FieldOptions) -> Iterator[_Guess]:
    cell = column.cell
    patterns: dict[FieldType, str] = {"boolean": "(?i:true|false)", "uuid": UUID, "inet": IPV4}
    for kind, pattern in patterns.items():
        if all_fit(pattern, values):
            yield _Guess(kind, READINGS[kind].clean or pattern, matches(trimmed(cell), pattern))
    if not all_fit(_HAS_DIGIT, values):
        return
    if all_fit(numbers.MARKS.any, values) and (guess := _number(name, column, values, options)):
        yield guess
    if all_fit(dates.TIMESTAMP, values) and not fitting(f"{_NOT_DATES}|{_LONG_TIMESTAMP}", values):
        yield _moment("date" if all_fit(dates.DATE, values) else "timestamp", column, options)
    # 12:30 may be a score, or minutes and seconds.
    if all_fit(r"(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,6})?|\d\d?:\d\d(?::\d\d)? ?[AaPp][Mm]", values):
        yield _moment("time", column, options)


def _moment(kind: FieldType, column: Column, options: FieldOptions) -> _Guess:
    reading = reading_of(Field(column.name, kind), column, options)
    exact = (reading.clean or _NOTHING).replace(r"\d+", r"\d{1,6}0*")
    fits = f"{reading.spelt(trimmed(column.cell))} IS NOT NULL AND NOT {matches(column.cell, _LONG_TIMESTAMP)}"
    return _Guess(kind, exact, fits)


def _number(name: str, column: Column, values: list[str], options: FieldOptions) -> _Guess | None:
    """None for what only looks like numbers: codes with leading zeros, long ids, telephone numbers and versions."""
    mark = options.decimal_mark or numbers.decimal_mark(column)
    joined = " ".join(values)
    sign = re.search(numbers.CURRENCY, joined)
    currency = sign[0] if sign else ""
    has_fraction = mark in joined
    signs = "-+−" if has_fraction or fitting("[-−].*", values) else "-−"
    spelling = numbers.spelling(mark, re.escape(currency), signs, loose=has_fraction or bool(currency))
    if not all_fit(spelling, values) or (has_fraction and words(name).endswith("version")):
        return None
    plain = values if all_fit(_WHOLE, values) else [numbers.plain(value, mark) for value in values]
    tried: list[tuple[FieldType, str, object]] = [
        ("bigint", _WHOLE, not currency),
        ("decimal", _DECIMAL, currency or (has_fraction and _MONEY.search(words(name)))),
        ("double", _SHORT, True),
        ("decimal", _DECIMAL, has_fraction),
        ("double", _LONG, True),
    ]
    for kind, pattern, applies in tried:
        if applies and all_fit(pattern, plain):
            cell = trimmed(column.cell)
            spelt = f"{matches(cell, spelling)} AND {matches(numbers.plain_sql(cell, mark), pattern)}"
            clean = pattern if kind == "bigint" or mark == "." else _NOTHING
            return _Guess(kind, clean, spelt, f"In {currency}." if currency else "")
    return None


def _note_odd_value(column: Column, values: list[str]) -> None:
    """Says why a column that is mostly numbers or dates is text."""
    if len(fitting(_HAS_DIGIT, values)) < len(values) * _MOSTLY:
        return
    for what, pattern in (("number", numbers.MARKS.any), ("date", dates.TIMESTAMP)):
        usual = set(fitting(pattern, values))
        if len(values) > len(usual) >= len(values) * _MOSTLY:
            odd = next(value for value in values if value not in usual)
            column.raw.note(f"{column.place(odd)} is not a {what}, {_SO_TEXT}")
            return
