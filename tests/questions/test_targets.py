import json

import pytest
from graph_cases import HOME, NS, PREFIXES, TAGS, add_fleet, calls_at, fixed, ships
from harbour import add_harbour, pattern, plan
from helpers import state
from scripted_model import ScriptedModel
from table_helpers import PORT

import factloom
from factloom.errors import TimedOut
from factloom.plans.plan import Combination, Exists, Link, Node, Pattern, Rows

CALLED = "c call.ship->ship s"
HEAVIEST = plan("t:ship", ("max", "$t.tons"))

ROW_CITATIONS = {
    "a look-up": (plan("s:ship", "$s.tons", where=("=", "$s.name", "Gull")), "ship:3"),
    "what is counted": (plan("s:ship", ("count",), where=(">", "$s.tons", 50)), "ship:2 ship:3"),
    "after the limit": (plan("s:ship", "$s.name", up=["$s.tons"], limit=1, offset=1), "ship:3"),
    "the tie that is shown": (plan("s:ship", "$s.name", up=["$s.home"], limit=1), "ship:3"),
    "after having": (
        plan("c:call s:ship", "$s.name", links=[CALLED], group=["$s"], having=("<", ("count",), 2)),
        "call:4 ship:3",
    ),
    "a group of nulls": (plan("s:ship", ("count",), group=["$s.home"], having=("is_null", "$s.home")), "ship:5"),
    "all behind a distinct row": (plan("s:ship", "$s.home", distinct=True, up=["$s.home"], limit=1), "ship:2 ship:3"),
    "what exists": (
        plan("s:ship", "$s.name", where=Exists(Pattern(**pattern("c:call", [CALLED], (">", "$c.hours", 3.7))))),
        "call:5 ship:2",
    ),
    "a subquery": (plan("s:ship", "$s.name", where=("=", "$s.tons", HEAVIEST)), "ship:2"),
    "the extremes": (plan("s:ship", ("-", ("max", "$s.tons"), ("min", "$s.tons"))), "ship:2 ship:4"),
    "only the listed rows that are met": (
        plan("p:port", "$p.name", where=("and", ("in", "$p.code", plan("c:call", "$c.port")), ("=", "$p.name", "Oda"))),
        "call:2 port:2",
    ),
    "a difference": (Combination("except", (plan("p:port", "$p.code"), plan("s:ship", "$s.home"))), "port:4 port:5"),
    "nothing": (plan("s:ship", "$s.name", where=(">", "$s.tons", HEAVIEST)), ""),
}
TERN = (fixed("s", "tern"), Node("p"))
FACT_CITATIONS = {
    "behind an inferred statement": (
        plan(TERN, ("count",), links=["p servedBy s"]),
        ["tern callsAt oda", "tern callsAt vik", "tern homePort oda"],
    ),
    "behind an inverse": (plan((fixed("s", "gull"), Node("p")), "$p", links=["s callsAt p"]), ["vik servedBy gull"]),
    "classes, where nothing else is used": (plan("s:Ferry", ("count",)), ["auk type Ferry", "tern type Ferry"]),
    "the value that passes": (ships(("starts_with", "$s.tag", "f")), ['tern tag "fast"']),
    "converted values": (plan("s:Ship", "$s.crew", up=["$s.crew"], limit=1), ['gull crew "007"']),
    "the group that is kept": (
        plan("s:Ship", "$s.tag", group=["$s.tag"], down=[("count",)], limit=1),
        ['gull tag "red"', 'tern tag "red"'],
    ),
    "within rows": (plan((Rows("r", TAGS),), "$r.c0", where=("=", "$r.c1", 1)), ['gull tag "red"']),
    "within exists": (ships(calls_at("oda")), ["tern callsAt oda", "tern homePort oda"]),
    "an optional part": (plan("s:Ferry", "$p", optional=(HOME,)), ["auk homePort vik", "tern homePort oda"]),
    "classes above": (
        plan((fixed("c", "Ferry"), fixed("d", "Vessel")), "$c", links=[Link("c", "subclass_of", "d", True)]),
        ["Ferry subClassOf Ship", "Ship subClassOf Vessel"],
    ),
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    with factloom.open(tmp_path_factory.mktemp("harbour") / "kb", search_embeddings=False) as kb:
        add_harbour(kb)
        yield kb._targets()[0]


@pytest.fixture(scope="module", params=[True, False], ids=["stored ontology", "ontology in the data"])
def graph(request, tmp_path_factory):
    with factloom.open(tmp_path_factory.mktemp("fleet") / "kb") as kb:
        add_fleet(kb, request.param)
        yield kb._targets()[0]


def statements(cited):
    def name(term):
        return term.split("^^")[0].split("@")[0] if term[0] == '"' else term[1:-1].split("#")[-1].removeprefix(NS)

    return sorted(" ".join(map(name, one.quote.split()[:3])) for one in cited.evidence)


def load(kb, turtle, name="more.ttl"):
    (kb.home.parent / name).write_text(PREFIXES + turtle)
    assert not kb.add(kb.home.parent / name).failed
    return kb._targets()[0]


@pytest.mark.parametrize(("query", "expected"), ROW_CITATIONS.values(), ids=ROW_CITATIONS)
def test_rows_are_cited(tables, query, expected):
    cited = tables.citations(query, 20)
    assert " ".join(sorted(f"{one.source[-8:-4]}:{one.line}" for one in cited.evidence)) == expected


def test_a_row_is_its_own_quote(tables):
    cited = tables.citations(plan("p:port", "$p.name", up=["$p.name"], limit=2), 1)
    assert [one.quote for one in cited.evidence] == ["code: NIL; name: Nil"]


@pytest.mark.parametrize(("query", "expected"), FACT_CITATIONS.values(), ids=FACT_CITATIONS)
def test_facts_are_cited(graph, query, expected):
    assert graph.run(query).rows
    cited = graph.citations(query, 20)
    assert (statements(cited), cited.disputed) == (expected, False)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT (COUNT(*) AS ?n) { ?s :deck ?d FILTER(?d > 1) }", ['gull deck "3"', 'tern deck "2"']),
        ("ASK { VALUES ?s { <urn:fleet:auk> } ?s :homePort ?p ; a ?c . # }\n}", ["auk homePort vik"]),
        ("SELECT ?s { ?s :deck ?d } ORDER BY ?d LIMIT 1", []),
        ("SELECT ?s { ?s :tows+ ?t }", []),
        ("SELECT ?s { ?s :tows ?t OPTIONAL { ?t :deck ?d } }", []),
    ],
)
def test_a_query_in_sparql_is_cited_only_where_that_is_sure(graph, query, expected):
    query = f"PREFIX : <{NS}> {query}"
    assert graph.run_text(query).rows
    assert statements(graph.text_citations(query, 20)) == expected


