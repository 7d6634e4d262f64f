import csv
import io
import json

import pytest
from typer.testing import CliRunner

from factloom import Error
from factloom.cli.main import app
from factloom.models.embedder import open_embedder

pytestmark = pytest.mark.contract("qdrant")

ROWS = [("CHESTNUT ST", "Oda", 2), ("WALNUT ST", "Oda", 3), ("CHESTNUT ST", "Vik", 9), ("CHESTNUT AVE", "Vik", 1)]


def texts(matches):
    return [match.text for match in matches]


def test_a_match_has_every_row_with_its_value(kb, load):
    load(kb, ROWS)
    match = kb.find("Chestnut Street")[0]
    assert (match.schema, match.index_name, match.index_value) == ("places", "street", ["CHESTNUT ST"])
    assert match.rows == [
        {"street": "CHESTNUT ST", "city": "Oda", "floors": 2},
        {"street": "CHESTNUT ST", "city": "Vik", "floors": 9},
    ]
    assert 0 < match.score < 1 == kb.find("CHESTNUT ST")[0].score
    assert not match.truncated


def test_rows_are_capped_and_say_so(open_kb, load):
    kb = open_kb(ontology=False, search_rows=1)
    load(kb, ROWS)
    assert [(len(match.rows), match.truncated) for match in kb.find("chestnut st", limit=2)] == [(1, True), (1, False)]


def test_a_composite_index_finds_whole_rows(kb, load):
    load(kb, [*ROWS, ("ELM ST", None, 4)], fuzzy_indexes=[["street", "city", "floors"]])
    match = kb.find("chestnut street vik", index="street, floors,city")[0]
    assert (match.index_name, match.index_value) == ("city,floors,street", ["Vik", "9", "CHESTNUT ST"])
    assert (match.text, [row["floors"] for row in match.rows]) == ("Vik 9 CHESTNUT ST", [9])
    match = kb.find("elm street", index="city,floors,street")[0]
    assert (match.index_value, match.rows) == (["", "4", "ELM ST"], [{"street": "ELM ST", "city": None, "floors": 4}])


def test_a_filter_applies_before_the_limit(kb, load):
    load(kb, [*((f"CHESTNUT ST {number}", "Oda", 1) for number in range(300)), ("OLD CHESTNUT WAY", "Vik", 1), *ROWS])
    assert texts(kb.find("chestnut st", where={"city": {"eq": "Vik"}, "floors": {"lt": 5}}, limit=2)) == [
        "CHESTNUT AVE",
        "OLD CHESTNUT WAY",
    ]
    assert [row["floors"] for row in kb.find("chestnut st", "places", where={"floors": {"gt": 5}})[0].rows] == [9]
    assert kb.find("chestnut st", where={"city": {"eq": "' OR true --?"}}) == []


def test_one_schema_or_all(kb, load):
    load(kb, ROWS)
    load(kb, ["Chestnut St"], "depots", name="depots")
    assert {match.schema for match in kb.find("chestnut st")} == {"places", "depots"}
    assert {match.schema for match in kb.find("chestnut st", "depots")} == {"depots"}
    with pytest.raises(Error, match="Name that schema"):
        kb.find("chestnut", where={"floors": {"gt": 1}})


def test_by_vector_and_in_batches(kb, load):
    load(kb, ROWS)
    (vector,) = open_embedder(kb.settings).embed(["walnut street"])
    batch = ["chestnut avenue", vector, (3 * vector).tolist(), "zebra"]
    found = kb.find_all(batch, limit=1)
    assert list(map(texts, found)) == [["CHESTNUT AVE"], ["WALNUT ST"], ["WALNUT ST"], []]
    assert found == [kb.find(text, limit=1) for text in batch]


def test_old_rows_are_found_through_a_new_index(kb, load):
    load(kb, ROWS)
    assert kb.find("vik") == []
    kb.add_schema({"name": "places", "fields": [{"name": "street"}, {"name": "city", "indexed": True}]})
    assert [len(match.rows) for match in kb.find("vik")] == [2]
    assert kb.find("chestnut") == []


def test_any_field_has_similar_values(kb, load):
    load(kb, ROWS)
    assert [value for value, _ in kb._similar_values("places", "city", "Odda")] == ["Oda"]
    assert texts(kb.find("chestnut", where={"city": {"similar": "odda"}})) == ["CHESTNUT ST"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"schema": "plases"}, "Did you mean 'places'"),
        ({"index": "stret"}, "Did you mean 'street'"),
        ({"schema": "places", "index": "city"}, "It has: street.*fuzzy_indexes"),
        ({"where": {"height": {"eq": 1}}}, "height"),
        ({"limit": 0}, "from 1 to"),
        ({"text": [0.5, 0.5]}, "has 2 numbers.* gives 384"),
        ({"text": [float("nan")] * 384}, "finite"),
        ({"text": ["a", "b"]}, "list of numbers"),
        ({"text": None}, "list of numbers"),
    ],
)
def test_a_mistake_is_explained(kb, load, arguments, message):
    load(kb, ROWS)
    with pytest.raises(Error, match=message):
        kb.find(**{"text": "chestnut"} | arguments)


def test_the_command(kb, load):
    load(kb, ROWS)

    def run(*arguments):
        return CliRunner().invoke(app, ["--home", str(kb.home), "find", *arguments])

    assert "street: CHESTNUT ST, city: Vik, floors: 9" in run("Chestnut Street").stdout
    (match,) = json.loads(run("chestnut st", "--where", '{"city": {"eq": "Oda"}}', "--limit", "1", "--json").stdout)
    assert match["rows"] == [{"street": "CHESTNUT ST", "city": "Oda", "floors": 2}]
    lines = csv.DictReader(io.StringIO(run("chestnut st", "--limit", "1", "--csv").stdout))
    assert [(line["_match"], line["city"]) for line in lines] == [("CHESTNUT ST", "Oda"), ("CHESTNUT ST", "Vik")]
    assert "Nothing is near 'zebra'" in run("zebra").stderr
    assert run("chestnut", "--where", "city=Oda").exit_code == 2


def test_one_text_is_not_embedded_letter_by_letter(open_kb):
    with pytest.raises(Error, match="takes a list of texts"):
        open_kb(ontology=False).embed("Oda")
