from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_files import column, read

from factloom import Error

NO = "refused"
UUID = "123e4567-e89b-12d3-a456-426614174000"
MARCH_5 = date(2023, 3, 5)


def converted(folder, kind, cells, delimiter=",", checks=None, **options):
    fields = [{"name": "v", "type": kind, **(checks or {})}]
    table = read(folder, column(cells, delimiter=delimiter), given=fields, **options)
    by_line = dict(zip(table.lines, table.values, strict=True)) | {line: NO for line, _ in table.refused}
    return [by_line[line] for line in sorted(by_line)]


@pytest.mark.parametrize(
    ("kind", "cases"),
    [
        ("integer", {"3000000000": 3000000000, " 7 ": 7, "+7": 7, "007": 7, "12.0": 12, "1,200": 1200, "1.2e3": 1200}),
        ("integer", dict.fromkeys(["1.5", "0x10", "1_000", "0b1", "1e-1", "banana", "1,2,3", "12 kg", "9" * 19], NO)),
        ("integer", {"NA": None, "n/a": None, "": None, "-": None, "−5": -5, "(5)": -5, "1 200": 1200, "--5": NO}),
        ("tinyint", {"127": 127, "128": NO, "-128": -128, "1e3": NO}),
        ("varint", {"9" * 30: 10**30 - 1, "9" * 45: NO}),
        ("decimal", {"$1,234.50": Decimal("1234.5"), "0.1234567890123": NO, "1.5e-3": Decimal("0.0015"), "5%": NO}),
        ("decimal", {"1.234,5": Decimal("1234.5"), "1.200": 1200, "12,25 €": Decimal("12.25"), "EUR 3": 3, "7": 7}),
        ("decimal", {"12345678901234567890.123": Decimal("12345678901234567890.123"), "12,34,567": 1234567}),
        ("float", {"0.123456789012": 0.123456789012, "1e999": NO, "inf": NO, "NaN": None, ".5": 0.5, "1,5": NO}),
        ("boolean", {"true": True, "FALSE": False, "Yes": True, "n": False, "1": True, "2": NO, "maybe": NO}),
        ("date", dict.fromkeys(["2023-03-05", "5 March 2023", "Mar 5th, 2023", "05-Mar-23", "2023/3/5"], MARCH_5)),
        ("date", dict.fromkeys(["Sunday, 5 March 2023", "5. März 2023", "20230305", "2023年3月5日"], MARCH_5)),
        ("date", {"2023-03-05T00:00:00": MARCH_5, "2023-03-05 10:00": NO, "5 Smarch 2023": NO}),
        ("date", dict.fromkeys(["2023-13-45", "2023-02-29", "infinity", "0000-01-01", "45000", "March 2023"], NO)),
        ("date", {"05/03/2023": MARCH_5, "31/01/2024": date(2024, 1, 31)}),
        ("date", {"3/5/2023": MARCH_5, "1/31/24": date(2024, 1, 31)}),
        ("date", {"05.03.2023": MARCH_5}),
        ("time", {"13:30": time(13, 30), "12:05 AM": time(0, 5), "1pm": time(13), "24:00:00": NO, "13": NO}),
        ("timestamp", {"2023-03-05T10:00:00Z": datetime(2023, 3, 5, 10), "2023-03-05": datetime(2023, 3, 5)}),
        ("timestamp", {"2023-03-05T01:00:00.25+05:30": datetime(2023, 3, 4, 19, 30, 0, 250000)}),
        ("timestamp", {"2023-03-05 10:00 -0330": datetime(2023, 3, 5, 13, 30), "2023-03-05 10:00 EST": NO}),
        ("timestamp", {"1/31/2024 1:05 PM": datetime(2024, 1, 31, 13, 5), "2023-03-05 25:00:00": NO}),
        ("duration", dict.fromkeys(["PT1H30M", "1h30m", "01:30:00", "90 minutes", "1.5h"], timedelta(minutes=90))),
        ("duration", {"-P1DT2S": -timedelta(1, 2), "1 day, 2:00:00": timedelta(hours=26), "P1M": NO, "5": NO}),
        ("uuid", {UUID: UUID, f"{{{UUID.upper()}}}": UUID, UUID[:-1]: NO}),
        ("inet", {"10.0.0.1": "10.0.0.1", "FE80::1": "fe80::1", "::ffff:1.2.3.4": "::ffff:1.2.3.4"}),
        ("inet", dict.fromkeys(["256.0.0.1", "1::2::3", "1:2:3", "harbour"], NO)),
        ("blob", {"0xCAFE": b"\xca\xfe", "VGVybg==": b"Tern", "not bytes": NO}),
        ("text", {"NA": "NA", " Tern\xa0": "Tern", "007": "007", " ": None, "it's": "it's"}),
    ],
)
def test_values_are_read_or_refused_but_never_damaged(tmp_path, kind, cases):
    assert converted(tmp_path, kind, cases) == list(cases.values())


