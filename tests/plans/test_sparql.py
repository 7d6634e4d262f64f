from random import Random

import pytest
from graph_cases import CASES, PREFIXES, add_fleet, fixed, ships, short
from harbour import plan
from hypothesis import given, settings
from hypothesis import strategies as st
from random_plans import Plans, add_as_graph, add_as_tables, comparable, for_tables

import factloom
from factloom.plans.check import check
from factloom.plans.plan import Node


@pytest.fixture(scope="module", params=[True, False], ids=["stored ontology", "ontology in the data"])
def graph(request, tmp_path_factory):
    with factloom.open(tmp_path_factory.mktemp("fleet") / "kb") as kb:
        add_fleet(kb, request.param)
        yield kb._targets()[0]


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("same") for _ in range(3)]
    tables, tidy, untidy = opened = [factloom.open(folder / "kb", search_embeddings=False) for folder in folders]
    add_as_tables(tables, folders[0])
    add_as_graph(tidy, folders[1], untidy=False)
    add_as_graph(untidy, folders[2], untidy=True)
    yield [kb._targets()[0] for kb in opened]
    for kb in opened:
        kb.close()


@pytest.mark.parametrize(("query", "expected"), CASES.values(), ids=CASES)
def test_rows(graph, query, expected):
    assert check(query, graph.vocabulary) == []
    assert short(graph.run(query).rows) == expected


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2), st.integers(0, 2**32))
def test_a_plan_gives_the_same_rows_on_a_graph_and_on_tables(stores, depth, seed):
    tables, *graphs = stores
    query = Plans(Random(seed)).query(depth)
    assert check(for_tables(query), tables.vocabulary) == []
    expected = comparable(tables.run(for_tables(query)).rows, query)
    for graph in graphs:
        assert check(query, graph.vocabulary) == []
        assert comparable(graph.run(query).rows, query) == expected, graph.render(query)


def test_the_text_is_as_a_person_would_write_it(open_kb):
    kb = open_kb(ontology=False)
    add_fleet(kb, stored_ontology=True)
    nodes = (Node("ship", "Ship"), fixed("port", "oda"))
    query = plan(nodes, "$ship", links=["ship callsAt port"], where=(">", "$ship.deck", 1))
    text = kb._targets()[0].render(query)
    assert text.splitlines() == [
        "PREFIX : <urn:fleet:>",
        "SELECT ?c0 WHERE {",
        "  ?c0 :callsAt :oda .",
        "  ?c0 a :Ship .",
        "  FILTER EXISTS { ?c0 :deck ?ship_deck . FILTER(?ship_deck > 1) }",
        "}",
    ]
    assert kb.sparql(text).rows == [("urn:fleet:tern",)]


def nested(depth):
    return ("round", nested(depth - 1)) if depth else "$s.tons"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (plan((fixed("s", "a> ?p ?o } #"),), "$s"), "is not an IRI"),
        (ships(("=", "$s", "no iri")), "is not an IRI"),
        (plan("s:Ship", nested(40)), "nested too deeply"),
    ],
)
def test_what_cannot_be_written(graph, query, message):
    with pytest.raises(factloom.Error, match=message):
        graph.run(query)


def test_a_large_class_is_not_tested_where_an_attribute_implies_it(open_kb, tmp_path):
    kb = open_kb(ontology=False)
    lines = (f":s{n} a :Ship ; :tons {n % 1000} ; :crew {n} ." for n in range(2000))
    (tmp_path / "many.ttl").write_text(PREFIXES + ":oda a :Port ; :crew 5000 ." + "".join(lines))
    kb.add(tmp_path / "many.ttl")
    (graph,) = kb._targets()
    heaviest = plan("s:Ship", "$s", down=["$s.tons"], limit=1)
    assert "Ship" not in graph.render(heaviest)
    assert short(graph.run(heaviest).rows) == ["s1999"]
    assert graph.run(plan("s:Ship", ("max", "$s.crew"))).rows == [(1999,)]


def test_large_patterns_with_no_constant_are_read_once_and_joined(open_kb, tmp_path):
    kb = open_kb(ontology=False)
    lines = (f":s{n} a :{'Ferry' if n % 2 else 'Tug'} {f'; :tons {n}' * (n > 1)} ." for n in range(4000))
    (tmp_path / "many.ttl").write_text(PREFIXES + "".join(lines))
    kb.add(tmp_path / "many.ttl")
    (graph,) = kb._targets()
    heavy = plan("s:Ferry", ("count",), where=(">", "$s.tons", 3000))
    totals = plan("s:Ferry", ("count",), ("count", "$s.tons"))
    assert [graph.render(query).count("SELECT *") for query in (heavy, totals)] == [2, 2]
    assert [graph.run(query).rows for query in (heavy, totals)] == [[(500,)], [(2000, 1999)]]
    assert "SELECT *" not in graph.render(plan("s:Ferry", "$s", where=("=", "$s.tons", 7)))
