"""Every store on a server at once."""

import shutil

import pytest
from helpers import state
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
