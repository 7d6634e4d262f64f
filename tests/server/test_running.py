"""Settings that change while a server runs, and how it stops and starts."""

import threading
import time

import pytest
from helpers import SHIPS, calls_in, run
from scripted_model import ScriptedModel
from serving import serving

import factloom

TEXT = "".join(f"Tern calls at {port}.\n\n" for port in ("Oda", "Vik", "Nes", "Sund", "Holm", "Fjell"))


def test_settings_change_without_a_restart(tmp_path):
    with ScriptedModel(calls_in) as model, serving(tmp_path / "kb") as server, server.open() as kb:
        file = server.home / "factloom.toml"
        file.write_text(f'llm_key = "shared"\n[endpoints.near]\nurl = "{model.url}"\nkey = "sesame"')
        with pytest.raises(factloom.Error, match="cannot be filled in"):
            kb.configure({"llm_endpoint": "near", "llm_model": "m", "llm_prompt": "{{ txet }}"})
        chosen = kb.configure({"llm_endpoint": "near", "llm_model": "m", "llm_prompt": "Ahoy! {{ text }}"})
        assert "sesame" not in repr(chosen) and model.url not in repr(chosen)
        kb.add_text("Tern calls at Oda.", unchecked=True)
        (request,) = model.requests
        assert request.prompt.startswith("Ahoy!") and "sesame" in str(request.headers)
        with server.open(token=server.new_token("read", "other")) as other:
            assert other.configuration().values["llm_model"] is None

        rows = "SELECT * { VALUES ?x { 1 2 3 } }"
        for text in ("query_rows = 2\nrate_limit = 1", "query_rows = 'many'"):
            file.write_text(text)
            assert len(kb.sparql(rows).rows) == 2
        assert "query_rows" in server.log.read_text()
        with server.client() as client:
            replies = [client.post("/v1/collections") for _ in range(30)]
        assert (replies[-1].status_code, replies[-1].headers["Retry-After"]) == (429, "1")


def test_a_job_survives_a_stop_and_tells_of_a_kill(tmp_path):
    asked, go_on = threading.Event(), threading.Event()

    def reply(prompt):
        asked.set()
        go_on.wait(60)
        return calls_in(prompt)

    def started(server):
        asked.clear()
        with server.client() as client:
            id = client.post("/v1/jobs", files={"files": ("calls.txt", TEXT)}).json()["id"]
        assert asked.wait(60)
        return id

    home = tmp_path / "kb"
    with factloom.open(home) as kb:
        kb.add_ontology(SHIPS)
    with ScriptedModel(reply) as model:
        settings = {"llm_model": "m", "llm_url": model.url, "chunk_size": 30, "llm_concurrency": 1}
        with serving(home, **settings) as first:
            killed = started(first)
            assert "Another server holds" in run(tmp_path, "--home", home, "serve", "--port", "0", code=1).stderr
            first.process.kill()
        assert "ships" in run(tmp_path, "--home", home, "ontology", "list").stdout

        with serving(home, **settings) as second, second.client(first.token) as client:
            assert "killed" in client.get(f"/v1/jobs/{killed}").json()["error"]["message"]
            started(second)
            queued = second.client().post("/v1/jobs", files={"files": ("a.csv", "a,b\n1,2\n")}).json()["id"]
            client.delete(f"/v1/jobs/{queued}")
            second.process.terminate()
            while (home / "server.json").exists():
                time.sleep(0.05)
            go_on.set()
            assert second.process.wait(60) == 0
    with factloom.open(home) as kb:
        assert (len(kb.facts()), kb.schemas()) == (6, [])
