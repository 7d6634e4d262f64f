from datetime import date, datetime, time
from decimal import Decimal

import pytest
from table_files import column, read

from factloom.tables.inference import KnownTable
from factloom.tables.schema import parse_schema

UUID = "123e4567-e89b-12d3-a456-426614174000"


@pytest.mark.parametrize(
    ("name", "cells", "kind", "values"),
    [
        ("v", ["9", "NA", "-100", "1,200"], "bigint", [9, None, -100, 1200]),
        ("v", ["9007199254740993"], "bigint", [2**53 + 1]),
        ("v", ["+3", "-2"], "bigint", [3, -2]),
        ("v", ["1.5", "2", "1e-05", "0.30000000000000004"], "double", [1.5, 2, 1e-5, 0.1 + 0.2]),
        ("v", ["1.234,5", "2,25"], "double", [1234.5, 2.25]),
        ("v", ["9007199254740993", "0.5"], "decimal", [2**53 + 1, Decimal("0.5")]),
        ("unit_price", ["19.99", "5"], "decimal", [Decimal("19.99"), 5]),
        ("v", ["$1,200.50", "($3.00)"], "decimal", [Decimal("1200.5"), -3]),
        ("v", ["TRUE", "false", " True"], "boolean", [True, False, True]),
        ("v", ["5 March 2023", "2024-01-31"], "date", [date(2023, 3, 5), date(2024, 1, 31)]),
        ("v", ["2024-01-31", "2024-01-31 10:30"], "timestamp", [datetime(2024, 1, 31), datetime(2024, 1, 31, 10, 30)]),
        ("v", ["13:30:00"], "time", [time(13, 30)]),
        ("v", [UUID], "uuid", [UUID]),
    ],
)
def test_types(tmp_path, name, cells, kind, values):
    table = read(tmp_path, column(cells, name))
    assert (table.types[name], table.values) == (kind, values)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", ["1234", "0123"]),
        ("v", ["01.5", "2.5"]),
        ("Zip Code", ["20001"]),
        ("v", ["12345678901234567890123", "1"]),
        ("v", ["0.12345678901234567890123"]),
        ("v", ["+4712345678"]),
        ("v", ["912 345 678"]),
        ("v", ["12E3", "1E5"]),
        ("v", ["0x10", "1_000"]),
        ("v", ["$5", "€5"]),
        ("version", ["1.1", "1.10"]),
        ("v", ["1.2.13", "1.10.14"]),
        ("v", ["NA", "NO"]),
        ("v", ["NA"]),
        ("v", ["2:1", "12:30"]),
        ("v", ["2024-01-31", "2024-02-30"]),
        ("v", ["2024-01-31 10:00:00.123456789"]),
    ],
)
def test_what_only_looks_typed_stays_as_written(tmp_path, name, cells):
    table = read(tmp_path, column(cells, name))
    assert (table.types[name], table.values) == ("text", cells)


@pytest.mark.parametrize(
    ("usual", "last", "kind"),
    [
        ("1", "1.5", "double"),
        ("1", "007", "text"),
        ("1", "1,200", "bigint"),
        ("1.5", "0.1234567890123456789012", "text"),
        ("", "5", "bigint"),
        ("2024-01-31", "2024-01-31 10:00:00", "timestamp"),
        ("31 Jan 2024", "31 Jan 2024 10:00", "timestamp"),
        ("2024-01-31", "2024-01-32", "text"),
        ("2024-01-31 10:00:00", "2024-01-31 10:00:00.123456789", "text"),
        ("true", "maybe", "text"),
    ],
)
def test_the_whole_column_counts(tmp_path, usual, last, kind):
    table = read(tmp_path, column([usual] * 1200 + [last]))
    assert (table.types["v"], table.refused) == (kind, [])


@pytest.mark.parametrize(
    ("cells", "note"),
    [(["01/02/2024"], "Line 2, column 'v': '01/02/2024'"), (["1", "2", "about 3"], "Line 4, column 'v': 'about 3'")],
)
def test_a_column_that_is_kept_as_text_says_why(tmp_path, cells, note):
    table = read(tmp_path, column(cells))
    assert table.values == cells
    assert note in table.notes


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("name,ShipID\nTern,1\nGull,2\n", ("ShipID",)),
        ("name,size\nTern,1\nGull,2\n", ("name",)),
        ("name,size\nTern,1\nTern,2\n", ()),
        ("id,name\n1,Tern\n,Gull\n", ()),
        ("ship_id,port_id\n1,1\n1,2\n2,1\n", ("ship_id", "port_id")),
        pytest.param("id,a\n" + "".join(f"{n % 1500},x\n" for n in range(1501)), (), id="a late repeat"),
    ],
)
def test_keys(tmp_path, content, key):
    assert read(tmp_path, content).schema.key == key


def test_short_texts_get_fuzzy_indexes(tmp_path):
    header = "id,street,town,zip,hash,link,story,flag,owner_id"
    row = f"1,CHESTNUT ST,Oda,01234,{'9f' * 16},https://example.org/a,{'Many words. ' * 20},Y,7"
    schema = read(tmp_path, f"{header}\n{row}\n").schema
    assert schema.fuzzy_indexes == (("street",), ("town",))
    assert schema.exact_indexes == (("id",), ("owner_id",))


def keyed(name, key, kind, values):
    schema = parse_schema({"name": name, "fields": [{"name": key, "type": kind, "primary_key": True}]})
    return KnownTable(schema, set(map(str, values)))


@pytest.mark.parametrize(
    ("name", "cells", "reference"),
    [
        ("company_id", [1, 2, 2], "companies.id"),
        ("company_id", [7, 8, 9], None),
        ("berths", [1, 2, 3], None),
        ("origin", ["ODA", "VIK", "NES"], "ports.code"),
        ("origin", ["ODA", "Rome", "Lima"], None),
    ],
)
def test_references(tmp_path, name, cells, reference):
    known = [keyed("companies", "id", "int", [1, 2, 3]), keyed("ports", "code", "text", ["ODA", "VIK", "NES"])]
    assert [field.references for field in read(tmp_path, column(cells, name), known=known).schema.fields] == [
        None,
        reference,
    ]


def test_a_date_format_finds_its_columns(tmp_path):
    content = "id,opened,seen_at\n1,44990,44990.5\n"
    assert "date_format excel" in read(tmp_path, content).notes
    assert read(tmp_path, content, date_format="excel").rows == [(1, date(2023, 3, 5), datetime(2023, 3, 5, 12))]
    assert read(tmp_path, "id,day\n1,05032023\n", date_format="%d%m%Y").rows == [(1, date(2023, 3, 5))]
