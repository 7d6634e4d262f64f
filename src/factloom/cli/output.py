"""Results go to standard output, as a table, JSON or CSV. Notes go to standard error."""

import csv
import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from datetime import date, time
from decimal import Decimal
from types import SimpleNamespace

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORMULA = frozenset("=+-@\t\r")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")
# Rich takes about a millisecond a row.
_MOST_BOXED_ROWS = 500
# Indenting makes JSON several times slower to write, and no one reads more than this by eye.
_MOST_INDENTED = 1_000_000


def tell(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def harmless(text: str) -> str:
    """The text without control characters, with which a document could steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def write_data(text: str) -> None:
    """Write to standard output: made harmless for a terminal, and exactly as it is for a file or a program."""
    sys.stdout.write(harmless(text) if sys.stdout.isatty() else text)


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def short(source: str) -> str:
    """A source's name, relative to the working folder if it is in there."""
    return source.removeprefix(os.getcwd() + os.sep)  # noqa: PTH109  # Path is slow, and this runs for each quote.


def print_json(result: object) -> None:
    text = json.dumps(result, ensure_ascii=False, default=_plain)
    if len(text) <= _MOST_INDENTED or "NaN" in text or "Infinity" in text:
        # JSON has no such numbers, so they become text.
        text = json.dumps(json.loads(text, parse_constant=lambda word: str(float(word))), ensure_ascii=False, indent=2)
    write_data(text + "\n")


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[object]], as_csv: bool = False) -> None:
    lines = [[value if type(value) is str else _cell(value) for value in row] for row in (columns, *rows)]
    if as_csv:
        write_data(_csv(lines))
        return
    lines = [[cell if cell.isprintable() else harmless(" ".join(cell.split())) for cell in line] for line in lines]
    if sys.stdout.isatty() and len(lines) <= _MOST_BOXED_ROWS:
        _print_boxed(lines)
        return
    widths = [min(max(map(len, column)), 60) for column in zip(*lines, strict=True)]
    print("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


def print_records(records: Sequence[object], as_json: bool, as_csv: bool, empty: str) -> None:
    """Print data classes, one to a row, or tell `empty` if there are none."""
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


def _csv(lines: Sequence[Sequence[str]]) -> str:
    written: list[str] = []
    # The writer quotes a cell for a carriage return only if its lines end with one.
    writer = csv.writer(SimpleNamespace(write=written.append), lineterminator="\r\n")
    writer.writerows([_inert(cell) if cell[:1] in _FORMULA else cell for cell in line] for line in lines)
    return "".join(f"{line[:-2]}\n" for line in written)


def _inert(text: str) -> str:
    """Quote text that starts like a formula, which a spreadsheet would run."""
    return text if _NUMBER.fullmatch(text) else f"'{text}"


def _cell(value: object) -> str:
    if type(value) in (int, float):
        return str(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    if isinstance(value, date | time):
        return value.isoformat()
    return "" if value is None else str(value)


def _plain(value: object) -> object:
    """What stands for a value that JSON lacks."""
    if names := getattr(value, "__dataclass_fields__", None):
        return {name: getattr(value, name) for name in names}
    if isinstance(value, frozenset | set):
        return sorted(value, key=str)
    # A decimal that a float would round stays text.
    if isinstance(value, Decimal) and Decimal(str(float(value))) == value:
        return float(value)
    return _cell(value)
