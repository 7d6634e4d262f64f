"""Tokens, roles, workspaces, and what a request cannot reach."""

import time

import pytest
from helpers import SHIPS, TURTLE, state
from scripted_model import ScriptedModel

import factloom
from factloom.errors import Denied
from factloom.server.operations import OPERATIONS


def test_every_route_wants_a_token(server):
    with server.client("fl_unknown") as client:
        paths = client.get("/openapi.json").json()["paths"]
        statuses = {client.request(method, path).status_code for path in paths for method in paths[path]}
        del client.headers["Authorization"]
        assert statuses == {client.post("/v1/facts").status_code} == {401}


@pytest.mark.parametrize(("role", "allowed"), [("read", {"read"}), ("write", {"read", "write"})])
def test_roles(server, role, allowed):
    with server.client(server.new_token(role, "roles")) as client:
        refused = {name for name in OPERATIONS if client.post(f"/v1/{name}", json=[]).status_code == 403}
        assert (client.post("/v1/jobs").status_code == 403) is (role == "read")
    assert refused == {name for name, operation in OPERATIONS.items() if operation.role not in allowed}
    assert {"create_token", "configure", "remove_collection", "backup"} <= refused


def test_a_token_is_hashed_audited_and_revoked(server):
    with server.open(token=server.new_token("admin", "audited")) as admin:
        token = admin.create_token("reports")
        with server.open(token=token.secret) as kb:
            assert kb.sources() == []
            with pytest.raises(Denied, match="needs the role write"):
                kb.remove("secret plans.txt")
            admin.revoke_token("reports")
            with pytest.raises(Denied, match="revoked"):
                kb.sources()
        wanted = [("request", "Denied 401"), ("remove", "Denied 403"), ("sources", "ok")]
        for _ in range(100):
            if (log := [(e.operation, e.outcome) for e in admin.audit_log() if e.token_id == token.id]) == wanted:
                break
            time.sleep(0.1)
        assert log == wanted
    stored = b"".join(path.read_bytes() for path in server.home.glob("record.db*"))
    assert token.secret.encode() not in stored and b"secret plans" not in stored


def test_workspaces_with_the_same_collection_see_nothing_of_each_other(server, client):
    question, job = "What is the tonnage of Tern?", client.get("/v1/jobs").json()[0]["id"]
    token = server.new_token("admin", "other")
    with server.open() as own, server.open(token=token) as other, server.client(token) as stranger:
        assert own.ask(question).rows == [(950,)]
        assert (other.collections(), other.facts(), other.schemas(), other.find("Tern")) == ([], [], [], [])
        assert stranger.get("/v1/jobs").json() == []
        assert {stranger.request(method, f"/v1/jobs/{job}").status_code for method in ("GET", "DELETE")} == {404}
        assert not stranger.get("/sparql", params={"query": "ASK { ?s ?p ?o }"}).json()["boolean"]
        with pytest.raises(factloom.Error, match="no token with"):
            other.revoke_token(own.tokens()[0].id)
        other.add_ontology(SHIPS)
        state(other, "a.txt", "Tern:Ferry tonnage 12")
        assert (other.ask(question).rows, own.ask(question).rows) == ([(12,)], [(950,)])
        assert {entry.workspace for entry in other.audit_log()} <= {"other"}


def test_no_parameter_takes_a_path_for_a_file(client, tmp_path):
    path = tmp_path / "private.ttl"
    path.write_text(SHIPS.read_text())
    client.params = {"collection": "paths"}
    for operation in OPERATIONS.values():
        for name in (name for name, passing in operation.passing.items() if passing == "file"):
            for value in (str(path), [str(path)] * 2):
                reply = client.post(f"/v1/{operation.name}", json={name: value})
                assert reply.status_code in (404, 422), (operation.name, reply.text)
    assert client.post("/v1/export", json={"to": str(path)}).is_success
    assert path.read_text() == SHIPS.read_text()


def test_an_ontology_cannot_import_the_servers_files(client, tmp_path):
    path = tmp_path / "ships.ttl"
    path.write_text(SHIPS.read_text())
    imports = f"<http://example.org/ships>, <{path.as_uri()}>, <../..{path}>"
    text = TURTLE + f"<urn:tugs> a owl:Ontology ; owl:imports {imports} . :Tug a owl:Class ."
    catalog = f'<catalog><uri name="http://example.org/ships" uri="{path}"/></catalog>'
    file = {"name": "../../tugs.ttl", "text": text, "beside": [{"name": "catalog-v001.xml", "text": catalog}]}
    assert client.post("/v1/add_ontology?collection=imports", json={"path": file}).json()["classes"] == 1


def test_no_request_makes_the_server_connect(server, client):
    with ScriptedModel(lambda prompt: "") as listener, server.open(token=server.new_token("admin", "urls")) as kb:
        query = f"SELECT * {{ SERVICE <{listener.url}> {{ ?s ?p ?o }} }}"
        assert "SERVICE is refused" in client.get("/sparql", params={"query": query}).text
        for name in ("llm_url", "llm_endpoint", "embedding_url", "reader_model", "llm_model", "endpoints"):
            with pytest.raises(factloom.Error, match=r"cannot choose|endpoint"):
                kb.configure({name: listener.url})
        assert (listener.requests, kb.configuration().chosen) == ([], [])
