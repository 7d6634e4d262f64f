import json
import re

import pytest
from scripted_model import ScriptedModel
from table_helpers import PORT, rows, write

from factloom.tables.own_columns import CONFIDENCE, END, LINE, START

TEXT = "Oda has 1,200 berths.\n\nVik has 3000000000 berths.\n\nAsk has 7 berths."


def berths_in(prompt):
    found = re.finditer(r"(\w+) has ([\d,]+) berths\.", prompt)
    return json.dumps(
        {"rows": [{"quote": m[0], "values": {"code": m[1], "berths": m[2]}, "how": "stated"} for m in found]}
    )


@pytest.fixture
def model():
    with ScriptedModel(berths_in) as model:
        yield model


@pytest.fixture
def kb(open_kb, model):
    kb = open_kb(ontology=False, llm_model="scripted", llm_url=model.url, llm_retries=0, chunk_size=30)
    kb.add_schema(PORT)
    return kb


def test_extracted_rows_are_checked_and_cite_their_text(kb, model):
    path = write(kb, "report.txt", TEXT)
    report = kb.add(path, schema="port")
    assert rows(kb, "port") == [("Oda", 1200), ("Ask", 7)]
    assert [(row.line, "outside the range" in row.reason) for row in report.rejected] == [(3, True)]
    view = kb._rows.view()
    line, confidence, start, end = view.execute(
        f"SELECT {LINE}, {CONFIDENCE}, {START}, {END} FROM {view.table('port')}"
    )[1]
    assert (line, confidence > 0.7) == (5, True)
    assert kb.source_text(path)[start:end].startswith("Ask has 7 berths")
    calls = len(model.requests)
    assert (kb.add(path, schema="port").unchanged, len(model.requests)) == ([str(path)], calls)


def test_a_failed_chunk_is_tried_again_alone(kb, model):
    model.reply = lambda prompt: "Sorry." if "Ask has" in prompt else berths_in(prompt)
    report = kb.add_text(TEXT, "a.txt", schema="port")
    assert (report.accepted, [failure.chunk for failure in report.failed]) == (1, [3])
    model.reply, calls = berths_in, len(model.requests)
    assert kb.add_text(TEXT, "a.txt", schema="port").accepted == 2
    assert len(model.requests) == calls + 1


@pytest.mark.parametrize("schema", ["port", PORT | {"name": "other"}])
def test_extract_rows_stores_nothing_and_heeds_no_stored_row(kb, schema):
    kb.add_text("Oda has 5 berths.", schema="port")
    found = kb.extract_rows(TEXT, schema=schema)
    assert [row.values for row in found] == [{"code": "Oda", "berths": 1200}, {"code": "Ask", "berths": 7}]
    assert found[1].source_span.startswith("Ask has 7 berths")
    assert (kb.row_counts(), kb.extract_rows("Nothing here.", schema=schema)) == ({"port": 1}, [])
