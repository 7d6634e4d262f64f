"""SPARQL, provenance and exports."""

import io
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
import rdflib
from helpers import NS, TURTLE, column, said, state

import factloom

pytestmark = pytest.mark.contract("cassandra_graph")


def test_results_are_plain_values(kb):
    state(kb, "a.txt", "Tern tonnage 900", "Tern launched 1998-05-14")
    result = kb.sparql("SELECT ?s ?tons ?day ?none { ?s :tonnage ?tons ; :launched ?day }")
    assert result.columns == ["s", "tons", "day", "none"]
    assert (result.rows, result.truncated) == ([("urn:factloom:entity/ship/tern", 900, date(1998, 5, 14), None)], False)
    assert kb.sparql("ASK { :Ferry rdfs:subClassOf :Ship }").rows == [(True,)]
    assert kb.sparql("CONSTRUCT WHERE { ?s :tonnage ?o }").rows[0][1:] == (NS + "tonnage", 900)


def test_each_fact_is_there_once_with_its_closure(open_kb):
    kb = open_kb(":homePort rdfs:subPropertyOf :callsAt . :servedBy owl:inverseOf :callsAt .")
    for name in ("a.txt", "b.txt"):
        state(kb, name, "Tern:Ferry homePort Oda")
    assert column(kb, "SELECT ?name { ?port :servedBy ?s . ?s a :Ship ; rdfs:label ?name }") == ["Tern"]
    [fact] = kb.facts()
    assert [evidence.source for evidence in fact.evidence] == ["a.txt", "b.txt"]


def test_provenance_can_be_queried(kb):
    state(kb, "a.txt", "Tern callsAt Oda")
    query = """SELECT ?quote ?source ?line ?by {
        ?s :callsAt ?o .
        GRAPH fl:provenance {
            [] rdf:subject ?s ; rdf:predicate :callsAt ; rdf:object ?o ; prov:value ?quote ; fl:line ?line ;
               prov:wasDerivedFrom/rdfs:label ?source ; prov:wasAttributedTo/rdfs:label ?by } }"""
    assert kb.sparql(query).rows == [("Tern has callsAt Oda today.", "a.txt", 1, "user")]


@pytest.mark.parametrize(("suffix", "syntax"), [("ttl", "turtle"), ("rdf", "xml"), ("nt", "nt")])
def test_exports_are_read_by_another_library(kb, tmp_path, suffix, syntax):
    state(kb, "a.txt", "Tern callsAt Oda")
    kb.export(tmp_path / f"graph.{suffix}", provenance=True)
    graph = rdflib.Graph().parse(tmp_path / f"graph.{suffix}", format=syntax)
    assert len(list(graph.subject_objects(rdflib.URIRef(NS + "callsAt")))) == 1
    assert len(list(graph.subject_objects(rdflib.PROV.wasDerivedFrom))) == 1


def test_an_export_keeps_datatypes_as_they_were_loaded(kb, tmp_path):
    (tmp_path / "data.ttl").write_text(f'{TURTLE} :tern :crew "07"^^xsd:nonNegativeInteger ; :note "ja"@nb .')
    kb.add(tmp_path / "data.ttl")
    kb.export(output := io.BytesIO(), "ntriples")
    assert b'"07"^^<http://www.w3.org/2001/XMLSchema#nonNegativeInteger>' in output.getvalue()
    assert b'"ja"@nb' in output.getvalue()


def test_a_failed_export_leaves_the_old_file(kb, tmp_path):
    (tmp_path / "graph.ttl").write_text("old")
    with pytest.raises(factloom.Error, match="Unknown RDF format"):
        kb.export(tmp_path / "graph.ttl", "csv")
    assert (tmp_path / "graph.ttl").read_text() == "old"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { ?s ?p ?o FILTER EXISTS { sErViCe SILENT <URL> { ?s ?p ?o } } }",
        "ASK { SERVICE # a comment\n<URL> {} }",
        "ASK { SERV\\u0049CE <URL> {} }",
        "PREFIX : <URL> ASK { SERVICE:x {} }",
        "PREFIX : <URL> ASK { ?s ?p ?o OPTIONAL { ?s ?p trueSERVICE:x {} } }",
        "ASK { FILTER(1<2)SERVICE?x#>\n{} VALUES ?x { <URL> } }",
        "LOAD <URL>",
    ],
)
def test_a_query_cannot_open_a_connection(kb, query):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        with pytest.raises(factloom.Error, match=r"SERVICE is refused|read-only|not a valid|not declared"):
            kb.sparql(query.replace("URL", f"http://127.0.0.1:{listener.getsockname()[1]}/"))
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_word_service_is_harmless_anywhere_else(kb):
    query = "PREFIX service: <urn:service:> SELECT ?service { VALUES ?service { service:a 'SERVICE <x> {}' } }"
    assert column(kb, query) == ["SERVICE <x> {}", "urn:service:a"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("DELETE WHERE { ?s ?p ?o }", "read-only"),
        ("SELECT * { ?s ship:tonnage ?o }", 'The prefix "ship:" is not declared'),
        ("SELECT * {\n?s ?p }", "line 2"),
        ("SELECT (<urn:x:f>(1) AS ?x) {}", "urn:x:f"),
        ("ASK " + "{" * 200_000 + "}" * 200_000, "nested too deeply"),
        ("#" * 1_000_001, "the limit is"),
        ("ASK { ?s ?p '\udce9' }", "not valid Unicode"),
    ],
    ids=range(7),
)
def test_a_bad_query_is_explained_and_does_no_harm(kb, query, message):
    with pytest.raises(factloom.Error, match=message):
        kb.sparql(query)
    assert kb.sparql("ASK { :Ship a owl:Class }").rows == [(True,)]


def test_a_query_is_stopped_at_the_time_limit(open_kb):
    kb = open_kb(query_timeout=0.5)
    with pytest.raises(factloom.Error, match="time limit"):
        kb.sparql("SELECT (COUNT(*) AS ?n) { " + " ".join(f"?s{n} ?p{n} ?o{n} ." for n in range(9)) + " }")
    assert kb.sparql("ASK {}").rows == [(True,)]


def test_a_query_is_stopped_at_the_memory_limit(open_kb):
    kb, patterns = open_kb(query_memory_mb=512), " ".join(f"?s{n} ?p{n} ?o{n} ." for n in range(9))
    with pytest.raises(factloom.Error, match="more than 512 MB"):
        kb.sparql(f"SELECT * {{ {patterns} }} ORDER BY ?s0")


def test_a_result_that_is_cut_off_says_so(open_kb):
    result = open_kb(query_rows=3).sparql("SELECT * { ?s ?p ?o }")
    assert (len(result.rows), result.truncated) == (3, True)


def test_threads_share_one_knowledge_base(kb):
    def add_and_count(number):
        state(kb, str(number), f"Ship{number} callsAt Oda")
        return column(kb, f'SELECT ?s {{ ?s rdfs:label "Ship{number}" }}')

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(add_and_count, range(8)))


def test_collections_are_isolated(open_kb):
    sales, later = open_kb(collection="sales"), open_kb(collection="sales_2024")
    state(sales, "a.txt", "Tern tonnage 900")
    state(later, "a.txt", "Tern tonnage 950")
    assert (column(sales, "SELECT ?n { ?s :tonnage ?n }"), later.review()) == ([900], [])
    later.remove_collection("sales")
    assert (later.collections(), said(later.facts())) == (["sales_2024"], ["Tern | tonnage | 950"])
    assert (sales.facts(), sales.ontologies(), sales.sparql("ASK { ?s ?p ?o }").rows) == ([], [], [(False,)])
