"""Indexes and vectors through additions, removals, failures and other processes."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import factloom
from factloom.models.embedder import open_embedder
from factloom.models.hub import model_files
from factloom.progress import Progress
from factloom.search import indexes, text_index, vector_files
from factloom.search.parts import text_ids


def texts(matches):
    return [match.text for match in matches]


def made_up(count, seed=0):
    chance, syllables = random.Random(seed), [a + b for a in "bdfgklmnprstv" for b in "aeiou"]
    return [
        f"{''.join(chance.choices(syllables, k=4))} {chance.choice(['road', 'quay', 'lane'])}" for _ in range(count)
    ]


def files(kb, *folders):
    return {path for folder in folders for path in (kb.home / folder).rglob("*.safetensors")}


def test_each_distinct_value_is_embedded_once(open_kb, load, embedded):
    kb = open_kb(ontology=False)
    load(kb, ["OAK ST", "ELM ST", "OAK ST"])
    kb.refresh()
    load(kb, ["ASH ST", "OAK ST"], "more")
    kb.find("oak street")
    kb.remove(load(kb, ["FIR ST"], "brief"))
    open_kb(ontology=False).refresh()
    assert [embedded.count(value) for value in ("OAK ST", "ELM ST", "ASH ST")] == [1, 1, 1]


def test_codes_are_embedded_only_where_a_user_asked_for_their_index(kb, load, embedded, notes, tmp_path):
    (tmp_path / "boats.csv").write_text("hull,name\nKX1200,Tern\nKX3400,Gull\n")
    kb.add(tmp_path / "boats.csv")
    load(kb, ["B52"])
    kb.refresh()
    assert texts(kb.find("kx-1200", "boats")) == ["KX1200"]
    assert {"Tern", "B52"} <= set(embedded)
    assert "KX1200" not in embedded
    assert not any(index.unembedded for index in kb.status().indexes)


def test_an_addition_leaves_a_large_index_as_it_is(kb, load):
    load(kb, made_up(200))
    kb.refresh()
    before = files(kb, "indexes", "vectors")
    for number in range(8):
        load(kb, [f"{number} Chestnut St"], f"more{number}")
        assert texts(kb.find(f"{number} chestnut street")) == [f"{number} Chestnut St"]
    after = files(kb, "indexes", "vectors")
    assert before < after
    assert len(after) <= 6


def test_replaced_rows_are_not_found(kb, load):
    load(kb, ["CHESTNUT ST", "WALNUT ST"])
    assert kb.find("chestnut")
    load(kb, ["POPLAR ST", "WALNUT ST"])
    assert kb._similar_values("places", "street", "chestnut st")[:1] != [("CHESTNUT ST", 0.99)]
    assert texts(kb.find("poplar")) == ["POPLAR ST"]


def test_nothing_of_a_removed_source_stays(kb, load):
    load(kb, made_up(50))
    path = load(kb, ["Secretive Mews"], "secret")
    kb.refresh()

    def traces():
        marks = (b"Secretive", text_ids(["Secretive Mews"]).tobytes())
        return [path for path in files(kb, "indexes", "vectors") if any(mark in path.read_bytes() for mark in marks)]

    assert len(traces()) == 2
    kb.remove(path)
    assert traces() == kb.find("Secretive Mews") == []


def test_embedding_goes_on_from_where_it_was_stopped(open_kb, load, embedded, monkeypatch):
    class Interrupting(Progress):
        def advanced(self, source, steps=1):
            if steps == 10:
                raise KeyboardInterrupt

    monkeypatch.setattr(indexes, "BATCH", 10)
    kb, values = open_kb(ontology=False), made_up(35)
    load(kb, values)
    with pytest.raises(KeyboardInterrupt):
        open_kb(ontology=False, progress=Interrupting()).refresh()
    assert len(set(embedded) & set(values)) == 10
    kb.refresh()
    assert sorted(text for text in embedded if text in values) == sorted(values)


def test_a_search_does_not_wait_for_much_embedding(kb, load, notes, monkeypatch):
    monkeypatch.setattr(indexes, "QUICK_CHARACTERS", 100)
    load(kb, [*made_up(20), "physician"])
    assert (texts(kb.find("fysician")), kb.find("doctor")) == (["physician"], [])
    assert [note[:29] for note in notes.notes] == ["21 texts are not embedded yet"]
    kb.refresh()
    assert texts(kb.find("doctor")) == ["physician"]


def test_spelling_serves_when_the_model_fails(open_kb, load, notes, tmp_path):
    kb = open_kb(ontology=False, embedding_model=str(tmp_path), progress=notes)
    load(kb, ["CHESTNUT ST"])
    kb.refresh()
    assert texts(kb.find("Chestnut Street")) == ["CHESTNUT ST"]
    assert [note.endswith("by spelling alone.") for note in notes.notes] == [True]


def test_with_embeddings_off_no_model_runs(open_kb, load, embedded):
    kb = open_kb(ontology=False, search_embeddings=False)
    load(kb, ["CHESTNUT ST"])
    kb.refresh()
    assert (texts(kb.find("Chestnut Street")), embedded) == (["CHESTNUT ST"], [])
    with pytest.raises(factloom.Error, match="search_embeddings"):
        kb.find([1.0] * 384)


def test_models_keep_their_own_vectors(kb, open_kb, load, embedded, tmp_path):
    shutil.copytree(model_files(kb.settings.embedding_model, ["tokenizer.json"]), tmp_path / "copy", symlinks=False,
                    ignore=shutil.ignore_patterns("model.onnx"))  # fmt: skip
    load(kb, ["physician"])
    for settings in 2 * [{}, {"embedding_model": str(tmp_path / "copy"), "cache_dir": tmp_path}]:
        assert texts(open_kb(ontology=False, **settings).find("doctor")) == ["physician"]
    assert embedded.count("physician") == 2


def test_damaged_files_are_made_again(kb, open_kb, load):
    load(kb, ["physician"])
    kb.refresh()
    for path in files(kb, "indexes", "vectors"):
        content = path.read_bytes()
        path.unlink()
        path.write_bytes(content[:-8])
    assert texts(open_kb(ontology=False).find("doctor")) == ["physician"]


def test_searching_during_writes(kb, open_kb, load):
    load(kb, ["CHESTNUT ST"])
    reader = open_kb(ontology=False)

    def write():
        for number in range(3):
            path = load(kb, made_up(20, number), f"more{number}")
            kb.refresh()
            if number % 2:
                kb.remove(path)

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        while not writing.done():
            assert list(pool.map(lambda text: texts(reader.find(text)), 2 * ["chestnut street"])) == 2 * [
                ["CHESTNUT ST"]
            ]
        writing.result()


def test_a_large_index_is_searched_approximately(kb, load, monkeypatch):
    monkeypatch.setattr(vector_files, "MOST_EXACT", 10)
    monkeypatch.setattr(text_index, "MOST_POSTINGS", 100)
    monkeypatch.setattr(text_index, "LARGEST_PART", 400)
    values = made_up(1000)
    load(kb, [(value, "Oda", number) for number, value in enumerate(values)])
    wanted = values[::50]
    for where in (None, {"floors": {"lt": 990}}):
        for sought in ([value[1:] for value in wanted], open_embedder(kb.settings).embed(wanted)):
            assert [texts(found) for found in kb.find_all(sought, where=where, limit=1)] == [[one] for one in wanted]
