import pytest
from fleet import open_graph, shown
from helpers import NS

import factloom
from factloom.questions import stored_names

SHOPS = """name,street,country,code,trade
Anna's Bakery,CHESTNUT ST,France,ARE,bakery
Holt & Sons,WALNUT AVE,Norway,IN,dairy
The Lantern,CHESTNUT HILL RD,United States,CAR,show
Marigold,OAK ST,Italy,AB-123,bakery
"""
MORE = """
:callSign a owl:DatatypeProperty ; rdfs:label "call sign" ; rdfs:domain :Ship ; rdfs:range xsd:string .
:s1 :callSign "LAXY" . :s2 :callSign "McGull"@en .
:n1 a :Ship ; rdfs:label "Northern Star" ; :operatedBy :c1 ; :tonnage 10 .
:n2 a :Ship ; rdfs:label "Northern Light" ; :operatedBy :c2 ; :tonnage 20 .
:v1 a :Ship ; rdfs:label "Vega" ; :tonnage 1 . :v2 a :Ship ; rdfs:label "Vega" ; :tonnage 2 .
"""


def open_shops(folder, **schema):
    kb = factloom.open(folder / "kb", search_embeddings=False)
    fields = [{"name": name, "type": "text"} for name in SHOPS.partition("\n")[0].split(",")]
    kb.add_schema({"name": "shop", "fields": fields, **schema})
    (folder / "shops.csv").write_text(SHOPS)
    kb.add(folder / "shops.csv", schema="shop")
    return kb


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    with open_shops(tmp_path_factory.mktemp("shops"), fuzzy_indexes=[["name"]]) as kb:
        yield kb


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with open_graph(tmp_path_factory.mktemp("graph"), MORE) as kb:
        yield kb


def linked(kb, question):
    (target,) = kb._targets()
    return {(question[name.start : name.end], name.iri or name.value) for name in kb._link(question, target)}


@pytest.mark.parametrize(
    ("question", "said", "stored"),
    [
        ("Which shops are on chestnut street?", "chestnut street", "CHESTNUT ST"),
        ("Which shops are on walnut ave?", "walnut ave", "WALNUT AVE"),
        ("Where is Anna's Bakery?", "Anna's Bakery", "Anna's Bakery"),
        ("Where is holt and sons?", "holt and sons", "Holt & Sons"),
        ("Where is the Lantern?", "Lantern", "The Lantern"),
        ("Where is Marigodl?", "Marigodl", "Marigold"),
        ("Who has the code 'in'?", "'in'", "IN"),
        ("Who has the code AB123?", "AB123", "AB-123"),
        ("List the dairies.", "dairies", "dairy"),
        ("List the French shops.", "French", "France"),
        ("List the Italian shops.", "Italian", "Italy"),
        ("List the US shops.", "US", "United States"),
    ],
)
def test_links_a_name_to_what_is_stored(shops, question, said, stored):
    assert (said, stored) in linked(shops, question)


@pytest.mark.parametrize(
    "question",
    [
        "Show which shops are in a street.",
        "Which shop sells a car?",
        "Which shops are on a hill?",
        "Who has the code AB-124?",
        "Which shops are in Franz?",
    ],
)
def test_links_no_ordinary_word_and_guesses_no_code(shops, question):
    assert linked(shops, question) == set()


def test_searches_a_column_that_is_too_large_to_keep(tmp_path, monkeypatch):
    monkeypatch.setattr(stored_names, "MOST_KEPT", 2)
    with open_shops(tmp_path, fuzzy_indexes=[["street"]]) as kb:
        assert shown(kb.ask("What is the country of marigold?")) == "Italy"
        assert shown(kb.ask("Which shops are on chestnut street?")) == "Anna's Bakery"


def test_links_what_was_added_since_the_last_question(tmp_path):
    with open_shops(tmp_path) as kb:
        assert linked(kb, "Which shops are in Peru?") == set()
        (tmp_path / "more.csv").write_text("name,street,country,code,trade\nInti,SOL ST,Peru,PE,dairy\n")
        kb.add(tmp_path / "more.csv", schema="shop")
        assert shown(kb.ask("Which shops are in Peru?")) == "Inti"


@pytest.mark.parametrize(
    ("question", "said", "stored"),
    [
        ("Which ships call at vik?", "vik", f"{NS}p2"),
        ("Which ships does Fjord operate?", "Fjord", f"{NS}c2"),
        ("Which ship has the call sign laxy?", "laxy", "LAXY"),
        ("Which ship has the call sign mcgull?", "mcgull", "McGull"),
    ],
)
def test_links_entities_and_literals(graph, question, said, stored):
    assert linked(graph, question) == {(said, stored)}


@pytest.mark.parametrize(("name", "iris"), [("Vega", ("v1", "v2")), ("Northern", ("n1", "n2"))])
def test_says_which_things_a_name_may_mean(graph, name, iris):
    answer = graph.ask(f"What is the tonnage of {name}?")
    assert not answer.answered
    assert all(NS + iri in answer.text for iri in iris)


def test_a_second_name_tells_namesakes_apart(graph):
    assert shown(graph.ask("What is the tonnage of the Northern operated by Norline?")) == "10"
