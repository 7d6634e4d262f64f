"""Loads through Pulsar give what local ones do, whatever happens on the way."""

import json
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from urllib.request import ProxyHandler, build_opener

import pytest
from helpers import TURTLE, calls_in, exported, run, said, start
from pydantic import SecretStr
from scripted_model import Reply, ScriptedModel
from servers.broker_helpers import LOADING, PORTS, Told, calls, until, with_model, working
from servers.launch import HOST, Server
from servers.pulsar_server import GuardedPulsar
from serving import serving

import factloom
from factloom.bus import submitting
from factloom.errors import Unavailable
from factloom.pipeline.fact_run import FactRun
from factloom.workers import extracting
from factloom.workers.failures import dead_letters

pytestmark = pytest.mark.servers


@pytest.fixture
def model():
    with ScriptedModel(calls_in) as model:
        yield model


@pytest.fixture
def queued(open_kb, pulsar_url, model):
    """Opens a knowledge base whose `add` goes through the broker."""
    usual = {"pulsar_url": pulsar_url, "search_embeddings": False, **with_model(model)}
    return lambda **settings: open_kb(**usual | settings)


@pytest.fixture
def background():
    pool = ThreadPoolExecutor()
    yield pool.submit
    pool.shutdown(wait=False)


def held_back(model, word):
    """The model answers a prompt that has this word only once the event is set."""
    released = threading.Event()
    model.reply = lambda prompt: (word not in prompt or released.wait(60)) and calls_in(prompt)
    return released


def variables(kb):
    names = ("record_url", "pulsar_url", "pulsar_token", "pulsar_ca_file", "search_embeddings", "llm_concurrency")
    values = {name: value for name in names if (value := getattr(kb.settings, name)) is not None}
    plain = {
        name: value.get_secret_value() if isinstance(value, SecretStr) else value for name, value in values.items()
    }
    return {f"FACTLOOM_{name.upper()}": str(value) for name, value in plain.items()}


def left_over(kb):
    tables = ("ticket_pieces", "ticket_documents", "ticket_chunks")
    return [table for table in tables if kb._database.run(f"SELECT 1 FROM {table}").fetchall()]


