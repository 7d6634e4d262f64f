import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factloom.facts.evidence.source_text import NoEvidence, SourceText
from factloom.namespaces import XSD
from factloom.values.literals import Value


def cited(text, subject, object, **options):
    found = SourceText(text).support([subject], [object] if isinstance(object, str) else object, **options)
    return text[found.start : found.end], found.doubt


def value(lexical, datatype):
    return Value(lexical, XSD + datatype)


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("tern", "TERN's crew is here."), ("Tern", "Two Terns are here."), ("ferry", "Two ferries are here."),
        ("The Tern", "A new Tern is here."), ("Norline Ltd.", "Norline  Ltd is here."), ("USA", "The U.S.A. is here."),
        ("Tern_Express", "The harbour is home to the old **Tern**\nExpress, which is here."),
        ("O'Hara", "O’Hara is here."), ("C++", "C++ is here."),
        ("J. R. Berg", "J.R. Berg is here."), ("Berg & Co", "Berg and Co is here."), ("Straße", "STRASSE is here."),
        ("Malmö", unicodedata.normalize("NFD", "Malmö is here.")), ("Fjord fish", "Ｆｊｏｒｄ ﬁsh is here."),
        ("Norline", "Nor\u00adline is here."), ("Norline", "The firm Nor-\nline is here."),
        ("long-haul", "The old long-\nhaul ship is here."), ("Ahoy! Ahoy Again", "Ahoy! Ahoy Again is here."),
        ("上海", "燕鸥号停靠上海港。"), ("東京", "船は東京に着く。"), ("กรุงเทพ", "เรือไปกรุงเทพทุกวัน"),
        ("부산", "배는 부산에서는 쉰다."), ("부산", unicodedata.normalize("NFD", "배는 부산에 간다.")),
        ("दिल्ली", "वह दिल्ली में है।"), ("القاهرة", "السفينة بالقاهرة."), ("Москва", "Судно стоит в Москве."),
    ],
)  # fmt: skip
def test_a_name_is_found_with_its_offsets(name, sentence):
    assert cited(f"İß ﬁrst 𝒜.\r\n\r\n{sentence}\n\nLast.", name, None) == (sentence, None)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Tern", "Eastern ports."), ("C", "C++ and C# are used."), ("C++", "C is used."), ("Tern 1", "Tern 12 sails."),
        ("Tern 1", "Tern 1.5 sails."), ("Jam", "James sails."), ("Oda Vik", "It calls at Oda. Vik is next."),
        ("कम", "कमी है।"), ("インド", "インドネシアに着く。"), ("부산", "부산대학교에 간다."),
        ("Tern", ""), ("", "Tern."),
    ],
)  # fmt: skip
def test_part_of_a_word_is_not_the_name(name, text):
    with pytest.raises(NoEvidence, match="is not in the text"):
        cited(text, name, None)


@pytest.mark.parametrize(
    ("written", "is_the_company"),
    [("Norline", True), ("Norline Corp", True), ("Norline AB", False), ("Norline Asia", False), ("New Norline", False)],
)
def test_a_company_that_was_named_in_full_is_found_without_its_legal_form(written, is_the_company):
    text = f"Norline Corporation is old.\n\nGull is new.\n\nTern was sold by {written} today."
    assert (cited(text, "Norline Corporation", "Tern")[1] is None) == is_the_company


def test_any_name_will_do_and_the_missing_one_is_named():
    text = SourceText("Tern calls at Oda.")
    assert text.support(["MV Tern II", "Tern"], ["Oda"]).doubt is None
    with pytest.raises(NoEvidence, match=r'^"Gull" is not in the text$'):
        text.support(["Gull"], ["Oda"])


@pytest.mark.parametrize(
    ("written", "lexical", "datatype", "wrong"),
    [
        ("1,200 tons", "1200", "integer", "200"), ("900", "900", "int", "90"), ("1.200 t", "1200", "integer", "12"),
        ("1.200 t", "1.2", "decimal", "1200"), ("$3.5 million", "3.5E6", "double", "3.5E0"),
        ("0.1 m", "1.0E-1", "float", "1.0E0"), ("−5", "-5", "integer", "5"), ("twelve", "12", "integer", "2"),
        ("5 March 2023", "2023-03-05", "date", "2023-05-03"), ("5 March 2023", "2023", "gYear", "2024"),
        ("2:30 pm", "14:30:00", "time", "02:30:00"), ("90 minutes", "PT1H30M", "duration", "PT1H"),
        ("5 March 2023 at 9:00", "2023-03-05T09:00:00", "dateTime", "2023-03-05T10:00:00"),
        ("Dark Red", "dark red", "string", "ark"),
    ],
)  # fmt: skip
def test_a_value_is_found_by_its_meaning(written, lexical, datatype, wrong):
    text = f"Tern is listed with {written} today."
    assert cited(text, "Tern", value(lexical, datatype)) == (text, None)
    with pytest.raises(NoEvidence):
        cited(text, "Tern", value(wrong, datatype))


