"""What the command line prints stays text, and reads back as it was."""

import csv
import io
import json
import sys
from contextlib import redirect_stdout
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from factloom.cli.output import print_json, print_rows
from factloom.results import QueryResult

CELLS = st.text(st.sampled_from("=+-@\t\r\n\x1b\x9b\",' a1[]/\u2028"), max_size=6)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def printed(call, *arguments, to=io.StringIO):
    with redirect_stdout(to()):
        call(*arguments)
        return sys.stdout.getvalue()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=4))
@example([("a\r=1+1", "-5")])
def test_csv_keeps_its_cells_and_starts_no_formula(rows):
    _, *read = csv.reader(io.StringIO(printed(print_rows, ("a", "b"), rows, True), newline=""))
    for row, cells in zip(rows, read, strict=True):
        for value, cell in zip(row, cells, strict=True):
            assert cell in (value, f"'{value}")
            assert not cell.startswith(tuple("=+-@\t\r")) or cell[1:].isdigit()


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_no_form_steers_a_terminal(form):
    rows = [("[bold]Tern[/bold] \x1b[2J \x9b2J",)]
    arguments = (print_json, rows) if form == "json" else (print_rows, ["name"], rows, form == "csv")
    text = printed(*arguments, to=Terminal)
    assert "[bold]Tern[/bold]" in text
    assert "\x1b[2J" not in text
    assert "\x9b" not in text


@pytest.mark.parametrize("copies", [1, 30_000])
def test_json_is_valid_at_any_size(copies):
    row = (float("-inf"), Decimal("1.5"), Decimal("0.12345678901234567890"), date(2024, 2, 29), None)
    for first in (0, 1):
        result = json.loads(printed(print_json, QueryResult([], [row[first:]] * copies)))
        assert result["rows"] == [["-inf", 1.5, "0.12345678901234567890", "2024-02-29", None][first:]] * copies
