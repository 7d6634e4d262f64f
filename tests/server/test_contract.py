"""A knowledge base on a server gives what one in a folder gives, with the same types."""

import io
import json
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import numpy as np
import pytest
from helpers import NS, SHIPS, TURTLE, exported, run, said, state

import factloom
from factloom import Candidate
from factloom.errors import NotFound
from factloom.server.operations import OPERATIONS, UNLISTED
from factloom.server.wire import dump_tagged, read_result

PORT = {
    "name": "port",
    "fields": [
        {"name": "name", "primary_key": True, "indexed": True},
        {"name": "dues", "type": "decimal"},
        {"name": "opened", "type": "date"},
    ],
}
PORTS = "name,dues,opened\nOda,1.10,1990-05-01\nVik,2.50,never\n"
FLEET = TURTLE + ':gull a :Ferry ; rdfs:label "Gull" ; :tonnage 700 .'


@pytest.fixture
def pair(server, open_kb, request):
    with server.open(request.node.name) as remote:
        yield open_kb(ontology=False, search_embeddings=False), remote


def same(pair, call):
    """Equal values can differ in type, as 1 and Decimal(1) do, and their reprs cannot."""
    outcomes = []
    for kb in pair:
        try:
            outcomes.append(call(kb))
        except factloom.Error as error:
            outcomes.append(error)
    assert repr(outcomes[1]) == repr(outcomes[0])
    return outcomes[1]


def test_every_public_method_is_served_or_has_a_reason():
    public = {name for name in dir(factloom.KnowledgeBase) if not name.startswith("_")}
    assert public == OPERATIONS.keys() | UNLISTED.keys()


def test_every_public_method_is_described():
    assert [name for name in (*OPERATIONS, *UNLISTED) if not getattr(factloom.KnowledgeBase, name).__doc__] == []


