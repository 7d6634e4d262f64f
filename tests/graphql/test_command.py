import json

import pytest
from helpers import run


@pytest.fixture
def graphql(harbour):
    return lambda *arguments, **options: run(harbour.home.parent, "--home", "kb", "graphql", *arguments, **options)


def test_json_with_variables(graphql):
    query = "query($n: Int) { ship(where: {id: {eq: $n}}) { name } }"
    assert json.loads(graphql("-", "--variables", '{"n": 3}', input=query).stdout) == {
        "data": {"ship": [{"name": "Auk"}]}
    }


def test_csv_flattens_references(graphql):
    printed = graphql("{ ship(offset: 1) { name port { name } call { hours } } }", "--csv").stdout
    assert printed.splitlines() == ["name,port.name,call.hours", "Gull,Oda,1.0", "Auk,Vik,", "O'Hare,,"]


def test_the_schema(graphql):
    assert "type ShipType {" in graphql("--sdl").stdout


def test_an_error_has_its_place(graphql):
    assert "or 'home'? (line 1, column 10)" in graphql("{ ship { nme } }", code=1).stderr
