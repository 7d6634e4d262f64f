"""Every store on a server at once."""

import shutil

import pytest
from helpers import calls_in, state
from scripted_model import ScriptedModel
from servers.broker_helpers import Outsider, until, working
from servers.falkordb_server import FalkorDB
from servers.launch import url_of
from serving import serving
from stocked import seen, stock
from table_helpers import load

pytestmark = pytest.mark.servers
QUESTIONS = ["Which ships call at Oda?", "What is the tonnage of Tern?", "How many ports have more than 1 berths?"]


def shown(kb):
    """Without the scores of matches, as the embedded store rounds its vectors."""
    parts, answers = seen(kb), kb.ask_all(QUESTIONS)
    found = [[(match.text, match.rows) for match in matches] for matches in parts["found"]]
    return parts | {"found": found, "answers": [(answer.text, answer.rows, answer.citations) for answer in answers]}


def test_a_knowledge_base_moves_to_a_cluster_and_back(open_kb, postgres, cassandra_url, qdrant, tmp_path):
    cluster = postgres("shared") | qdrant("shared") | {"rows_url": cassandra_url, "graph_url": cassandra_url}
    one, other = (open_kb(home=home, ontology=False, **cluster) for home in ("one", "other"))
    stock(first := open_kb(ontology=False))
    first.backup(tmp_path / "there.zip")
    one.restore(tmp_path / "there.zip")
    one.close()
    shutil.rmtree(one.home)
    assert shown(other) == shown(first)

    state(other, "c.txt", "Auk:Ferry callsAt Oda")
    load(other, "more.csv", "code,name,berths", "ABY,Aby,3", schema="port")
    other.remove("b.txt")
    other.backup(tmp_path / "back.zip")
    (last := open_kb(home="last", ontology=False)).restore(tmp_path / "back.zip")
    assert shown(last) == shown(other)
    assert last.ask(QUESTIONS[0]).text == "Auk, Tern"


def test_a_server_and_a_worker_with_homes_of_their_own(
    open_kb, postgres, cassandra_url, pulsar_url, qdrant, tmp_path, tmp_path_factory
):
    (tmp_path / "a.txt").write_text("Tern calls at Oda.")
    (tmp_path / "piers.csv").write_text("name,length\nNorth Quay,120\nEast Mole,45\n")
    with url_of(FalkorDB, tmp_path_factory) as cypher_url, ScriptedModel(calls_in) as model:
        stores = {"rows_url": cassandra_url, "graph_url": cassandra_url, "cypher_url": cypher_url}
        shared = postgres("shared") | stores | {"pulsar_url": pulsar_url, "llm_model": "m", "llm_url": model.url}
        # Qdrant's local mode is for one process, so the server goes without.
        beside = open_kb(home="worker", planner="builtin", **shared | qdrant("shared"))
        with (
            working(beside, "all"),
            serving(tmp_path / "server", search_embeddings=False, planner="builtin", **shared) as server,
            server.open() as kb,
            Outsider(beside) as outsider,
        ):
            assert kb.add(tmp_path / "a.txt", tmp_path / "piers.csv").accepted == 3
            assert kb.ask("What is the total length of the piers?").rows == [(165,)]
            calls = "MATCH (s:Ship)-[:callsAt]->(p:Port) RETURN s.name, p.name"
            assert kb.cypher(calls).rows == [("Tern", "Oda")]
            assert "Tern" in outsider.call("cypher", {"query": calls})["rows"]
            until(lambda: {index.unembedded for index in beside.status().indexes if "piers" in index.name} == {0})
