"""The model is too small to be right, so these tests are of the protocol."""

import re
from pathlib import Path

import pytest
from ollama_server import MODEL, ollama_server

from factloom.documents.chunks import split_chunks
from factloom.errors import ChunkFailed, Error
from factloom.extract.llm.extractor import LanguageModelExtractor
from factloom.models.embedder import open_embedder
from factloom.models.language_model import LanguageModel
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import read_ontology
from factloom.ontology.selection.selecting import Selector
from factloom.settings import Settings

pytestmark = pytest.mark.ollama

SHIPS = build_ontology([read_ontology(Path(__file__).parents[1] / "ships.ttl")])
COLOUR = {
    "type": "object",
    "properties": {"colour": {"type": "string", "enum": ["teal", "ochre"]}},
    "required": ["colour"],
    "additionalProperties": False,
}


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    with ollama_server(tmp_path_factory.mktemp("ollama")) as url:
        yield Settings(llm_model=MODEL, llm_url=url, llm_reply_tokens=200, llm_retries=0, threads=1)


def ask(settings, **changes):
    return LanguageModel(settings.model_copy(update=changes)).ask("Name a colour.", COLOUR, dict)


def test_ollama_follows_the_schema_and_counts_tokens(settings):
    answer = ask(settings)
    assert answer.value["colour"] in ("teal", "ochre")
    assert 10 < answer.tokens < 200


def test_a_reply_that_ollama_cuts_off_fails_the_chunk(settings):
    with pytest.raises(ChunkFailed, match=r"cut off at the token limit: '\{"):
        ask(settings, llm_reply_tokens=2)


def test_an_unknown_model_and_a_wrong_url_are_named(settings):
    with pytest.raises(Error, match=r"FACTLOOM_LLM_MODEL \(absent\)"):
        ask(settings, llm_model="absent")
    with pytest.raises(Error, match="FACTLOOM_LLM_URL, which usually ends in /v1"):
        ask(settings, llm_url=settings.llm_url.removesuffix("/v1"))


def test_extraction_through_ollama_keeps_to_the_selected_terms(settings):
    selector = Selector(SHIPS, open_embedder(settings), settings, pytest.fail)
    [chunk] = split_chunks("The ferry Tern calls at the port of Oda.", 2000)
    try:
        extraction = LanguageModelExtractor(SHIPS, selector, settings).prepare(chunk, []).run()
    except ChunkFailed as failure:
        # Whether so small a model ever stops depends on the processor's rounding.
        assert re.search(r'cut off at the token limit: .\{ ?"things"', str(failure))
        assert failure.tokens > 1000
    else:
        assert extraction.tokens > 500
        for candidate in extraction.candidates:
            assert candidate.predicate in {*SHIPS.properties, "rdf:type"}
            assert {candidate.subject_type, candidate.object_type} <= {*SHIPS.classes, None}