def test_a_path_to_write_to_can_start_with_a_tilde(pair, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for number, kb in enumerate(pair):
        kb.add_ontology(SHIPS)
        kb.export(f"~/{number}.nt", ontology=True)
        assert f"<{NS}Ferry>" in (tmp_path / f"{number}.nt").read_text()


def test_a_passage_finds_its_source_as_other_methods_do(pair, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ports.csv").write_text(PORTS)
    same(pair, lambda kb: kb.add("ports.csv"))
    assert same(pair, lambda kb: kb.passage("ports.csv")).source == str(tmp_path / "ports.csv")
    assert isinstance(same(pair, lambda kb: kb.passage("other.csv")), NotFound)


def test_values_keep_their_types():
    moment = datetime(2020, 1, 2, 3, 4, tzinfo=UTC)
    values = [Decimal("1.10"), moment, moment.date(), time(3), timedelta(-1, 5), b"\xff", UUID(int=1), float("inf")]
    values += [(1, [True]), frozenset({"a"}), {"$": "date", "is": "x"}, {1: None}, 10**30, "\u2028"]
    assert repr(json.loads(dump_tagged(values), object_hook=read_result)) == repr(values)


def test_facts(pair):
    same(pair, lambda kb: kb.add_ontology(SHIPS))
    text = "The ferry Tern was launched on 1 May 1990.\u2028"
    launch = [Candidate("Tern", "launched", date(1990, 5, 1), "Ferry")]
    assert same(pair, lambda kb: kb.add_text(text, "a.txt", candidates=iter(launch))).accepted == 1
    same(pair, lambda kb: state(kb, "b.txt", "Tern:Ferry callsAt Oda:Port", "Oda:Port tonnage 4"))
    (held,) = same(pair, lambda kb: state(kb, "c.txt", "Tern:Ferry tonnage 950", confidence=0.3)).held
    same(pair, lambda kb: kb.accept(held.id))
    assert same(pair, lambda kb: kb.facts("a.txt"))[0].object.value == date(1990, 5, 1)
    assert same(pair, lambda kb: kb.source_text("a.txt")) == text
    rows = same(pair, lambda kb: kb.sparql("SELECT ?day (1.10 AS ?x) { ?s :launched ?day }")).rows
    assert rows == [(date(1990, 5, 1), Decimal("1.1"))]
    assert same(pair, exported)
    assert pair[1].ontology().properties == pair[0].ontology().properties
    assert isinstance(same(pair, lambda kb: kb.remove("d.txt")), NotFound)
    assert isinstance(same(pair, lambda kb: kb.sparql("SELEKT")), factloom.Error)
    assert same(pair, lambda kb: kb.remove("a.txt")) == ["a.txt"]


def test_questions_stream(pair):
    pieces = []
    for kb in pair:
        kb.add_ontology(SHIPS)
        state(kb, "a.txt", "Tern:Ferry tonnage 950")
    answer = same(pair, lambda kb: kb.ask("What is the tonnage of Tern?", on_text=pieces.append))
    assert (answer.rows, "".join(pieces)) == ([(950,)], answer.text * 2)
    assert same(pair, lambda kb: kb.select("Tern calls at Oda.").properties[0].iri) == NS + "callsAt"


def test_tables(pair, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ports.csv").write_text(PORTS)
    (tmp_path / "port.json").write_text(json.dumps(PORT))
    (tmp_path / "bad.json").write_text("{")
    schema = same(pair, lambda kb: kb.add_schema("port.json"))
    same(pair, lambda kb: [kb.add_schema(PORT), kb.add_schema(schema), kb.infer_schema("ports.csv", delimiter=",")])
    report = same(pair, lambda kb: kb.add("ports.csv", "missing.csv", "bad.json", schema="port"))
    assert (report.accepted, len(report.rejected), len(report.failed)) == (1, 1, 2)
    assert same(pair, lambda kb: kb.refused("ports.csv"))[0].cells[0] == "Vik"
    found = same(pair, lambda kb: kb.find("Odda", "port", where={"dues": {"gt": Decimal("1.05")}}))
    assert found[0].rows[0]["opened"] == date(1990, 5, 1)
    assert isinstance(same(pair, lambda kb: kb.find(np.zeros(0))), factloom.Error)
    assert same(pair, lambda kb: kb.graphql("{ port { name dues } }"))["data"]["port"][0]["name"] == "Oda"
    assert same(pair, lambda kb: kb.add(io.BytesIO(b"a;b\n1;2\n"), delimiter=";", sample=1)).sample_rows
    assert same(pair, lambda kb: kb.add(io.BytesIO(b"a,b\n1,2\n"), name='"x".csv')).added == ['"x".csv']


def test_a_folder_is_followed(pair, tmp_path, monkeypatch):
    folder = tmp_path / "data"
    folder.mkdir()
    monkeypatch.chdir(tmp_path)
    for name, text in {"fleet.ttl": FLEET, "ports.csv": PORTS, "empty.csv": "", "photo.xyz": ""}.items():
        (folder / name).write_text(text)
    same(pair, lambda kb: kb.add_ontology(SHIPS))
    assert len(same(pair, lambda kb: kb.add("data")).added) == 2
    assert len(same(pair, lambda kb: kb.add("data")).unchanged) == 2
    assert same(pair, lambda kb: kb.add("data/ports.csv", delimiter=",")).added == [str(folder / "ports.csv")]
    (folder / "fleet.ttl").rename(folder / "ships.ttl")
    (folder / "ports.csv").unlink()
    assert same(pair, lambda kb: kb.add("data", sync=True)).removed == [str(folder / "ports.csv")]
    same(pair, lambda kb: [replace(source, added="") for source in kb.sources()])
    assert same(pair, lambda kb: kb.remove("data")) == [str(folder / "ships.ttl")]


def test_an_unchanged_file_is_not_sent_and_progress_comes_back(server, tmp_path):
    class Stages(factloom.Progress):
        def started(self, stage, steps):
            stages.append(stage)

    stages, files = [], [tmp_path / f"{name}.ttl" for name in "ab"]
    with server.open("unchanged", progress=Stages()) as kb:
        # Together they are over the server's limit for an upload.
        for count, file in enumerate(files, 1):
            file.write_text(f"{FLEET}\n# {'x' * 2_000_000}")
            assert kb.add(*files[:count]).added == [str(file)]
    assert "Reading" in stages


def test_imports_travel_with_an_ontology(pair, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "base.ttl").write_text(SHIPS.read_text())
    catalog = '<catalog><uri name="http://example.org/ships" uri="../base.ttl"/></catalog>'
    (tmp_path / "own" / "catalog-v001.xml").write_text(catalog)
    main = tmp_path / "own" / "tugs.ttl"
    main.write_text(TURTLE + "<urn:tugs> a owl:Ontology ; owl:imports <http://example.org/ships> . :Tug a owl:Class .")
    assert same(pair, lambda kb: kb.add_ontology(main)).classes == 5


def test_a_link_or_a_variable_gives_the_token(server, monkeypatch, tmp_path):
    with factloom.open(server.link) as kb:
        kb.export(tmp_path / "graph.nt")
        assert f"<{NS}callsAt>" in (tmp_path / "graph.nt").read_text()
    with pytest.raises(factloom.Error, match="needs a token"):
        factloom.open(server.url)
    monkeypatch.setenv("FACTLOOM_TOKEN", server.token)
    with factloom.open(server.url) as kb:
        assert "Tern | tonnage | 950" in said(kb.facts())
    with pytest.raises(factloom.Error, match="its own settings"):
        factloom.open(server.url, min_confidence=0.1)


def test_the_command_line_uses_the_server_unless_it_has_other_settings(server, tmp_path):
    (tmp_path / "quays.csv").write_text("name,length\nNorth,90\n")
    place, token = ("--home", server.home, "--workspace", "cli"), server.new_token("admin", "cli")
    assert "1 accepted" in run(tmp_path, *place, "add", "quays.csv").stdout
    assert "quays.csv" in run(tmp_path, "--url", server.url, "sources", env={"FACTLOOM_TOKEN": token}).stdout
    run(tmp_path, *place, "--set", "query_rows=1", "remove", "quays.csv")
    with server.open(token=token) as kb:
        assert kb.sources() == []
        callers = {entry.operation: entry.token_name for entry in kb.audit_log()}
    assert (callers["add"], "remove" in callers) == ("owner", False)
    assert (server.home / "server.json").stat().st_mode & 0o777 == 0o600


def test_a_client_needs_none_of_the_servers_packages(server):
    program = (
        "import sys, factloom; assert factloom.open(sys.argv[1]).facts();"
        "assert not {'fastapi', 'starlette', 'uvicorn', 'numpy', 'duckdb'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", program, server.link]).returncode == 0
