"""Adding, replacing and removing sources, with a model behind a real HTTP server."""

import io
from pathlib import Path

import pytest
from helpers import calls_in, column, said, state
from scripted_model import Reply, ScriptedModel

import factloom

pytestmark = pytest.mark.contract("postgres")

THREE_CHUNKS = "Tern calls at Oda.\n\nGull calls at Vik.\n\nSkua calls at Ula."


@pytest.fixture
def model():
    with ScriptedModel(calls_in) as model:
        yield model


@pytest.fixture
def reader(open_kb, model):
    return open_kb(llm_model="scripted", llm_url=model.url, llm_retries=0, chunk_size=20)


@pytest.fixture
def folder(tmp_path):
    for name, text in {"2023/report.txt": "Tern calls at Oda.", "2024/report.txt": "Gull calls at Vik."}.items():
        (tmp_path / "docs" / name).parent.mkdir(parents=True)
        (tmp_path / "docs" / name).write_text(text)
    return tmp_path / "docs"


def test_a_folder_goes_on_past_bad_files(reader, folder):
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 and nothing else")
    (folder / "broken.ttl").write_text("<urn:a> <urn:b> .")
    (folder / "song.mp3").write_bytes(b"ID3")
    report = reader.add(folder, folder / "missing.txt")
    assert sorted(failure.source for failure in report.failed) == [
        str(folder / name) for name in ("broken.pdf", "broken.ttl", "missing.txt")
    ]
    assert (report.accepted, report.tokens) == (2, 200)
    assert ".mp3" in report.notes[0]
    assert said(reader.facts(folder / "2024")) == ["Gull | calls at | Vik"]


def test_an_unchanged_file_costs_nothing(reader, model, folder):
    reader.add(folder)
    report = reader.add(folder)
    assert (len(model.requests), len(report.unchanged), report.added, report.accepted) == (2, 2, [], 2)


def test_a_changed_text_replaces_its_facts_and_pays_only_for_what_changed(reader, model):
    reader.add_text(THREE_CHUNKS, "a.txt")
    reader.add_text(THREE_CHUNKS.replace("Tern calls at Oda", "Auk calls at Aby"), "a.txt")
    assert column(reader, "SELECT ?n { ?s a :Port ; rdfs:label ?n }") == ["Aby", "Ula", "Vik"]
    assert len(model.requests) == 4
    assert [fact.evidence[0].quote for fact in reader.facts(about="skua")] == ["Skua calls at Ula."]


def test_a_new_ontology_or_model_extracts_again(reader, open_kb, model):
    reader.add_text("Tern calls at Oda.", "a.txt")
    open_kb(":visits a owl:ObjectProperty ; rdfs:domain :Ship ; rdfs:range :Port .")
    assert reader.add_text("Tern calls at Oda.", "a.txt").added
    other = open_kb(ontology=False, llm_model="other", llm_url=model.url, chunk_size=20)
    assert other.add_text("Tern calls at Oda.", "a.txt").added
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    "bad", ["I am sorry, I cannot help.", "{}", Reply(content='{"things": [', finish_reason="length")]
)
def test_a_failed_chunk_is_named_and_retried_alone(reader, model, bad):
    model.reply = lambda prompt: bad if "Gull" in prompt else calls_in(prompt)
    report = reader.add_text(THREE_CHUNKS, "a.txt")
    [failure] = report.failed
    assert (report.accepted, failure.chunk, reader.sources()[0].complete) == (2, 2, False)
    assert getattr(bad, "content", bad) in failure.reason
    model.reply = calls_in
    model.requests.clear()
    assert (reader.add_text(THREE_CHUNKS, "a.txt").accepted, len(model.requests)) == (3, 1)


def test_a_failed_replacement_keeps_the_old_facts(reader, model):
    reader.add_text("Auk calls at Aby.", "a.txt")
    model.reply = lambda prompt: "No." if "Gull" in prompt else calls_in(prompt)
    assert reader.add_text(THREE_CHUNKS, "a.txt").failed
    assert said(reader.facts()) == ["Auk | calls at | Aby"]


