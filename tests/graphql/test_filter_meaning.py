"""Random filters give the rows that plain Python gives."""

import operator
from itertools import product

import pytest
from harbour import add_table
from hypothesis import given, settings
from hypothesis import strategies as st

CELLS = {"n": [None, -1, 9, 3_000_000_000], "x": [None, 0.1, 2.0], "s": [None, "a", "Ab", "é%", "b'"]}
ROWS = [dict(zip(CELLS, cells, strict=True), id=id) for id, cells in enumerate(product(*CELLS.values()))]
ORDER = {"eq": "eq", "not": "ne", "gt": "gt", "gte": "ge", "lt": "lt", "lte": "le"}
TEXT = {"contains": operator.contains, "startsWith": str.startswith, "endsWith": str.endswith}


def field_tests(values, names):
    listed = dict.fromkeys(("in", "not_in"), st.lists(values, max_size=3))
    operands = dict.fromkeys(names, values) | listed | {"is_null": st.booleans()}
    return st.lists(st.one_of(st.tuples(st.just(k), v) for k, v in operands.items()), min_size=1, max_size=2).map(dict)


FILTERS = st.recursive(
    st.fixed_dictionaries(
        {},
        optional={
            "n": field_tests(st.sampled_from([-1, 0, 9, 3_000_000_000, 10**30]), ORDER),
            "x": field_tests(st.sampled_from([0.1, 2, -1e300, 0.30000000000000004]), ORDER),
            "s": field_tests(st.sampled_from(["", "a", "b", "Ab", "%", "é%", "'", "_"]), [*ORDER, *TEXT]),
        },
    ),
    lambda inner: st.one_of(
        st.fixed_dictionaries({"not": inner}),
        *(st.fixed_dictionaries({op: st.lists(inner, max_size=3)}) for op in ("and", "or")),
    ),
    max_leaves=5,
)


def truth(where, row):
    """0 is false, 1 is true, and a half is unknown."""
    results = [1]
    for key, entry in where.items():
        if key == "not":
            results.append(1 - truth(entry, row))
        elif key in ("and", "or"):
            found = [truth(part, row) for part in entry]
            results.append(min(found, default=1) if key == "and" else max(found, default=0))
        else:
            results += [passes(row[key], test, operand) for test, operand in entry.items()]
    return min(results)


def passes(cell, test, operand):
    if test == "is_null":
        return (cell is None) == operand
    if cell is None and operand != []:
        return 0.5
    if test in ("in", "not_in"):
        return (cell in operand) == (test == "in")
    return (TEXT.get(test) or getattr(operator, ORDER[test]))(cell, operand)


@pytest.fixture(scope="module")
def table(empty):
    add_table(empty, "t", "n:bigint:indexed x:double s:text id:int", [list(row.values()) for row in ROWS])


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(where=FILTERS)
def test_filters(table, data, where):
    found = data("query($w: TFilter) { t(where: $w) { id } }", {"w": where})["t"]
    assert [row["id"] for row in found] == [row["id"] for row in ROWS if truth(where, row) == 1]
