"""Tokens, workspaces and limits on each transport, and the reverse gateway."""

import json
import queue
import threading
import time

import pytest
from serving import serving
from websockets.exceptions import InvalidStatus
from websockets.sync.server import serve


def exchange(socket, **frame):
    socket.send(json.dumps(frame))
    return json.loads(socket.recv(30))


def test_a_token_has_one_role_in_one_workspace(site):
    site.load_fleet()
    reader, stranger = site.server.new_token("read", site.workspace), site.server.new_token("admin", "strangers")
    site.post("config", "wrong", 401, operation="config")
    site.post("config", reader, 403, operation="put", values=[])
    site.post("config", stranger, 403, operation="config", workspace=site.workspace)
    assert site.post("config", stranger, operation="config")["config"] == {}
    assert site.ask("rows", token=stranger, query="{ ship { id } }")["data"] is None
    for query in (reader, "wrong", f"{stranger}&workspace={site.workspace}"):
        with pytest.raises(InvalidStatus, match="403"):
            site.send("rows", token=query)
    kb, deadline = site.open(), time.monotonic() + 10
    while ("trustgraph import rows", "Denied 403") not in {(e.operation, e.outcome) for e in kb.audit_log()}:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_socket_checks_the_token_at_each_request(site):
    token = site.open().create_token("brief", "read")
    request = {"id": "1", "service": "config", "request": {"operation": "list", "type": "schema"}}
    with site.socket("socket") as socket:
        assert "needs a token" in exchange(socket, **request)["error"]["message"]
        assert exchange(socket, type="auth", token=token.secret)["default_workspace"] == site.workspace
        assert exchange(socket, **request)["response"]["directory"] == []
        assert exchange(socket, **request, workspace="default")["error"]["type"] == "denied"
        assert exchange(socket, id="2", service="agent")["error"]["type"] == "unknown-service"
        site.open().revoke_token(token.id)
        assert "revoked" in exchange(socket, **request)["error"]["message"]


def test_frames_stay_within_the_clients_limit(site):
    long = "x" * 300_000
    request = {"query": f'SELECT * {{ VALUES ?n {{ 1 2 3 4 5 }} BIND("{long}" AS ?text) }}'}
    with site.socket("socket") as socket:
        exchange(socket, type="auth", token=site.token)
        assert "over 1 MiB" in exchange(socket, id="1", service="sparql", request=request)["error"]["message"]
        frames = [exchange(socket, id="2", service="sparql", request=request | {"streaming": True})]
        while not frames[-1]["complete"]:
            frames.append(json.loads(socket.recv(30)))
    assert sum(len(frame["response"]["bindings"]) for frame in frames) == 5


@pytest.mark.parametrize(
    ("path", "request_", "status", "message"),
    [
        ("flow/default/service/agent", {}, 404, "no service 'agent'"),
        ("config", {"operation": []}, 400, "no operation"),
        ("flow/other/service/rows", {"query": "{}"}, 200, "no flow 'other'"),
        ("flow/default/service/rows", {}, 200, "at query: Field required"),
        ("flow/default/service/rows", {"query": "{}", "collection": ["a"]}, 200, "at collection"),
        ("flow/default/service/triples", {"s": {"t": "i", "i": "no> scheme"}}, 200, "is not an IRI"),
        ("flow/default/service/sparql", {"query": "DROP ALL"}, 200, "read-only"),
        ("flow/default/service/text-load", {"id": "a", "text": "/w==", "charset": "utf-8"}, 200, "Give its charset"),
        ("flow/default/service/prompt", {"id": "poem"}, 200, "no prompt 'poem'"),
        ("librarian", {"operation": "complete-upload", "upload-id": "a"}, 200, "No upload"),
        ("librarian", {"operation": "begin-upload", "document-metadata": {"id": "a"}, "total-size": 9e6}, 200, "5 MB"),
    ],
)
def test_a_bad_request_is_told_why(site, path, request_, status, message):
    assert message in site.post(path, status=status, **request_)["error"]["message"]


def test_the_reverse_gateway_answers_and_dials_again(tmp_path):
    calls, hang_ups = queue.Queue(), queue.Queue()

    def hold(socket):
        calls.put(socket)
        hang_ups.get(timeout=60)

    with serve(hold, "127.0.0.1", 0) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{hub.socket.getsockname()[1]}/out"
        with serving(tmp_path / "home", "--gateway", url) as server:
            item = {"type": "prompt", "key": "greeting", "value": "Hello"}
            put, get = {"operation": "put", "values": [item]}, {"operation": "get", "keys": [item]}
            socket = calls.get(timeout=30)
            assert exchange(socket, id="1", service="config", token=server.token, request=put)["complete"]
            assert exchange(socket, id="2", service="config", request=get)["error"]["type"] == "denied"
            hang_ups.put(None)
            socket = calls.get(timeout=30)
            assert exchange(socket, id="3", service="config", token=server.token, request=get)["response"][
                "values"
            ] == [item]
            hang_ups.put(None)
    assert "Traceback" not in server.log.read_text()
