import pytest
from helpers import NS, TURTLE, state

import factloom

pytestmark = pytest.mark.contract("qdrant", "postgres")

GLOSSARY = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:Q7 a owl:Class ; rdfs:subClassOf :Ship ; rdfs:label "Tug" ; skos:altLabel "Towboat" ;
    rdfs:comment "Pushes barges into their berths." .
"""


def labels(matches):
    return [match.rows[0]["label"] for match in matches]


@pytest.fixture
def kb(open_kb):
    kb = open_kb(GLOSSARY)
    state(kb, "a.txt", "Arctic_Tern:Ferry callsAt Oda:Port", "Arctic_Tern:Ferry callsAt Vikhavn:Port")
    state(kb, "b.txt", "Gull:Ship callsAt Oda:Port")
    return kb


def test_an_entity_comes_with_its_context(kb):
    match = kb.find("artic tern")[0]
    iri = kb.facts("a.txt")[0].subject.iri
    assert (match.schema, match.index_name, match.index_value, match.text) == (None, "entity", [iri], "Arctic Tern")
    sentences = ["Arctic Tern has callsAt Oda today.", "Arctic Tern has callsAt Vikhavn today."]
    assert match.rows == [{"iri": iri, "label": "Arctic Tern", "types": ["Ferry"], "sentences": sentences}]


@pytest.mark.parametrize(
    ("text", "index", "first"),
    [
        ("Glul", "entity", "Gull"),
        ("ferry", "entity", "Arctic Tern"),
        ("towboat", "term", "Tug"),
        ("pushes barges", "term", "Tug"),
        ("vessel that moves barges to a dock", "term", "Tug"),
    ],
)
def test_found_by_name_synonym_type_or_sentence(kb, text, index, first):
    assert labels(kb.find(text, index=index))[0] == first


def test_a_term_is_listed_once_with_its_parents(kb):
    (match,) = [match for match in kb.find("Tug") if match.index_value == [NS + "Q7"]]
    assert (match.index_name, match.score, match.rows[0]["types"]) == ("term", 1, ["Ship"])


def test_a_name_comes_before_the_sentences_that_hold_it(kb):
    assert labels(kb.find("Vikhavn"))[0] == "Vikhavn"


def test_loaded_individuals_are_found_by_synonym_and_description(kb, tmp_path):
    path = tmp_path / "ports.ttl"
    path.write_text(TURTLE + ':P1 a :Port ; rdfs:label "Bergen", "Bjørgvin"@no ; rdfs:comment "A rainy fish market." .')
    kb.add(path)
    for text in ("bjorgvin", "rainy market"):
        assert kb.find(text)[0].index_value == [NS + "P1"]


def test_the_index_follows_every_change(kb):
    assert kb.find("Vikhavn")
    state(kb, "a.txt", "Arctic_Tern:Ferry callsAt Lysefjord:Port")
    assert kb.find("Vikhavn") == []
    assert labels(kb.find("lysefiord"))[0] == "Lysefjord"
    assert kb.find("Oda")[0].rows[0]["sentences"] == ["Gull has callsAt Oda today."]
    kb.remove("b.txt")
    assert kb.find("Gull") == kb.find("Oda") == []


def test_what_only_a_held_fact_names_is_found_once_that_is_accepted(kb):
    (held,) = state(kb, "c.txt", "Kittiwake:Ship callsAt Oda:Port", confidence=0.5).held
    assert kb.find("Kittiwake") == []
    kb.accept(held.id)
    assert labels(kb.find("Kittiwake"))[0] == "Kittiwake"


def test_terms_go_with_their_ontology(kb):
    assert kb.find("towboat", index="term")
    kb.remove_ontology(kb.ontologies()[0].name)
    assert kb.find("towboat") == []


def test_collections_are_searched_apart(kb):
    with factloom.open(kb.home, "other") as other:
        assert other.find("Oda") == []


def test_names_are_looked_up_in_a_batch_without_rows(kb):
    found = kb._look_up(["vikhaven", "home port", "zebra"], kinds=["entity", "term"], limit=1)
    assert [[(match.index_name, match.text, match.rows) for match in matches] for matches in found] == [
        [("entity", "Vikhavn", [])],
        [("term", "home port", [])],
        [],
    ]