@pytest.mark.contract("postgres")
def test_a_folder_gives_the_same_report_graph_and_rows(open_kb, queued, model, tmp_path, monkeypatch):
    monkeypatch.setattr(submitting, "PIECE_BYTES", 100)
    model.reply = lambda prompt: "nonsense" if "Ship3 " in prompt else calls_in(prompt)
    folder = tmp_path / "in"
    folder.mkdir()
    files = {
        "a.txt": calls(range(6)),
        "b.md": "Tern calls at Vik.\n\nOda calls at Oda.",
        "empty.txt": "",
        "fleet.ttl": f'{TURTLE}:tern a :Ferry; rdfs:label "Tern" .',
        "broken.ttl": "this is not Turtle",
        "harbours.csv": "code,name\n" + "".join(f"H{n},Harbour {n}\n" for n in range(40)),
        "voyages.csv": "id,harbour_code\n" + "".join(f"{n},H{n % 40}\n" for n in range(60)),
        "broken.json": "{",
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    told = Told()
    pair = open_kb(home="local", **with_model(model)), queued(progress=told)

    def add_to_both():
        local, through = (kb.add(folder, sync=True) for kb in pair)
        assert through == local
        assert exported(pair[1]) == exported(pair[0])
        assert pair[1].schemas() == pair[0].schemas()
        assert pair[1].row_counts() == pair[0].row_counts()
        return through

    with working(pair[1]), working(pair[1]):
        report = add_to_both()
        assert (report.accepted, len(report.failed), len(report.rejected)) == (107, 4, 0)
        assert told.stages["Extracting"] == [8, 8]
        model.reply = calls_in
        (folder / "b.md").rename(folder / "c.md")
        (folder / "voyages.csv").unlink()
        report = add_to_both()
    assert (report.added, report.removed) == ([str(folder / "a.txt")], [str(folder / "voyages.csv")])
    assert left_over(pair[1]) == []


def test_documents_give_the_same_rows(open_kb, queued, model, tmp_path):
    def rows_in(prompt):
        found = re.finditer(r"(\w+) has (\w+) berths\.", prompt)
        return json.dumps({"rows": [{"quote": m[0], "values": {"name": m[1], "berths": m[2]}} for m in found]})

    model.reply = rows_in
    (tmp_path / "a.txt").write_text("Oda has 4 berths.\n\nHope has 2 berths.")
    (tmp_path / "b.txt").write_text("Oda has 5 berths.")
    pair = open_kb(home="local", **with_model(model)), queued()
    for kb in pair:
        kb.add_schema(PORTS)
    with working(pair[1]):
        local, through = (kb.add(tmp_path / "a.txt", tmp_path / "b.txt", schema="port") for kb in pair)
    assert through == local
    assert (through.accepted, len(through.rejected)) == (2, 1)
    assert pair[1].graphql("{ port { name berths } }") == pair[0].graphql("{ port { name berths } }")


def test_workers_share_a_token_cap_and_the_same_call_goes_on(queued, model, tmp_path):
    model.reply = lambda prompt: Reply(content=calls_in(prompt), tokens=1000)
    (tmp_path / "a.txt").write_text(calls(range(8)))
    kb = queued()
    with working(kb):
        report = kb.add(tmp_path / "a.txt", max_tokens=4000)
        [failure] = report.failed
        assert "Stopped at the cap of 4,000 tokens" in failure.reason
        assert 0 < report.accepted * 1000 == report.tokens <= 4000
        assert kb.add(tmp_path / "a.txt").accepted == 8 == len(model.requests)


def test_an_error_that_no_chunk_escapes_is_raised_and_not_retried(queued, model):
    model.reply = lambda prompt: Reply(401, "No such key.")
    kb = queued(llm_concurrency=1)
    with working(kb), pytest.raises(factloom.Error, match="FACTLOOM_LLM_KEY"):
        kb.add_text(calls(range(5)))
    assert (len(model.requests), dead_letters(kb._database), left_over(kb)) == (1, [], [])


@pytest.mark.parametrize("later", ["added", "removed", "collection removed"])
def test_an_older_submission_gives_way(queued, model, background, later):
    kb, released = queued(), held_back(model, "Ship1 ")
    with working(kb):
        older = background(kb.add_text, calls([1]), "a")
        until(lambda: model.requests)
        if later == "added":
            kb.add_text(calls([2]), "a")
        else:
            kb.remove("a") if later == "removed" else kb.remove_collection("default")
        assert "while this was being added" in str(older.exception(60) or older.result().notes)
        released.set()
    assert said(kb.facts()) == ["Ship2 | calls at | Oda"] * (later == "added")
    assert b"Ship1" not in repr(kb._database.run("SELECT * FROM extractions").fetchall()).encode()
    assert left_over(kb) == []


def test_a_busy_collection_uses_up_no_attempts(queued, background):
    kb = queued(lock_timeout=0, worker_attempts=1)
    with working(kb):
        with kb._writing("test"):
            adding = background(kb.add_text, calls([1]))
            assert not threading.Event().wait(1.5) and not adding.done()
        assert adding.result(60).accepted == 1


@pytest.mark.parametrize(("owner", "name"), [(extracting, "prepare"), (FactRun, "read"), (FactRun, "publish")])
def test_a_fault_fails_its_source_and_leaves_a_letter_to_retry(queued, tmp_path, monkeypatch, owner, name):
    sound = getattr(owner, name)

    def faulty(*arguments):
        if "Ship1 " in repr(arguments) or "a.txt" in getattr(arguments[-1], "name", ""):
            tries.append(name)
            raise ZeroDivisionError("a fault")
        return sound(*arguments)

    tries, paths = [], [tmp_path / "a.txt", tmp_path / "b.txt"]
    paths[0].write_text(calls([1, 2]))
    paths[1].write_text(calls([3]))
    kb = queued(worker_attempts=2)
    with working(kb):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, faulty)
            [failure] = kb.add(*paths).failed
        assert (failure.source, "dead-letters retry" in failure.reason) == (str(paths[0]), True)
        assert len(tries) >= 2 and "Ship3 | calls at | Oda" in said(kb.facts())
        [letter] = dead_letters(kb._database)
        assert (kb.status().dead_letters, kb.status().queued_sources) == (1, 0)
        assert (letter.source, letter.reason) == (str(paths[0]), "ZeroDivisionError: a fault")
        assert "Sent 1 message" in run(tmp_path, "--home", kb.home, "dead-letters", "retry", env=variables(kb)).stderr
        until(lambda: len(kb.facts()) == 3)
    assert dead_letters(kb._database) == []
    assert all(source.complete for source in kb.sources())


def test_a_running_worker_follows_the_configuration(queued, model, caplog):
    kb = queued()
    with working(kb), caplog.at_level("INFO", "factloom"):
        kb.configure({"llm_model": "another"})
        until(lambda: "new settings: llm_model" in caplog.text)
        kb.add_text(calls([1]))
    assert [request.body["model"] for request in model.requests] == ["another"]


