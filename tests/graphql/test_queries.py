import pytest
from graphql import build_client_schema, get_introspection_query, parse, print_schema, validate, validate_schema

from factloom import Error
from factloom.graphql.api import passing_rows_sql

pytestmark = pytest.mark.usefixtures("harbour")


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("limit: 0", "Tern Gull Auk O'Hare"),
        ("where: {}", "Tern Gull Auk O'Hare"),
        ("where: null, limit: null", "Tern Gull Auk O'Hare"),
        ('where: {name: {eq: "O\'Hare"}}', "O'Hare"),
        ('where: {name: {startsWith: "T", endsWith: "n", contains: "er"}}', "Tern"),
        ('where: {name: {in: ["tern", "AUK"], ignore_case: true}}', "Tern Auk"),
        ('where: {name: {in: ["Auk", "Tern"]}}', "Tern Auk"),
        ("where: {tons: {gt: 20, lte: 900, not: 100}}", "Tern"),
        ("where: {tons: {not_in: [20]}}", "Tern Gull"),
        ("where: {tons: {is_null: true}}", "O'Hare"),
        ("where: {fare: {eq: 19.99}}", "Tern"),
        ('where: {built: {gte: "2000-01-01"}}', "Tern Auk"),
        ("where: {or: [{id: {eq: 3}}, {not: {tons: {lt: 900}}}]}", "Tern Auk"),
        ("where: {or: []}", ""),
        ("where: {line: {eq: 3}}", "Gull"),
        ('where: {port: {name: {eq: "Oda"}}}', "Tern Gull"),
        ('where: {call: {port_row: {name: {eq: "Vik"}}, hours: {gt: 2}}}', "Tern"),
        ("where: {not: {call: {}}}", "Auk O'Hare"),
        ('order_by: "tons", direction: DESC, limit: 1', "Tern"),
        ('order_by: "tons"', "Auk Gull Tern O'Hare"),
        ("order: [{home: DESC}, {name: ASC}]", "Auk Gull Tern O'Hare"),
        ("order: {name: ASC}, offset: 1, limit: 2", "Gull O'Hare"),
    ],
)
def test_which_rows(data, arguments, names):
    assert [row["name"] for row in data(f"{{ ship({arguments}) {{ name }} }}")["ship"]] == names.split()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            "{ ship(offset: 2) { name port { name } tender_of_row { tender_of_row { name } } } }",
            [
                {"name": "Auk", "port": {"name": "Vik"}, "tender_of_row": {"tender_of_row": {"name": "Tern"}}},
                {"name": "O'Hare", "port": None, "tender_of_row": None},
            ],
        ),
        (
            "{ port(limit: 3) { call(order: {hours: DESC}, limit: 2) { hours } } }",
            [{"call": [{"hours": 2}]}, {"call": [{"hours": 4}, {"hours": 3.5}]}, {"call": []}],
        ),
        ("{ port(limit: 2) { call(offset: 2) { hours } } }", [{"call": []}, {"call": [{"hours": 4}]}]),
        (
            "{ port(offset: 1, limit: 2) { s: call_aggregate(where: {hours: {gt: 1}}) { count sum { hours } } } }",
            [{"s": {"count": 2, "sum": {"hours": 7.5}}}, {"s": {"count": 0, "sum": {"hours": None}}}],
        ),
        ("{ ship(where: {id: {eq: 9}}) { call { hours } call_aggregate { count } } }", []),
        (
            "{ ship_aggregate { count sum { fare } avg { tons } min { built } count_distinct { home } } }",
            {
                "count": 4,
                "sum": {"fare": 20.29},
                "avg": {"tons": 340},
                "min": {"built": "1999-12-31"},
                "count_distinct": {"home": 2},
            },
        ),
        ("{ ship_aggregate { __typename } }", {"__typename": "ShipAggregate"}),
        (
            "{ ship_groups(by: home) { key { home } n: count_non_null { tons } } }",
            [{"key": {"home": home}, "n": {"tons": n}} for home, n in (("ODA", 2), ("VIK", 1), (None, 0))],
        ),
        (
            "{ call_groups(by: [ship, port], having: {sum: {hours: {gt: 1}}}, order: {count: DESC}) { count } }",
            [{"count": 2}, {"count": 1}],
        ),
        ("{ call_groups(by: ship, order: {max: {hours: ASC}}, limit: 1) { key { ship } } }", [{"key": {"ship": 2}}]),
        (
            "{ ship(limit: 1) { ...F a: name ... on ShipType { __typename port { code } } id @skip(if: true) } } "
            "fragment F on ShipType { name port { name } tons @include(if: false) }",
            [{"name": "Tern", "port": {"name": "Oda", "code": "ODA"}, "a": "Tern", "__typename": "ShipType"}],
        ),
        ("{ ship(limit: 1) { id @skip(if: true) } }", [{}]),
    ],
)
def test_answers(data, query, expected):
    assert list(data(query).values()) == [expected]


