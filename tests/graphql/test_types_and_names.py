import json
from datetime import date
from decimal import Decimal

import pytest
from graphql import build_schema, validate_schema
from harbour import add_table

from factloom.graphql.names import graphql_names

# A type, a cell, and the value in GraphQL, in which it must also be found.
VALUES = [
    ("text", "Åsa \\ 'q'", "Åsa \\ 'q'"),
    ("tinyint", "-128", -128),
    ("integer", "3000000000", 3000000000),
    ("varint", str(10**38 + 1), 10**38 + 1),
    ("float", "0.1234567890123", 0.1234567890123),
    ("double", "1e300", 1e300),
    ("decimal", "19.90", 19.9),
    ("decimal", "12345678901234567890.123456789012", "12345678901234567890.123456789012"),
    ("boolean", "false", False),
    ("date", "2024-02-29", "2024-02-29"),
    ("time", "14:30:05", "14:30:05"),
    ("timestamp", "2024-02-29T14:30:05+01:00", "2024-02-29T13:30:05"),
    ("duration", "26h30m", "P1DT2H30M"),
    ("uuid", "0A1B2C3D-0000-4000-8000-00000000000F", "0a1b2c3d-0000-4000-8000-00000000000f"),
    ("inet", "2001:DB8::1", "2001:db8::1"),
    ("blob", "0x00ff", "AP8="),
]


@pytest.fixture(scope="module")
def typed(empty):
    fields = " ".join(f"f{number}:{type}" for number, (type, _, _) in enumerate(VALUES))
    add_table(empty, "t", f"id:int {fields}", [["1", *(cell for _, cell, _ in VALUES)], ["2", *[""] * len(VALUES)]])


@pytest.mark.parametrize(("number", "value"), [(n, value) for n, (_, _, value) in enumerate(VALUES)])
def test_each_type_is_read_filtered_and_aggregated(typed, data, number, value):
    field, written = f"f{number}", json.dumps(value)
    assert data(f"{{ t(order: {{{field}: DESC}}) {{ v: {field} }} }}")["t"] == [{"v": value}, {"v": None}]
    assert data(f"{{ t(where: {{{field}: {{eq: {written}}}}}) {{ id }} }}")["t"] == [{"id": 1}]
    assert data(f"{{ t(where: {{{field}: {{not: {written}}}}}) {{ id }} }}")["t"] == []
    assert data("query($w: TFilter) { t(where: $w) { id } }", {"w": {field: {"in": [value]}}})["t"] == [{"id": 1}]
    assert data(f"{{ t_aggregate {{ max {{ v: {field} }} }} }}") == {"t_aggregate": {"max": {"v": value}}}


@pytest.mark.parametrize(
    ("field", "type", "test", "value"),
    [
        ("f0", "String", "startsWith", "A\u030asa"),
        ("f2", "Int", "eq", 3000000000),
        ("f6", "Decimal", "eq", Decimal("19.9")),
        ("f7", "Decimal", "gt", "12345678901234567890.123456789011"),
        ("f9", "Date", "eq", date(2024, 2, 29)),
        ("f11", "Timestamp", "eq", "2024-02-29T14:30:05+01:00"),
        ("f13", "String", "startsWith", "0a1b"),
        ("f14", "String", "eq", "2001:DB8::1"),
    ],
)
def test_other_spellings_as_variables(typed, data, field, type, test, value):
    query = f"query($v: {type}) {{ t(where: {{{field}: {{{test}: $v}}}}) {{ id }} }}"
    assert data(query, {"v": value})["t"] == [{"id": 1}]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("order-lines order_lines Order_Lines", "order_lines_2 order_lines Order_Lines"),
        ("客户 订单 Größe Имя", "KeHu DingDan Grosse Imya"),
        ("2024 Price($) __x _id % C++ C#", "_2024 Price x _id unnamed C C_2"),
    ],
)
def test_names(names, expected):
    assert list(graphql_names(names.split(), set()).values()) == expected.split()


def test_awkward_names_all_work(kb):
    add_table(kb, "order-lines", "opt_in:boolean not:int null:int source:text _line:int 价格:int", ["true,1,2,x,7,3"])
    for name in ("string", "String", "order_lines_aggregate"):
        add_table(kb, name, "a:int", [])
    assert validate_schema(build_schema(kb.graphql_schema())) == []
    query = """{ order_lines(where: {opt_in: {eq: true}, not: {eq: 1}, _not: {null: {eq: 1}}}, order_by: "价格") {
        source line _line _line_2 JiaGe } order_lines_groups(by: null_2) { key { null } } }"""
    assert kb.graphql(query)["data"] == {
        "order_lines": [{"source": "x", "line": 2, "_line": 2, "_line_2": 7, "JiaGe": 3}],
        "order_lines_groups": [{"key": {"null": 2}}],
    }


def test_references_between_unlike_types_and_to_repeated_values(kb):
    add_table(kb, "kind", "code:text", ["1", "1", "x"])
    add_table(kb, "item", "id:int:key kind_code:int:kind.code", ["7,1"])
    answer = kb.graphql("{ item(where: {kind: {}}) { kind { line } } kind { item { id } } }")
    assert answer["data"] == {
        "item": [{"kind": {"line": 2}}],
        "kind": [{"item": [{"id": 7}]}, {"item": [{"id": 7}]}, {"item": []}],
    }
    assert "Several rows" in answer["extensions"]["truncated"][0]["message"]


def test_a_changed_schema_is_seen_at_once(kb):
    add_table(kb, "t", "a:int", ["1"])
    assert "errors" in kb.graphql("{ t { a b } }")
    kb.add_schema({"name": "t", "fields": [{"name": "a", "type": "int"}, {"name": "b"}]})
    assert kb.graphql("{ t { a b } }") == {"data": {"t": [{"a": 1, "b": None}]}}
