"""What the stock tg-* commands print."""

import json
import re

import rdflib
from helpers import NS
from rdflib.compare import isomorphic

FLEET = """
@prefix : <http://example.org/ships#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:tern a :Ship ; rdfs:label "Arctic Tern" ; :callsAt :oda .
:oda rdfs:label "Oda havn"@no .
"""


def test_config_items(site):
    value = json.dumps(site.ship, indent=3)
    assert "ship" in site.run("tg-put-config-item", "--type", "schema", "--key", "ship", "--value", value)
    assert site.run("tg-get-config-item", "--type", "schema", "--key", "ship") == value + "\n"
    assert site.run("tg-list-config-items", "--type", "schema") == "ship\n"
    version, config = site.run("tg-show-config").split("\n", 1)
    assert (version, json.loads(config)) == ("Version: 1", {"schema": {"ship": value}})
    assert [schema.name for schema in site.open().schemas()] == ["ship"]
    assert "deleted" in site.run("tg-delete-config-item", "--type", "schema", "--key", "ship")
    assert site.open().schemas() == []


def test_collections(site):
    assert "Northern line" in site.run("tg-set-collection", "north", "-n", "Northern line", "-t", "cold")
    site.post("collection-management", operation="update-collection", collection="south")
    listed = site.run("tg-list-collections", "--tag", "cold")
    assert re.search(r"north +\| +Northern line .*cold", listed) and "south" not in listed
    assert "deleted successfully" in site.run("tg-delete-collection", "north", "--yes")
    assert site.open().collections() == ["south"]


def test_a_table_is_loaded_with_no_language_model_and_queried(site):
    site.put("schema", ship=site.ship, port={"fields": [{"name": "id"}, {"name": "name"}, {"name": "depth"}]})
    lines = "".join(f"{n};Ferry {n};{n * 10};blue\n" for n in range(1, 120))
    site.write("fleet.csv", f"\ufeffShip ID;Name;Tons;Colour\n{lines}200;Great Skua;5000;red\n")
    printed = site.run("tg-load-structured-data", "-i", "fleet.csv", "--auto")
    assert "Auto-selected schema: ship" in printed and "Records imported: 120" in printed

    query = '{ ship(where: {tons: {gt: 1180}}, order_by: "tons", direction: DESC) { name tons } }'
    printed = site.run("tg-invoke-rows-query", "-q", query, "--format", "csv")
    assert printed.splitlines() == ["name,tons", "Great Skua,5000", "Ferry 119,1190"]

    question = "Which ships have tons over 2000?"
    planned = json.loads(site.run("tg-invoke-nlp-query", "-q", question, "--format", "json"))
    assert planned["detected_schemas"] == ["ship"]
    found = site.ask("rows", query=planned["graphql_query"], variables=planned["variables"])["data"]
    assert json.loads(site.run("tg-invoke-structured-query", "-q", question, "--format", "json")) == found
    assert [row["name"] for row in found["ship"]] == ["Great Skua"]

    printed = site.run("tg-invoke-row-embeddings", "-s", "ship", "-a", "tons=5000", "the great skua")
    assert printed.splitlines()[:3] == ["Index: name", "  Values: ['Great Skua']", "  Text: Great Skua"]
    assert len(json.loads(site.run("tg-invoke-embeddings", "ferry"))) == 384


def test_a_descriptor_is_generated_and_then_used(site):
    site.put("schema", ship=site.ship)
    ships = "".join(f'<ship id="{n}"><name>Ferry {n}</name><tons>{n}</tons></ship>' for n in range(30))
    site.write("fleet.xml", f"<fleet><ships>{ships}</ships></fleet>")
    assert "saved" in site.run("tg-load-structured-data", "-i", "fleet.xml", "--generate-descriptor", "-o", "d.json")
    printed = site.run("tg-load-structured-data", "-i", "fleet.xml", "-d", "d.json", "--load", "--collection", "new")
    assert "Records imported: 30" in printed
    assert site.rows(collection="new") == [(str(n), f"Ferry {n}", n) for n in range(30)]
    assert site.rows() == []


def test_a_file_that_fits_no_schema_is_given_none(site):
    site.put("schema", ship=site.ship)
    site.write("tides.csv", "day,height\n1,2\n")
    assert "Could not determine" in site.run("tg-load-structured-data", "-i", "tides.csv", "--discover-schema")


def test_a_library_document_gives_facts(site):
    site.put("ontology", ships=site.ontology)
    site.write("news.txt", "Tern calls at Oda.")
    added = site.run("tg-add-library-document", "--id", "https://example.org/news", "-k", "text/plain", "news.txt")
    assert added == "news.txt: Loaded successfully.\n"
    assert site.run("tg-start-library-processing", "-d", "https://example.org/news", "--id", "p1") == ""
    site.jobs()
    query = f"SELECT ?ship ?port {{ [] rdfs:label ?ship ; <{NS}callsAt>/rdfs:label ?port }}"
    printed = site.run("tg-invoke-sparql-query", "-q", query, "--format", "json")
    assert json.loads(printed) == [{"ship": "Tern", "port": "Oda"}]
    assert "prov#value Tern calls at Oda." in site.run("tg-show-graph", "-g", "urn:graph:source")
    assert "https://example.org/news" in site.run("tg-show-library-documents")
    assert site.run("tg-remove-library-document", "--id", "https://example.org/news") == ""
    assert site.post("librarian", operation="list-documents") == {"document-metadatas": []}


def test_rdf_is_loaded_and_shown(site):
    site.write("fleet.ttl", FLEET)
    assert "Triples and entity contexts loaded." in site.run("tg-load-knowledge", "-i", "fleet", "fleet.ttl")
    site.write("more.ttl", f"<{NS}skua> <{NS}callsAt> <{NS}oda> .")
    assert "File loaded." in site.run("tg-load-turtle", "-i", "fleet", "more.ttl")
    printed = site.run("tg-query-graph", "-p", f"{NS}callsAt", "-b", "1")
    assert sorted(printed.splitlines()) == [f"{NS}{ship} {NS}callsAt {NS}oda" for ship in ("skua", "tern")]

    shown = rdflib.Graph().parse(data=site.run("tg-graph-to-turtle", "-b", "2"))
    for source in list(shown.subjects(rdflib.RDF.type, rdflib.PROV.Entity)):
        shown.remove((source, None, None))
    # The command drops language tags.
    assert isomorphic(shown, rdflib.Graph().parse(data=FLEET.replace("@no", "")).parse(site.folder / "more.ttl"))
