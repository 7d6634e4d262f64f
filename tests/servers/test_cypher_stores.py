"""One contract for every Cypher store."""

import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import date, datetime, timedelta
from random import Random

import pytest
from graph_cases import CASES, PREFIXES, add_fleet, short
from harbour import plan
from helpers import SHIPS, run, start, state
from random_plans import Plans, add_as_graph, comparable
from scripted_model import ScriptedModel
from servers.falkordb_server import FalkorDB
from servers.launch import url_of
from servers.neo4j_server import Neo4j

import factloom
from factloom.questions.graph.cypher_target import StoreResult
from factloom.questions.graph.target import GraphTarget

pytestmark = pytest.mark.servers
EVERYTHING = "MATCH (a:Resource) OPTIONAL MATCH (a)-[r]->(b) RETURN labels(a), properties(a), r, b"
HEAVY = "MATCH (s:Ship)-[:callsAt]->(p:Port) WHERE s.tonnage > 900 RETURN s.name, p.name"


@pytest.fixture(scope="module", params=[FalkorDB, Neo4j])
def url(request, tmp_path_factory):
    with url_of(request.param, tmp_path_factory) as url:
        yield url


@pytest.fixture
def stored(url, tmp_path):
    """Opens collections of one home, and takes them out of the store afterwards."""

    @contextmanager
    def collection(name, **settings):
        with factloom.open(tmp_path / "kb", name, cypher_url=url, search_embeddings=False, **settings) as kb:
            yield kb
            if name in kb.collections():
                kb.remove_collection(name)

    with ExitStack() as opened:
        yield lambda name="default", **settings: opened.enter_context(collection(name, **settings))


@pytest.fixture
def fleet(stored):
    kb = stored()
    kb.add_ontology(SHIPS)
    state(kb, "a.txt", "Tern:Ferry callsAt Oda:Port", "Tern:Ferry tonnage 1200", "Tern:Ferry callsAt Vik:Port")
    state(kb, "b.txt", "Gull:Ship callsAt Oda:Port", "Gull:Ship tonnage 800")
    return kb


def load(kb, turtle, name="data.ttl"):
    (path := kb.home.parent / name).write_text(PREFIXES + turtle, encoding="utf-8")
    assert not kb.add(path).failed


def held(kb):
    """The rows of a look into the store that does not bring it up to date."""
    index = kb._cypher_stores.indexes["default"]
    return index.server.read(index.space, "MATCH (n) WHERE n.iri IS NOT NULL RETURN n LIMIT 5", {}, 5).rows


def contents(kb):
    rows = kb.cypher(EVERYTHING).rows
    return sorted(repr((sorted(labels), sorted(values.items()), *link)) for labels, values, *link in rows)


@pytest.mark.parametrize("stored_ontology", [True, False])
def test_the_cases_give_their_rows(stored, stored_ontology):
    add_fleet(kb := stored(), stored_ontology)
    results = {name: kb._targets()[0].run(query) for name, (query, _) in CASES.items()}
    assert {name: short(result.rows) for name, result in results.items()} == {n: rows for n, (_, rows) in CASES.items()}
    assert {name for name, result in results.items() if not isinstance(result, StoreResult)} <= {
        "values of mixed kinds"
    }


def test_seeded_plans_give_the_same_rows_as_embedded(stored, url, tmp_path):
    add_as_graph(kb := stored(), tmp_path, untidy=True)
    (graph,) = kb._targets()
    # Neo4j takes a long time to plan each new query.
    queries = [Plans(Random(seed)).query(seed % 3) for seed in range(20 if url.startswith("bolt") else 300)]
    results = [graph.run(query) for query in queries]
    for query, result in zip(queries, results, strict=True):
        assert comparable(result.rows, query) == comparable(GraphTarget.run(graph, query).rows, query), result
    assert sum(isinstance(result, StoreResult) for result in results) > 0.6 * len(queries)


def test_a_user_s_own_cypher(fleet, url):
    assert sorted(fleet.cypher(HEAVY).rows) == [("Tern", "Oda"), ("Tern", "Vik")]
    assert fleet.cypher("MATCH (:Class {name: 'Ferry'})-[:subClassOf]->(c) RETURN c.name").rows == [("Ship",)]
    assert fleet.cypher("MATCH (s:Ship)-[:callsAt]->(p:Port), (c:Company {name: 'Set // Merge'}) RETURN s").rows == []
    result = fleet.cypher("MATCH p = (s {name: $name})-[r:callsAt]->(o) RETURN s, r, p, o; // Oda", {"name": "Gull"})
    ((gull, link, path, oda),) = result.rows
    assert (result.columns, link, path) == (["s", "r", "p", "o"], "callsAt", [gull, oda])
    assert fleet.sparql("SELECT ?s { ?s :tonnage 800 }").rows == [(gull,)]
    arguments = ["--home", fleet.home, "cypher", "RETURN $n + 1 AS n", "--parameters", '{"n": 1}', "--csv"]
    assert run(fleet.home, *arguments, env={"FACTLOOM_CYPHER_URL": url}).stdout.split() == ["n", "2"]


def test_a_question_is_answered_there_with_citations(fleet):
    answer = fleet.ask("How many ports does Tern call at?")
    assert (answer.language, answer.rows, len(answer.citations)) == ("cypher", [(2,)], 2)
    assert fleet.cypher(answer.query).rows == answer.rows


