import pytest
from harbour import add_table

BOMB = "".join(
    f"fragment F{n} on ShipType {{ {' '.join(f'a{i}: tender_of_row {{ ...F{n + 1} }}' for i in range(9))} }} "
    for n in range(8)
)


def deep(depth):
    where = {}
    for _ in range(depth):
        where = {"not": where}
    return where


REFUSED = [
    ("", None, "Syntax Error"),
    (None, None, "must be text"),
    ("{ ship { id } }", [1], "a JSON object"),
    ("{ ship { nme } }", None, "Did you mean 'name'"),
    ("{ ship { home { name } } }", None, "refers to is under 'port'"),
    ("{ ship { ship { name } } }", None, "Its rows are under 'tender_of_row' or 'ship_by_tender_of'"),
    ('{ ship(where: {name: "Tern"}) { id } }', None, "such as {eq: ...}"),
    ("{ ship { } }", None, "Syntax Error"),
    ("mutation { ship { id } }", None, "mutation"),
    ("query A { __typename } query B { __typename }", None, "Name one of them: A, B"),
    ('{ ship(order_by: "ton") { id } }', None, "Did you mean 'tons'"),
    ("{ ship(order: {tons: ASC, name: ASC}) { id } }", None, "exactly one"),
    ("{ ship(limit: -1) { id } }", None, "negative"),
    ("{ ship(offset: 99999999999999999999) { id } }", None, "offset"),
    ("{ ship(where: {tons: {eq: 1.5}}) { id } }", None, "non-integer"),
    ("{ ship(where: {tons: {eq: null}}) { id } }", None, "is_null"),
    ("query($n: Int!) { ship(limit: $n) { id } }", {"n": "x"}, "$n"),
    ("query($s: String) { ship(where: {name: {eq: $s}}) { id } }", {"s": "\ud800"}, "not text"),
    ("query($w: ShipFilter) { ship(where: $w) { id } }", {"w": deep(5000)}, "nested more than"),
    ("query($w: ShipFilter) { ship(where: $w) { id } }", {"w": {1: 2}}, "must be text"),
    ("query($w: ShipFilter) { ship(where: $w) { id } }", {"w": {"or": [{"port": {}}] * 101}}, "100 references"),
    ("{ ship(limit: " + "9" * 5000 + ") { id } }", None, "300 digits"),
    ("{ ship_groups(by: home) { key { name } } }", None, "not a key"),
    ("{ ship_groups(by: home, order: {sum: {name: ASC}}) { count } }", None, "has no sum"),
    ("{ ship " + "{ tender_of_row " * 11 + "{ id }" + "}" * 12, None, "nested more than 10"),
    ("{ ship(where: " + "{not: " * 5000, None, "nested more than"),
    ("{ ship { ...F0 } } fragment F8 on ShipType { id } " + BOMB, None, "Split it"),
    ("{ ship { ...F } } fragment F on ShipType { ...F }", None, "within itself"),
    ("{ ship(where: {id: {in: [" + "1 " * 100_000 + "]}}) { id } }", None, "100,000 tokens"),
    (" " * 3_000_000, None, "longer than"),
]


@pytest.mark.parametrize(("query", "variables", "message"), REFUSED, ids=range(len(REFUSED)))
def test_refusals(harbour, query, variables, message):
    answer = harbour.graphql(query, variables)
    assert answer["data"] is None and message in answer["errors"][0]["message"]


def test_a_deep_filter_within_the_limit_runs(harbour, data):
    assert data("query($w: ShipFilter) { ship_aggregate(where: $w) { count } }", {"w": deep(60)}) == {
        "ship_aggregate": {"count": 4}
    }


def test_with_no_tables(kb):
    assert "factloom add" in kb.graphql("{ a }")["errors"][0]["message"]


def test_only_our_own_limits_are_reported(open_kb):
    kb = open_kb(ontology=False, query_rows=120)
    add_table(kb, "box", "id:int:key", ["1", "2"])
    add_table(kb, "item", "n:int box_id:int:box.id", [f"{n},{1 + (n >= 150)}" for n in range(250)])

    def cuts(query, variables=None):
        answer = kb.graphql(query, variables)
        notes = answer.get("extensions", {"truncated": []})["truncated"]
        return len(*answer["data"].values()), [(".".join(note["path"]), note["limit"]) for note in notes]

    assert cuts("{ item { n } }") == (100, [("item", 100)])
    assert cuts("query($l: Int) { item(limit: $l) { n } }") == (100, [("item", 100)])
    assert cuts("{ item(limit: 100) { n } }") == (100, [])
    assert cuts("{ item(offset: 150) { n } }") == (100, [])
    assert cuts("{ item(limit: 0) { n } }") == (120, [("item", 120)])
    assert cuts("{ item_groups(by: n) { count } }") == (100, [("item_groups", 100)])
    assert cuts("{ b: box { item { n } } }") == (2, [("b.item", 100)])
    assert cuts("{ box(offset: 1) { item { n } } }") == (1, [])
    (error,) = kb.graphql("{ item { box { item { n } } } }")["errors"]
    assert "more than 600 rows" in error["message"] and error["path"] == ["item", "box", "item"]
