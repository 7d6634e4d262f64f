"""The graph on a real Cassandra: it follows the record, survives kills and outages, and forgets what is removed."""

import io
import random
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from helpers import TURTLE, column, queried, state
from servers.cassandra_server import Cassandra
from serving import serving

import factloom
from factloom.errors import Unavailable
from factloom.namespaces import FACTLOOM
from factloom.stores.cassandra.session import open_keyspace

pytestmark = pytest.mark.servers


@pytest.fixture
def kb(open_kb, cassandra_url):
    return open_kb(graph_url=cassandra_url, graph_cache_mb=0, search_embeddings=False)


def load(kb, name, turtle):
    assert not kb.add(io.BytesIO((TURTLE + turtle).encode()), name=name).failed


def cql(kb, statement, *values):
    return list(open_keyspace(kb.settings.graph_url, kb.settings).read(statement, values))


def pages_with(kb, word):
    """In the whole keyspace."""
    pieces = (data for piece, data in cql(kb, "SELECT piece, data FROM graph_pages") if piece == 0)
    return sum(word.encode() in zlib.decompressobj().decompress(data) for data in pieces)


def test_after_each_change_it_holds_what_the_embedded_graph_does(kb, open_kb):
    embedded = open_kb(ontology=False)
    noise = random.Random(1).randbytes(900_000).hex()
    odd = rf':t :n 01, 1.50, "5"^^xsd:int, "a\tb\u0000 \" .\n"@nb, "客户 😀", "", "x"^^<urn:y>, [ :n "{noise}" ] .'
    for change in (
        lambda: state(kb, "a.txt", "Tern callsAt Oda", "Tern tonnage 900"),
        lambda: load(kb, "b.ttl", odd),
        lambda: state(kb, "c.txt", "Tern:Ferry callsAt Sund"),
        lambda: state(kb, "a.txt", "Gull callsAt Oda"),
        lambda: load(kb, "b.ttl", ":t :n 1, 2 ."),
        lambda: state(kb, "c.txt"),
        lambda: kb.remove("b.ttl"),
    ):
        change()
        assert queried(kb) == queried(embedded)
    assert kb.status().indexes[0].current


def test_a_literal_matches_as_it_does_when_embedded(kb):
    load(kb, "a.ttl", ':a :n "07"^^xsd:nonNegativeInteger . :b :n 7.0 . :c :n "7" . :d :n "7"@EN .')
    found = [column(kb, f"SELECT ?s {{ ?s :n {value} }}") for value in ("7", "7.00", "'7'", "'7'@en")]
    assert [[iri[-1] for iri in iris] for iris in found] == [["a"], ["b"], ["c"], ["d"]]


def test_questions_need_no_local_graph(kb):
    state(kb, "a.txt", "Tern tonnage 900", "Gull tonnage 400")
    assert kb.ask("What is the tonnage of Tern?").rows == [(900,)]
    assert list((kb.home / "indexes").glob("*-graph")) == []


def test_two_homes_with_the_same_servers_are_one_knowledge_base(open_kb, cassandra_url, postgres):
    settings = {"graph_url": cassandra_url, **postgres("shared")}
    first, second = open_kb(**settings), open_kb(home="second", ontology=False, **settings)
    for writer, reader, tons in ((first, second, 900), (second, first, 950)):
        state(writer, "a.txt", f"Tern tonnage {tons}")
        assert column(reader, "SELECT ?n { ?s :tonnage ?n }") == [tons]
        assert writer.status().indexes[0].current


def test_a_reader_from_before_a_removal_does_not_bring_it_back(kb, open_kb, cassandra_url):
    load(kb, "a.ttl", ":a :note 'withdrawn' .")
    with kb._database.reading():
        kb.sources()
        open_kb(ontology=False, graph_url=cassandra_url, lock_timeout=0).remove("a.ttl")
        assert column(kb, "SELECT ?note { :a :note ?note }") == []
    assert pages_with(kb, "withdrawn") == 0


def test_a_restore_replaces_the_graph(kb, tmp_path):
    load(kb, "a.ttl", ":a :note 'saved' .")
    kb.backup(tmp_path / "backup")
    load(kb, "a.ttl", ":a :note 'unsaved' .")
    assert column(kb, "SELECT ?note { :a :note ?note }") == ["unsaved"]
    kb.restore(tmp_path / "backup", replace=True)
    assert (pages_with(kb, "unsaved"), column(kb, "SELECT ?note { :a :note ?note }")) == (0, ["saved"])


def test_a_server_answers_the_sparql_protocol_from_it(kb):
    state(kb, "a.txt", "Tern tonnage 900")
    query = {"query": "SELECT ?quote { ?s prov:value ?quote }", "default-graph-uri": FACTLOOM + "provenance"}
    with serving(kb.home, graph_url=kb.settings.graph_url) as server, server.client() as client:
        reply = client.get("/sparql", params=query, headers={"Accept": "text/csv"})
    assert reply.text.splitlines() == ["quote", "Tern has tonnage 900 today."]
    assert list((kb.home / "indexes").glob("*-graph")) == []