def test_a_query_in_sparql_cannot_write(graph):
    with pytest.raises(factloom.Error, match="read-only"):
        graph.run_text("DELETE WHERE { ?s ?p ?o }")


def test_extracted_facts_are_cited_from_each_source_and_disputes_are_told(kb):
    state(kb, "a.txt", "Tern:Ferry callsAt Oda:Port", "Tern:Ferry callsAt Vik:Port", "Auk:Ship tonnage 5")
    state(kb, "b.txt", "Tern:Ferry callsAt Oda:Port", "Tern:Ferry tonnage 900")
    state(kb, "c.txt", "Tern:Ferry tonnage 950", confidence=0.8)
    (graph,) = kb._targets()
    calls = plan("s:Ship p:Port", ("count",), links=["s callsAt p"], where=("=", "$s.label", "Tern"))
    cited = graph.citations(calls, 9)
    assert graph.run(calls).rows == [(2,)]
    assert sorted((one.source, one.quote.split()[3]) for one in cited.evidence) == [
        ("a.txt", "Oda"),
        ("a.txt", "Vik"),
        ("b.txt", "Oda"),
    ]
    assert not cited.disputed
    assert len(graph.citations(plan("p:Port", ("count",)), 9).evidence) == 2
    unlisted = graph.citations(plan("s:Ship", "$s.tonnage", up=["$s.tonnage"], limit=2), 1)
    assert (unlisted.evidence[0].source, unlisted.disputed) == ("a.txt", True)


def test_targets_follow_writes(open_kb):
    kb = open_kb(ontology=False, search_embeddings=False)
    assert kb._targets() == []
    first = load(kb, ':tern a :Ship ; :secret "x" .')
    assert kb._targets() == [first]
    second = load(kb, ":oda a :Port .", "ports.ttl")
    assert (second.version != first.version, set(second.vocabulary.classes)) == (True, {"Class", "Port", "Ship"})
    kb.remove(kb.home.parent / "more.ttl")
    assert not any(b"secret" in path.read_bytes() for path in kb.home.rglob("*.json"))
    add_harbour(kb)
    graph, tables = kb._targets()
    assert (graph.language, tables.language, "secret" in graph.vocabulary.terms) == ("sparql", "sql", False)