@pytest.mark.parametrize(
    ("field", "cell", "reason"),
    [
        ({"type": "int"}, "banana", 'v: "banana" is not a whole number'),
        ({"type": "tinyint"}, "300", 'v: "300" is outside the range of tinyint, -128 to 127'),
        ({"type": "int", "required": True}, "NA", "v: a value is required"),
        ({"primary_key": True}, " ", "v: a value is required"),
        ({"size": 3}, "Tern", 'v: "Tern" is longer than 3 characters'),
        ({"enum": ["tug", "it's"]}, "raft", 'v: "raft" is not one of \'tug\', "it\'s"'),
        ({"type": "int", "enum": [1, 2]}, "3", "v: \"3\" is not one of '1', '2'"),
    ],
)
def test_reasons(tmp_path, field, cell, reason):
    assert read(tmp_path, column([cell]), given=[{"name": "v", **field}]).refused == [(2, reason)]


@pytest.mark.parametrize(
    ("kind", "cells", "delimiter", "message", "options", "value"),
    [
        ("date", ["01/02/2024"], ",", "Line 2.*'01/02/2024'.*date_format", {"date_format": "mdy"}, date(2024, 1, 2)),
        ("date", ["1/2/2024", "13/1/2024", "1/13/2024"], ",", "Line 2", {"date_format": "dmy"}, date(2024, 2, 1)),
        ("date", ["17/02/22"], ",", "year first", {"date_format": "ymd"}, date(2017, 2, 22)),
        ("double", ["1.200"], ";", "Line 2.*1.200 or 1200.*decimal_mark", {"decimal_mark": ","}, 1200),
        ("double", ["1,200"], "\t", "decimal_mark", {"decimal_mark": ","}, 1.2),
    ],
)
def test_an_ambiguous_column_stops_until_it_is_told(tmp_path, kind, cells, delimiter, message, options, value):
    with pytest.raises(Error, match=message):
        converted(tmp_path, kind, cells, delimiter)
    assert converted(tmp_path, kind, cells, delimiter, **options)[0] == value


@pytest.mark.parametrize(
    ("kind", "doubtful", "proof", "value"),
    [("date", "01/02/2024", "01/13/2024", date(2024, 1, 2)), ("double", "1.200", "2,5", 1200)],
)
def test_the_last_row_can_decide_a_column(tmp_path, kind, doubtful, proof, value):
    assert converted(tmp_path, kind, [doubtful] * 1500 + [proof])[0] == value


def test_other_columns_decide_a_doubtful_one(tmp_path):
    table = read(tmp_path, "a;b;c;d\n1.200;2,5;01/02/2024;13/02/2024\n")
    assert table.rows == [(1200, 2.5, date(2024, 2, 1), date(2024, 2, 13))]


@pytest.mark.parametrize(
    ("form", "cell", "value"),
    [
        ("%Y-%d-%m", "2023-05-03", MARCH_5),
        ("DD/MM/YYYY", "05/03/2023", MARCH_5),
        ("%d/%m/%Y", "05/03/23", NO),
        ("excel", "44990", MARCH_5),
        ("unix", "1677974400", MARCH_5),
        ("unix_ms", "9" * 30, NO),
    ],
)
def test_date_formats(tmp_path, form, cell, value):
    assert converted(tmp_path, "date", [cell], date_format=form) == [value]


@pytest.mark.parametrize("form", ["%Y-%Q", "%d/%m", "abc"])
def test_a_wrong_date_format_is_named(tmp_path, form):
    with pytest.raises(Error, match="date format"):
        converted(tmp_path, "date", ["2023-03-05"], date_format=form)


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.lists(st.from_regex(r"-?[0-9]{1,22}(\.[0-9]{1,15})?([eE][-+]?[0-2]?[0-9])?", fullmatch=True), min_size=20))
def test_an_exact_number_is_never_rounded(tmp_path_factory, cells):
    for kind in ("bigint", "decimal"):
        values = converted(tmp_path_factory.mktemp("numbers"), kind, cells, decimal_mark=".")
        assert all(value in (NO, Decimal(cell)) for cell, value in zip(cells, values, strict=True))