@pytest.mark.parametrize(
    ("text", "subject", "object", "reason"),
    [
        ("Tern sailed on 01/02/2024.", "Tern", value("2024-02-01", "date"), "can be read as two dates"),
        ("Tern sailed on 5 May 2024.", "Tern", value("2024-05-05T00:00:00", "dateTime"), "not this time of day"),
        ("Tern weighs over 900 tons.", "Tern", value("900", "integer"), "only a bound"),
        ("Tern does not weigh 900 tons.", "Tern", value("900", "integer"), "negates"),
        ("Tern 12 calls at Oda.", "Tern 12", value("12", "integer"), '"12" is there only as part of "Tern 12"'),
        ("Oda Express sails.", "Oda Express", "Oda", "only as part of"),
    ],
)
def test_a_doubtful_value(text, subject, object, reason):
    assert reason in cited(text, subject, object)[1]


@pytest.mark.parametrize(
    ("text", "truth", "quote", "supported"),
    [
        ("Tern is electric.", "true", None, True), ("Tern is not electric.", "true", None, False),
        ("Tern is not electric.", "false", None, True), ("Tern is electric.", "false", None, False),
        ("Tern may be electric.", "true", None, False), ("Tern is a ferry. It is electric.", "true", None, True),
        ("Tern runs on batteries.", "true", "runs on batteries", True), ("Tern burns oil.", "false", "burns oil", True),
        ("# Tern\n\nElectric: no", "true", None, False), ("# Tern\n\nElectric: no", "false", None, True),
    ],
)  # fmt: skip
def test_a_boolean(text, truth, quote, supported):
    _, doubt = cited(text, "Tern", value(truth, "boolean"), quote=quote, predicate="is electric")
    assert (doubt is None) is supported


def test_a_boolean_needs_a_quote_or_the_predicate():
    with pytest.raises(NoEvidence):
        cited("Tern sails.", "Tern", value("true", "boolean"), predicate="is electric")


@pytest.mark.parametrize(
    "text",
    [
        "Tern is a ferry. It calls at Vik.",
        "Tern is a ferry. It is old. In summer, it calls at Vik.",
        "Tern is a ferry. Built in 1990, it calls at Vik.",
        "Tern is a ferry. Passengers board it at Vik.",
        "Tern is a ferry.\n\nThe ship calls at Vik.",
        "Tern is a ferry. Gull is a tug. The ferry calls at Vik.",
        "Tern is a ferry. Vik is its home port.",
        "Vik is a port. Tern calls at it.",
        "Vik is a port. Tern serves the port.",
        "Tern\n====\n\nThe ferry calls at Vik.",
        "Tern\n====\n\n- Home port: Vik",
        "Tern calls at:\n\n- Oda\n- Vik",
        "Tern is a ferry. It calls at:\n- Oda\n- Vik",
        "Norline operates Tern. It calls at Vik.",
        "Norline bought the ferry Tern from Sydline. The ferry calls at Vik.",
        "Vik lies in the north. Tern calls at the town.",
        "Tern and Gull call at Vik.",
        "Tern calls at Oda, Sund, and Vik.",
        "Tern calls at Oda, and Vik is its home port.",
        "Tern calls at Oda, and Gull calls at Oda and Vik too.",
        "Tern ist eine Fähre. Sie fährt nach Vik.",
    ],
)
def test_support_reaches_back_to_the_name(text):
    assert cited(text, "Tern", "Vik", predicate="calls at") == (text, None)