def test_a_row_leads_to_its_source(harbour, data):
    (row,) = data("{ ship(offset: 1, limit: 1) { line _line source _source _source_name _confidence } }")["ship"]
    assert (row["line"], row["_line"], row["_confidence"], row["source"]) == (3, 3, None, row["_source"])
    assert row["_source_name"] == str(harbour.home.parent / "ship.csv")
    assert row["source"].startswith("urn:factloom:")


def test_variables_and_operations(data):
    query = """query A($n: Int = 50, $by: String, $name: String) {
                 ship(where: {tons: {gt: $n}, name: {eq: $name}}, order_by: $by) { id } }
               query B($w: PortFilter) { __typename port(where: $w) { code } }"""
    assert data(query, {"by": "name"}, "A") == {"ship": [{"id": 2}, {"id": 1}]}
    assert data(query, {"n": 500}, "A") == {"ship": [{"id": 1}]}
    assert data(query, {"w": {"country": {"eq": "DE"}}}, "B") == {"__typename": "Query", "port": [{"code": "ULM"}]}


def test_queries_of_one_shape_keep_their_own_literals(harbour, data):
    for name, day, found in (("Tern", "2000-01-01", [1]), ("\\u0041uk", "2000-01-01", [3]), ("Auk", "2020-01-01", [])):
        query = f'{{ ship(where: {{name: {{eq: "{name}"}}, built: {{gt: "{day}"}}}}) {{ id }} }}'
        assert [row["id"] for row in data(query)["ship"]] == found
    (error,) = harbour.graphql('\n{ ship(where: {name: {eq: ""}, built: {gt: "soon"}}) { id } }')["errors"]
    assert "not a date" in error["message"] and error["locations"] == [{"line": 2, "column": 44}]
    data("{ ship(limit: 1) { id } ship(limit: 1) { name } }")
    assert "differing arguments" in str(harbour.graphql("{ ship(limit: 1) { id } ship(limit: 2) { name } }"))


def test_nested_rows_take_one_statement_for_each_field(harbour, data, monkeypatch):
    view, statements = harbour._rows.view(), []
    execute = view.execute
    monkeypatch.setattr(view, "execute", lambda sql: statements.append(sql) or execute(sql))
    data("{ port { ship { call { hours } } } }")
    assert len(statements) == 3


def test_introspection_gives_a_valid_schema_that_trustgraph_clients_can_use(harbour, data):
    schema = build_client_schema(data(get_introspection_query(one_of=True)))
    assert validate_schema(schema) == []
    assert print_schema(schema) == harbour.graphql_schema()
    query = """query($w: ShipFilter, $s: StringFilter, $i: IntFilter, $f: FloatFilter, $o: String, $d: SortDirection) {
        a: ship(where: $w, order_by: $o, direction: $d, limit: 0) { ... on ShipType { id } }
        call(where: {port: $s, ship: $i, hours: $f}) { hours } }"""
    assert validate(schema, parse(query)) == []
    assert (str(schema.type_map["ShipType"].fields["id"].type), data('{ __type(name: "X") { name } }')) == (
        "Int!",
        {"__type": None},
    )


def test_similar_gives_the_nearest_first(data):
    assert data('{ ship(where: {name: {similar: "o hare"}}, limit: 1) { id } }') == {"ship": [{"id": 4}]}


def test_a_filter_as_a_dict(harbour):
    view = harbour._rows.view()

    def count(where):
        return len(view.execute(passing_rows_sql(view, "ship", where, harbour._similar_values)))

    assert count({"or": [{"tons": {"gt": 500}}, {"port": {"name": {"eq": "Vik"}}}]}) == 2
    with pytest.raises(Error, match="Did you mean 'tons'"):
        count({"ton": {"gt": 1}})
    with pytest.raises(Error, match=r"where\.tons\.gt"):
        count({"tons": {"gt": "x"}})
