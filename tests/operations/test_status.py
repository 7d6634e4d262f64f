import json

from helpers import run, state
from table_helpers import load


def test_status_counts_what_the_other_methods_list(original):
    status = original.status()
    assert (status.ontologies, status.sources, status.unfinished_sources) == (1, 5, 0)
    assert (status.facts, status.held) == (len(original.facts()), len(original.review())) == (3, 1)
    assert (status.tables, status.rows, status.refused_rows) == (2, 4, 1)
    assert min(status.bytes_on_disk["record"], status.bytes_on_disk["rows"]) > 0


def test_status_follows_each_change(kb):
    counts = []
    for name, tons in (("a.txt", 900), ("b.txt", 950)):
        state(kb, name, f"Tern tonnage {tons}")
        counts.append((kb.status().facts, kb.status().held))
    kb.reject(kb.review()[0].id)
    assert [*counts, (kb.status().facts, kb.status().held)] == [(1, 0), (1, 1), (1, 0)]


def test_status_tells_how_far_indexes_lag_and_builds_none(kb):
    def lags():
        return {index.name: (index.current, index.unembedded) for index in kb.status().indexes}

    state(kb, "a.txt", "Tern callsAt Oda")
    kb.add_schema({"name": "port", "fields": [{"name": "name", "indexed": True}]})
    load(kb, "a.csv", "name", "Oda", "Vik", schema="port")
    assert set(lags().values()) == {(False, None)}
    assert kb.status().bytes_on_disk["indexes"] == 0
    kb.refresh(embed_at_most=0)
    assert (lags()["graph"], lags()["port.name"]) == ((True, None), (True, 2))
    kb.refresh()
    assert set(lags().values()) == {(True, None), (True, 0)}


def test_status_names_the_models_and_tells_nothing_of_another_workspace(kb, open_kb):
    status = open_kb(ontology=False, workspace="acme", llm_model="big", planner="builtin").status()
    assert (status.models["extractor"], status.models["planner"]) == ("big", "built-in")
    assert (status.ontologies, status.bytes_on_disk) == (0, {"rows": 0, "indexes": 0, "vectors": 0})


def test_the_command_prints_it(original):
    assert "Rows        4 in 2 tables (1 refused)" in run(original.home, "--home", ".", "status").stdout
    assert json.loads(run(original.home, "--home", ".", "status", "--json").stdout)["held"] == 1
