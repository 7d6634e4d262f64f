import json
from datetime import date

import pytest
from table_files import raw_tables, read

from factloom import Error
from factloom.tables.mapping import FieldOptions, ReadOptions, read_mapping
from factloom.tables.matching import match_schema
from factloom.tables.schema import Field, Schema

SHIP = [{"name": "ship_name", "required": True}, {"name": "built", "type": "date"}, {"name": "crew", "type": "int"}]


def test_columns_find_their_fields_and_the_others_are_named(tmp_path):
    content = "Colour,CREW ,Ship Name\nred,4,Tern\n"
    table = read(tmp_path, content, given=SHIP)
    assert table.rows == [("Tern", None, 4)]
    assert "'Colour'" in table.notes
    assert read(tmp_path, content, given=SHIP, ignore=["colour"]).notes == ""


def test_names_that_are_alike_keep_their_own_columns(tmp_path):
    fields = [{"name": name} for name in ("a", "A", "C++", "C#")]
    assert read(tmp_path, "C#,A,C++,a\nw,x,y,z\n", given=fields).rows == [("z", "x", "y", "w")]


def test_without_a_header_columns_go_in_order(tmp_path):
    assert read(tmp_path, "Tern,2024-01-31,4\nGull,,5\n", given=SHIP).rows[0] == ("Tern", date(2024, 1, 31), 4)


@pytest.mark.parametrize("given", [SHIP, None])
def test_a_mapping(tmp_path, given):
    fields = {
        "ship_name": {"column": "Vessel", "case": "title"},
        "built": {"date_format": "%m/%d/%Y"},
        "crew": {"default": 0, "missing": ["-1", "unknown"]},
    }
    content = "Vessel,built,crew\nSEA-TERN'S PRIDE,01/02/2024,-1\ngull,,unknown\nskua,,3\n"
    assert read(tmp_path, content, given=given, fields=fields).rows == [
        ("Sea-Tern's Pride", date(2024, 1, 2), 0),
        ("Gull", None, 0),
        ("Skua", None, 3),
    ]


def test_text_can_keep_its_spaces_and_have_a_default(tmp_path):
    fields = {"a": {"trim": False}, "b": {"case": "upper"}, "c": {"default": "it's"}}
    assert read(tmp_path, "a,b\n x , y \n", fields=fields).rows == [(" x ", "Y", "it's")]


@pytest.mark.parametrize(
    ("content", "mapping", "message"),
    [
        ("x,y\n1,2\n", {}, "None of its columns"),
        ("ship_nmae,crew\nTern,2\n", {}, "required field 'ship_name'.*'ship_nmae'"),
        ("ship_name\nTern\n", {"fields": {"crew": {"column": "hands"}}}, "no column 'hands'"),
        ("ship_name\nTern\n", {"fields": {"crow": {"default": 1}}}, "Did you mean 'crew'"),
        ("ship_name\nTern\n", {"fields": {"crew": {"default": "many"}}}, "default 'many'"),
        ("", {"delimeter": ";"}, "Did you mean 'delimiter'"),
        ("", {"fields": {"crew": {"case": "camel"}}}, "fields.crew.case"),
        ("", {"delimiter": ";;"}, "one character"),
        ("", {"encoding": "rot13"}, "not an encoding"),
        ("", {"encoding": "klingon"}, "not an encoding"),
        ("", {"mappings": [{"source": "a", "transforms": [{"type": "lookup"}]}]}, "'lookup'"),
        ("", {"mappings": [3]}, "descriptor"),
    ],
)
def test_mistakes_are_explained(tmp_path, content, mapping, message):
    with pytest.raises(Error, match=message):
        read(tmp_path, content, given=SHIP, **mapping)


def test_a_trustgraph_descriptor(tmp_path):
    descriptor = {
        "format": {"type": "csv", "options": {"delimiter": ";", "has_header": True}},
        "mappings": [{"source_field": "N", "target_field": "n", "transforms": [{"type": "trim"}, {"type": "upper"}]}],
        "output": {"schema_name": "ship"},
    }
    (path := tmp_path / "mapping.json").write_text(json.dumps(descriptor), encoding="utf-8-sig")
    fields = {"n": FieldOptions("N", case="upper")}
    assert read_mapping(path) == ReadOptions("csv", delimiter=";", header=True, schema="ship", fields=fields)


@pytest.mark.parametrize(
    ("name", "header", "found"),
    [
        ("more.csv", "Tonnage,ID,name", "ships"),
        ("more.csv", "id,name,tonnage,colour", None),
        ("ships.csv", "id,name,tonnage,colour", "ships"),
        ("owners.csv", "id,name", None),
        ("more.csv", "code,country", "port"),
        ("more.csv", "town,country", None),
    ],
)
def test_a_file_finds_its_schema(tmp_path, name, header, found):
    ships = Schema("ships", (Field("id"), Field("name"), Field("tonnage")), inferred=True)
    port = Schema("port", (Field("code", required=True), Field("town"), Field("country")))
    [raw] = raw_tables(tmp_path, header, name)
    assert getattr(match_schema(raw, [ships, port], read_mapping({})), "name", None) == found
