import json

import pytest

from factloom.errors import Error
from factloom.evaluation.gold import Case, read_gold

CASE = json.dumps({"text": "Tern calls at Ålesund.", "triples": [["Tern", "tonnage", 900]]}, ensure_ascii=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ontology.json").touch()
    (tmp_path / "ontology.ttl").touch()
    (tmp_path / "cases.jsonl").write_text(CASE, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_folder_is_read_however_it_was_saved(folder, encoding):
    (folder / "cases.jsonl").write_bytes(f"\r\n{CASE}\r\n".encode(encoding))
    gold = read_gold(folder)
    assert gold.ontology.name == "ontology.ttl"
    assert gold.cases == (Case("2", "Tern calls at Ålesund.", (("Tern", "tonnage", "900"),)),)


def test_aliases_and_recorded_replies(folder):
    case = {"id": 7, "text": "", "triples": [], "entities": [{"name": "Tern", "type": "X", "aliases": ["MS Tern"]}]}
    (folder / "cases.jsonl").write_text(json.dumps(case))
    (folder / "replies-other.jsonl").write_text('{"id": 7, "triples": [["a", "b", "c"]], "response": "b(a, c)"}')
    gold = read_gold(folder)
    assert gold.cases[0].aliases == {"Tern": ("MS Tern",)}
    assert gold.replies == {"other": {"7": (("a", "b", "c"),)}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no cases"),
        (CASE + "\n{", "line 2: Invalid JSON"),
        ('{"triples": []}', "line 1, text: Field required"),
        ('{"text": "", "triples": [["a", "b"]]}', r"line 1, triples\[0\]"),
        ('{"id": "a", "text": "", "triples": []}\n' * 2, "line 2: the id 'a' is used twice"),
    ],
)
def test_a_bad_line_is_named(folder, content, message):
    (folder / "cases.jsonl").write_text(content, encoding="utf-8")
    with pytest.raises(Error, match=message):
        read_gold(folder)


@pytest.mark.parametrize(("pattern", "message"), [("cases.*", "has no cases.jsonl"), ("ontology.*", "has no ontology")])
def test_a_missing_file_is_named(folder, pattern, message):
    for path in folder.glob(pattern):
        path.unlink()
    with pytest.raises(Error, match=message):
        read_gold(folder)


def test_a_file_is_no_folder(folder):
    with pytest.raises(Error, match="is not a folder"):
        read_gold(folder / "cases.jsonl")
