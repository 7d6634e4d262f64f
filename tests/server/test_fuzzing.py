"""Made-up requests, samples and messages meet no fault, and values cross the wire unchanged."""

import json
import subprocess
import sys
from contextlib import suppress

from helpers import SHIPS, state
from hypothesis import example, given, settings
from hypothesis import strategies as st

from factloom import Error
from factloom.server.trustgraph.frames import FRAMES
from factloom.server.trustgraph.samples import read_sample
from factloom.server.trustgraph.wire import parse
from factloom.server.web import parsed
from factloom.server.wire import dump_tagged, read_result

seeded = settings(derandomize=True, deadline=None, max_examples=100)


def nested(leaves, keys):
    return st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=10)


def strung(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


PLAIN = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
MOMENTS = st.datetimes().map(lambda moment: moment.replace(fold=0))
TYPED = PLAIN | st.decimals() | st.dates() | MOMENTS | st.timedeltas() | st.binary(max_size=3)
TAGS = st.sampled_from(["rows", "tuple", "set", "dict", "Decimal", "timedelta", "bytes", "UUID", "date", "os:x"])
WORDS = strung("http://a/", "urn:", "b", " ", "<", "%", "\n", "é", "#", "en", "-")
TERMS = WORDS | st.fixed_dictionaries(
    {"t": st.sampled_from("ilbt")}, optional=dict.fromkeys(("i", "v", "dt", "ln", "d"), WORDS)
)


@seeded
@given(nested(TYPED | st.tuples(TYPED, TYPED), st.sampled_from(["$", "is", "a", 1, None])))
def test_a_value_crosses_the_wire_both_ways(value):
    sent = dump_tagged(value)
    assert repr(json.loads(sent, object_hook=read_result)) == repr(parsed(sent, tagged=True)) == repr(value)


@seeded
@given(TAGS | PLAIN, nested(PLAIN, st.sampled_from(["$", "is"])))
def test_any_tag_is_read_or_refused(tag, content):
    with suppress(Error):
        assert parsed(json.dumps([{"$": tag, "is": content}]), tagged=True) != []


@seeded
@given(
    strung(*'<>[]{},;:"\n\r\t\0 a1\ufeff', "<a>", "</a>", '<field name="x">', "<!--", "<?x", "&b;", '"a":', "n:b"),
    st.sampled_from([None, "csv", "json", "xml"]),
)
@example("\0<a>", "xml")
def test_any_sample_has_columns_or_is_refused(text, format):
    with suppress(Error):
        assert read_sample(text, format).columns


@seeded
@given(st.sampled_from(["triples", "entity-contexts"]), TERMS, TERMS, TERMS, WORDS)
def test_any_frame_gives_whole_lines_or_is_refused(kind, s, p, o, context):
    with suppress(Error):
        frame = parse(FRAMES[kind], {"s": s, "p": p, "o": o, "entity": s, "context": context})
        assert frame.lines().count(b"\n") <= 1


def test_schemathesis(server, tmp_path):
    token = server.new_token("admin", "fuzzing")
    with server.open(token=token) as kb:
        kb.add_ontology(SHIPS)
        state(kb, "a.txt", "Tern:Ferry callsAt Oda:Port")
    options = {
        "header": f"Authorization: Bearer {token}",
        "checks": "not_a_server_error,response_schema_conformance",
        "phases": "fuzzing",
        "max-examples": 3,
        "seed": 1,
        # These would load the reader model.
        "exclude-operation-id-regex": "^(extract|extract_rows|add_text|add|add_examples)$",
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += [f"--{name}={value}" for name, value in options.items()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr
