import pytest
from harbour import pattern, plan

from factloom.graphql.api import api_of
from factloom.graphql.rendering import render_graphql
from factloom.plans.plan import Exists, Pattern
from factloom.plans.sql.rendering import render_sql

HOME, CALLED, AT = "s ship.home->port p", "c call.ship->ship s", "c call.port->port p"
CALLS_AT_ODA = Exists(Pattern(**pattern("c:call p:port", [CALLED, AT], ("=", "$p.name", "Oda"))))
SAYABLE = [
    plan("s:ship", "$s.name", where=("and", (">", "$s.tons", "10"), (">", 500, "$s.tons")), down=["$s.name"]),
    plan("s:ship", "$s.id", where=("or", ("is_null", "$s.tons"), ("contains", ("lower", "$s.name"), "te"))),
    plan("p:port s:ship", "$s.name", "$p.name", links=[HOME], where=("in", "$p.country", "NO"), up=["$s.id"], offset=1),
    plan("s:ship", "$s.name", where=("not", CALLS_AT_ODA), up=["$s.built"], limit=2),
    plan("p:port c:call s:ship", ("count",), ("sum", "$c.hours"), links=[CALLED, AT], where=("=", "$s.name", "Tern")),
    plan("c:call", "$c.port", ("max", "$c.hours"), group=["$c.port"], having=(">", ("count",), 1), down=[("count",)]),
    plan("c:call", "$c.port", distinct=True, up=["$c.port"]),
]
UNSAYABLE = [
    plan("s:ship", ("+", "$s.tons", 1)),
    plan("s:ship", "$s.name", where=("<", "$s.tons", "$s.id")),
    plan("s:ship", "$s.name", where=("<", "$s.tons", 99.5)),
    plan("s:ship", "$s.name", where=("=", ("lower", "$s.name"), "Tern")),
    plan("s:ship p:port", "$s.name"),
    plan("s:ship p:port", "$s.name", links=[HOME], up=["$p.name"]),
    plan("s:ship p:port", "$p.name", ("count",), links=[HOME], group=["$p"]),
    plan("s:ship", "$s.name", where=(">", "$s.tons", plan("s:ship", ("avg", "$s.tons")))),
    plan("", CALLS_AT_ODA),
]


def leaves(value):
    if not isinstance(value, dict | list):
        return [value]
    return [leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in leaves(item)]


@pytest.mark.parametrize("query", SAYABLE)
def test_graphql_gives_the_plans_rows(harbour, data, query):
    view = harbour._rows.view()
    request = render_graphql(query, api_of(view))
    rows = render_sql(query, api_of(view).vocabulary, view).run(view)
    assert rows and leaves(data(request.query, request.variables)) == [cell for row in rows for cell in row]


@pytest.mark.parametrize("query", UNSAYABLE)
def test_what_graphql_cannot_say(harbour, query):
    assert render_graphql(query, api_of(harbour._rows.view())) is None


def test_the_request(harbour):
    request = render_graphql(SAYABLE[3], api_of(harbour._rows.view()))
    assert request.schemas == ("ship", "call", "port")
    assert request.variables["where"] == {"not": {"call": {"port_row": {"name": {"eq": "Oda"}}}}}
    assert "ship(where: $where, order: $order, limit: 2)" in request.query