def test_a_token_cap_stops_the_job_and_the_same_call_goes_on(open_kb, model, tmp_path):
    model.reply = lambda prompt: Reply(content=calls_in(prompt), tokens=2000)
    (tmp_path / "a.txt").write_text(THREE_CHUNKS)
    reader = open_kb(llm_model="scripted", llm_url=model.url, chunk_size=20, llm_concurrency=1)
    first, second = (reader.add(tmp_path / "a.txt", max_tokens=4100) for _ in range(2))
    assert (first.tokens, first.accepted, "cap" in first.failed[0].reason) == (4000, 2, True)
    assert (second.tokens, second.accepted, second.failed) == (2000, 3, [])


def test_a_sample_and_extract_store_nothing(reader, model):
    report = reader.add(io.BytesIO(THREE_CHUNKS.encode()), sample=1)
    assert (said(report.sample), len(model.requests)) == (["Gull | calls at | Vik"], 1)
    assert [(str(fact), fact.status) for fact in reader.extract("Tern calls at Oda.")] == [
        ("Tern | calls at | Oda", "accepted")
    ]
    assert (reader.sources(), reader.facts()) == ([], [])


def test_the_cost_is_told_before_any_is_paid(open_kb, model):
    class Estimates(factloom.Progress):
        def estimated(self, chunks, seconds, tokens):
            seen.append((chunks, seconds > 0, tokens > 0, len(model.requests)))

    seen = []
    open_kb(llm_model="scripted", llm_url=model.url, chunk_size=20, progress=Estimates()).add_text(THREE_CHUNKS)
    assert seen == [(3, True, True, 0)]


def test_sync_follows_moves_and_deletions(reader, model, folder):
    reader.add(folder)
    reader.add_text("Skua calls at Ula.", "elsewhere")
    reader.reject(reader.facts(about="Tern")[0].id)
    (folder / "2023/report.txt").rename(folder / "moved.txt")
    (folder / "2024/report.txt").unlink()
    report = reader.add(folder, sync=True)
    assert report.removed == [str(folder / "2024/report.txt")]
    assert [source.name for source in reader.sources()] == [str(folder / "moved.txt"), "elsewhere"]
    assert (said(reader.facts()), len(model.requests)) == (["Skua | calls at | Ula"], 3)


def test_sync_of_a_folder_that_is_missing_removes_nothing(reader, folder):
    reader.add(folder)
    folder.rename(folder.with_name("unmounted"))
    assert reader.add(folder, sync=True).failed
    assert len(reader.facts()) == 2


def test_a_fact_lives_while_one_source_supports_it(kb):
    state(kb, "a.txt", "Tern callsAt Oda", "Tern callsAt Vik")
    state(kb, "b.txt", "Tern callsAt Oda")
    assert column(kb, "SELECT ?n { ?s :callsAt/rdfs:label ?n }") == ["Oda", "Vik"]
    assert kb.remove("a.txt") == ["a.txt"]
    assert column(kb, "SELECT ?n { ?s :callsAt/rdfs:label ?n }") == ["Oda"]
    assert [evidence.source for fact in kb.facts() for evidence in fact.evidence] == ["b.txt"]
    with pytest.raises(factloom.Error, match=r"no source 'a.txt'"):
        kb.remove("a.txt")


def test_removal_leaves_no_trace_on_disk(reader):
    reader.add_text("Tern calls at Oda.", "kept.txt")
    reader.add_text("Tern calls at Qzxwv.", "secret.txt")
    assert "Qzxwv" in column(reader, "SELECT ?n { ?s rdfs:label ?n }")
    reader.remove("secret.txt")
    for _ in ("before the indexes are built again", "after"):
        files = [path for path in reader.home.rglob("*") if path.is_file()]
        assert [path for path in files if b"zxwv" in path.read_bytes()] == []
        reader.refresh()


def test_a_file_over_the_limit_is_refused(open_kb, model, folder):
    report = open_kb(llm_model="scripted", llm_url=model.url, max_file_mb=0.00001).add(folder)
    assert ["max_file_mb" in failure.reason for failure in report.failed] == [True, True]


def test_input_with_no_end_is_refused_at_the_limit(open_kb, model):
    kb = open_kb(max_file_mb=0.1, llm_model="scripted", llm_url=model.url)
    assert "limit of 0.1 MB" in kb.add("/dev/zero").failed[0].reason
    with Path("/dev/zero").open("rb") as stream, pytest.raises(factloom.Error, match=r"limit of 0\.1 MB"):
        kb.add(stream, name="zero.txt")
    with pytest.raises(factloom.Error, match=r"limit of 0\.1 MB"):
        kb.add_text("a" * 100_001, candidates=[])
