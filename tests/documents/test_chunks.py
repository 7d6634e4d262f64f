import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factloom.documents.chunks import split_chunks
from factloom.documents.sentences import readable


def paragraphs(count):
    chance = random.Random(1)
    return [
        " ".join(f"Ferry {n} made {chance.randrange(999)} calls at Oda." for _ in range(chance.randint(1, 9)))
        for n in range(count)
    ]


@pytest.mark.parametrize(
    ("text", "size", "expected"),
    [
        ("", 20, []),
        ("```\ncode\n```", 20, []),
        ("# Only a title", 20, [("Only a title", "Only a title")]),
        ("One is here. Two is here.", 20, [("", "One is here."), ("", "Two is here.")]),
        ("alpha beta gamma delta epsilon", 20, [("", "alpha beta gamma"), ("", "delta epsilon")]),
        ("x" * 25, 20, [("", "x" * 20), ("", "x" * 5)]),
        ("# A\n\nOne is here.\n\n# B\n\nTwo is here.", 25, [("A", "A\n\nOne is here."), ("B", "B\n\nTwo is here.")]),
        ("# A\n\nOne is here.\n\nTwo is here.", 20, [("A", "A\n\nOne is here."), ("A", "Two is here.")]),
        ("Go.\n\n# Fleet\n\nOne is here. So is two.", 25, [("", "Go."), ("Fleet", "One is here. So is two.")]),
    ],
)
def test_where_chunks_break(text, size, expected):
    assert [(chunk.heading, chunk.text) for chunk in split_chunks(text, size)] == expected


def test_a_paragraph_that_fits_is_never_split():
    written = paragraphs(100)
    chunks = split_chunks("\n\n".join(written), 400)
    assert [part for chunk in chunks for part in chunk.text.split("\n\n")] == written


@pytest.mark.parametrize("separator", ["\n\n", " "])
def test_an_early_edit_changes_few_chunks(separator):
    text = separator.join(paragraphs(400))
    before = {replace(chunk, start=0) for chunk in split_chunks(text, 1000)}
    for sentences in range(1, 30, 4):
        edited = "Skua joined the fleet in May. " * sentences + separator + text
        assert len(before - {replace(chunk, start=0) for chunk in split_chunks(edited, 1000)}) <= 3
    assert len(before) < len(text) / 600


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(["Tern sails. ", "long words ", "\n\n", "\n# Head\n", "\n- item ", "**x** ", "y" * 30])),
    st.integers(20, 90),
)
def test_chunks_fit_and_lose_no_prose(parts, size):
    text = "".join(parts)
    plain = readable(text)
    chunks = split_chunks(text, size)
    for chunk in chunks:
        assert chunk.text == plain[chunk.start : chunk.end]
        assert (chunk.sentences[0].start, chunk.sentences[0].paragraph) == (0, 0)
        assert chunk.sentences[-1].end == len(chunk.text) <= size
    for chunk in chunks[:-1]:
        assert chunk.sentences[-1].kind != "heading" or {s.kind for s in chunk.sentences} == {"heading"}
    kept = "".join(chunk.text[s.start : s.end] for chunk in chunks for s in chunk.sentences if s.kind != "heading")
    assert "".join(kept.split()) == "".join(plain.replace("Head", "").split())
