"""Whatever a file holds, reading it gives rows or an Error."""

import json
import os
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from table_files import read

from factloom import Error
from factloom.tables.mapping import read_mapping
from factloom.tables.schema import parse_schema

fuzz = settings(
    max_examples=int(os.getenv("FUZZ_EXAMPLES", "25")),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

CELLS = st.sampled_from(
    [
        *(
            "",
            " ",
            "id",
            "name",
            "Total",
            "all",
            "NA",
            "-",
            "true",
            "é",
            "９",
            "٣",
            "²",
            "\0",
            "\ufeff",
            "\xa0",
            "'",
            '"',
        ),
        *("0", "1", "2", "3", "007", "-1", "1.5", "1,5", "1,200", "1.200", "$3", "(4)", "5%", "1e999", "9" * 40, "inf"),
        *("2024-01-31", "01/02/2024", "31/01/24", "1 Jan 24", "0000-00-00", "12:30:00", "# a", "a:", "sep=;", "\\"),
    ]
)
CELL = st.lists(CELLS, min_size=1, max_size=2).map("".join) | CELLS
VALUES = st.recursive(
    CELL | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(CELLS, inner, max_size=3),
    max_leaves=12,
)
ELEMENTS = st.recursive(
    CELL,
    lambda inner: st.builds(
        lambda tag, attribute, children: f"<{tag}{attribute}>{''.join(children)}</{tag}>",
        st.sampled_from(["a", "b", "x:a", "field"]),
        st.sampled_from(["", ' a="1"', ' name=""', ' name="b"']),
        st.lists(inner, max_size=3),
    ),
    max_leaves=10,
)
KEYS = "name fields type size enum indexes references primary header footer column default format mappings encoding"
OPTIONS = st.recursive(
    CELLS | st.none() | st.booleans() | st.integers(-1, 200) | st.sampled_from(["int", "csv", "hex", "a.b"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
)


@st.composite
def grids(draw):
    width, delimiter = draw(st.integers(1, 4)), draw(st.sampled_from(",;\t|"))
    rows = draw(st.lists(st.lists(CELL, min_size=width, max_size=width) | st.lists(CELL, max_size=5), max_size=7))
    return draw(st.sampled_from(["\n", "\r\n", "\r"])).join(map(delimiter.join, rows))


def read_or_refuse(folders, text, name):
    with suppress(Error):
        table = read(folders.mktemp("fuzz"), text, name)
        assert parse_schema(table.schema).fields == table.schema.fields
        # An inferred type holds every value, so only a row's form can refuse it.
        assert not [reason for _, reason in table.refused if ': "' in reason]


@fuzz
@given(grids())
def test_csv(tmp_path_factory, text):
    read_or_refuse(tmp_path_factory, text, "table.csv")


@fuzz
@given(st.lists(VALUES, min_size=1, max_size=3), st.sampled_from([None, None, -1, -3]), st.booleans())
def test_json(tmp_path_factory, values, end, as_lines):
    text = "\n".join(map(json.dumps, values)) if as_lines else json.dumps(values)
    read_or_refuse(tmp_path_factory, text[:end], "table.jsonl" if as_lines else "table.json")


@fuzz
@given(ELEMENTS)
def test_xml(tmp_path_factory, text):
    read_or_refuse(tmp_path_factory, f"<root>{text}</root>", "table.xml")


@settings(fuzz, max_examples=4 * fuzz.max_examples)
@given(st.dictionaries(st.sampled_from(KEYS.split()), OPTIONS, max_size=3))
def test_schemas_and_mappings(data):
    with suppress(Error):
        parse_schema({"name": "t", "fields": [{"name": "a"} | data]})
    for parse in (parse_schema, read_mapping):
        with suppress(Error):
            parse(data)
