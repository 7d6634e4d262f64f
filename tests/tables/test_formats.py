import gzip
import json
from datetime import date, datetime, time
from decimal import Decimal

import pytest
import xlsxwriter
from table_files import CONNECTION, raw_tables, read

from factloom import Error

TERN, GULL = '{"id": 1, "port": {"name": "Oda"}}', '{"port": {"name": "Vík"}, "id": 2}'
SHIPS = "<ship id='1'><port><name>Oda</name></port></ship>\n<ship id='2'><port><name>Vík</name></port></ship>"


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("a.json", f"[\n{TERN},\n\n{GULL}]", [2, 4]),
        ("a.csv", f"[{TERN},{GULL},]", [1, 1]),
        ("a.json", f'{{"links": [{{"a": 1}}],\n"data": {{"ships": [{TERN},\n{GULL}]}}}}', [2, 3]),
        ("a.json", f"{TERN}\n{GULL}\n", [1, 2]),
        ("a.json", f"{TERN}\n{GULL}\n".replace(", ", ",\n"), [1, 3]),
        ("a.json", '[["id", "port.name"],\n[1, "Oda"], [2, "Vík"]]', [2, 2]),
        ("a.json", '{"id": [1, 2], "port.name": ["Oda", "Vík"]}', [1, 1]),
        ("a.json", '{"id": {"0": 1, "1": 2}, "port.name": {"0": "Oda", "1": "Vík"}}', [1, 1]),
        ("a.json.gz", gzip.compress(f"[{TERN},\r\n{GULL}]".encode("utf-16"), mtime=0), [1, 2]),
        ("a.jsonl", f"\ufeff{TERN}\r\n\r\n  {GULL}", [1, 3]),
        ("a.jsonl", f"[{TERN},\n{GULL}]", [1, 2]),
        ("a.xml", f"<ships>\n{SHIPS}</ships>", [2, 3]),
        ("a", f"<a xmlns='urn:a'><title>Fleet</title><ships>{SHIPS}</ships></a>", [1, 2]),
        ("a.xml", f"<?xml version='1.0' encoding='latin-1'?><a>{SHIPS}</a>".encode("latin-1"), [1, 2]),
        ("a.xml", f"<?xml version='1.0' encoding='UTF-16'?><a>{SHIPS}</a>".encode("utf-16"), [1, 2]),
        ("a.xml", f"<!DOCTYPE a [<!ENTITY o 'Oda'>]><a>{SHIPS.replace('Oda', '&o;')}</a>", [1, 2]),
    ],
)
def test_spellings_of_nested_records(tmp_path, name, content, lines):
    table = read(tmp_path, content, name)
    assert (table.raw.columns, table.rows, table.lines) == (["id", "port.name"], [(1, "Oda"), (2, "Vík")], lines)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_values_are_not_damaged(tmp_path, name):
    records = [
        '{"a/b~": 12345678901234567.891, "*": "007", "it\'s": [1,"é"], "p": null, "A": "x\\ny", "a": ""}',
        '{"p": {"q": true}, "big": 123456789012345678901234}',
    ]
    table = read(tmp_path, "\n".join(records) if name == "a.jsonl" else f"[{','.join(records)}]", name)
    assert table.raw.columns == ["a/b~", "*", "it's", "A", "a", "p.q", "big"]
    assert table.rows == [
        (Decimal("12345678901234567.891"), "007", '[1,"é"]', "x\ny", None, None, None),
        (None, None, None, None, None, True, "123456789012345678901234"),
    ]


def test_a_broken_json_line_is_refused_alone(tmp_path):
    table = read(tmp_path, f'{{"id": \n{TERN}\n[1]\n\n{GULL}\n', "a.jsonl")
    assert (table.lines, table.refused) == ([2, 5], [(1, "it is not valid JSON"), (3, "it is not a JSON object")])


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.xml"])
def test_a_key_that_comes_late_gets_its_column(tmp_path, name):
    records = [{"line": line, "text": "word " * 9} for line in range(1, 4000)] + [{"line": 4000, "late": 1.25}]
    content = {
        "a.json": "[" + ",\n".join(map(json.dumps, records)) + "]",
        "a.jsonl": "\n".join(map(json.dumps, records)),
        "a.xml": "<a>"
        + "\n".join(f"<r>{''.join(f'<{k}>{v}</{k}>' for k, v in r.items())}</r>" for r in records)
        + "</a>",
    }
    table = read(tmp_path, content[name], name)
    assert table.lines == [row[0] for row in table.rows] == list(range(1, 4001))
    assert table.rows[-1] == (4000, None, 1.25)


@pytest.mark.parametrize(
    ("content", "path", "rows"),
    [
        ('{"a": {"n": 1}, "b": {"n": 2}}', None, [("a", 1), ("b", 2)]),
        ('{"name": "Tern", "port": {"name": "Oda"}}', None, [("Tern", "Oda")]),
        ('{"a": [{"n": 1}, {"n": 2}], "b": [{"n": 3}]}', "$.b[*]", [(3,)]),
        ('[{"calls": [{"n": 1}]}, {"calls": [{"n": 2}]}]', "calls", [(1,), (2,)]),
        ("<a><r><n>1</n><m>2</m></r></a>", None, [(1, 2)]),
        ("<a><r><n>x</n><n>y</n></r><r><n>z</n></r></a>", None, [('["x","y"]',), ('["z"]',)]),
        ("<a><r><n>x</n><n>y</n></r><r><n>z</n></r></a>", "//r/n", [("x",), ("y",), ("z",)]),
        ("<a><r><field name='n'>1</field><field name='m'>2</field></r></a>", None, [(1, 2)]),
        ("<a><r><w unit='t'>9</w></r><r><w>8</w></r></a>", None, [(9, "t"), (8, None)]),
        (
            "<a><r><p>A <b>big</b> tug</p></r><r><p><b>No</b> tug</p></r></a>",
            None,
            [("A big tug", "big"), ("No tug", "No")],
        ),
        ("<a><n id='1'>Tern</n><n id='2'>Gull</n></a>", None, [("Tern", 1), ("Gull", 2)]),
    ],
)
def test_where_the_records_are(tmp_path, content, path, rows):
    assert read(tmp_path, content, "a", record_path=path).rows == rows


