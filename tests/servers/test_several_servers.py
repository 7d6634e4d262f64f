"""Servers with homes of their own and one record."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx2
import pytest
from helpers import SHIPS
from scripted_model import Reply, ScriptedModel
from servers.broker_helpers import until
from serving import serving

pytestmark = pytest.mark.servers


def test_a_job_is_followed_cancelled_and_mourned_from_another_server(postgres, tmp_path):
    def slow(prompt):
        time.sleep(0.2)
        return Reply(content='{"passages": []}')

    with ScriptedModel(slow) as model:
        settings = postgres("shared") | {"llm_model": "m", "llm_url": model.url, "chunk_size": 30, "llm_concurrency": 1}
        with serving(tmp_path / "one", **settings) as one, serving(tmp_path / "other", **settings) as other:
            one.open().add_ontology(SHIPS)
            text, watcher = " ".join(f"Tern {number} calls at Oda." for number in range(500)), other.client(one.token)

            def outcome(ending):
                path = f"/v1/jobs/{one.client().post('/v1/jobs', files={'files': ('a.txt', text)}).json()['id']}"
                until(lambda: watcher.get(path).json()["stage"] == "Extracting")
                ending(path)
                return until(lambda: watcher.get(path, params={"wait": 0.2}).json()["error"])["message"]

            assert "cancelled" in outcome(watcher.delete)
            assert "killed" in outcome(lambda path: one.process.kill())


def test_servers_are_replaced_one_at_a_time_with_no_failed_request(postgres, tmp_path):
    with ExitStack() as stack:

        def started(name):
            return stack.enter_context(serving(tmp_path / name, leave_seconds=2, **postgres("shared")))

        servers, done = [started("a"), started("b")], threading.Event()
        token = servers[0].token

        def is_ready(server):
            with suppress(httpx2.TransportError), server.client() as client:
                return client.get("/ready").is_success

        def balance():
            """As a load balancer would, it sends each request to the next server that is ready."""
            sent = 0
            while not done.is_set():
                for server in filter(is_ready, list(servers)):
                    with server.open(token=token) as kb:
                        kb.add_schema({"name": f"table{sent}", "fields": [{"name": "a"}]})
                        sent += 1
                        assert len(kb.schemas()) == sent
            return sent

        with ThreadPoolExecutor() as pool:
            traffic = pool.submit(balance)
            try:
                for old in list(servers):
                    servers.append(started(f"new {old.home.name}"))
                    old.process.terminate()
                    assert old.process.wait(60) == 0
            finally:
                done.set()
            assert traffic.result() > 4