@pytest.mark.parametrize(
    "text",
    [
        "Tern calls at Oda. Gull calls at Vik.",
        "Tern calls at Oda. In summer, Gull takes its cars to Vik.",
        "Tern calls at Oda. The tug Gull calls at Vik.",
        "Tern calls at Oda. The Gull calls at Vik.",
        "Tern calls at Oda. The other ferry calls at Vik.",
        "Tern calls at Oda. Gull is a tug. It calls at Vik.",
        "Tern calls at Oda. Vik is a port.",
        "Gull passed Tern near Oda. It calls at Vik.",
        "Gull replaced Tern. It is new. It calls at Vik.",
        "Tern calls at Oda. It is cold in Vik.",
        "Tern calls at Oda. Vik has its own ferry.",
        "Tern calls at Oda, and Gull calls at Vik.",
        "Tern calls at Oda and Gull calls at Vik.",
        "Tern calls at Oda; Gull serves Vik.",
        "Tern calls at Oda while Gull serves Vik.",
        "Gull calls at Vik, and Tern calls at Oda.",
        "Tern is a ferry. It does not call at Vik.",
        "Tern is a ferry. It calls at Oda, and Gull calls at Vik.",
        "Tern is a ferry.\n\nSnow fell.\n\nIce formed.\n\nIt calls at Vik.",
        "Tern does not call at:\n- Oda\n- Vik",
        "Tern may call at these ports:\n- Vik",
        "# Tern\n\n- Gull calls at Vik",
        "# Tern\n\nGull calls at:\n- Vik",
        "# Tern\n\nA ferry.\n\n# Gull\n\nIt calls at Vik.",
        "| Ship | Port |\n|---|---|\n| Tern | Oda |\n| Gull | Vik |",
        "Ships:\n- Tern\n- Gull, which has its berth at Vik",
    ],
)
def test_names_that_the_text_does_not_link_are_doubtful(text):
    assert cited(text, "Tern", "Vik", predicate="calls at")[1]


@pytest.mark.parametrize(
    ("subject", "later", "supported"),
    [("Anna Berg", "Berg", True), ("Anna Berg", "Nils Berg", False), ("Tern 1", "Tern 2", False)],
)
def test_part_of_a_name_refers_back(subject, later, supported):
    _, doubt = cited(f"{subject} is well known. {later} came from Vik.", subject, "Vik")
    assert (doubt is None) is supported


def test_a_place_is_not_she():
    text = "Anna Berg was born in Oda. She moved to Vik."
    assert cited(text, "Anna Berg", "Vik")[1] is None
    assert cited(text, "Oda", "Vik")[1]


def test_a_span_does_not_reach_far_back():
    text = "# Tern\n\n" + "It is very old indeed. " * 40 + "It calls at Vik."
    assert cited(text, "Tern", "Vik") == ("It calls at Vik.", None)


THREE = "Tern passed Oda. Tern may call at Oda. Tern “calls” at Oda each day."


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({}, "Tern passed Oda."),
        ({"predicate": "calls at"}, "Tern “calls” at Oda each day."),
        ({"quote": "may call"}, "Tern may call at Oda."),
        ({"quote": 'tern  "calls" … each day'}, "Tern “calls” at Oda each day."),
        ({"window": (17, 38)}, "Tern may call at Oda."),
    ],
)
def test_which_sentence_is_preferred(options, sentence):
    assert cited(THREE, "Tern", "Oda", **options)[0] == sentence


def test_a_denial_outweighs_a_sentence_about_something_else():
    assert "negates" in cited("Tern passed Oda. Tern never calls at Oda.", "Tern", "Oda", predicate="calls at")[1]


def test_an_invented_quote():
    assert "is not in the text" in cited("Tern calls at Oda.", "Tern", "Oda", quote="Tern loves Oda")[1]
    with pytest.raises(NoEvidence, match="the quote"):
        cited("Tern is a ferry. It calls at Oda.", "Tern", "Oda", quote="Tern calls at Oda")


def test_a_type_is_doubted_only_when_the_class_is_denied():
    assert cited("Tern is not a ferry.", "Tern", None, predicate="Ferry")[1]
    assert cited("The ferry Tern does not call at Oda.", "Tern", None, predicate="Ferry")[1] is None


WORDS = "Tern Oda it It the The not no may if and but is that calls 5 不 않 e\u0301 . , ; ( ) ? ! | # - : ...".split()  # noqa: SIM905


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([*WORDS, "\n", "\n\n"]), max_size=16), st.randoms(use_true_random=False))
def test_any_text_with_both_names_gives_a_span_with_one_of_them(words, random):
    for name in ("Tern", "Oda"):
        words.insert(random.randint(0, len(words)), name)
    span, _ = cited(" ".join(words), "Tern", "Oda", predicate="calls at")
    assert "Oda" in span or "Tern" in span


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("# Norline\n\n| | |\n|---|---|\n| Headquarters | Oda |", True),
        ("| Norline |\n| A picture of Norline near Oda |\n| Location | Oda |", True),
        ("# Norline\n\n| | |\n|---|---|\n| Sudline | Oda |", False),
    ],
)
def test_a_row_under_a_title_may_word_the_property_otherwise(text, linked):
    passage, doubt = cited(text, "Norline", "Oda", predicate="location", quote=text.splitlines()[-1])
    assert (passage.rstrip(" |").endswith("| Oda") and doubt is None) is linked
