import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factloom.documents.sentences import readable, split_sentences

PROSE = [
    "The ferry Tern was built in 1987 and has been operated by Norline Ltd. ever since.",
    "She calls at Oda, Vik and St. Olav Quay, where Captain Ingrid T. Moe Larsen boards her each Monday.",
    "Her sister Gull was sold in 2004.",
]
FRAGMENTS = [*"*_`[]()#|>-•\\\n\r \t.1aZ東。", "```", "\n\n", "- ", "# ", "**", "](", "word ", "End. ", "<br>", "---"]


def words(text):
    plain = readable(text)
    return [" ".join(plain[s.start : s.end].split()) for s in split_sentences(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["He joined A.C. Milan in 1990.", "Norline Ltd. operates it.", "Anna T. Berg left St. Louis."],
        ["It is written in C# and F#.", "Set max_speed to a * b or 2*3*4 knots.", "See items[i] and List<Port>."],
        ["Ms. Holm left Ft. Vik with approx. 900 tons.", "It runs on ASP.NET and Go!/Stop.", "She told the rest."],
        ["東京は首都です。", "大阪は都市です。"],
        ["यह एक जहाज़ है।", "वह बंदरगाह है।"],
        ["أين السفينة؟", "هي في الميناء."],
        ["Tern 😀 sails.", "Gull waits."],
    ],
)
def test_plain_prose_is_split_and_left_as_it_is(sentences):
    text = " ".join(sentences)
    assert readable(text) == text
    assert words(text) == sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Tern** calls at _Oda_ and `Vik` daily.", ["Tern calls at Oda and Vik daily."]),
        ("**The *old* Tern** sank.", ["The old Tern sank."]),
        ("See [Tern](https://example.org/a_(b)) now.", ["See Tern now."]),
        ("Tern sank.[12][13] Gull did not.[^a]", ["Tern sank.", "Gull did not."]),
        ("Tern sank.¹ Gull has 9 m² of sail.", ["Tern sank.", "Gull has 9 m² of sail."]),
        ("![A ferry](tern.png)\n\nTern<br>sails.\n\n[tern]: https://example.org/", ["Tern sails."]),
        ("Before.\n```python\nx = 1. Y = 2\n\n# no heading\n```\nAfter.", ["Before.", "After."]),
        ("```\nA fence left open hides nothing.", ["A fence left open hides nothing."]),
        ("> Tern calls\n> at Oda.", ["Tern calls at Oda."]),
        ("Ports • Oda is big. It is old. • Vik", ["Ports", "Oda is big.", "It is old.", "Vik"]),
        ("Tern calls at Oda\nGull calls at Vik\nSkua is laid up", None),
        ("Tern is operated by Norline Ltd.\nGull is operated by Vestline Ltd.", None),
        ("Name: Tern\r\nPort: Oda", None),
        ("Fleet news\nThe ferry Tern has a new master this year.", None),
        ("Tern is operated by\nNorline.", ["Tern is operated by Norline."]),
        ("Her crew had grown to\n12. They left.", ["Her crew had grown to 12.", "They left."]),
    ],
)
def test_markup_and_lines(text, expected):
    assert words(text) == (expected or text.splitlines())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("width", [40, 52, 60, 72, 80, 120])
def test_hard_wrapped_prose(width, newline):
    assert words(newline.join(textwrap.wrap(" ".join(PROSE), width))) == PROSE


def test_kinds_and_paragraphs():
    text = "# Fleet #\nIt has:\n\n- Tern. She is old.\n2. Gull\n\n"
    text += "Ports\n=====\n\n| a | b |\n|---|---|\n| Oda. Vik | 2 |\n\nEnd."
    assert [(s.paragraph, s.kind, text[s.start : s.end]) for s in split_sentences(text)] == [
        (0, "heading", "Fleet"),
        (1, "prose", "It has:"),
        (1, "item", "Tern."),
        (1, "item", "She is old."),
        (1, "item", "Gull"),
        (2, "heading", "Ports"),
        (3, "row", "a | b"),
        (3, "row", "Oda. Vik | 2"),
        (4, "prose", "End."),
    ]


def test_a_very_long_paragraph_is_split_like_a_short_one():
    assert words(" ".join(PROSE * 100)) == PROSE * 100


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_offsets_always_hold(text):
    plain = readable(text)
    assert len(plain) == len(text)
    assert all(seen == stored or seen in " \n" for seen, stored in zip(plain, text, strict=True))
    end = 0
    for sentence in split_sentences(text):
        assert end <= sentence.start < sentence.end
        assert plain[sentence.start : sentence.end] == plain[sentence.start : sentence.end].strip()
        end = sentence.end


@pytest.mark.parametrize(
    "unit", ["東京は。", "' ", "[", "[a](", "*a ", "_a ", "` ", "<a b=", "> ", " ", "a\n", "```a\n", "#"]
)
def test_repetitive_text_is_split_at_a_size_that_quadratic_time_would_not_finish(unit):
    text = "x " + unit * (200_000 // len(unit))
    assert split_sentences(text)[0].start == 0
