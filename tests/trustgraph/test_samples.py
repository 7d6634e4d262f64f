"""Descriptors from samples that are cut off anywhere."""

import pytest

from factloom.errors import Error
from factloom.server.trustgraph.samples import best_fit, read_sample
from factloom.tables.schema import parse_schema


def schema(name, fields):
    return parse_schema({"name": name, "fields": [{"name": field} for field in fields.split()]})


FILES = {
    "id\tname\n1\tTern, the\n2\tAuk\n3\tSkua\n": {"delimiter": "\t", "has_header": True},
    '"id","name"\r\n1,"A; b"\r\n2,"C; d"\r\n3,E\r\n': {"delimiter": ",", "has_header": True},
    '[{"id": 1, "name": "Tern"}, {"id": 2, "name": "Auk"}]': {},
    '{"n": 2, "data": [{"id": 1, "name": "Tern"}, {"id": 2, "name": "Auk"}]}': {"root_path": "$.data"},
    '<?xml version="1.0"?><a><b id="1"><name>Tern</name></b><b id="2"/></a>': {"record_path": "./b"},
    '<a xmlns="urn:x"><b id="1" name="Tern"/><b id="2" name="Auk"/></a>': {"record_path": "./{urn:x}b"},
    '<ROOT><data><record><field name="id">1</field><field name="name">Tern</field></record></data></ROOT>': {
        "record_path": "./data/record",
        "field_attribute": "name",
    },
}


@pytest.mark.parametrize(("text", "options"), FILES.items())
def test_a_sample_gives_its_layout_or_an_error(text, options):
    for end in range(len(text) + 1):
        try:
            sample = read_sample(text[:end])
        except Error:
            sample = None
        if end >= len(text) - 14:
            assert (sample.options, sample.columns) == (options, ["id", "name"])


SCHEMAS = [schema("ship", "id name tons"), schema("port", "port_id name depth")]


@pytest.mark.parametrize(
    ("header", "name", "columns"),
    [
        ("Ship ID,NAME,Tons,Flag", "ship", {"id": "Ship ID", "name": "NAME", "tons": "Tons"}),
        ("id,name,depth", "port", {"port_id": "id", "name": "name", "depth": "depth"}),
        ("ship_name,Name,tons,owner id", "ship", {"name": "Name", "tons": "tons"}),
    ],
)
def test_columns_find_their_schema_and_fields(header, name, columns):
    found = best_fit(read_sample(header), SCHEMAS)
    assert (found.schema, found.columns) == (name, columns)


@pytest.mark.parametrize("header", ["name,age", "id,name,born,town,trade"])
def test_a_few_common_names_are_no_fit(header):
    with pytest.raises(Error, match="No schema fits"):
        best_fit(read_sample(header), SCHEMAS)
