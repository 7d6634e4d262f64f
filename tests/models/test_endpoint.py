"""An endpoint that hangs, throttles or sends rubbish, met through `add` and `ask`."""

import gzip
import signal
import subprocess
import sys
import threading
from itertools import chain, repeat

import pytest
from helpers import calls_in, state
from scripted_model import Reply, ScriptedModel

from factloom.errors import Error
from factloom.models.endpoint import MAX_REPLY_MB
from factloom.models.language_model import FAILURES_IN_A_ROW, LanguageModel
from factloom.settings import Settings

OK = b"HTTP/1.1 200 OK\r\n"
TEXT = "Tern calls at Oda.\n\nGull calls at Vik.\n\nSkua calls at Nes."
FAULTS = {
    "silent": (lambda: Reply(delay=60), "no reply in 1 s"),
    "stops halfway": (lambda: Reply(raw=chain([OK + b'\r\n{"choices'], repeat(b"")), delay=0.05), "no reply in 1 s"),
    "drips its reply": (lambda: Reply(raw=chain([OK + b"\r\n"], repeat(b" ")), delay=0.05), "no reply in 1 s"),
    "drips its headers": (lambda: Reply(raw=chain([OK], repeat(b"x")), delay=0.05), "no reply in 1 s"),
    "hangs up": (lambda: Reply(raw=[]), "dropped the connection"),
    "is not HTTP": (lambda: Reply(raw=[b"220 ready\r\n\r\n"]), "garbled"),
    "has bad gzip": (lambda: Reply(raw=[OK + b"Content-Encoding: gzip\r\n\r\nplain"]), "garbled"),
    "throttles": (lambda: Reply(429, "Slow down"), "429: 'Slow down'"),
    "shows an error page": (lambda: Reply(502, body="<html>Bad gateway</html>"), "502"),
    "sends nothing": (lambda: Reply(body=""), "no usable reply"),
    "has no choices": (lambda: Reply(body='{"choices": []}'), "no usable reply"),
    "sends other JSON": (lambda: Reply(content='{"weather": "fine"}'), "weather"),
}


def settings(server, **more):
    return {"llm_model": "tiny", "llm_url": server.url, "llm_retries": 0, "llm_timeout": 1, "chunk_size": 30} | more


def ask(server, **more):
    return LanguageModel(Settings(**settings(server, **more))).ask("Which port?", {}, dict)


@pytest.mark.parametrize(("fault", "reason"), FAULTS.values(), ids=FAULTS)
def test_a_fault_fails_one_chunk_and_the_next_add_does_that_alone(open_kb, fault, reason):
    with ScriptedModel(lambda prompt: fault() if "Gull calls" in prompt else calls_in(prompt)) as server:
        kb = open_kb(**settings(server))
        [failure] = kb.add_text(TEXT, "a.txt").failed
        assert reason in failure.reason
        assert len(kb.facts()) == 2
        server.reply, server.requests = calls_in, []
        assert not kb.add_text(TEXT, "a.txt").failed
    assert len(kb.facts()) == 3
    assert len(server.requests) == 1


@pytest.mark.parametrize("name", ["drips its reply", "hangs up", "throttles", "sends nothing"])
def test_a_question_goes_to_the_built_in_planner_and_the_answer_says_why(open_kb, name):
    fault, reason = FAULTS[name]
    with ScriptedModel(lambda prompt: fault()) as server:
        kb = open_kb(**settings(server))
        state(kb, "a.txt", "Tern:Ferry callsAt Oda:Port")
        answer = kb.ask("Which ships call at Oda?")
    assert answer.text.startswith("Tern")
    assert reason in answer.text


def many_calls(count):
    return "\n\n".join(f"Tern{number} calls at Oda." for number in range(count))


def test_an_endpoint_that_goes_down_stops_the_run_and_what_it_gave_is_kept(open_kb):
    with ScriptedModel(lambda prompt: calls_in(prompt) if len(server.requests) <= 5 else Reply(503, "down")) as server:
        kb = open_kb(**settings(server, llm_concurrency=1))
        with pytest.raises(Error, match=r"failed calls in a row.*503"):
            kb.add_text(many_calls(30), "a.txt")
        assert len(server.requests) == 5 + FAILURES_IN_A_ROW + 1
        server.reply, server.requests = calls_in, []
        kb.add_text(many_calls(30), "a.txt")
    assert len(server.requests) == 25
    assert len(kb.facts()) == 30


def test_many_chunks_that_fail_for_their_own_sake_do_not_stop_it(open_kb):
    with ScriptedModel(lambda prompt: Reply(500) if "Tern1" in prompt else calls_in(prompt)) as server:
        report = open_kb(**settings(server, llm_concurrency=1)).add_text(many_calls(22), "a.txt")
    assert (len(report.failed), report.accepted) == (11, 11)


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_an_endless_reply_is_cut_off(encoding):
    piece = gzip.compress(b" " * 2**20) if encoding == "gzip" else b" " * 2**20
    reply = Reply(raw=chain([OK + f"Content-Encoding: {encoding}\r\n\r\n".encode()], repeat(piece)))
    with ScriptedModel(lambda prompt: reply) as server, pytest.raises(Error, match=f"over {MAX_REPLY_MB} MB"):
        ask(server, llm_timeout=60)


@pytest.mark.parametrize(
    ("pause", "calls"), [("3600", 1), ("Fri, 31 Dec 2100 00:00:00 GMT", 1), ("inf", 1), ("soon", 2), ("-5", 2)]
)
def test_a_long_pause_is_not_waited_for(pause, calls):
    with ScriptedModel(lambda prompt: Reply(429, headers={"Retry-After": pause})) as server:
        with pytest.raises(Error, match="429"):
            ask(server, llm_retries=1)
        assert len(server.requests) == calls


@pytest.mark.parametrize(
    ("ending", "reason"), [(repeat(b": busy\n"), "no reply in 1 s"), ([b'data: {"error": "busy"}\n'], "no usable")]
)
def test_a_stream_gives_what_came_before_its_fault(ending, reason):
    first = OK + b'\r\ndata: {"choices": [{"delta": {"content": "Oda"}}]}\r\n\r\n'
    with ScriptedModel(lambda prompt: Reply(raw=chain([first], ending), delay=0.05)) as server:
        pieces = LanguageModel(Settings(**settings(server))).stream("Which port?")
        assert next(pieces) == "Oda"
        with pytest.raises(Error, match=reason):
            next(pieces)


@pytest.mark.parametrize("call", ["add_text('Tern calls at Oda.', 'a.txt')", "ask_all(['Which ships call at Oda?'])"])
def test_ctrl_c_ends_a_program_that_waits_for_a_reply(kb, call):
    asked = threading.Event()
    kb.add_text(TEXT, "b.txt", candidates=[])
    with ScriptedModel(lambda prompt: asked.set() or Reply(delay=600)) as server:
        code = f"import factloom; factloom.open({str(kb.home)!r}, **{settings(server, llm_timeout=600)}).{call}"
        with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as program:
            try:
                assert asked.wait(120)
                program.send_signal(signal.SIGINT)
                assert program.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")
            finally:
                program.kill()
