from dataclasses import replace

import pytest
from helpers import NS, SHIPS, TURTLE, exported, queried, said, state
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from factloom import Error
from factloom.ontology.files.reading import FileContent, read_ontology
from factloom.ontology.results import Preview, Terms
from factloom.ontology.terms import Selection

pytestmark = pytest.mark.contract("postgres")

STRICTER = (
    SHIPS.read_text().replace("rdfs:range :Company", "rdfs:range :Port")
    + ":callsAt a owl:FunctionalProperty . :builtBy rdfs:domain :Ship ; rdfs:range :Company ."
)


def content(text, name="ships.ttl"):
    return FileContent(name, text.encode())


@pytest.fixture
def kb(kb):
    calls = "Tern:Ferry callsAt Oda:Port", "Tern:Ferry callsAt Vik:Port"
    state(kb, "a", *calls, "Tern:Ferry operatedBy Norline:Company", "Tern:Ferry builtBy Ulstein:Company")
    return kb


def test_a_preview_says_what_then_happens_and_changes_nothing(kb):
    graph, terms = queried(kb), kb.ontology()
    preview = kb.preview_ontology(content(STRICTER))
    assert (preview.name, preview.version) == ("ships", 2)
    assert said(preview.retracted) == ["Tern | operated by | Norline"]
    assert "must be a Port" in preview.retracted[0].reason
    assert preview.retracted[0].evidence[0].quote == "Tern has operatedBy Norline today."
    assert said(preview.held) == ["Tern | calls at | Vik"]
    assert said(preview.admitted) == ["Tern | builtBy | Ulstein"]
    assert (queried(kb), len(kb.ontology_versions())) == (graph, 1)
    assert kb.ontology() is terms
    expected = set(said(kb.facts())) - set(said(preview.retracted + preview.held)) | set(said(preview.admitted))
    kb.add_ontology(content(STRICTER))
    assert set(said(kb.facts())) == expected


def test_a_fact_that_one_claim_still_supports_is_not_retracted(open_kb):
    kb = open_kb(":Tug rdfs:subClassOf :Ship .", home="other")
    state(kb, "a", "Tern:Tug callsAt Oda:Port", "Gull:Tug callsAt Oda:Port")
    state(kb, "b", "Tern:Ship callsAt Oda:Port")
    assert said(kb.preview_ontology(SHIPS).retracted) == ["Gull | calls at | Oda"]


def test_a_preview_covers_mapped_rows(kb, tmp_path):
    fields = [{"name": "name", "primary_key": True}, {"name": "tons", "type": "int", "property": "tonnage"}]
    kb.add_schema({"name": "fleet", "class": "Ship", "fields": fields})
    (tmp_path / "fleet.csv").write_text("name,tons\nGull,900\n")
    kb.add(tmp_path / "fleet.csv", schema="fleet")
    facts = said(kb.facts())
    assert "Gull | tonnage | 900" in facts
    assert said(kb.preview_ontology_removal("ships").retracted) == facts == said(kb.facts())


def test_a_roll_back_is_a_new_version_with_the_old_graph(kb):
    graph, export = queried(kb), exported(kb)
    kb.add_ontology(content(STRICTER))
    assert queried(kb) != graph
    assert said(kb.preview_roll_back("ships").admitted) == ["Tern | calls at | Vik", "Tern | operated by | Norline"]
    assert kb.roll_back_ontology("ships").version == 3
    assert (queried(kb), exported(kb)) == (graph, export)
    assert [(v.version, v.current, v.note) for v in kb.ontology_versions("ships")] == [
        (1, False, "from ships.ttl"),
        (2, False, ""),
        (3, True, "rolled back to version 1"),
    ]
    assert kb.diff_ontology("ships@1", "ships@3") == []
    assert kb.diff_ontology("ships") == kb.diff_ontology("ships@2") != []
    assert "builtBy" in kb.export_ontology("ships@2")


def test_a_removed_ontology_can_be_brought_back(kb):
    facts = said(kb.facts())
    kb.remove_ontology("ships")
    assert kb.ontologies() == kb.facts() == []
    kb.roll_back_ontology("ships")
    assert said(kb.facts()) == facts


def test_a_removed_collection_keeps_no_versions(kb):
    kb.remove_collection("default")
    assert kb.ontology_versions() == []


def test_only_a_change_makes_a_version(open_kb):
    limit = ":Ship rdfs:subClassOf [ owl:onProperty :callsAt ; owl:maxCardinality 2 ] ."
    open_kb(limit, home="other")
    assert len(open_kb(limit + " # a remark", home="other").ontology_versions()) == 1


@pytest.mark.parametrize(
    ("text", "name", "names"),
    [
        (STRICTER, None, ["ships"]),
        (TURTLE + "<http://example.org/ships> a owl:Ontology . :Train a owl:Class .", None, ["next", "ships"]),
        (SHIPS.read_text().replace("ships>", "fork>"), None, ["next", "ships"]),
        (TURTLE + ":Train a owl:Class .", "ships", ["ships"]),
    ],
)
def test_a_version_is_known_under_another_file_name(kb, text, name, names):
    kb.add_ontology(content(text, "next.ttl"), name)
    assert [info.name for info in kb.ontologies()] == names


