"""A real server, and TrustGraph's own commands and SDK, which have an environment of their own."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
from helpers import calls_in
from scripted_model import ScriptedModel
from serving import Server, serving

STOCK = Path(__file__).parents[2] / ".tools" / "trustgraph" / "bin"

SHIP = {
    "name": "Vessels of the line",
    "fields": [
        {"name": "id", "type": "string", "primary_key": True},
        {"name": "name", "type": "string", "indexed": True, "required": True},
        {"name": "tons", "type": "integer"},
    ],
}
ONTOLOGY = {
    "metadata": {"name": "Ships", "namespace": "http://example.org/ships#"},
    "classes": {name: {"uri": f"http://example.org/ships#{name}", "rdfs:label": name} for name in ("Ship", "Port")},
    "objectProperties": {
        "callsAt": {"uri": "http://example.org/ships#callsAt", "rdfs:domain": "Ship", "rdfs:range": "Port"}
    },
}

_numbers = count()


@dataclass
class Site:
    """One workspace. Its methods other than `run` and `program` speak the protocol by hand, which is quicker."""

    server: Server
    workspace: str
    token: str
    folder: Path
    ship = SHIP
    ontology = ONTOLOGY

    def run(self, command, *arguments, token=None):
        """What a stock command prints."""
        assert (STOCK / command).exists(), "`make test` installs TrustGraph's clients in .tools/trustgraph."
        own = {"URL": self.server.url, "TOKEN": token or self.token, "WORKSPACE": self.workspace}
        environment = {"PATH": os.environ["PATH"], "PYTHONUTF8": "1"} | {f"TRUSTGRAPH_{k}": v for k, v in own.items()}
        done = subprocess.run(
            [STOCK / command, *arguments], cwd=self.folder, env=environment, capture_output=True, text=True, timeout=90
        )
        return done.stdout + (done.stderr if done.returncode else "")

    def program(self, name):
        printed = self.run("python", Path(__file__).with_name("programs") / name)
        assert "Traceback" not in printed, printed
        return json.loads(printed)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def post(self, path, token=None, status=200, **request):
        with self.server.client(token or self.token) as client:
            response = client.post(f"/api/v1/{path}", json=request)
        assert response.status_code == status, response.text
        return response.json()

    def ask(self, kind, **request):
        return self.post(f"flow/default/service/{kind}", **request)

    def put(self, type, **items):
        values = [{"type": type, "key": key, "value": json.dumps(value)} for key, value in items.items()]
        return self.post("config", operation="put", values=values)

    def socket(self, path):
        from websockets.sync.client import connect

        return connect(f"{self.server.url.replace('http', 'ws')}/api/v1/{path}", proxy=None)

    def send(self, kind, *frames, token=None):
        with self.socket(f"flow/default/import/{kind}?token={token or self.token}") as socket:
            for frame in frames:
                socket.send(frame if isinstance(frame, str) else json.dumps(frame))

    def load(self, *batches, schema="ship", collection="default"):
        metadata = {"id": "parsed-1", "collection": collection}
        self.send("rows", *({"metadata": metadata, "schema_name": schema, "values": rows} for rows in batches))

    def load_fleet(self, collection="default"):
        self.put("schema", ship=SHIP)
        ships = [("1", "Arctic Tern", "950"), ("2", "Puffin", "400"), ("3", "Great Skua", "1200")]
        self.load([dict(zip(("id", "name", "tons"), ship, strict=True)) for ship in ships], collection=collection)

    def rows(self, fields="id name tons", schema="ship", collection="default"):
        answer = self.ask("rows", query=f"{{ {schema}(limit: 0) {{ {fields} }} }}", collection=collection)
        return [tuple(row.values()) for row in answer["data"][schema]]

    def open(self, collection="default"):
        return self.server.open(collection, self.token)

    def jobs(self, collection="default"):
        """Oldest first, once all have ended."""
        with self.server.client(self.token) as client:
            for _ in range(1200):
                jobs = client.get("/v1/jobs", params={"collection": collection}).json()
                if all(job["state"] in ("done", "failed") for job in jobs):
                    return jobs[::-1]
                time.sleep(0.05)
        raise TimeoutError


def _reply(prompt):
    if "Weather Petrel" not in prompt:
        return calls_in(prompt)
    values = {"id": "77", "name": "Weather Petrel"}
    return json.dumps({"rows": [{"quote": "Ship 77 is the Weather Petrel.", "values": values, "how": "stated"}]})


@pytest.fixture(scope="session")
def trustgraph_server(tmp_path_factory):
    home = tmp_path_factory.mktemp("trustgraph") / "home"
    settings = {"llm_model": "scripted", "planner": "builtin", "lock_timeout": 1, "max_file_mb": 5}
    with ScriptedModel(_reply) as model, serving(home, llm_url=model.url, **settings) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def site(trustgraph_server, tmp_path):
    workspace = f"site{next(_numbers)}"
    return Site(trustgraph_server, workspace, trustgraph_server.new_token("admin", workspace), tmp_path)
