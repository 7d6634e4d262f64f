"""Routing between real servers, which are killed and restarted."""

import time
from collections import Counter
from contextlib import nullcontext

import pytest
from harbour import plan
from helpers import state
from servers.falkordb_server import FalkorDB

import factloom
from factloom import telemetry

pytestmark = pytest.mark.servers
SHIPS = plan("s:Ship", "$s.label")


class Guarded(FalkorDB):
    def command(self):
        return [*super().command(), "--requirepass", "open sesame"]


class Tallies(Counter):
    def stage(self, stage):
        return nullcontext()

    def tally(self, quantity, amount, labels):
        self[quantity, *labels] += amount


@pytest.fixture
def servers(tmp_path_factory):
    with FalkorDB(tmp_path_factory.mktemp("a")) as a, FalkorDB(tmp_path_factory.mktemp("b")) as b:
        yield {"a": a, "b": b}


@pytest.fixture
def routed(open_kb, servers):
    def routed(**settings):
        kb = open_kb(cypher_stores={name: {"url": server.url} for name, server in servers.items()}, **settings)
        state(kb, "a.txt", "Tern:Ferry callsAt Oda:Port")
        return kb

    return routed


@pytest.fixture
def tallies():
    telemetry.listen(listener := Tallies())
    yield listener
    telemetry.listen(None)


def answering(kb, rows=(("Tern",),)):
    result = kb._targets()[0].run(SHIPS)
    assert sorted(result.rows) == list(rows)
    return getattr(result, "store", "embedded")


def test_failing_over_and_coming_back(routed, servers, tallies):
    kb = routed()
    assert {answering(kb), answering(kb)} == {"a", "b"}
    servers["a"].kill()
    assert {answering(kb) for _ in range(25)} == {"b"}
    assert 1 <= tallies["graph_queries", "a", "scan", "failed"] <= 3
    assert kb.cypher("MATCH (s:Ship) RETURN s.name").rows == [("Tern",)]
    servers["b"].kill()
    assert answering(kb) == "embedded"
    with pytest.raises(factloom.Error, match="store b could not run"):
        kb.cypher("RETURN 1")
    state(kb, "b.txt", "Gull:Ship callsAt Oda:Port")
    servers["a"].start()
    assert kb.cypher("MATCH (s:Ship) RETURN count(s)").rows == [(2,)]
    assert answering(kb, [("Gull",), ("Tern",)]) == "a"


def test_the_faster_store_is_preferred(routed):
    kb = routed()
    for name, seconds in (("a", 0.5), ("b", 0)):
        with kb._cypher_stores.router.timing(name, "scan"):
            time.sleep(seconds)
    kb._refresh_cypher_stores()
    assert Counter(answering(kb) for _ in range(40)) == {"a": 2, "b": 38}


def test_weights_share_out_the_queries(routed, tallies):
    kb = routed(cypher_weights={"b": 3, "embedded": 1})
    shares = Counter(answering(kb) for _ in range(150))
    assert (shares["a"], shares["b"] > shares["embedded"] > 0) == (0, True)
    for name, count in shares.items():
        assert tallies["graph_queries", name, "scan", "answered"] == count
        assert tallies["graph_query_microseconds", name, "scan"] > 0


def test_a_store_that_was_down_is_purged_later(routed, servers, open_kb, caplog):
    kb = routed()
    kb._refresh_cypher_stores()
    servers["a"].kill()
    kb.remove_collection("default")
    assert "store a still holds what was removed" in caplog.text
    servers["a"].start()
    index = kb._cypher_stores.indexes["a"]
    count = "MATCH (s:Ship) RETURN count(s)"
    assert index.server.read(index.space, count, {}, 1).rows == [(1,)]
    assert open_kb(collection="other", cypher_url=servers["a"].url).cypher(count).rows == [(0,)]
    assert index.server.read(index.space, count, {}, 1).rows == []


def test_status_tells_which_stores_are_behind_or_down(routed, servers, caplog):
    def current():
        return {index.name: index.current for index in kb.status().indexes if index.name.startswith("cypher.")}

    kb = routed()
    assert current() == {"cypher.a": False, "cypher.b": False}
    kb._refresh_cypher_stores()
    servers["a"].kill()
    assert current() == {"cypher.a": False, "cypher.b": True}
    assert "store a cannot be asked" in caplog.text
    servers["a"].start()
    state(kb, "z.txt", "Auk callsAt Oda")
    assert current() == {"cypher.a": False, "cypher.b": False}


def test_a_password_is_used_and_never_shown(open_kb, tmp_path_factory):
    with Guarded(tmp_path_factory.mktemp("guarded")) as server:
        kb = open_kb(cypher_url=server.url.replace("//", "//:open%20sesame@"))
        assert kb.cypher("RETURN 1").rows == [(1,)]
        with pytest.raises(factloom.Error, match="refused the user or the password") as refusal:
            open_kb(cypher_stores={"a": {"url": server.url, "password": "close sesame"}}).cypher("RETURN 1")
    assert "sesame" not in f"{refusal.value} {kb.settings} {kb.settings.model_dump_json()}"
