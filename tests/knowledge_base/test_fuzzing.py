"""Whatever text a source or a candidate has, it gives a verdict or an Error, and the graph has it unchanged."""

import io
from contextlib import suppress

from helpers import NS
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from factloom import Candidate, Error
from factloom.pipeline.inputs import stream_input

seeded = settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
PIECES = [*"\"'\\<>{}^@#%,;|. \t\r\n\0\x7f\x85\u2028\ufeffé客😀", "Tern", "Oda", "the ", "1", "_:b", "{subject}"]
texts = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=8).map("".join)
broken_texts = texts | texts.map("Tern\ud800".__add__)
values = broken_texts | st.integers() | st.floats() | st.decimals() | st.dates() | st.times() | st.booleans()
candidates = st.builds(
    Candidate,
    broken_texts,
    st.sampled_from(["callsAt", "tonnage", "launched", "note", "rdf:type"]) | broken_texts,
    values,
    st.sampled_from([None, "Ferry"]) | broken_texts,
    quote=st.none() | broken_texts,
)


def test_any_candidates(open_kb):
    kb = open_kb(":note a owl:DatatypeProperty .")

    @seeded
    @given(st.lists(candidates, min_size=1, max_size=4), broken_texts)
    def check(candidates, name):
        text = "\n\n".join(f"{one.subject} has {one.object} today." for one in candidates)
        with suppress(Error):
            report = kb.add_text(text, name, candidates=candidates)
            assert report.accepted + len(report.held) + len(report.rejected) <= len(candidates)
            kb.export(output := io.BytesIO(), "nquads", provenance=True)
            assert len(list(parse(output.getvalue(), RdfFormat.N_QUADS))) >= report.accepted
            kb.review_queue()
            assert kb.remove(report.added[0]) == report.added
        assert kb.sources() == []

    check()


def test_any_literal_comes_back_unchanged(kb):
    @seeded
    @given(texts, st.sampled_from([{}, {"language": "nb-no"}, {"datatype": NamedNode(NS + "code")}]))
    def check(text, kind):
        triple = Triple(NamedNode(NS + "t"), NamedNode(NS + "name"), Literal(text, **kind))
        assert kb.add(io.BytesIO(serialize([triple], format=RdfFormat.N_TRIPLES)), name="a.nt").accepted == 1
        kb.export(output := io.BytesIO(), "ntriples")
        assert [quad.triple for quad in parse(output.getvalue(), RdfFormat.N_TRIPLES)] == [triple]

    check()


@seeded
@given(texts.map(str.encode) | st.binary(max_size=40))
def test_any_stream_is_a_table_or_a_document(tmp_path, data):
    assert stream_input(io.BytesIO(data * 3), None, 1, False, lambda: tmp_path).name.startswith("stream-")
