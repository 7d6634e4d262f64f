"""Examples from files and from review, and what both extractors make of them."""

import json
import re
import shutil

import pytest
from helpers import NS, SHIPS, calls_in, run, said, state
from scripted_model import ScriptedModel

import factloom
from factloom.evaluation.folders import evaluate_folders
from factloom.settings import Settings

HOMES = "Gull:Vik Skua:Ula Auk:Aby Puffin:Bru Petrel:Sund Fulmar:Nes Eider:Moss Gannet:Kvam"
VOYAGES = [
    line
    for ship, port in (pair.split(":") for pair in HOMES.split())
    for line in (
        {"text": f"{ship} winters in {port}.", "triples": [[ship, "home port", port]]},
        {"text": f"{ship} was painted in {port}.", "triples": []},
    )
]


def write(path, lines, encoding="utf-8"):
    path.write_text("\r\n".join(map(json.dumps, lines)), encoding=encoding)
    return path


@pytest.fixture
def model():
    with ScriptedModel(lambda prompt: calls_in(prompt.rpartition("<text-")[2])) as model:
        yield model


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_loaded_replaced_and_removed(kb, tmp_path, encoding):
    kb.add_examples(write(tmp_path / "a.jsonl", VOYAGES))
    line = {"text": "Sea Tern weighs 9 tons.", "triples": [["Sea_Tern", "tonnage", 9], ["Sea_Tern", "colour", "red"]]}
    loaded = kb.add_examples(write(tmp_path / "a.jsonl", [line], encoding))
    assert (loaded.texts, loaded.facts, '"colour" is not a property' in loaded.notes[0]) == (1, 1, True)
    assert [example.triples for example in kb.examples()] == [(("Sea Tern", NS + "tonnage", "9"),)]
    with pytest.raises(factloom.Error, match=r"Did you mean 'a\.jsonl'"):
        kb.remove_examples("a.json")
    kb.remove_examples("a.jsonl")
    assert kb.examples() == []


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "has no examples"),
        ([{"text": "x"}], "line 1, triples"),
        ([{"text": "x", "triples": [["a", "b", "c"]]}], "not a property"),
    ],
)
def test_a_bad_file_is_explained(kb, tmp_path, lines, message):
    with pytest.raises(factloom.Error, match=message):
        kb.add_examples(write(tmp_path / "a.jsonl", lines))


def test_the_model_sees_the_most_similar_examples_as_data(open_kb, model, tmp_path):
    kb = open_kb(llm_model="scripted", llm_url=model.url)
    kb.add_text("Eider calls at Oda, then winters.", "a.txt")
    kb.add_examples(write(tmp_path / "a.jsonl", VOYAGES))
    assert kb.add_text("Eider calls at Oda, then winters.", "a.txt").added == ["a.txt"]
    shown = re.search(r"<(examples-\w+)>\n(.*)\n</\1>", model.requests[-1].prompt, re.DOTALL)[2].splitlines()
    assert shown[:2] == ["Text: Eider winters in Moss.", 'Facts: [{"s": "Eider", "p": "homePort", "o": "Moss"}]']
    assert len(shown) == 6


def test_a_decision_teaches_costs_no_extraction_and_goes_with_its_source(open_kb, model):
    kb = open_kb(llm_model="scripted", llm_url=model.url, chunk_size=20)
    kb.add_text("Gull calls at Vik.", "b.txt")
    kb.accept(state(kb, "a.txt", "Skua callsAt Ula", confidence=0.5).held[0].id)
    assert [(one.origin, one.triples) for one in kb.examples()] == [("a.txt", (("Skua", NS + "callsAt", "Ula"),))]
    assert kb.add_text("Gull calls at Vik.", "b.txt").unchanged == ["b.txt"]
    kb.add_text("Gull calls at Vik.\n\nAuk calls at Ula.", "b.txt")
    assert ["Skua has" in request.prompt for request in model.requests] == [False, True]
    kb.remove("a.txt")
    kb.extract("Eider calls at Ula.")
    assert (kb.examples(), "Skua" in model.requests[-1].prompt) == ([], False)


def test_the_built_in_extractor_learns_a_wording(tmp_path):
    shutil.copy(SHIPS, tmp_path / "ontology.ttl")
    write(tmp_path / "train.jsonl", VOYAGES)
    write(tmp_path / "cases.jsonl", [{"text": "Sterna winters in Oda.", "triples": [["Sterna", "home port", "Oda"]]}])
    before, after = (
        evaluate_folders([tmp_path], [], Settings(threads=1), None, factloom.Progress(), examples)[0]
        for examples in (False, True)
    )
    assert (before.accepted_recall, after.accepted_recall, after.accepted_precision) == (0, 1, 1)


def test_the_built_in_extractor_learns_from_review(kb):
    for line in VOYAGES[::2]:
        ship, *_, port = line["text"].rstrip(".").split()
        guess = factloom.Candidate(ship, "homePort", port, confidence=0.5)
        [held] = kb.add_text(line["text"], line["text"], candidates=[guess]).held
        kb.accept(held.id)
    found = kb.extract("Sterna winters in Oda.")
    assert said(fact for fact in found if fact.status == "accepted") == ["Sterna | home port | Oda"]


def test_without_an_embedder_the_built_in_extractor_goes_by_words(kb, tmp_path):
    (tmp_path / "empty").mkdir()
    text = "Tern calls at Oda and Vik. She is operated by Norline."
    done = run(tmp_path, "--home", "kb", "--set", f"embedding_model={tmp_path / 'empty'}", "add", "-", input=text)
    assert ("by their words alone" in done.stderr, len(kb.facts())) == (True, 3)