def test_a_query_sees_one_state_while_others_write(open_kb, cassandra_url):
    kb = open_kb(graph_url=cassandra_url)

    def version(number):
        load(kb, "a.ttl", " ".join(f":s{n} :version {number} ." for n in range(600)))

    def versions():
        return kb.sparql("SELECT (COUNT(*) AS ?n) (COUNT(DISTINCT ?v) AS ?d) { ?s :version ?v }").rows

    version(0)
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [(version(number), versions()) for number in range(1, 4)])
        while not writing.done():
            assert versions() == [(600, 1)]
        writing.result()


def test_a_killed_update_changes_nothing_and_leaves_nothing(kb):
    load(kb, "a.ttl", ":a :note 'halfwritten' .")
    program = (
        "import os, sys, factloom\n"
        "from factloom.stores.cassandra.graph_pages import CassandraPages as Pages\n"
        "Pages.publish = lambda pages, *_: (pages._send(), os.kill(os.getpid(), 9))\n"
        "factloom.open(sys.argv[1], graph_url=sys.argv[2]).sparql('ASK {}')"
    )
    assert subprocess.run([sys.executable, "-c", program, kb.home, kb.settings.graph_url]).returncode == -9
    assert pages_with(kb, "halfwritten") and not kb.status().indexes[0].current
    assert column(kb, "SELECT ?note { :a :note ?note }") == ["halfwritten"]
    kb.remove("a.ttl")
    assert pages_with(kb, "halfwritten") == 0


def test_replaced_pages_are_deleted(open_kb, cassandra_url, monkeypatch):
    kb = open_kb(graph_url=cassandra_url)
    for note in ("superseded", "second", "third"):
        load(kb, "a.ttl", f":a :note '{note}' .")
        assert column(kb, "SELECT ?note { :a :note ?note }") == [note]
    assert pages_with(kb, "superseded")
    monkeypatch.setattr("factloom.stores.cassandra.graph._GRACE", 0)
    load(kb, "a.ttl", ":a :note 'last' .")
    assert (column(kb, "SELECT ?note { :a :note ?note }"), pages_with(kb, "superseded")) == (["last"], 0)


def test_records_that_share_a_keyspace_keep_apart(kb, open_kb, cassandra_url):
    other = open_kb(home="other", graph_url=cassandra_url)
    for each, note in ((kb, "kept here"), (other, "dropped there")):
        load(each, "a.ttl", f":a :note '{note}' .")
        assert column(each, "SELECT ?note { :a :note ?note }") == [note]
    other.remove_collection("default")
    assert pages_with(kb, "kept here") and not pages_with(kb, "dropped there")


def test_what_the_cluster_loses_is_built_again(kb):
    state(kb, "a.txt", "Tern tonnage 900")
    before = queried(kb)
    for key in cql(kb, "SELECT DISTINCT tree, shelf FROM graph_pages"):
        if key[0] == kb._cassandra_graph.current().tree:
            cql(kb, "DELETE FROM graph_pages WHERE tree = ? AND shelf = ?", *key)
    assert queried(kb) == before


def test_a_query_too_wide_for_its_memory_is_refused(open_kb, cassandra_url):
    kb = open_kb(graph_url=cassandra_url, query_memory_mb=512)
    load(kb, "a.ttl", " ".join(f":s{n} :note '{n} {'x' * 100_000}' ." for n in range(20)))
    with pytest.raises(factloom.Error, match="query_memory_mb"):
        kb.sparql("SELECT * { ?a :note ?v . ?b :note ?w . ?c :note ?x . ?d :note ?y } ORDER BY CONCAT(?v, ?w, ?x, ?y)")
    assert column(kb, "SELECT (STRLEN(?note) AS ?n) { :s1 :note ?note }") == [100_002]


def test_an_outage_loses_nothing_and_a_removal_during_it_is_carried_out(open_kb, tmp_path):
    with Cassandra(tmp_path) as server:
        kb = open_kb(graph_url=server.url, graph_cache_mb=0)
        load(kb, "a.ttl", ":a :note 'secret' .")
        assert column(kb, "SELECT ?note { ?s :note ?note }") == ["secret"]
        server.kill()
        with pytest.raises(Unavailable, match="does not answer"):
            queried(kb)
        load(kb, "b.ttl", ":b :note 'later' .")
        kb.remove("a.ttl")
        server.start()
        assert eventually(lambda: column(kb, "SELECT ?note { ?s :note ?note }")) == ["later"]
        assert pages_with(kb, "secret") == 0


def eventually(work):
    """The drivers look for the server twice a second."""
    for _ in range(100):
        with suppress(Unavailable):
            return work()
        time.sleep(0.2)
    return work()