def test_records_under_their_keys_outnumber_the_lists_within_them(tmp_path):
    ships = {name: {"tons": 9, "calls": [{"port": "Oda"}]} for name in ("Tern", "Gull", "Auk")}
    table = read(tmp_path, json.dumps(ships), "ships.json")
    assert [row[:2] for row in table.rows] == [("Tern", 9), ("Gull", 9), ("Auk", 9)]


def test_an_empty_record_among_json_lines(tmp_path):
    assert read(tmp_path, '{"tons": 9}\n{}\n', "ships.jsonl").rows == [(9,), (None,)]


def test_what_is_left_out_is_named(tmp_path):
    assert "'owners'" in read(tmp_path, f'{{"owners": [{TERN}], "ships": [{TERN}, {GULL}]}}', "a.json").notes


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.json", '[{"a": 1},\n{"a": }]', {}, "Line 2 is not valid JSON"),
        ("a.json", '[{"a": 1}', {}, "cut short"),
        ("a.json", json.dumps([dict.fromkeys(range(5001))]), {}, "over 5,000 different keys"),
        ("a.json", "[]", {}, "empty"),
        ("a.json", '{"data": []}', {}, "no records at 'data'"),
        ("a.json", "[" * 100_000, {}, "nested too deeply"),
        ("a.json", '{"a": [{"n": 1}]}', {"record_path": "b"}, "no records at 'b'"),
        ("a.xml", "<a>\n<b></a>", {}, "Line 2 is not well-formed"),
        ("a.xml", f"<a>{''.join(f'<k{n}/>' for n in range(20_001))}</a>", {}, "20,000 kinds"),
        ("a.xml", "<a>" * 200, {}, "nested"),
        ("a.xml", f"<a>{SHIPS}</a>", {"record_path": "boat"}, "'a/ship'"),
        ("a.xml", "<!DOCTYPE a [<!ENTITY e SYSTEM 'other.txt'>]><a><b>&e;</b></a>", {}, "another file"),
        ("a.xlsx", b"PK\x03\x04 and no more", {}, "not a workbook"),
        ("a.parquet", b"PAR1\x15 and no more", {}, "not a Parquet file"),
    ],
    ids=range(14),
)
def test_files_that_cannot_be_read(tmp_path, name, content, options, message):
    with pytest.raises(Error, match=message):
        read(tmp_path, content, name, **options)


def workbook(folder, sheets):
    with xlsxwriter.Workbook(folder / "fleet.xlsx", {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
            if name == "Hidden":
                sheet.hide()


def test_a_sheet_with_a_title_and_notes(tmp_path):
    header = ["name", "code", "share", "crew", "built", "seen", "active"]
    tern = ["Tern", "007", 0.1 + 0.2, 4, date(1999, 1, 31), datetime.combine(date(2024, 1, 2), time(9, 30)), True]
    gull = ["Gull", "008", 1.234, 12, date(2004, 3, 5), date(2024, 1, 3), False]
    workbook(tmp_path, {"Ships": [[], ["The fleet"], [], header, tern, [], gull, [None, None, None, "Not final"]]})
    table = read(tmp_path, None, "fleet.xlsx")
    assert (table.raw.name, table.raw.columns, table.lines) == ("fleet", header, [5, 7])
    assert table.rows == [("Tern", "007", 0.3, *tern[3:]), (*gull[:5], datetime(2024, 1, 3), False)]
    assert "Line 8" in table.notes


def test_each_sheet_is_a_table(tmp_path):
    rows = [["id", "name"], [1, "Tern"]]
    workbook(tmp_path, {"Notes": [["Read"], ["this"]], "Ships": rows, "Empty": [], "Ports": rows, "Hidden": rows})
    tables = raw_tables(tmp_path, None, "fleet.xlsx")
    assert [table.name for table in tables] == ["fleet_Ships", "fleet_Ports"]
    assert "'Notes', 'Hidden'" in tables[0].notes[0]
    assert read(tmp_path, None, "fleet.xlsx", sheet="hidden").rows == [(1, "Tern")]
    with pytest.raises(Error, match="'Ships'"):
        read(tmp_path, None, "fleet.xlsx", sheet="Boats")


def test_parquet_keeps_its_types(tmp_path):
    row = """123 AS line, '123' AS code, 1.234::DECIMAL(9, 3) AS price, {'a': DATE '2024-01-31', 'b': [1]} AS "it's",
        TIMESTAMPTZ '2024-01-31 10:00:00+02' AS seen, 'Tern'::BLOB AS bytes, 1e-300::DOUBLE AS tiny"""
    CONNECTION.sql(f"SELECT {row}").write_parquet(str(tmp_path / "a.data"))
    table = read(tmp_path, gzip.compress((tmp_path / "a.data").read_bytes()), "a.gz")
    assert table.raw.columns == ["line", "code", "price", "it's.a", "it's.b", "seen", "bytes", "tiny"]
    values = (123, "123", Decimal("1.234"), date(2024, 1, 31), "[1]", datetime(2024, 1, 31, 8), b"Tern", 1e-300)
    assert (table.lines, table.rows) == ([1], [values])