def test_a_name_is_never_a_path_and_content_imports_nothing(kb, tmp_path):
    for method in (kb.check_ontology, kb.export_ontology, kb.ontology_terms, kb.diff_ontology):
        with pytest.raises(Error, match="There is no ontology"):
            method(str(SHIPS))
    text = TURTLE + f"<urn:x> a owl:Ontology ; owl:imports <{SHIPS.as_uri()}> . :Tug a owl:Class ."
    terms = kb.ontology_terms(content(text, str(SHIPS.with_name("beside.ttl"))))
    assert [term.iri for term in terms.classes] == [NS + "Tug"]


@pytest.mark.parametrize("fault", [{"ntriples": "<a> <b"}, {"ntriples": ""}, {"iri": "no iri"}, {"name": "\n"}])
def test_content_that_was_read_elsewhere_is_checked_again(kb, fault):
    with pytest.raises(Error):
        kb.add_ontology(replace(read_ontology(SHIPS), **fault))
    assert kb.add_ontology(read_ontology(SHIPS)).version == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda kb: kb.roll_back_ontology("ships"), "has only version 1"),
        (lambda kb: kb.export_ontology("ships@7"), "has only version 1"),
        (lambda kb: kb.ontology_versions("shops"), "Did you mean 'ships'"),
        (lambda kb: kb.merge_ontologies(["ships"]), "two or more"),
        (lambda kb: kb.merge_ontologies(["ships", "ships@1"], prefer="boats"), "ships, ships@1"),
    ],
)
def test_errors_say_what_there_is(kb, call, message):
    with pytest.raises(Error, match=message):
        call(kb)


def test_results_pass_through_json(open_kb, kb):
    terms = kb.ontology_terms(SHIPS.parent / "ontology" / "harbour.ttl")
    selection = Selection(terms.classes, terms.properties, {NS + "Ship": 0.5})
    for kind, value in ((Terms, terms), (Selection, selection), (Preview, kb.preview_ontology(content(STRICTER)))):
        adapter = TypeAdapter(kind)
        assert adapter.validate_json(adapter.dump_json(value)) == value


AXIOMS = [
    ":Tug rdfs:subClassOf :Ship .",
    ":Tug rdfs:subClassOf :Ferry .",
    ":Tug owl:equivalentClass :Ferry .",
    ":Tug owl:disjointWith :Ferry .",
    ":Tug rdfs:subClassOf :Port .",
    ":Port owl:disjointWith :Ship .",
    ":Ferry rdfs:subClassOf [ owl:onProperty :callsAt ; owl:maxCardinality 1 ] .",
    ":Ferry rdfs:subClassOf [ owl:onProperty :tows ; owl:allValuesFrom :Ferry ] .",
    ":Ship rdfs:subClassOf [ owl:onProperty :homePort ; owl:minCardinality 1 ] .",
    ":callsAt rdfs:subPropertyOf :homePort .",
    ":tows rdfs:subPropertyOf :callsAt .",
    ":tows rdfs:domain :Ship .",
    ":tows rdfs:range :Tug .",
    ":tows rdfs:domain [ owl:unionOf (:Ship :Company) ] .",
    ":tows a owl:SymmetricProperty .",
    ":tows a owl:FunctionalProperty .",
    ":tows a owl:InverseFunctionalProperty .",
    ":tows owl:inverseOf :homePort .",
]


@settings(derandomize=True, max_examples=50, deadline=None, suppress_health_check=list(HealthCheck))
@given(axioms=st.sets(st.sampled_from(AXIOMS), max_size=4), toggled=st.sampled_from(AXIOMS))
def test_a_diff_warns_of_every_retraction(kb, axioms, toggled):
    base = SHIPS.read_text() + ":Tug a owl:Class . :tows a owl:ObjectProperty ."
    kb.add_ontology(content(base + " ".join(sorted(axioms))))
    tugs = "Ox:Tug callsAt Oda:Port", "Ox:Tug callsAt Vik:Port", "Ox:Tug tows Tern:Ferry", "Bull:Tug tows Tern:Ferry"
    state(kb, "b", *tugs, "Tern:Ferry tows Elk:Tug", "Gull tows Skua", "Gull tows Auk")
    preview = kb.preview_ontology(content(base + " ".join(sorted(axioms ^ {toggled}))))
    # Any change can let a rival value win its contest.
    held = [fact for fact in preview.held if set(said(fact.rivals)).isdisjoint(said(preview.admitted))]
    lost = set(said(preview.retracted + held)) & set(said(kb.facts()))
    assert not lost or any(change.can_retract for change in preview.changes), (axioms, toggled)
