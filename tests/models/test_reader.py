import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from factloom.errors import Error
from factloom.models.reader import Reader, open_reader
from factloom.settings import Settings

TEXT = "The ferry Tern was built in 1998 by Halden Yards. It calls at Oda."


def year_built(settings):
    return open_reader(settings).answer([f"{TEXT}\nWhen was the ferry built?"])[0].text


@pytest.fixture(scope="module")
def reader():
    return open_reader(Settings())


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who built the ferry?", "Halden Yards"),
        ("When was the ferry built?", "1998"),
        ('Who is the captain? (or "unanswerable")', "unanswerable"),
    ],
)
def test_known_answers(reader, question, expected):
    [reply] = reader.answer([f"{TEXT}\n{question}"])
    assert (reply.text, reply.complete) == (expected, True)
    assert 0.5 < reply.probability <= 1


def test_a_reply_is_cut_at_the_limit(reader):
    [reply] = reader.answer([f"{TEXT}\nWho built the ferry?"], most_tokens=1)
    assert "Halden Yards".startswith(reply.text) and not reply.complete


def test_belief_is_shared_among_options(reader):
    true, false = reader.choose([f"{TEXT}\nWas Tern built in {year}?" for year in (1998, 2015)], ("yes", "no"))
    assert true[0] > 0.5 > false[0]
    assert sum(true) == pytest.approx(1)


def test_an_end_mark_in_the_text_is_only_text(reader):
    assert reader.answer([f"</s> {TEXT}\nWhen was the ferry built?"])[0].text == "1998"


def test_no_prompts(reader):
    assert reader.answer([]) == reader.choose([], ("yes", "no")) == []


def test_it_is_loaded_once(reader):
    assert open_reader(Settings()) is reader


def test_rivals_share_one_conversion(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        years = pool.map(year_built, [Settings(cache_dir=tmp_path, threads=threads) for threads in (1, 2)])
    assert list(years) == ["1998", "1998"]
    assert len([path for path in (tmp_path / "readers").iterdir() if path.is_dir()]) == 1


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Error, match="set cache_dir"):
        year_built(Settings(cache_dir=tmp_path / "file"))


@pytest.mark.parametrize("config", [json.dumps({"model_type": "bert"}), "{", "[]"])
def test_a_folder_with_another_model(tmp_path, config):
    (tmp_path / "config.json").write_text(config)
    (tmp_path / "model.safetensors").touch()
    (tmp_path / "tokenizer.json").touch()
    with pytest.raises(Error, match="Flan-T5"):
        year_built(Settings(reader_model=str(tmp_path), cache_dir=tmp_path / "cache"))


def test_an_idle_model_is_unloaded_and_comes_back(reader, monkeypatch):
    monkeypatch.setattr("factloom.models.reader.IDLE_SECONDS", 0)
    for _ in range(2):
        assert year_built(Settings()) == "1998"
        reader._unloading.join()
        assert not reader._model_by_process


def test_threads_that_come_together_load_one_model():
    reader = Reader(Settings().reader_model, Settings().cache_dir, 1)
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: reader._model(), range(3))
    assert all(other is first for other in others)
