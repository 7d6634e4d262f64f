"""Backup, MCP, health, metrics and traces on a real server."""

import io
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
from agents import READING, connected, over_stdio
from helpers import SHIPS, calls_in, said
from mcp.client.streamable_http import streamable_http_client
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families
from scripted_model import ScriptedModel
from serving import serving
from starlette.testclient import TestClient

from factloom.errors import Denied, Error
from factloom.server.app import create_app
from factloom.server.service import Service
from factloom.server.tracing import tracer_provider

TRACE = "0af7651916cd43dd8448eb211c80319c"


@pytest.fixture(scope="module")
def collector():
    """Takes OTLP on loopback, and keeps each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.received.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def server(tmp_path_factory, collector):
    home = tmp_path_factory.mktemp("served") / "kb"
    with pytest.MonkeyPatch.context() as patch, ScriptedModel(calls_in) as model:
        patch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{collector.server_port}")
        patch.setenv("OTEL_BSP_SCHEDULE_DELAY", "50")
        settings = {"llm_model": "scripted", "llm_url": model.url, "planner": "builtin", "max_request_mb": 0.01}
        with serving(home, **settings) as server:
            patch.undo()
            yield server


@pytest.fixture(scope="module")
def token(server):
    """An admin's, of a workspace that has done something of every kind. All its names hold "zanzibar"."""
    token = server.new_token("admin", "zanzibar")
    with server.open("zanzibar", token) as kb, server.client(token) as client:
        kb.add_ontology(SHIPS)
        kb.add_text("Zanzibar calls at Oda.", "zanzibar.txt")
        kb.add(io.BytesIO(b"id,zanzibar\n1,2\n"), name="zanzibar.csv")
        kb.graphql("{ zanzibar { id } }")
        kb.find("Zanzibar")
        question, parent = {"question": "Where does Zanzibar call?"}, {"traceparent": f"00-{TRACE}-b7ad6b7169203331-01"}
        for _ in range(2):
            assert client.post("/v1/ask?collection=zanzibar", json=question, headers=parent).json()["answered"]
        assert not kb.ask("Why is Zanzibar purple?").answered
        for path in ("/v1/sparql", "/v1/zanzibar", "/zanzibar", "/v1/jobs/zanzibar"):
            assert client.post(path, json={"query": "zanzibar"}).is_client_error
    return token


def over_http(server, token, collection="zanzibar", **options):
    client = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, verify=False, timeout=60)
    return connected(streamable_http_client(f"{server.url}/mcp?collection={collection}", http_client=client), **options)


