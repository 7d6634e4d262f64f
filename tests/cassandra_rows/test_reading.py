"""Rows on Cassandra give the answers that embedded ones give."""

import io
import json
from collections import Counter

import pytest
from harbour import add_harbour, add_table
from on_cassandra import copies, stored
from stocked import CELLS, seen, stock
from table_helpers import PORT, load, rows, with_fields

from factloom.stores.cassandra import rows as layout
from factloom.stores.rows import remote as remote_segments

pytestmark = pytest.mark.servers

LONG = "é" * 70_000
MORE_CELLS = {
    "text": ['it\'s "q" \\ \0 😀', "a,b\nc", '["x"]', f"{LONG}a", f"{LONG}b"],
    "varint": ["0", "12"],
    "double": ["-0.0", "1.7976931348623157e308", "0.30000000000000004"],
    "decimal": ["0", "-0.5", "100"],
    "boolean": ["false"],
    "time": ["00:00:00", "10:20:30.5"],
    "timestamp": ["2024-02-29T00:00:00", "0001-01-01T10:00:10.120"],
    "duration": ["P400DT30H", "PT0S"],
    "inet": ["2001:DB8::1"],
    "blob": ["0x5c7827"],
}
FETCHED_WHOLE = ("float", "double", "duration", "blob", "varint")
SHIP = "{ id name tons fare built _line _source_name port { name } }"


@pytest.fixture
def local(open_kb):
    return open_kb(home="local", ontology=False, search_embeddings=False)


def test_each_type_survives_and_is_found_through_its_index(local, remote, open_remote):
    cells = {type: [cell, *MORE_CELLS.get(type, [])] for type, cell in CELLS.items()}
    table = [[(own + [""] * 7)[at] for own in cells.values()] + [at] for at in range(7)]
    for kb in (local, remote):
        add_table(kb, "t", " ".join(f"{type}:{type}:indexed" for type in cells) + " id:int", table)
    query = "query($w: TFilter) { t(where: $w) { id " + " ".join(cells) + " } }"
    whole, kb = local.graphql(query)["data"]["t"], open_remote()
    for type in sorted(cells, key=FETCHED_WHOLE.__contains__):
        assert type in FETCHED_WHOLE or not copies(kb)
        for row in (row for row in whole if row[type] is not None):
            assert kb.graphql(query, {"w": {type: {"eq": row[type]}}}) == {"data": {"t": [row]}}
    assert repr(rows(open_remote(), "t")) == repr(rows(local, "t"))


def test_pinned_requests_need_no_copy_and_others_make_one(local, remote, open_remote):
    for kb in (local, remote):
        add_harbour(kb)
    kb = open_remote()
    pinned = [
        "{id: {eq: 2}}", "{id: {eq: 99}}", "{id: {in: []}}", "{id: {in: [3, 1, 3, -5, 4]}}", '{name: {eq: "O\'Hare"}}',
        '{name: {eq: "Gul"}}', '{name: {in: ["Tern", "Auk"]}, tons: {gt: 50}}', '{id: {eq: 1}, name: {eq: "Auk"}}',
    ]  # fmt: skip
    unpinned = ["{or: [{id: {eq: 1}}, {tons: {eq: 20}}]}", "{not: {id: {eq: 1}}}", '{port: {code: {eq: "ODA"}}}']
    for where in (*pinned, *unpinned):
        query = f"{{ ship(where: {where}) {SHIP} ship_aggregate(where: {where}) {{ count }} }}"
        assert kb.graphql(query) == local.graphql(query)
        assert "errors" not in local.graphql(query)
        assert bool(copies(kb)) == (where in unpinned)
    for question in ("How many ships are there?", "What is the fare of Tern?"):
        answer, expected = open_remote().ask(question), local.ask(question)
        assert (answer.rows, answer.citations) == (expected.rows, expected.citations)
        assert answer.rows
    assert open_remote().find("Gul", "ship") == local.find("Gul", "ship")


