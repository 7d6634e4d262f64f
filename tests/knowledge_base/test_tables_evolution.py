from datetime import date
from decimal import Decimal

import pytest
from table_helpers import PORT, load, rows, with_fields

from factloom import Error, Progress

pytestmark = pytest.mark.contract("cassandra_rows")


@pytest.fixture
def kb(open_kb):
    kb = open_kb(ontology=False)
    kb.add_schema(PORT)
    load(kb, "a.csv", "code,berths,depth", "ODA,300,9", "VIK,,8", "ASK,300,7", schema="port")
    return kb


def test_versions_count_changes_and_are_kept(kb):
    assert kb.add_schema(PORT).version == 1
    assert kb.add_schema(with_fields(PORT, {"name": "depth"})).version == 2
    assert [len(kb.schema("port", version).fields) for version in (1, 2)] == [2, 3]
    with pytest.raises(Error, match="The latest is 2"):
        kb.schema("port", 3)


def test_a_new_field_is_empty_until_the_file_is_added_again(kb):
    kb.add_schema(with_fields(PORT, {"name": "depth", "type": "int", "indexed": True}))
    assert rows(kb, "port")[0] == ("ODA", 300, None)
    kb.add(kb.sources()[0].name)
    assert rows(kb, "port")[0] == ("ODA", 300, 9)


def test_a_dropped_field_does_not_come_back(kb):
    kb.add_schema(PORT | {"fields": PORT["fields"][:1]})
    assert rows(kb, "port")[0] == ("ODA",)
    kb.add_schema(PORT)
    assert rows(kb, "port")[0] == ("ODA", None)


@pytest.mark.parametrize(
    ("old", "cell", "new", "value"),
    [
        ("int", "7", "text", "7"),
        ("text", "1,200", "int", 1200),
        ("decimal", "1200.50", "text", "1200.5"),
        ("decimal", "1.234", "double", 1.234),
        ("blob", "0xCAFE", "text", "0xcafe"),
        ("double", "1200", "int", 1200),
        ("double", "0.1", "decimal", Decimal("0.1")),
        ("text", "2024-02-03", "date", date(2024, 2, 3)),
    ],
)
def test_a_field_can_change_its_type(kb, old, cell, new, value):
    kb.add_schema({"name": "t", "fields": [{"name": "x", "type": old}]})
    load(kb, "t.csv", "x,y", f'"{cell}",1', schema="t")
    kb.add_schema({"name": "t", "fields": [{"name": "x", "type": new}]})
    assert rows(kb, "t") == [(value,)]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ([{"name": "berths", "type": "int", "required": True}], r"1 stored row.*\n.*a\.csv, line 3: berths"),
        ([{"name": "berths", "type": "tinyint"}], r"2 stored rows.*\n.*line 2.*\n.*line 4"),
        ([{"name": "code", "primary_key": True, "enum": ["ODA", "VIK"]}], r"line 4: code"),
        ([{"name": "code", "primary_key": True, "size": 2}], r"3 stored rows"),
        ([{"name": "owner", "required": True}], r"3 stored rows"),
        ([{"name": "code"}, {"name": "berths", "type": "int", "primary_key": True}], r"line 3: berths"),
    ],
)
def test_a_change_that_stored_rows_cannot_meet_names_them(kb, fields, named):
    before = kb.schema("port"), rows(kb, "port")
    with pytest.raises(Error, match=named):
        kb.add_schema(with_fields(PORT, *fields))
    assert (kb.schema("port"), rows(kb, "port")) == before


def test_a_key_can_be_declared_once_no_rows_disagree(kb):
    for name, line in (("s.csv", "1,Tern"), ("t.csv", "1,Tern"), ("u.csv", "1,Gull")):
        [last] = load(kb, name, "id,name", line).added
    keyed = {"name": "s", "fields": [{"name": "id", "type": "long", "primary_key": True}, {"name": "name"}]}
    with pytest.raises(Error, match=r"u\.csv, line 2: its key is also that of line 2.*s\.csv"):
        kb.add_schema(keyed)
    kb.remove(last)
    kb.add_schema(keyed)
    assert rows(kb, "s") == [(1, "Tern")]


def test_old_rows_are_found_through_a_new_index(kb):
    load(kb, "b.csv", "code,berths", *(f"p{n},{n * 7 % 9001}" for n in range(9000)))
    kb.add_schema(PORT | {"query-indexes": ["berths"]})
    view = kb._rows.view()
    sql = f"SELECT {view.column('port', 'code')} FROM {view.table('port')} WHERE {view.column('port', 'berths')} = 70"
    assert view.execute(sql) == [("p10",)]
    with kb._rows._reader.cursor() as cursor:
        assert "Index Scan" in cursor.execute(f"EXPLAIN ANALYZE {sql}").fetchall()[0][1]


def test_a_change_during_a_load_applies_to_that_load(kb, open_kb):
    class Meddling(Progress):
        done = 0

        def advanced(self, source, steps=1):
            self.done += steps
            if 50 < self.done < 100:
                kb.add_schema(with_fields(PORT, {"name": "berths", "type": "smallint"}, {"name": "depth"}))

    loader = open_kb(ontology=False, progress=Meddling())
    report = load(loader, "b.csv", "code,berths,depth", "BOL,1,deep", "HAM,70000,deep", schema="port")
    assert [row.line for row in report.rejected] == [3]
    assert rows(kb, "port")[2:] == [("ASK", 300, None), ("BOL", 1, "deep")]


def test_a_reference_to_a_field_that_is_not_there_is_refused(kb):
    with pytest.raises(Error, match="Did you mean 'code'"):
        kb.add_schema({"name": "call", "fields": [{"name": "at", "references": "port.cod"}]})
