"""The config belongs to the workspace, and its collections follow."""

import json
from base64 import b64encode

import pytest

import factloom


def keys(site, type):
    return site.post("config", operation="list", type=type)["directory"]


def with_field(schema, **field):
    return schema | {"fields": [*schema["fields"], field]}


def test_an_item_takes_effect_in_earlier_and_later_collections_but_not_in_unused_ones(site):
    site.open("own").add_schema({"name": "tide", "fields": [{"name": "day"}]})
    site.load_fleet("early")
    site.put("schema", ship=with_field(site.ship, name="flag"))
    site.put("ontology", ships=site.ontology)
    site.post("collection-management", operation="update-collection", collection="late")
    for kb in map(site.open, ("default", "early", "late")):
        assert ([o.name for o in kb.ontologies()], kb.schema("ship").fields[-1].name) == (["ships"], "flag")
    assert (list(site.open("own").row_counts()), site.open("own").ontologies()) == (["tide"], [])

    site.post("config", operation="delete", keys=[{"type": "ontology", "key": "ships"}])
    assert (keys(site, "ontology"), site.open("early").ontologies()) == ([], [])


@pytest.mark.parametrize(
    ("type", "value", "message"),
    [
        ("schema", {"fields": [{"name": "id"}, {"name": "name", "type": "integer"}]}, "In the collection 'north'"),
        ("schema", {"fields": [{"name": "id", "references": "fine.nothing"}]}, "no field 'nothing'"),
        ("schema", {"class": "Whale", "fields": [{"name": "id"}]}, "does not fit the ontology"),
        ("schema", [], "must be a JSON object"),
        ("ontology", {"classes": 3}, "at classes"),
    ],
)
def test_a_put_is_all_or_nothing(site, type, value, message):
    site.load_fleet("north")
    before = site.post("config", operation="config")
    items = [("ontology", "fine", site.ontology), ("schema", "fine", site.ship), (type, "ship", value)]
    values = [{"type": type, "key": key, "value": json.dumps(value)} for type, key, value in items]
    assert message in site.post("config", operation="put", values=values)["error"]["message"]
    assert site.post("config", operation="config") == before
    assert (site.open().schema("ship").version, site.open().ontologies()) == (1, [])


def test_what_was_added_directly_is_shown_and_can_be_imported_into(site):
    site.open().add(site.folder / site.write("ports.csv", "code,depth\nODA,9\nVIK,7\n"))
    site.open("other").add_ontology(site.folder / site.write("sea.json", json.dumps(site.ontology)))
    config = site.post("config", operation="config")["config"]
    assert [field["type"] for field in json.loads(config["schema"]["ports"])["fields"]] == ["string", "integer"]
    assert sorted(json.loads(config["ontology"]["sea"])["classes"]) == ["Port", "Ship"]
    site.load([{"code": "LUN", "depth": "5"}], schema="ports", collection="new")
    assert site.rows("code depth", "ports", "new") == [("LUN", 5)]


def test_a_collection_keeps_its_own_schema_when_it_is_first_used(site):
    site.open("own").add_schema({"name": "ship", "fields": [{"name": "id"}, {"name": "mast"}]})
    site.put("schema", ship=site.ship)
    site.load([{"id": "1", "mast": "tall"}], collection="own")
    assert site.rows("mast", collection="own") == [("tall",)]


def test_a_collection_that_is_being_written_follows_afterwards(site):
    site.put("schema", ship=site.ship)
    with factloom.open(site.server.home, workspace=site.workspace) as kb, kb._writing("test"):
        assert "error" not in site.put("ontology", ships=site.ontology)
    site.jobs()
    assert [ontology.name for ontology in site.open().ontologies()] == ["ships"]


def test_other_items_and_blank_ontologies_are_only_kept(site):
    site.put("prompt", greeting="Hello")
    site.put("ontology", draft={"metadata": {"name": "Draft"}, "classes": {}})
    asked = [{"type": "prompt", "key": "greeting"}, {"type": "prompt", "key": "absent"}]
    assert [item["value"] for item in site.post("config", operation="get", keys=asked)["values"]] == ['"Hello"', None]
    assert (keys(site, "ontology"), site.open().ontologies()) == (["draft"], [])


def test_a_text_gives_rows_where_there_is_no_ontology(site):
    text = b64encode(b"Ship 77 is the Weather Petrel.").decode()
    assert "Put an ontology or a schema" in site.ask("text-load", id="note", text=text)["error"]["message"]
    site.put("schema", ship=site.ship)
    site.ask("text-load", id="note", text=text)
    site.jobs()
    assert site.rows() == [("77", "Weather Petrel", None)]


def test_a_library_document_outlives_its_collection_but_not_the_removal_of_its_source(site):
    def process(collection):
        site.post(
            "librarian", operation="add-processing", **{"processing-metadata": order | {"collection": collection}}
        )
        site.jobs(collection)

    order, metadata = {"document-id": "ports"}, {"id": "ports", "kind": "text/csv"}
    content = b64encode(b"code,depth\nODA,9\n").decode()
    site.post("librarian", operation="add-document", content=content, **{"document-metadata": metadata})
    process("first")
    site.post("collection-management", operation="delete-collection", collection="first")
    process("second")
    assert site.rows("code", "ports", "second") == [("ODA",)]
    site.open("second").remove("ports.csv")
    assert site.post("librarian", operation="list-documents") == {"document-metadatas": []}
