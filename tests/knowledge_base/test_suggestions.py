import pytest
from helpers import TURTLE, calls_in, said, state
from scripted_model import ScriptedModel

from factloom import Candidate, Error
from factloom.ontology.files.reading import FileContent

HINTS = """@prefix s: <https://schema.org/> .
:owns a owl:ObjectProperty ; s:domainIncludes :Company ; s:rangeIncludes :Ship ."""
FLEET = """The ferry Tern is operated by Norline. The ferry Petrel is operated by Skerry Lines.
Tern has a tonnage of 1,200. Petrel has a tonnage of 860. Norline was founded by Ingrid Solvang."""


def adopt(kb, suggestions):
    kb.add_ontology(FileContent("suggested.ttl", suggestions.turtle.encode()))
    assert kb.check_ontology() == []


def messages(suggestions):
    return [item.message for item in suggestions.items]


@pytest.mark.parametrize(
    ("more", "statement", "expected"),
    [
        ("", "{}:Ferry builtBy Moe:Company", ["new property built by: Ferry → Company"]),
        ("", "{}:Ferry length 90.5", ["new property length: Ferry → decimal"]),
        ("", "{}:Ferry 船东 Moe:公司", ["new class 公司", "new property 船东: Ferry → 公司"]),
        ("", "{}:Ferry tonnage 90.5", ["wider range of tonnage: also decimal"]),
        ("", "{}:Ferry callsAt Moe:Company", ["wider range of calls at: also Company"]),
        (
            "",
            "{}:sea_plane operatedBy Moe:Company",
            ["new class Sea plane", "wider domain of operated by: also Sea plane"],
        ),
        (HINTS, "{}:Port owns Moe:Company", ["wider domain of owns: also Port", "wider range of owns: also Company"]),
        (":runs owl:inverseOf :operatedBy .", "{}:Company runs Oda:Port", ["wider range of runs: also Port"]),
    ],
)
def test_what_is_suggested_admits_what_was_refused(open_kb, more, statement, expected):
    kb = open_kb(more + " :runs a owl:ObjectProperty .")
    state(kb, "a", statement.format("Tern"), statement.format("Gull"), "Skua:Ferry homePort Vik:Port")
    assert len(kb.facts()) == 1
    found = kb.suggest_ontology()
    assert messages(found) == expected
    assert all(item.count == len(item.quotes) == 2 for item in found.items)
    adopt(kb, found)
    assert len(kb.facts()) == 3
    assert [(info.name, info.version) for info in kb.ontologies()] == [("ships", 2)]
    assert kb.suggest_ontology().items == []


def test_rare_unsupported_and_senseless_claims_suggest_nothing(kb):
    state(kb, "a", "Tern:Ferry mascot Bob", "Tern:Ferry tonnage banana", "Gull:Ferry tonnage mango")
    kb.add_text("Nothing here.", "b", candidates=[Candidate(name, "mascot", "Rex") for name in ("Gull", "Skua")])
    assert kb.suggest_ontology().items == []
    assert messages(kb.suggest_ontology(min_count=1)) == ["new property mascot: Ferry → string"]


def test_one_path_is_not_taken_for_a_list_of_its_characters(kb):
    with pytest.raises(Error, match="takes a list of paths"):
        kb.draft_ontology("reports")


def test_what_a_restriction_would_still_refuse_is_left_out(open_kb):
    kb = open_kb(":Ferry rdfs:subClassOf [ owl:onProperty :callsAt ; owl:allValuesFrom :Port ] .")
    state(kb, "a", "Tern:Ferry callsAt Moe:Company", "Gull:Ferry callsAt Moe:Company")
    found = kb.suggest_ontology()
    assert (found.turtle, found.items) == ("", [])
    assert "Left out: 2" in found.notes[0]


def test_of_several_ontologies_the_one_concerned_grows(kb):
    kb.add_ontology(FileContent("trains.ttl", (TURTLE + ":stopsAt rdfs:domain :Train ; rdfs:range :Stop .").encode()))
    state(kb, "a", "Tern:Ferry stopsAt Vik:Stop", "Gull:Ferry stopsAt Vik:Stop")
    kb.add_ontology(FileContent("next.ttl", kb.suggest_ontology().turtle.encode()))
    assert [(info.name, info.version) for info in kb.ontologies()] == [("ships", 1), ("trains", 2)]
    assert len(kb.facts()) == 2


def test_a_name_stays_text_in_the_turtle(kb):
    name = 'x" .\n:Evil a owl:Class . # <y>'
    kb.add_text("Tern met Gull.", "a", candidates=[Candidate("Tern", name, "Gull", name, "Ship")])
    adopt(kb, kb.suggest_ontology(min_count=1))
    assert (len(kb.facts()), kb.ontology().classes_named("Evil")) == (1, [])


def test_tables_become_classes_and_references_relations(open_kb):
    kb = open_kb(ontology=False)
    kb.add_schema({"name": "ports", "fields": [{"name": "id", "primary_key": True}, {"name": "name"}]})
    fields = [{"name": "id", "type": "int"}, {"name": "name"}, {"name": "home_port_id", "references": "ports.id"}]
    kb.add_schema({"name": "ferries", "fields": fields})
    draft = kb.suggest_ontology()
    assert sorted(messages(draft)) == [
        "new class Ferry",
        "new class Port",
        "new property ferry id: Ferry → integer",
        "new property home port: Ferry → Port",
        "new property name: Ferry or Port → string",
        "new property port id: Port → string",
    ]
    adopt(kb, draft)
    assert state(kb, "a", "Tern home_port Oda").accepted == 1


def test_a_draft_from_phrases_says_so_and_extracts_facts(open_kb, tmp_path):
    kb = open_kb(ontology=False, search_embeddings=False)
    (tmp_path / "fleet.txt").write_text(FLEET)
    draft = kb.draft_ontology([tmp_path / "fleet.txt", tmp_path / "gone.txt"])
    assert messages(draft) == [
        "new class Ferry",
        "new property operated by: Ferry → any entity",
        "new property tonnage: Ferry → integer",
    ]
    assert "no such file" in draft.notes[0]
    assert "No language model" in draft.notes[1]
    assert kb.sources() == []
    adopt(kb, draft)
    assert {"Tern | operated by | Norline", "Petrel | tonnage | 860"} <= set(said(kb.extract(FLEET)))
    with pytest.raises(Error, match="no such file"):
        kb.draft_ontology([tmp_path / "gone.txt"])


def test_a_draft_takes_a_language_models_terms(open_kb):
    with ScriptedModel(calls_in) as model:
        kb = open_kb(ontology=False, llm_model="scripted", llm_url=model.url)
        draft = kb.draft_ontology([FileContent("a.txt", b"Tern calls at Oda. Gull calls at Vik.")])
    assert messages(draft) == ["new class Port", "new class Ship", "new property calls at: Ship → Port"]
    assert draft.notes == []
