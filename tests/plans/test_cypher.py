from datetime import date

import pytest
from graph_cases import CASES, add_fleet, fixed, ships
from harbour import plan

import factloom
from factloom.plans.cypher.guard import as_sent, why_not_read_only
from factloom.plans.cypher.layout import quoted_name, stored_name
from factloom.plans.cypher.rendering import render_cypher
from factloom.plans.plan import Node

TEXTS = [
    (
        plan((Node("s", "Ship"), fixed("p", "oda")), "$s", links=["s callsAt p"], where=(">", "$s.tons", 900)),
        "MATCH (s:Ship)-[:callsAt]->(p:Resource {iri: $p0}) WHERE (s.tons > $p1) RETURN s.iri AS c0",
        {"p0": "urn:fleet:oda", "p1": 900},
    ),
    (
        ships(("=", "$s.tag", "' OR true //")),
        "MATCH (s:Ship) WHERE any(each_tag IN coalesce(s.tag, [null]) WHERE (each_tag = $p0)) RETURN s.iri AS c0",
        {"p0": "' OR true //"},
    ),
    (
        plan("s:Ship", "$s.tag", ("count",), group=["$s.tag"], down=[("count",)], limit=1),
        "MATCH (s:Ship) UNWIND coalesce(s.tag, [null]) AS s_tag WITH s_tag AS key, count(*) AS total "
        "RETURN key AS c0, total AS c1 ORDER BY c1 IS NULL, c1 DESC LIMIT 1",
        {},
    ),
]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with factloom.open(tmp_path_factory.mktemp("fleet") / "kb") as kb:
        add_fleet(kb, stored_ontology=True)
        yield kb._targets()[0]


@pytest.mark.parametrize(("query", "text", "parameters"), TEXTS)
def test_text_and_parameters(graph, query, text, parameters):
    rendered = render_cypher(query, graph.vocabulary)
    assert (" ".join(rendered.text.split()), rendered.parameters) == (text, parameters)


def test_a_target_writes_constants_into_the_text(graph):
    text = graph.render(ships(("or", ("=", "$s.iri", 'a "b"\n'), (">", "$s.seen", str(date(2020, 1, 2))))), "cypher")
    assert r's.`iri%` = "a \"b\"\n"' in text
    assert 's.seen > localdatetime("2020-01-02T00:00:00")' in text


@pytest.mark.parametrize("query", [query for query, _ in CASES.values()], ids=CASES)
def test_what_is_rendered_is_read_only(graph, query):
    assert why_not_read_only(graph.render(query, "cypher")) is None


def test_names_stay_apart_and_inside_their_quotes():
    names = ["iri", "iri%", "a`b", "a%60b", "a\\u0060b", "Resource", "order-lines", "客户"]
    assert len(set(map(stored_name, names)) - {"iri", "Resource"}) == len(names)
    assert all(set(quoted_name(name)[1:-1]).isdisjoint("`\\") for name in names)


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (s:Ship)-[:callsAt]->(p:Port), (c:Company {name: 'Set // Merge'}) RETURN s",
        "match (s:Set {create: 1}) /* delete */ return s.remove, s.`merge`, $set; // set",
        r'CALL (s) { RETURN "a \" SET" AS a } RETURN duration.between(a, date()), "\\u"',
    ],
)
def test_read_only_queries(query):
    assert why_not_read_only(query) is None


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("MATCH (s:Ship) SET s.tonnage = 0", "SET is refused"),
        ("match (s) where s.url = 'a://b' detach delete s", "DETACH is refused"),
        ("MATCH (s) WHERE s.a = 1e3SET s.a = 2", "SET is refused"),
        ("MATCH (s) // note\rREMOVE s.a", "REMOVE is refused"),
        ("CALL { CREATE (s) } RETURN 1", "CREATE is refused"),
        ("LOAD CSV FROM 'file:///ships.csv' AS row RETURN row", "LOAD is refused"),
        ("CALL db.labels()", "procedure"),
        ("CALL `db`.labels", "procedure"),
        ("RETURN apoc.date.parse('x')", "plug-in"),
        ("USE other MATCH (s) RETURN s", "USE is refused"),
        ("RETURN 1; RETURN 2", "one query"),
        (r"MATCH (s {a: '\u0027}) SET s.a = 1 //'}) RETURN s", "escape"),
        ("MATCH (s {a: 'open}) RETURN s", "never closed"),
        ("STOP DATABASE ships", "must start with"),
        ("", "must start with"),
    ],
)
def test_refused_queries(query, reason):
    assert reason in why_not_read_only(query)


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("RETURN '//' /* a */; // b", "RETURN '//'     \nLIMIT 9"),
        ("CALL { RETURN 1 AS a LIMIT 1 } RETURN a", "CALL { RETURN 1 AS a LIMIT 1 } RETURN a\nLIMIT 9"),
        ("RETURN 1 limit 20", "RETURN 1 limit 20"),
        ("RETURN 1 AS a UNION RETURN 2 AS a", "RETURN 1 AS a UNION RETURN 2 AS a"),
    ],
)
def test_what_is_sent(query, sent):
    assert as_sent(query, 9) == sent


def test_cypher_needs_a_store(kb):
    with pytest.raises(factloom.Error, match="cypher_url"):
        kb.cypher("RETURN 1")


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"cypher_url": "http://me:secret@host"}, "must start with bolt"), ({"cypher_weights": {"a": 1}}, "names 'a'")],
)
def test_wrong_settings(open_kb, settings, message):
    with pytest.raises(factloom.Error, match=message) as error:
        open_kb(**settings)
    assert "secret" not in str(error.value)
