"""After Ctrl-C, a kill or a full disk, the same command finishes the job with the same result."""

import resource
import signal
import sqlite3
import threading
from contextlib import closing

import pytest
from helpers import calls_in, column, exported, run, start, state
from scripted_model import ScriptedModel

import factloom

CHUNKS = 24


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    for number in range(CHUNKS // 4):
        paragraphs = (f"Ship{number}{letter} calls at Port{letter}." for letter in "abcd")
        (tmp_path / f"docs/{number}.txt").write_text("\n\n".join(paragraphs) + "\n\n```\n" + "code\n" * 8000 + "```")
    return tmp_path


@pytest.fixture
def clean_result(docs, open_kb):
    with ScriptedModel(calls_in) as model:
        kb = open_kb(home="clean", llm_model="scripted", llm_url=model.url, chunk_size=30)
        assert kb.add(docs / "docs").accepted == CHUNKS
    return exported(kb, provenance=True)


def stalling_after(calls):
    """A model that answers this many calls, and then hangs until it is released."""
    stalled, released = threading.Event(), threading.Event()

    def reply(prompt):
        if len(model.requests) > calls:
            stalled.set()
            released.wait(120)
        return calls_in(prompt)

    model = ScriptedModel(reply)
    return model, stalled, released


@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_an_interrupted_job_goes_on_where_it_was(docs, open_kb, clean_result, how, code):
    kb = open_kb(home=".factloom", lock_timeout=0)
    model, stalled, released = stalling_after(10)
    with model:
        process = start(docs, "add", "docs", model=model, env={"FACTLOOM_LLM_CONCURRENCY": "1"})
        assert stalled.wait(120)
        assert len(column(kb, "SELECT ?s { ?s :callsAt ?o }")) == 8
        with pytest.raises(factloom.Error, match=f"being written by process {process.pid}"):
            state(kb, "other.txt", "Tern callsAt Oda")
        process.send_signal(how)
        process.communicate(timeout=60)
        assert process.returncode == code
        released.set()
        run(docs, "add", "docs", model=model)
    assert len(model.requests) == CHUNKS + 1
    assert exported(kb, provenance=True) == clean_result


def test_a_second_writer_waits(docs, open_kb):
    kb = open_kb(home=".factloom", lock_timeout=120)
    model, stalled, released = stalling_after(0)
    with model:
        process = start(docs, "add", "docs", model=model)
        assert stalled.wait(120)
        threading.Timer(0.3, released.set).start()
        state(kb, "other.txt", "Tern callsAt Oda")
        assert len(kb.facts()) == CHUNKS + 1
        process.communicate(timeout=120)


def test_a_full_disk_is_named_and_loses_nothing(docs, open_kb, clean_result):
    open_kb(home=".factloom").close()

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    with ScriptedModel(calls_in) as model:
        assert "disk space" in run(docs, "add", "docs", model=model, code=1, preexec_fn=little_room).stderr
        run(docs, "add", "docs", model=model)
    assert exported(open_kb(home=".factloom", ontology=False), provenance=True) == clean_result


def test_a_home_from_a_later_release_is_left_alone(kb):
    with closing(sqlite3.connect(kb.home / "record.db")) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(factloom.Error, match="Upgrade factloom"):
        factloom.open(kb.home)