def test_a_modest_table_is_copied_once_it_is_looked_up_often(remote, open_remote):
    add_table(remote, "t", "id:int:key", ["7"])
    kb = open_remote()
    for _ in range(101):
        assert not copies(kb)
        assert kb.graphql("{ t(where: {id: {eq: 7}}) { id } }") == {"data": {"t": [{"id": 7}]}}
    assert copies(kb)


def test_there_is_a_copy_for_each_index_and_names_stay_apart(remote, open_remote):
    fields = [{"name": name} for name in ("b", "a", "a,b", "A", "_line")]
    indexes = [["b", "a"], ["a", "b"], ["a,b"]]
    add_table(remote, "客户", fields, [["1", "2", "3", "", "5"]], exact_indexes=indexes)
    add_table(remote, "plain", "x:int", ["7"])
    data = {"b": "1", "a": "2", "a,b": "3", "__line": "5", "_line": "2"}
    found = stored(remote, "schema_name, index_name, index_value, toJson(data)")
    assert sorted((*row[:3], json.loads(row[3])) for row in found) == [
        ("plain", "", [], {"x": "7", "_line": "2"}),
        ("客户", "a,b", ["2", "1"], data),
        ("客户", "a\\,b", ["3"], data),
    ]
    assert rows(open_remote(), "客户") == [("1", "2", "3", None, "5")]
    assert rows(open_remote(), "plain") == [(7,)]


def test_a_value_that_most_rows_share_spans_bounded_partitions(remote, open_remote, monkeypatch):
    monkeypatch.setattr(layout, "PART_ROWS", 50)
    table = [(n, "most" if n % 10 else f"rare{n}", n % 2) for n in range(400)]
    add_table(remote, "t", "id:int:key kind:text side:int", table, exact_indexes=[["kind", "side"], ["kind"]])
    assert max(Counter(stored(remote, "index_name, part")).values()) == 50

    def ids(where):
        return [row["id"] for row in kb.graphql(f"{{ t(where: {where}, limit: 0) {{ id }} }}")["data"]["t"]]

    kb = open_remote()
    assert ids('{kind: {eq: "most"}}') == [n for n in range(400) if n % 10]
    assert ids('{kind: {in: ["most", "rare10"]}, side: {eq: 0}}') == [n for n in range(0, 400, 2) if n % 10 or n == 10]
    assert ids(f"{{id: {{in: {list(range(-50, 450))}}}}}") == list(range(400))
    assert not copies(kb)
    monkeypatch.setattr(remote_segments, "_MOST_CHARACTERS", 1000)
    assert len(ids('{kind: {eq: "most"}}')) == 360
    assert copies(kb)


def test_earlier_rows_are_found_through_a_later_index_and_a_dropped_field_stays_dropped(remote, open_remote):
    def codes():
        kb = open_remote()
        found = kb.graphql("{ port(where: {berths: {eq: 3}}) { code } }")["data"]["port"]
        return [row["code"] for row in found], bool(copies(kb))

    indexed = with_fields(PORT, {"name": "berths", "type": "int", "indexed": True})
    remote.add_schema(PORT)
    load(remote, "a.csv", "code,berths", "ODA,3", "VIK,4", "ASK,3", schema="port")
    remote.add_schema(indexed)
    assert codes() == (["ODA", "ASK"], False)
    remote.add_schema(PORT | {"fields": PORT["fields"][:1]})
    remote.add_schema(indexed)
    assert codes()[0] == []


def test_backup_and_restore_move_rows_both_ways(local, open_remote, open_kb):
    stock(local)
    local.backup(there := io.BytesIO())
    open_remote(collection="default").restore(there)
    assert seen(open_remote(collection="default")) == seen(local)
    open_remote(collection="default").backup(back := io.BytesIO())
    again = open_kb(home="again", ontology=False, search_embeddings=False)
    again.restore(back)
    assert seen(again) == seen(local)
