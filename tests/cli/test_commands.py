"""The command line, as a user runs it."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SHIPS, TURTLE, calls_in, run, start, state
from scripted_model import ScriptedModel
from typer.main import get_command

from factloom import Candidate
from factloom.cli.main import app


@pytest.fixture
def here(open_kb, tmp_path):
    """A folder whose default home holds a fact, a conflict and a doubt."""
    kb = open_kb(home=".factloom")
    state(kb, "a.txt", "Tern callsAt Oda", "Tern tonnage 900")
    state(kb, "b.txt", "Tern tonnage 950")
    return tmp_path


def test_the_demo_extracts_facts_and_answers_a_query(tmp_path):
    output = run(tmp_path, "demo").stdout
    assert "Tern | operated by | Norline" in output
    assert '"The ferry Tern is operated by Norline."' in output
    assert "Tern Norline 1200" in " ".join(output.split())
    assert "SKJAERVAAG HBR" in output
    assert "over 900 tons?\n\nTern\n" in output
    assert "on Storoy?\n\n9.75\n" in output
    assert "--collection: demo" in run(tmp_path, "facts").stderr


def test_from_an_ontology_and_a_folder_to_an_export(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.txt").write_text("Tern calls at Oda.")
    (tmp_path / "docs/b.pdf").write_text("%PDF-1.7")
    assert run(tmp_path, "ontology", "add", SHIPS).stdout == "Added ships: 4 classes, 5 properties, 0 individuals.\n"
    with ScriptedModel(calls_in) as model:
        added = run(tmp_path, "add", "docs", model=model, code=1)
        piped = run(tmp_path, "add", "-", "--name", "note", "--json", input="Gull calls at Åby.", model=model)
    assert "Sources: 1 added, 1 failed.\nFacts: 1 accepted" in added.stdout
    assert "Failed: docs/b.pdf: " in added.stderr
    assert "tokens" in added.stderr
    assert json.loads(piped.stdout)["added"] == ["note"]
    assert '"Tern calls at Oda."  docs/a.txt, line 1' in run(tmp_path, "facts", "docs/a.txt").stdout
    run(tmp_path, "remove", "docs")
    assert [source["name"] for source in json.loads(run(tmp_path, "sources", "--json").stdout)] == ["note"]
    assert "Åby" in run(tmp_path, "facts", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}).stdout
    assert 'rdfs:label "Åby"' in run(tmp_path, "export").stdout


def test_review_shows_both_sides_and_takes_a_decision(here):
    listing = run(here, "review").stdout
    assert "a.txt, line 3" in listing
    assert "b.txt, line 1" in listing
    [item] = json.loads(run(here, "review", "--json").stdout)
    run(here, "review", "accept", item["id"])
    assert run(here, "sparql", "SELECT ?tons { ?s :tonnage ?tons }", "--csv").stdout == "tons\n950\n"


def test_a_name_stays_text_in_a_spreadsheet_and_on_a_terminal(open_kb, tmp_path):
    text = "The ship =SUM(A1) calls at Oda \x1b[2J today."
    open_kb(home=".factloom").add_text(text, "a.txt", candidates=[Candidate("=SUM(A1)", "callsAt", "Oda")])
    [row] = csv.DictReader(run(tmp_path, "facts", "--csv").stdout.splitlines())
    assert row["subject"] == "'=SUM(A1)"
    assert "\x1b" not in run(tmp_path, "facts").stdout


def test_an_ontology_file_is_checked_and_converted_with_no_home(tmp_path):
    (tmp_path / "bad.ttl").write_text(f"{TURTLE} :A owl:disjointWith :B . :C rdfs:subClassOf :A, :B .")
    assert "error: " in run(tmp_path, "ontology", "check", "bad.ttl", code=1).stdout
    run(tmp_path, "ontology", "export", SHIPS, "-o", "ships.jsonld")
    assert json.loads((tmp_path / "ships.jsonld").read_text())
    (tmp_path / "ports.csv").write_text("name,depth\nOda,9\n")
    assert json.loads(run(tmp_path, "schema", "infer", "ports.csv").stdout)["name"] == "ports"
    assert not (tmp_path / ".factloom").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["ontology", "list"],
        ["ontology", "show"],
        ["ontology", "select", "Tern calls at the port of Oda."],
        ["collection", "list"],
        ["facts", "Tern"],
        ["sparql", "ASK {}"],
    ],
    ids=" ".join,
)
def test_results_come_as_json(here, arguments):
    assert json.loads(run(here, *arguments, "--json").stdout)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--home", "nowhere", "facts"], 1, "no knowledge base in nowhere"),
        (["--collection", "defualt", "facts"], 1, "Did you mean 'default'?"),
        (["--set", "min_confidense=1", "facts"], 1, "Did you mean 'min_confidence'?"),
        (["--set", "min_confidence=high", "facts"], 1, "min_confidence"),
        (["remove", "a.text"], 1, "Did you mean 'a.txt'?"),
        (["ontology", "add", "missing.ttl"], 1, "missing.ttl"),
        (["add"], 2, "Missing argument"),
        (["serve", "--url", "http://127.0.0.1"], 1, "--host and --port"),
        (["sorces"], 2, "Did you mean 'sources'?"),
        (["facts", "--collection=defualt"], 1, "Did you mean 'default'?"),
        (["facts", "--workspace", "acmee"], 0, "'acmee' is empty"),
        (["facts", "--home"], 2, "needs a value"),
        (["facts", "Bod\udcf8"], 1, "not valid text"),
        (["sparql", "missing.rq"], 1, "no file missing.rq"),
        (["--set", "query_timeout=inf", "facts"], 1, "query_timeout"),
        (["review", "--source", "a.txt", "accept", "--all"], 2, "after `accept`"),
    ],
)
def test_mistakes_are_explained(here, arguments, code, message):
    assert message in run(here, *arguments, code=code).stderr


def test_remove_says_what_it_did_beside_a_wrong_name(here):
    assert run(here, "remove", "a.txt", "c.txt", "b.txt", code=1).stdout == "Removed 2 sources.\n"


def test_a_typed_home_wins_over_a_server_in_a_variable(here):
    assert "a.txt" in run(here, "sources", "--home", ".factloom", env={"FACTLOOM_URL": "not a server"}).stdout


def test_a_query_file_is_read_as_it_was_saved(here):
    (here / "query.rq").write_text("ASK {\r\n}", encoding="utf-16")
    assert "true" in run(here, "sparql", "query.rq").stdout


def test_output_that_cannot_be_written_ends_quietly(here):
    process = start(here, "sources", env={"PYTHONUNBUFFERED": ""})
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 1)
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(process.args, cwd=here, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: Reading or writing failed: No space left on device.\n")


def test_a_collection_has_its_own_settings(here):
    (here / ".factloom/factloom.toml").write_text("query_rows = 5\n[collections.default]\nquery_rows = 2\n")
    result = run(here, "sparql", "-", input="SELECT * { ?s ?p ?o }")
    assert "Cut off at 2 rows" in result.stderr


def test_eval_compares_extractors_and_recorded_replies(tmp_path):
    (tmp_path / "ontology.ttl").write_text(SHIPS.read_text())
    cases = [
        {"id": "1", "text": "Tern calls at Oda.", "triples": [["Tern", "calls at", "Oda"]]},
        {"id": "2", "text": "Gull is operated by Norline.", "triples": [["Gull", "operated by", "Norline"]]},
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    (tmp_path / "replies-old.jsonl").write_text('{"id": "1", "triples": [["Tern", "calls_at", "Vik"]]}')
    with ScriptedModel(calls_in) as model:
        scores = json.loads(run(tmp_path, "eval", ".", "--json", model=model).stdout)
    assert {score["extractor"]: score["f1"] for score in scores} == {"builtin": 1, "llm": 0.5, "recorded old": 0}


def test_every_argument_and_option_has_help():
    top = get_command(app).commands.values()
    commands = [inner for command in top for inner in getattr(command, "commands", {"": command}).values()]
    bare = [(command.name, one.name) for command in commands for one in command.params if not (one.help or one.hidden)]
    assert bare == []


@pytest.mark.parametrize(
    ("command", "unneeded"),
    [
        ("--help", "numpy pydantic pyoxigraph duckdb rich regex"),
        ("facts", "numpy duckdb rich rapidfuzz graphql httpx2 factloom.facts.gate factloom.cli.review"),
    ],
)
def test_a_command_imports_nothing_heavy_that_it_does_not_need(here, command, unneeded):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); import factloom.__main__"
    done = subprocess.run([sys.executable, "-c", code, command], cwd=here, capture_output=True, text=True, check=True)
    assert not set(unneeded.split()).intersection(done.stderr.split())