def test_a_server_hands_its_jobs_to_workers_and_can_cancel_them(queued, model, tmp_path):
    (tmp_path / "a.txt").write_text(calls([1, 2]))
    kb = queued()
    with serving(kb.home, pulsar_url=kb.settings.pulsar_url) as server, server.open() as remote:
        with server.client() as client:
            job = client.post("/v1/jobs", files={"files": ("b.txt", calls([3]))}).json()
            until(lambda: kb.status().queued_sources)
            client.delete(f"/v1/jobs/{job['id']}")
            assert client.get(f"/v1/jobs/{job['id']}?wait=30").json()["state"] == "failed"
        with working(kb):
            assert remote.add(tmp_path / "a.txt").accepted == 2
            assert remote.add(tmp_path / "a.txt").unchanged
        with working(kb, llm_model="another"):
            assert remote.add(tmp_path / "a.txt").added
    assert len(model.requests) == 4


def test_add_says_what_it_waits_for_and_attaches_again_after_ctrl_c(queued, model, tmp_path):
    (tmp_path / "a.txt").write_text(calls(range(3)))
    kb = queued()
    command = ("--home", kb.home, "add", "a.txt", "--json")
    with working(kb, "read", "write"):
        adding = start(tmp_path, *command, model=model, env=variables(kb))
        assert any("No worker is listening for: extract." in line for line in adding.stderr)
        adding.send_signal(signal.SIGINT)
        adding.communicate()
        adding = start(tmp_path, *command, model=model, env=variables(kb))
        assert "Extracting from 3 chunks" in adding.stderr.readline()
        with working(kb, "extract"):
            assert json.loads(adding.communicate()[0])["accepted"] == 3 == len(model.requests)
    assert kb._database.run("SELECT count(*) FROM loads").fetchone()[0] == 1


def test_nothing_is_lost_or_doubled_when_a_worker_and_the_broker_are_killed(
    open_kb, queued, postgres, model, tmp_path, background
):
    """Each worker has a home of its own, so all that they share is the record. The broker asks for TLS and a token."""
    model.reply = lambda prompt: Reply(content=calls_in(prompt), delay=0.05)
    (folder := tmp_path / "in").mkdir()
    for number in range(8):
        (folder / f"{number}.txt").write_text(calls(range(number * 5, number * 5 + 5)))
    (tmp_path / "broker").mkdir()
    with ExitStack() as stack:
        broker = stack.enter_context(GuardedPulsar(tmp_path / "broker"))
        for wrong in ({"pulsar_token": "wrong"}, {"pulsar_ca_file": None}):
            with pytest.raises(factloom.Error, match="pulsar_token"):
                queued(home="stranger", **broker.settings | wrong, pulsar_timeout=1).add_text("Let me in.")
        kb = queued(llm_concurrency=2, **broker.settings, **postgres("shared"))
        port = Server(tmp_path).port

        def worker(home, *options):
            process = start(tmp_path, "--home", home, "worker", *LOADING, *options, model=model, env=variables(kb))
            stack.callback(process.kill)
            assert "Working on: read, extract, write." in process.stderr.readline()
            return process

        first = worker("first")
        adding = background(kb.add, folder)
        until(lambda: len(model.requests) >= 8)
        first.kill()
        second = worker("second", "--metrics-port", port)
        until(lambda: len(model.requests) >= 20)
        broker.kill()
        assert not adding.done()
        broker.start()
        report = adding.result(180)
        metrics = build_opener(ProxyHandler({})).open(f"http://{HOST}:{port}/metrics").read().decode()
        assert 'factloom_stage_seconds_count{stage="extract"}' in metrics
        assert len(model.requests) <= 40 + 2 * 2, "Only the calls under way can be made twice."

        released = held_back(model, "Ship99 ")
        background(kb.add_text, calls([99]), "late")
        until(lambda: "Ship99 " in model.requests[-1].prompt)
        second.terminate()
        assert any("Finishing" in line for line in second.stderr)
        released.set()
        assert second.wait(60) == 0
        assert kb._database.run("SELECT 1 FROM extractions WHERE source = 'late'").fetchall()
        kb.remove("late")
    local = open_kb(home="local", **with_model(model))
    assert replace(report, tokens=0) == replace(local.add(folder), tokens=0)
    assert report.accepted == 40
    assert exported(kb) == exported(local)
    assert [len(fact.evidence) for fact in kb.facts()] == [1] * 40


def test_a_broker_that_is_down_is_reported_and_nothing_is_promised(queued, tmp_path):
    kb = queued(pulsar_url=f"pulsar://{HOST}:{Server(tmp_path).port}", pulsar_timeout=1)
    with pytest.raises(Unavailable, match="Check pulsar_url"):
        kb.add_text("Tern calls at Oda.")
    assert kb._record.sources.names() == []
    with pytest.raises(factloom.Error, match="pulsar_url is not valid"):
        queued(pulsar_url=f"pulsar://{HOST}:port")
