"""Any text can be read, and what is found in it can be looked for."""

from contextlib import suppress

import pytest
from helpers import SHIPS
from hypothesis import example, given, settings
from hypothesis import strategies as st

from factloom.documents.chunks import split_chunks
from factloom.extract.builtin.kinds import Kinds, embed_words
from factloom.extract.builtin.mentions import as_object, as_subject, with_siblings
from factloom.extract.builtin.passages import read_discourse
from factloom.extract.builtin.patterns import echoes
from factloom.extract.builtin.referents import Referents
from factloom.extract.builtin.slots import Slots
from factloom.extract.builtin.tokens import spell, tokenise
from factloom.facts.evidence.source_text import NoEvidence, SourceText
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import read_ontology

KINDS = Kinds(embed_words)
SLOTS = Slots(build_ontology([read_ontology(SHIPS)]), KINDS)
PIECES = (
    "Tern|Oda|Ada Voss|Norline Ltd.|The|the|a|In|in|at|of|by|and|is|was|has|not|its|she|It|They|who|'s|calls|operated|"
    "launched|home port|ferry|CEO|Founder/CEO|chief|Oslo-based|Kenyan|sprinter|novel|1990|5 May 1998|1,200|"
    '+47 555 0101|,|.|:|;|(|)|"|–|\n|\n\n|\n\n# |\n- '
)
TEXTS = st.lists(st.sampled_from([*PIECES.split("|"), "|"]) | st.text(max_size=2), max_size=30).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(TEXTS)
@example("Tern is old;")
def test_any_text_gives_mentions_that_are_in_their_passages(text):
    for chunk in split_chunks(text, 2000):
        for passage in read_discourse(chunk, ["tern"], Referents(KINDS, bool, SLOTS.phrases)).passages:
            for slot, echo in [(each, found) for each in SLOTS.all for found in echoes(passage, each)]:
                subject = echo.subject and as_subject(passage, *echo.subject, slot.domain)
                for end in filter(None, (subject, as_object(passage, *echo.object, slot))):
                    assert all(each.text in spell(passage.tokens) for each in with_siblings(passage, end, slot.range))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXTS, st.none() | TEXTS)
def test_evidence_lies_within_any_text(text, quote):
    with suppress(NoEvidence):
        found = SourceText(text).support(["Tern"], ["Oda"], quote, predicate="calls at")
        assert 0 <= found.start < found.end <= len(text)


@pytest.mark.parametrize("unit", ["Oda ", "Oda, ", "Oda of ", "(", "a-", "1 ", "+1", "Oda sauce and "])
def test_a_long_sentence_is_tokenised_whole(unit):
    assert spell(tokenise(unit * 3000)) == (unit * 3000).strip()