def eventually(read):
    deadline = time.monotonic() + 20
    while not (found := read()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


def test_health_and_readiness_need_no_token_and_the_rest_does(server, token):
    with httpx2.Client(base_url=server.url, trust_env=False, verify=False) as client:
        assert [client.get(path).status_code for path in ("/health", "/ready", "/metrics")] == [200, 200, 401]
        assert client.post("/mcp", json={}).status_code == 401
    with server.client(token) as client:
        assert client.get("/metrics").status_code == 403


def test_a_server_that_is_leaving_is_alive_but_not_ready(tmp_path, monkeypatch):
    monkeypatch.setattr("factloom.telemetry._listener", None)
    with Service(tmp_path) as service, TestClient(create_app(service)) as client:
        service.leaving = True
        assert [client.get(path).status_code for path in ("/health", "/ready")] == [200, 503]


def test_the_metrics_cover_the_work_and_name_nothing_of_a_users(server, token):
    with server.client(server.new_token("read")) as client:
        text = client.get("/metrics").text
    values = {
        " ".join([sample.name.removeprefix("factloom_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    stages = "load load_table extract gate select embed index search language_model ask plan sparql graphql sql"
    expected = [
        *(f"stage_seconds_sum {stage}" for stage in stages.split()),
        "request_seconds_count /v1/ask 200",
        "model_tokens_total",
        "verdicts_total accepted",
        "rows_total accepted",
        "selected_terms_sum properties",
        "questions_total look_up answered",
        "questions_total unplanned unanswered",
        "cache_lookups_total answers hit",
        "cache_lookups_total extractions miss",
        "errors_total Error sparql",
        "errors_total Error request",
        "process_resident_memory_bytes",
    ]
    assert [name for name in expected if not values.get(name)] == []
    assert "zanzibar" not in text.lower()


def test_a_trace_has_the_request_and_its_stages_and_no_users_text(token, collector):
    def spans():
        batches = [ExportTraceServiceRequest.FromString(body).resource_spans[0] for body in collector.received]
        found = [span for batch in batches for scope in batch.scope_spans for span in scope.spans]
        return found if any(span.name == "/v1/{method}" for span in found) else []

    traced = {span.span_id: span for span in eventually(spans) if span.trace_id.hex() == TRACE}
    links = {(traced[span.parent_span_id].name, span.name) for span in traced.values() if span.parent_span_id in traced}
    assert {("/v1/ask", "ask"), ("ask", "plan"), ("ask", "sparql")} <= links
    named = {span.span_id: span.name for span in spans()}
    assert {named[span.parent_span_id] for span in spans() if span.name == "extract"} == {"load"}
    assert b"zanzibar" not in b"".join(collector.received).lower()


@pytest.mark.parametrize("variables", [{}, {"OTEL_TRACES_EXPORTER": "otlp", "OTEL_SDK_DISABLED": "true"}])
def test_no_traces_are_exported_unless_asked_for(monkeypatch, variables):
    monkeypatch.setattr("os.environ", variables)
    assert tracer_provider() is None


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_follows_the_tokens_workspace_and_role(server, token, mode):
    with over_http(server, server.new_token("read", "zanzibar"), mode=mode) as agent:
        assert [tool.name for tool in agent.tools()] == READING
        assert agent.call("cite", entity="Zanzibar")["facts"][0]["citations"][0]["quote"] == "Zanzibar calls at Oda."
        agent.text("add_text", failed=True, text="Skua calls at Eid.", name="c.txt")
    with over_http(server, server.token, mode=mode) as stranger:
        assert "No accepted fact" in stranger.text("cite", failed=True, entity="Zanzibar")


def test_mcp_writes_for_a_token_that_may_and_is_audited(server, token):
    with server.open("agents", token) as kb:
        kb.add_ontology(SHIPS)
        with over_http(server, token, "agents") as agent:
            assert agent.call("add_text", text="Skua calls at Eid.", name="c.txt")["accepted"] == 1
        assert said(kb.facts()) == ["Skua | calls at | Eid"]
        assert eventually(lambda: [one.outcome for one in kb.audit_log() if one.operation == "mcp.add_text"]) == ["ok"]


def test_mcp_over_stdio_works_against_a_server(server, token):
    with over_stdio(FACTLOOM_URL=server.url, FACTLOOM_TOKEN=token, FACTLOOM_COLLECTION="zanzibar") as agent:
        assert ":callsAt" in agent.text("describe")
        assert agent.call("ask", question="Where does Zanzibar call?")["text"] == "Oda"
        assert agent.call("cite", entity="Oda")["total"] == 1


def test_a_backup_moves_between_workspaces_only_through_its_holder(server, token, tmp_path):
    with server.open("zanzibar", token) as kb, server.open("zanzibar", server.new_token("admin", "copy")) as copy:
        assert kb.backup(tmp_path / "b.zip").collections.keys() == {"zanzibar"}
        assert (tmp_path / "b.zip").stat().st_size > 10_000, "It must be over max_request_mb."
        assert copy.restore(tmp_path / "b.zip").collections.keys() == {"copy"}
        with pytest.raises(Error, match="--replace"):
            copy.restore(tmp_path / "b.zip")
        copy.remove("zanzibar.txt")
        copy.restore(tmp_path / "b.zip", replace=True)
        assert (copy.facts(), copy.status().rows) == (kb.facts(), 1)
        assert [one.name for one in copy.tokens()] == ["admin"]
        with pytest.raises(Error, match="on the server's machine"):
            copy.backup_home(tmp_path / "all.zip")


def test_only_an_admin_backs_up_or_restores_and_no_path_is_taken(server, archive, tmp_path):
    (tmp_path / "b.zip").write_bytes(archive)
    with server.open(token=server.new_token("write")) as kb:
        for attempt in (kb.backup, kb.restore):
            with pytest.raises(Denied, match="admin"):
                attempt(tmp_path / "b.zip")
    with server.client() as client:
        assert client.post("/v1/restore", json={"file": str(tmp_path / "b.zip")}).status_code == 422
        assert client.post("/v1/backup", json={"to": str(tmp_path / "c.zip")}).content.startswith(b"PK")
        assert client.post("/v1/backup_home", json={}).status_code == 404
    assert not (tmp_path / "c.zip").exists()
