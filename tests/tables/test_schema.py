import json

import pytest

from factloom import Error
from factloom.tables.schema import parse_schema, referenced, schema_json

PORT = {
    "name": "port",
    "description": "Where ferries call",
    "class": "Port",
    "fields": [
        {"name": "country", "type": "string", "primary": True, "size": 2},
        {"name": "code", "type": "long", "primary_key": True},
        {"name": "name", "type": "text", "indexed": True, "required": True, "property": "label"},
        {"name": "berths", "type": "int", "enum_values": [1, 2], "indexed": True},
        {"name": "run.by", "type": "Integer", "references": "harbour.boards.id", "enum": None},
    ],
    "query-indexes": ["run.by"],
    "vector-indexes": [["country", "name"]],
    "indexes": ["country, berths"],
}


def one_field(**field):
    return {"name": "port", "fields": [{"name": "code", **field}]}


def test_every_spelling_is_read_and_written_back():
    schema = parse_schema(PORT)
    assert [field.type for field in schema.fields] == ["text", "bigint", "text", "int", "bigint"]
    assert schema.key == ("country", "code")
    assert schema.field("berths").enum == ("1", "2")
    assert schema.exact_indexes == (("country", "code"), ("name",), ("berths",), ("country", "berths"), ("run.by",))
    assert schema.fuzzy_indexes == (("name",), ("country", "berths"), ("country", "name"))
    assert parse_schema(json.loads(json.dumps(schema_json(schema)))) == schema


def test_a_reference_may_name_a_table_with_a_dot():
    boards = parse_schema({"name": "harbour.boards", "fields": [{"name": "id"}]})
    field = parse_schema(PORT).field("run.by")
    assert referenced(field, {boards.name: boards}) == (boards, boards.fields[0])
    assert referenced(field, {}) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_gives_its_name_to_a_schema_without_one(tmp_path, encoding):
    path = tmp_path / "港.json"
    path.write_text('{"fields": [{"name": "名"}]}', encoding=encoding)
    assert schema_json(parse_schema(path)) == {"name": "港", "fields": [{"name": "名", "type": "text"}]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "must be a JSON object"),
        ({"fields": [{"name": "a"}]}, "needs a name"),
        ({"name": "port", "fields": []}, "from 1 to"),
        ({"name": "port", "fields": [{"name": "a"}, {"name": "a"}]}, "2 fields named 'a'"),
        (one_field(type="integr"), "Did you mean 'integer'"),
        (one_field(primarykey=True), "Did you mean 'primary_key'"),
        (one_field(required="no"), "required must be true or false"),
        (one_field(size=-1), "size must be a whole number"),
        (one_field(enum=[{}]), "enum must list"),
        (one_field(references="ships"), "table.field"),
        (one_field() | {"indexes": ["cod"]}, "Did you mean 'code'"),
        (one_field() | {"indexes": [3]}, "must be a field's name"),
    ],
)
def test_a_faulty_schema_is_explained(data, message):
    with pytest.raises(Error, match=message):
        parse_schema(data)


def test_a_broken_file_is_named_with_its_line(tmp_path):
    (tmp_path / "port.json").write_text('{\n"name": }')
    with pytest.raises(Error, match=r"port\.json is not JSON.*line 2"):
        parse_schema(tmp_path / "port.json")