def test_a_large_ontology_keeps_only_what_has_data(open_kb):
    kb = open_kb("".join(f":Unused{n}a a owl:Class . :one{n} a :Unused{n}a ." for n in range(300)))
    state(kb, "a.txt", "Tern:Ferry callsAt Oda:Port")
    own = {id for id, term in kb._targets()[0].vocabulary.terms.items() if not term.built_in}
    assert own == {"Ferry", "Ship", "Port", "callsAt"}


def test_labels_and_samples(graph, tables):
    assert graph.labels([NS + "tern", NS + "Ferry", "red"]) == {NS + "tern": "Tern", NS + "Ferry": "ferry"}
    assert (graph.samples("tag", 1), graph.samples("crew", 5)) == (["red"], [7, 12])
    assert tables.samples("ship.home", 5) == ["ODA", "VIK"]


def test_languages(graph, tables):
    query = plan("s:ship", "$s.name", where=(">", "$s.tons", 50))
    assert tables.render(query, "sql").startswith("SELECT")
    for target, language in ((graph, "sql"), (tables, "cypher")):
        with pytest.raises(factloom.Error, match="can be written in"):
            target.render(query, language)


def test_limits(open_kb):
    kb = open_kb(ontology=False, search_embeddings=False)
    load(kb, "".join(f":s{n} a :ship ; :tons {n} ." for n in range(9)))
    add_harbour(kb)
    for target in open_kb(ontology=False, query_rows=2, query_timeout=1)._targets():
        assert target.run(plan("s:ship", "$s.tons")).truncated
        tons = [f"$s{n}.tons" for n in range(20)]
        with pytest.raises(TimedOut):
            target.run(plan(" ".join(f"s{n}:ship" for n in range(20)), ("sum", ("+", *tons))))


@pytest.mark.parametrize(
    ("more", "query", "expected"),
    [
        (':new a :Ship ; :tons 5 ; :name "x" .', plan("s:Ship", ("count",), where=("=", "$s.tons", 5)), 2),
        (':new a :Ship ; :name "x" .', plan("s:Ship", ("count",), where=("is_null", "$s.tons")), 1),
        (":s1 :tons 2 .", plan("s:Ship", ("count",), where=("in", "$s.tons", 1, 2)), 2),
        (':new a :Ship ; :tons 5.0 ; :name "x" .', plan("s:Ship", ("count_distinct", "$s.tons")), 200),
        (':new a :Ship ; :tons 5 ; :name "y"@en .', plan("s:Ship", ("count",), where=("=", "$s.name", "y")), 1),
        (":s1 :deck 7 .", plan("s:Ship", ("max", "$s.deck")), 7),
        (":Ship rdfs:subClassOf :Vessel .", plan("s:Vessel", ("count",)), 200),
    ],
)
def test_a_small_change_to_a_larger_graph_is_seen(open_kb, more, query, expected):
    kb = open_kb(ontology=False)
    load(kb, "".join(f':s{n} a :Ship ; :tons {n} ; :name "n{n}" .' for n in range(200)), "many.ttl")
    assert load(kb, more).run(query).rows == [(expected,)]


def test_a_row_from_a_text_is_cited_by_its_span(open_kb):
    text = "Vik is small.\nOda has 7 berths."
    row = {"quote": "Oda has 7 berths.", "values": {"code": "Oda", "berths": 7}, "how": "stated"}
    with ScriptedModel(lambda prompt: json.dumps({"rows": [row]})) as model:
        kb = open_kb(ontology=False, llm_model="scripted", llm_url=model.url, search_embeddings=False)
        kb.add_schema(PORT)
        kb.add_text(text, "a.txt", schema="port")
    (cited,) = kb._targets()[0].citations(plan("p:port", "$p.berths"), 5).evidence
    assert (cited.source, cited.line, text[cited.start : cited.end]) == ("a.txt", 2, cited.quote)
    assert cited.quote.startswith("Oda has 7 berths")


def test_an_object_that_loses_its_class_is_seen(open_kb):
    kb = open_kb(ontology=False)
    load(kb, "".join(f":s{n} a :Ship ; :home :p{n % 2} ." for n in range(2000)) + ":p0 a :Port .", "many.ttl")
    at_ports = plan("s:Ship p:Port", ("count",), links=["s home p"])
    assert load(kb, ":p1 a :Port .").run(at_ports).rows == [(2000,)]
    assert load(kb, ":s1 :home :p1 .").run(at_ports).rows == [(1000,)]
