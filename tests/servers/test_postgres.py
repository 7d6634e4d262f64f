"""What is particular to a record in PostgreSQL. The tests marked `contract` cover the rest."""

import io
import json
import threading
from itertools import pairwise

import psycopg
import pytest
from helpers import run
from servers.postgres_server import Postgres, empty_record

import factloom
from factloom import Candidate
from factloom.errors import Unavailable

pytestmark = pytest.mark.servers


def call(kb, ship, port="Oda", text=""):
    candidates = [Candidate(ship, "callsAt", port)]
    return kb.add_text(f"{ship} calls at {port}.{text}", name=ship, candidates=candidates)


def test_homes_with_one_url_are_one_knowledge_base(open_kb, postgres, tmp_path):
    settings = postgres("shared")
    one, other = open_kb(home="one", **settings), open_kb(home="other", ontology=False, **settings)
    call(one, "Tern")
    assert other.ask("Which ships call at Oda?").text == "Tern"
    other.remove("Tern")
    assert one.sparql("ASK { ?ship :callsAt ?port }").rows == [(False,)]
    assert "ships" in run(tmp_path, "--set", f"record_url={settings['record_url']}", "ontology", "list").stdout


def test_a_second_writer_is_told_who_the_first_is(open_kb, postgres):
    one, other = (open_kb(home=home, lock_timeout=0, **postgres("shared")) for home in ("one", "other"))
    with one._writing("add"), pytest.raises(factloom.Error, match=r"being written by process \d+"):
        call(other, "Tern")
    assert call(other, "Tern").accepted == 1


def test_writers_at_once_lose_nothing(open_kb, postgres):
    writers = [open_kb(home=str(number), lock_timeout=60, **postgres("shared")) for number in range(3)]
    threads = [threading.Thread(target=call, args=(kb, f"Tern {at}")) for at, kb in enumerate(writers * 3)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert len(writers[0].facts(about="Oda")) == 9


def test_any_text_and_a_long_literal_survive(open_kb, postgres, tmp_path):
    kb, odd = open_kb(**postgres("kb")), " \0 \uffff0 $1 ? %s"
    call(kb, "Tern", text=odd)
    call(plain := open_kb(home="plain"), "Tern", text=odd)
    assert kb.source_text("Tern") == plain.source_text("Tern")
    long = " ".join(str(number**5) for number in range(3000))
    (tmp_path / "long.nt").write_text(f'<urn:a> <urn:b> "{long}\\u0000\\uFFFF0" .')
    kb.add(tmp_path / "long.nt")
    assert kb.sparql("SELECT ?text { <urn:a> ?p ?text }").rows == [(f"{long}\0\uffff0",)]


def test_a_backup_moves_there_and_back(open_kb, postgres, tmp_path):
    stops = [
        open_kb(),
        open_kb(home="there", ontology=False, **postgres("there")),
        open_kb(home="back", ontology=False),
    ]
    call(stops[0], "Tern")
    stops[0].add(io.BytesIO(b"port,depth\nOda,8.5\nVik\n"), name="ports.csv")
    for origin, target in pairwise(stops):
        origin.backup(tmp_path / "moving.zip")
        target.restore(tmp_path / "moving.zip")
        assert (target.facts(), target.sources()) == (origin.facts(), origin.sources())
        assert target.rows("ports") == origin.rows("ports")


def test_a_later_format_is_refused(open_kb, postgres):
    open_kb(**postgres("kb"))
    with psycopg.connect(postgres("kb")["record_url"]) as connection:
        connection.execute("UPDATE factloom_format SET version = 99")
    with pytest.raises(factloom.Error, match="has format 99"):
        open_kb(**postgres("kb"))


def test_a_crash_of_the_server_loses_nothing_and_needs_no_reopening(open_kb, tmp_path):
    with Postgres(tmp_path) as server:
        url = empty_record(server.url).replace("factloom@", "factloom:hush@")
        kb = open_kb(record_url=url, lock_timeout=3)
        call(kb, "Tern")
        with pytest.raises(Unavailable), kb._writing("add"):
            server.restart()
            call(kb, "Gull")
        call(kb, "Auk")
        assert [fact.subject.label for fact in kb.facts()] == ["Auk", "Tern"]
    with pytest.raises(Unavailable, match="Check record_url") as refusal:
        open_kb(record_url=url)
    assert "hush" not in str(refusal.value)


def test_scoring_leaves_the_shared_record_alone(open_kb, postgres, tmp_path):
    kb, gold = open_kb(ontology=False, **postgres("kb")), tmp_path / "gold"
    gold.mkdir()
    (gold / "ports.csv").write_text("name\nOda\nVik\n")
    (gold / "questions.jsonl").write_text('{"question": "How many ports are there?", "answer": [[2]]}\n')
    scored = run(tmp_path, "--set", f"record_url={postgres('kb')['record_url']}", "eval", "gold", "--json")
    assert (json.loads(scored.stdout)[0]["right"], kb.collections()) == (1, [])
