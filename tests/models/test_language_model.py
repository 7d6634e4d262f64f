import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from scripted_model import Reply, ScriptedModel

from factloom.errors import ChunkFailed, Error
from factloom.models.language_model import ATTEMPTS, OPENAI_URL, LanguageModel
from factloom.settings import Settings

SCHEMA = {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}
GOOD = '{"port": "Oda"}'
KEY = "k-4f9a1c77e2"
SOON = {"retry-after-ms": "1"}


def client(url, **settings):
    return LanguageModel(Settings(**{"llm_model": "tiny", "llm_url": url, "llm_retries": 0} | settings))


def ask(model):
    return model.ask("Which port?", SCHEMA, dict)


def in_turn(*replies):
    waiting = iter(replies)
    return ScriptedModel(lambda prompt: next(waiting))


def test_the_request_carries_the_model_the_schema_and_the_key():
    with in_turn(Reply(content=GOOD, tokens=42)) as server:
        answer = ask(client(server.url, llm_key=KEY + "\n", llm_reply_tokens=99))
    assert (answer.value, answer.tokens) == ({"port": "Oda"}, 42)
    [request] = server.requests
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert request.body == {
        "model": "tiny",
        "messages": [{"role": "user", "content": "Which port?"}],
        "temperature": 0,
        "max_tokens": 99,
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": SCHEMA}},
    }


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_a_url_may_be_pasted_with_its_ending(ending):
    with in_turn(GOOD) as server:
        ask(client(server.url + ending))
    assert server.requests[0].path == "/v1/chat/completions"


def test_an_openai_account_is_not_shown_to_another_server(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"authorization: Bearer {KEY}\nX-Api-Key: {KEY}")
    with in_turn(GOOD) as server:
        ask(client(server.url))
    assert KEY not in str(server.requests)