def test_it_is_read_only(fleet, stored):
    before, zero = contents(fleet), "MATCH (s:Ship) SET s.tonnage = 0"
    with pytest.raises(factloom.Error, match="SET is refused"):
        fleet.cypher(zero)
    with ScriptedModel(lambda request: json.dumps({"sparql": zero})) as model:
        answer = stored(llm_model="scripted", llm_url=model.url).ask("Please zero everything")
    assert (answer.answered, "SET is refused" in answer.text) == (False, True)
    index = fleet._cypher_stores.indexes["default"]
    with pytest.raises(factloom.Error, match=r"(?i)read"):
        index.server.read(index.space, zero, {}, 1)
    assert contents(fleet) == before


def test_limits_and_mistakes(fleet, stored):
    result = stored(query_rows=3).cypher("UNWIND range(1, 100000) AS n RETURN n")
    assert (result.rows, result.truncated) == ([(1,), (2,), (3,)], True)
    with pytest.raises(factloom.Error, match="time limit"):
        stored(query_timeout=1).cypher("UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN max(a + b)")
    with pytest.raises(factloom.Error, match=r"could not run the query.*nothing"):
        fleet.cypher("RETURN nothing")


def test_collections_stay_apart(fleet, stored, url):
    other = stored("default_2")
    other.add_ontology(SHIPS)
    state(other, "c.txt", "Auk:Ship callsAt Oda:Port")
    answers = [kb.ask("Which ships call at Oda?") for kb in (fleet, other)]
    assert [(answer.language, answer.text) for answer in answers] == [("cypher", "Gull, Tern"), ("cypher", "Auk")]
    if url.startswith("bolt"):
        with pytest.raises(factloom.Error, match="also holds other data"):
            other.cypher("MATCH (s:Ship) RETURN s.name")
    else:
        assert other.cypher("MATCH (s:Ship) RETURN s.name").rows == [("Auk",)]
    other.remove_collection("default")
    assert other.cypher("MATCH (s:Ship) RETURN s.name").rows == [("Auk",)]


def test_homes_stay_apart(fleet, url, open_kb):
    other = open_kb(home="other", cypher_url=url, search_embeddings=False)
    state(other, "c.txt", "Auk:Ship callsAt Oda:Port")
    answers = [kb.ask("Which ships call at Oda?") for kb in (fleet, other)]
    assert [(answer.language, answer.text) for answer in answers] == [("cypher", "Gull, Tern"), ("cypher", "Auk")]
    other.remove_collection("default")
    assert [index.current for index in fleet.status().indexes if index.name == "cypher.default"] == [True]


def test_a_copy_under_the_name_that_all_homes_once_shared_is_dropped(fleet):
    server, space = fleet._cypher_stores.indexes["default"].server, f"factloom_{fleet._record.folder_name}"
    server.write(space, f"CREATE (:Resource:{space} {{iri: 'urn:x:old'}})", {})
    assert fleet.cypher(HEAVY).rows
    assert server.read(space, f"MATCH (n:{space}) RETURN n", {}, 1).rows == []


def test_a_patch_gives_what_a_rebuild_would(fleet, monkeypatch):
    contents(fleet)
    index = fleet._cypher_stores.indexes["default"]
    state(fleet, "b.txt", "Gull:Ferry callsAt Vik:Port", "Auk:Ship callsAt Ulm:Port", "Auk:Ship tonnage 5")
    with monkeypatch.context() as only_patching:
        only_patching.setattr(index.server, "drop", None)
        patched = contents(fleet)
    index.purge()
    assert (held(fleet), contents(fleet)) == ([], patched)


def test_a_removal_purges_the_store(fleet):
    assert "Tern" in str(contents(fleet))
    fleet.remove("a.txt")
    assert held(fleet) == []
    assert fleet.cypher("MATCH (s:Ship) RETURN s.name").rows == [("Gull",)]


def test_names_and_values_survive(stored):
    load(
        kb := stored(),
        r""":a a :客户, :Watermark ; :order-lines "a`b 'c' \"d\" \\u0022 \n 𝔘" ; :on "1899-02-28"^^xsd:date ;
        :at "2020-01-01T10:00:00"^^xsd:dateTime ; :took "P45D"^^xsd:duration ; :odd 1, "x" ; :fare 19.99, 3 ;
        :precise "2020-01-01T10:00:00.25"^^xsd:dateTime ; :nul "a\u0000b" ; :wide 0.1234567890123456e0 ; :tows [] .""",
    )
    query = "MATCH (a:`客户`:`Watermark%`)-[:tows]->() RETURN a.`order-lines`, a.on, a.at, a.took, a.odd, a.fare"
    assert kb.cypher(query).rows == [
        (
            "a`b 'c' \"d\" \\u0022 \n 𝔘",
            date(1899, 2, 28),
            datetime(2020, 1, 1, 10),
            timedelta(45),
            ["1", "x"],
            [19.99, 3],
        )
    ]
    (graph,) = kb._targets()
    for attribute in graph.vocabulary.attributes:
        query = plan("a:客户", f"$a.{attribute}")
        assert set(graph.run(query).rows) == set(GraphTarget.run(graph, query).rows), attribute


def test_a_build_survives_a_kill_and_a_race(stored, url):
    load(kb := stored(lock_timeout=60), "".join(f":s{n} a :Ship ; :tows :s{n // 2} ; :tons {n} ." for n in range(2500)))
    query = "MATCH (s:Ship)-[:tows]->() RETURN count(*), count(s.tons)"
    kb._targets()
    with start(kb.home, "--home", kb.home, "cypher", query, env={"FACTLOOM_CYPHER_URL": url}) as builder:
        while not held(kb):
            assert builder.poll() is None
            time.sleep(0.01)
        os.kill(builder.pid, signal.SIGKILL)
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda one: one.cypher(query).rows, [kb, stored(lock_timeout=60)])
    assert list(results) == [[(2500, 2500)]] * 2
