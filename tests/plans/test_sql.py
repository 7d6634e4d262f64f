from datetime import date
from decimal import Decimal

import pytest
from harbour import add_harbour, pattern, plan

import factloom
from factloom.plans.check import check
from factloom.plans.from_schemas import from_schemas
from factloom.plans.plan import Combination, Exists, Link, Node, Pattern, Rows
from factloom.plans.serializing import parse_plan, plan_json
from factloom.plans.sql.rendering import render_sql

HOME, CALLED, AT = "s ship.home->port p", "c call.ship->ship s", "c call.port->port p"
HOMES = plan("s:ship", "$s.home")
VISITED = plan("c:call", "$c.port")
VISITS = plan("c:call s:ship", "$s", ("count",), links=[CALLED], group=["$s"])


def names(where, **more):
    return plan("s:ship", "$s.name", where=where, **more)


def of_tern(*select):
    return plan("s:ship", *select, where=("=", "$s.id", 1))


def exists(*arguments, **more):
    return Exists(Pattern(**pattern(*arguments, **more)))


def rows_of(query):
    return (Rows("r", query),)


CASES = {
    "a comparison": (names((">", "$s.tons", 50)), ["Tern", "Gull"]),
    "an attribute's whole id": (names(("=", "$s.ship.tons", 20)), ["Auk"]),
    "not leaves nulls out": (names(("not", (">", "$s.tons", 50))), ["Auk"]),
    "null or true": (names(("or", (">", "$s.tons", 500), ("=", "$s.id", 4))), ["Tern", "O'Hare"]),
    "a fraction meets integers": (names(("<=", "$s.tons", 99.5)), ["Auk"]),
    "a number in digits": (names(("=", "$s.tons", "900")), ["Tern"]),
    "a number beyond the column": (names(("<", "$s.tons", 10**50)), ["Tern", "Gull", "Auk"]),
    "a number beyond the decimals": (names(("<", "$s.fare", 10**30)), ["Tern", "Gull", "Auk"]),
    "a negative number": (of_tern(("-", "$s.tons", -1)), [901]),
    "a date": (names(("<", "$s.built", "2001-03-05")), ["Gull"]),
    "a timestamp meets dates": (names(("<", "$s.built", "2001-03-05T10:00")), ["Tern", "Gull"]),
    "a quote": (names(("=", "$s.name", "O'Hare")), ["O'Hare"]),
    "text stays text": (names(("in", "$s.name", "x' OR 1=1 --", "\0", "\\", "{}")), []),
    "no wildcards": (names(("contains", "$s.name", "%")), []),
    "case counts": (
        names(("or", ("starts_with", "$s.name", "t"), ("starts_with", ("lower", "$s.name"), "g"))),
        ["Gull"],
    ),
    "a long list of numbers": (names(("not", ("in", "$s.tons", *range(-100, 101)))), ["Tern"]),
    "a long list of texts": (names(("in", "$s.name", "O'Hare", '"\\\0😀', *map(str, range(99)))), ["O'Hare"]),
    "an empty list": (names(("not", ("in", "$s.tons"))), ["Tern", "Gull", "Auk", "O'Hare"]),
    "a null in a list": (names(("not", ("in", "$s.tons", 900, None))), ["Gull", "Auk"]),
    "a null in a query's values": (plan("p:port", "$p.name", where=("not", ("in", "$p.code", HOMES))), ["Ulm", "Nil"]),
    "a scalar query": (names((">", "$s.tons", plan("s:ship", ("avg", "$s.tons")))), ["Tern"]),
    "a link": (plan("s:ship p:port", "$s.name", links=[HOME], where=("=", "$p.name", "Vik")), ["Auk"]),
    "a join by value": (plan("s:ship c:call", "$s.name", where=("=", "$s.id", "$c.hours")), ["Tern", "Gull", "O'Hare"]),
    "variables that differ in case": (plan("s:ship S:ship", ("count",), where=("<", "$s.id", "$S.id")), [6]),
    "not exists": (names(("not", exists("c:call", [CALLED]))), ["Auk", "O'Hare"]),
    "yes": (plan("", exists("s:ship", where=("=", "$s.name", "Auk"))), [True]),
    "no": (plan("", exists("s:ship", where=("=", "$s.name", "Titanic"))), [False]),
    "a transitive link": (
        plan("a:ship b:ship", "$a.name", links=[Link("a", "ship.tender_of->ship", "b", True)], where=("=", "$b.id", 1)),
        ["Gull", "Auk"],
    ),
    "an optional part": (
        plan(
            "p:port",
            "$p.name",
            ("count", "$s"),
            group=["$p"],
            optional=(Pattern(**pattern("c:call s:ship", [CALLED, AT], ("=", "$s.name", "Tern"))),),
        ),
        [("Oda", 1), ("Vik", 2), ("Ulm", 0), ("Nil", 0)],
    ),
    "an optional part with a test of its own": (
        plan(
            "p:port",
            "$p.name",
            "$s.name",
            where=("=", "$p.country", "NO"),
            optional=(Pattern(**pattern("s:ship", [HOME], exists("c:call", [CALLED, AT]))),),
        ),
        [("Oda", "Tern"), ("Vik", None)],
    ),
    "where comes after optional": (
        plan("p:port", "$p.name", where=("is_null", "$s"), optional=(Pattern(**pattern("s:ship", [HOME])),)),
        ["Ulm", "Nil"],
    ),
    "aggregates of nothing": (
        plan("s:ship", ("count",), ("sum", "$s.tons"), ("max", "$s.name"), where=False),
        [(0, None, None)],
    ),
    "counts": (plan("s:ship", ("count",), ("count", "$s.home"), ("count_distinct", "$s.home")), [(4, 3, 2)]),
    "exact sums": (plan("s:ship", ("sum", "$s.fare"), where=(">", "$s.id", 1)), [Decimal("0.3")]),
    "having": (plan("s:ship", "$s.home", group=["$s.home"], having=(">", ("count",), 1)), ["ODA"]),
    "grouping by a function": (
        plan("s:ship", (">", ("year", "$s.built"), 2000), ("count",), group=[(">", ("year", "$s.built"), 2000)]),
        [(True, 2), (False, 1), (None, 1)],
    ),
    "distinct": (plan("c:call", "$c.port", distinct=True), ["ODA", "VIK"]),
    "nested aggregates": (plan(rows_of(VISITS), ("avg", "$r.c1")), [2.0]),
    "from rows back to a thing": (
        plan((*rows_of(VISITS), Node("s", "ship")), "$s.name", "$r.c1", where=("=", "$s", "$r.c0")),
        [("Tern", 3), ("Gull", 1)],
    ),
    "union": (Combination("union", (HOMES, VISITED)), ["ODA", "VIK", None]),
    "intersect": (Combination("intersect", (HOMES, VISITED)), ["ODA", "VIK"]),
    "except": (plan(rows_of(Combination("except", (plan("p:port", "$p.code"), HOMES))), ("count",)), [2]),
    "division": (of_tern(("/", "$s.id", 2), ("/", "$s.id", 0)), [(0.5, None)]),
    "no overflow": (of_tern(("*", "$s.tons", "$s.tons", "$s.tons", "$s.tons")), [900**4]),
    "money times a count": (of_tern(("*", "$s.fare", "$s.tons")), [Decimal(17991)]),
    "products of decimals": (of_tern(("round", ("*", "$s.fare", "$s.fare", "$s.fare"), 1)), [7988.0]),
    "rounding": (plan("", ("round", 2.5), ("round", -0.5), ("abs", -3)), [(3, -1, 3)]),
    "dates": (
        of_tern("$s.built", ("month", "$s.built"), ("days_between", "$s.built", "2001-04-05")),
        [(date(2001, 3, 5), 3, 31)],
    ),
    "text": (of_tern(("concat", "$s.name", " ", ("text", "$s.id")), ("length", "é")), [("Tern 1", 1)]),
    "numbers from text": (plan("", ("number", "1.5"), ("number", "x"), ("number", "nan")), [(1.5, None, None)]),
    "if and coalesce": (
        plan("s:ship", ("sum", ("if", (">", "$s.tons", 50), 1, 0)), ("min", ("coalesce", "$s.tons", 0))),
        [(2, 0)],
    ),
    "the line": (of_tern("$s.@line"), [2]),
}
ORDERED = {
    "nulls last going up": (names(None, up=["$s.tons"]), ["Auk", "Gull", "Tern", "O'Hare"]),
    "nulls last going down": (names(None, down=["$s.tons"]), ["Tern", "Gull", "Auk", "O'Hare"]),
    "a page": (names(None, up=["$s.name"], offset=1, limit=2), ["Gull", "O'Hare"]),
    "limit 0": (names(None, limit=0), []),
    "by an aggregate": (plan("c:call", "$c.port", group=["$c.port"], down=[("count",)], limit=1), ["VIK"]),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with factloom.open(tmp_path_factory.mktemp("plans") / "kb") as kb:
        add_harbour(kb)
        view = kb._rows.view()
        vocabulary = from_schemas(view.schemas.values())

        def run(query):
            assert check(query, vocabulary) == []
            assert parse_plan(plan_json(query)) == query
            return [row if len(row) > 1 else row[0] for row in render_sql(query, vocabulary, view).run(view)]

        yield run


@pytest.mark.parametrize(("query", "expected"), CASES.values(), ids=CASES)
def test_rows(run, query, expected):
    assert sorted(run(query), key=str) == sorted(expected, key=str)


@pytest.mark.parametrize(("query", "expected"), ORDERED.values(), ids=ORDERED)
def test_ordered_rows(run, query, expected):
    assert run(query) == expected
