"""Results go to standard output, as a table, JSON or CSV. Notes go to standard error."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from datetime import date, time
from decimal import Decimal
from math import isfinite
from pathlib import Path

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")
# Rich takes about a millisecond a row.
_MOST_BOXED_ROWS = 500


def tell(text: str) -> None:
    print(harmless(text), file=sys.stderr)


def harmless(text: str) -> str:
    """A document's text must not be able to steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def short(source: str) -> str:
    """A source's name, relative to the working folder if it is in there."""
    path = Path(source)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else source


def print_json(result: object) -> None:
    print(json.dumps(_plain(result), ensure_ascii=False, indent=2))


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[object]], as_csv: bool = False) -> None:
    if as_csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows([_inert(_cell(value)) for value in row] for row in (columns, *rows))
        return
    lines = [[harmless(" ".join(_cell(value).split())) for value in row] for row in (columns, *rows)]
    if sys.stdout.isatty() and len(lines) <= _MOST_BOXED_ROWS:
        _print_boxed(lines)
        return
    widths = [min(max(map(len, column)), 60) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def print_records(records: Sequence[object], as_json: bool, as_csv: bool, empty: str) -> None:
    """Data classes, one to a row."""
    if as_json:
        print_json(records)
    elif records and is_dataclass(records[0]):
        columns = [field.name for field in fields(records[0])]
        print_rows(columns, ([getattr(record, column) for column in columns] for record in records), as_csv)
    else:
        tell(empty)


def _print_boxed(lines: Sequence[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(Text(name), overflow="fold") for name in lines[0]), box=box.SIMPLE_HEAD, show_edge=False)
    for line in lines[1:]:
        table.add_row(*map(Text, line))
    Console().print(table)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    return "" if value is None else value.isoformat() if isinstance(value, date | time) else str(value)


def _inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _plain(value: object) -> object:
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and isfinite(value)):
        return value
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | frozenset | set):
        items = [_plain(item) for item in value]
        return sorted(items, key=str) if isinstance(value, frozenset | set) else items
    # A decimal that a float would round stays text.
    if isinstance(value, Decimal) and Decimal(str(float(value))) == value:
        return float(value)
    return _cell(value)