def test_a_model_with_no_url_is_openais():
    assert client(None).url == OPENAI_URL


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{GOOD}\n```",
        f"Here is {{your}} answer:\n```\n{GOOD}\n```\nAnything else?",
        f"Certainly. {GOOD}",
        f'<think>Is it {{"port": "Vik"}}? No.</think>\n{GOOD}',
        f'Is it {{"port": "Vik"}}? No.</think>\n```json\n{GOOD}\n```',
        Reply(content=GOOD + "\n" * 50, finish_reason="length"),
    ],
)
def test_a_wrapped_reply_is_used_with_no_further_call(reply):
    with in_turn(reply) as server:
        assert ask(client(server.url)).value == {"port": "Oda"}
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ('{"port": "``` </think> {"}', "``` </think> {"),
        ('{"port": 1.10}', Decimal("1.10")),
        ('{"port": "a\nb"}', "a\nb"),
    ],
)
def test_values_arrive_as_written(reply, value):
    with in_turn(reply) as server:
        assert repr(ask(client(server.url)).value["port"]) == repr(value)


def test_tokens_are_estimated_when_the_endpoint_counts_none():
    with in_turn(Reply(content=GOOD, tokens=None)) as server:
        assert 1000 <= client(server.url).ask("word " * 1000, SCHEMA, dict).tokens <= 1500


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(content="Sorry, I cannot help."), "not a JSON object: 'Sorry, I cannot help.'"),
        (Reply(content="{}"), "empty object: '{}'"),
        (Reply(content=None), "not a JSON object: ''"),
        (Reply(content="[1, 2]"), "not a JSON object"),
        (Reply(content='{"a":' * 100_000), "not a JSON object"),
        (Reply(content='{"ports": [{"port": "Oda"}, {"po', finish_reason="length"), 'cut off.*{"po.*llm_reply_tokens'),
        (Reply(content=f"<think>Perhaps {GOOD}", finish_reason="length"), "cut off"),
    ],
)
def test_an_unusable_reply_is_retried_and_then_shown(reply, message):
    with ScriptedModel(lambda prompt: reply) as server, pytest.raises(ChunkFailed, match=message) as failure:
        ask(client(server.url))
    assert len(server.requests) == ATTEMPTS
    assert failure.value.tokens == 100 * ATTEMPTS
    assert len(str(failure.value)) < 500


def test_the_retry_says_what_was_wrong_and_both_calls_are_counted():
    with in_turn("{}", GOOD) as server:
        answer = ask(client(server.url))
    assert (answer.value, answer.tokens) == ({"port": "Oda"}, 200)
    assert "is an empty object" in server.requests[1].prompt


def test_tokens_spent_before_a_refusal_are_counted():
    with in_turn("{}", Reply(400, "too long")) as server, pytest.raises(ChunkFailed) as failure:
        ask(client(server.url))
    assert failure.value.tokens == 100


@pytest.mark.parametrize("setback", [Reply(429, headers=SOON), Reply(503, headers=SOON), Reply(content=GOOD, delay=5)])
def test_a_passing_fault_is_retried(setback):
    with in_turn(setback, GOOD) as server:
        assert ask(client(server.url, llm_retries=1, llm_timeout=0.5)).value == {"port": "Oda"}
    assert len(server.requests) == 2


def test_the_wait_that_a_429_asks_for_is_kept(monkeypatch):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    with in_turn(Reply(429, headers={"Retry-After": "70"}), GOOD) as server:
        ask(client(server.url, llm_retries=1))
    assert 70 in waits


@pytest.mark.parametrize(
    ("complaints", "sent", "form"),
    [
        (["'temperature' does not support 0"], {"max_tokens"}, "json_schema"),
        (["Use 'max_completion_tokens', not 'max_tokens'"], {"temperature", "max_completion_tokens"}, "json_schema"),
        (["max_tokens is too large"], {"temperature"}, "json_schema"),
        (["response_format json_schema is unavailable"], {"temperature", "max_tokens"}, "json_object"),
        (["unknown field response_format"] * 2 + ["no temperature", "no max_tokens"], set(), None),
    ],
)
def test_what_an_endpoint_refuses_is_left_out_from_then_on(complaints, sent, form):
    with in_turn(*(Reply(400, complaint) for complaint in complaints), GOOD, GOOD) as server:
        model = client(server.url)
        assert ask(model) == ask(model)
    first, second = server.requests[len(complaints) :]
    assert first.body == second.body
    assert first.body.keys() - {"model", "messages", "response_format"} == sent
    assert first.body.get("response_format", {}).get("type") == form
    assert (json.dumps(SCHEMA) in first.prompt) == (form != "json_schema")


def test_a_complaint_that_no_simpler_request_mends_changes_nothing():
    with in_turn(*[Reply(400, "response_format and temperature")] * 4, GOOD) as server:
        model = client(server.url)
        with pytest.raises(ChunkFailed):
            ask(model)
        ask(model)
    assert server.requests[-1].body == server.requests[0].body


def test_threads_step_down_together():
    def reply(prompt):
        return GOOD if "JSON schema" in prompt else Reply(400, "json_schema is unsupported", delay=0.05)

    with ScriptedModel(reply) as server, ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(ask, [client(server.url)] * 8))
    assert [answer.value for answer in answers] == [{"port": "Oda"}] * 8
    assert all("response_format" in request.body for request in server.requests)


@pytest.mark.parametrize(
    ("reply", "kind", "message"),
    [
        (Reply(400, "The context is too long"), ChunkFailed, "400: 'The context is too long'.*chunk_size"),
        (Reply(429, "Slow down"), ChunkFailed, "llm_concurrency"),
        (Reply(500, f"Crashed for {KEY}"), ChunkFailed, "500: 'Crashed"),
        (Reply(content=GOOD, delay=5), ChunkFailed, "llm_timeout"),
        (Reply(content=GOOD, headers={"Content-Length": 9999}), ChunkFailed, "dropped the connection"),
        (Reply(body='{"error": "The upstream is busy"}'), ChunkFailed, "upstream is busy"),
        (Reply(content=f"Your key is {KEY}"), ChunkFailed, "Your key is"),
        (Reply(401, f"{KEY} is wrong"), Error, "FACTLOOM_LLM_KEY"),
        (Reply(400, "API key not valid"), Error, "FACTLOOM_LLM_KEY"),
        (Reply(429, "insufficient_quota"), Error, "credit"),
        (Reply(404, "model 'tiny' not found"), Error, r"FACTLOOM_LLM_MODEL \(tiny\)"),
        (Reply(400, "Invalid model: tiny"), Error, r"FACTLOOM_LLM_MODEL \(tiny\)"),
        (Reply(404, body="no such page"), Error, "FACTLOOM_LLM_URL"),
        (Reply(body="<html>Welcome</html>"), Error, "FACTLOOM_LLM_URL"),
    ],
)
def test_a_failure_says_what_to_mend_and_hides_the_key(reply, kind, message):
    with ScriptedModel(lambda prompt: reply) as server, pytest.raises(Error, match=message) as failure:
        ask(client(server.url, llm_key=KEY, llm_timeout=0.5))
    assert type(failure.value) is kind
    assert KEY not in str(failure.value)


def test_a_server_that_has_stopped_stops_every_chunk():
    with in_turn() as server:
        model = client(server.url)
    with pytest.raises(Error, match=r"Cannot connect.*FACTLOOM_LLM_URL") as failure:
        ask(model)
    assert type(failure.value) is Error


@pytest.mark.parametrize(
    ("url", "settings", "setting"),
    [
        ("http://{host}/v1", {"llm_model": None}, "FACTLOOM_LLM_MODEL"),
        ("http://{host}/v1", {"llm_key": f"{KEY}\nx"}, "FACTLOOM_LLM_KEY"),
        ("http://{host}/v1", {"llm_key": f"“{KEY}”"}, "FACTLOOM_LLM_KEY"),
        ("{host}/v1", {}, "FACTLOOM_LLM_URL"),
        ("http://{host}x/v1", {}, "FACTLOOM_LLM_URL"),
        ("http://{host}/v\x011", {}, "FACTLOOM_LLM_URL"),
        (f"http://me:{KEY}@{{host}}/v1", {}, "FACTLOOM_LLM_URL"),
        (f"http://{{host}}/v1?key={KEY}", {}, "FACTLOOM_LLM_URL"),
    ],
)
def test_a_malformed_setting_is_named_before_any_call(url, settings, setting):
    with in_turn() as server, pytest.raises(Error, match=setting) as failure:
        ask(client(url.format(host=server.url.split("/")[2]), **settings))
    assert KEY not in str(failure.value)
    assert not server.requests
