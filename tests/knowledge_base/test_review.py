"""Conflicts, and decisions about them."""

import pytest
from helpers import TURTLE, column, said, state

import factloom

pytestmark = pytest.mark.contract("postgres")

TONNAGES = "SELECT ?tons { ?s :tonnage ?tons }"


@pytest.mark.parametrize("order", [("a.txt", "b.txt"), ("b.txt", "a.txt")])
def test_a_conflict_is_one_item_with_both_citations(kb, order):
    reports = [state(kb, name, {"a.txt": "Tern tonnage 900", "b.txt": "Tern tonnage 950"}[name]) for name in order]
    [item] = kb.review()
    assert column(kb, TONNAGES) == [900]
    assert [fact.evidence[0].source for fact in (item, *item.rivals)] == ["b.txt", "a.txt"]
    assert reports[1].held == [item]
    assert [fact.disputed for fact in kb.facts()] == [True]


def test_the_more_confident_value_stays_until_its_source_goes(kb):
    state(kb, "a.txt", "Tern tonnage 900", confidence=0.8)
    state(kb, "b.txt", "Tern tonnage 950", confidence=0.9)
    assert column(kb, TONNAGES) == [950]
    kb.remove("b.txt")
    assert (column(kb, TONNAGES), kb.review()) == ([900], [])


@pytest.mark.parametrize(
    ("axioms", "statements", "kept"),
    [
        (
            ":operates owl:inverseOf :operatedBy . :operatedBy a owl:FunctionalProperty .",
            ["Tern operatedBy Norline", "Sealine operates Tern", "Norline operates Tern"],
            1,
        ),
        (":basedAt rdfs:subPropertyOf :homePort .", ["Tern homePort Oda", "Tern basedAt Vik", "Tern basedAt Oda"], 1),
        (":callsAt a owl:InverseFunctionalProperty .", ["Tern callsAt Oda", "Gull callsAt Oda"], 1),
        (
            ":Ship rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :callsAt ; owl:maxCardinality 2 ] .",
            ["Tern callsAt Oda", "Tern:Ferry callsAt Vik", "Tern callsAt Ula"],
            2,
        ),
        (
            ":Marina rdfs:subClassOf :Port . :Ship rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :callsAt ; "
            "owl:maxQualifiedCardinality 1 ; owl:onClass :Marina ] .",
            ["Tern callsAt Oda:Marina", "Tern callsAt Vik:Marina", "Tern callsAt Ula", "Tern callsAt Aby"],
            3,
        ),
    ],
)
def test_maximums_hold_across_documents(open_kb, axioms, statements, kept):
    kb = open_kb(axioms)
    for statement in statements:
        state(kb, statement, statement)
    assert len(kb.sparql("SELECT * { ?s :operatedBy|:homePort|:callsAt ?o }").rows) == kept
    assert len(kb.review()) == 1


def test_accepting_settles_a_conflict_and_can_be_reversed(kb):
    state(kb, "a.txt", "Tern tonnage 900")
    state(kb, "b.txt", "Tern tonnage 950")
    [item] = kb.review()
    kb.accept(item.id)
    assert (column(kb, TONNAGES), kb.review(), kb.facts()[0].disputed) == ([950], [], False)
    kb.accept(item.rivals[0].id)
    assert (column(kb, TONNAGES), kb.review()) == ([900], [])


def test_decisions_outlive_re_extraction_and_a_new_ontology(kb, open_kb):
    state(kb, "a.txt", "Tern callsAt Oda", "Tern callsAt Vik", confidence=0.4)
    ids = {fact.object.label: fact.id for fact in kb.review()}
    kb.accept(ids["Oda"])
    kb.reject(ids["Vik"])
    report = state(kb, "a.txt", "Gull callsAt Ula", "Tern callsAt Vik", "TERN callsAt Oda", confidence=0.5)
    assert [item.reason for item in report.rejected] == ["rejected in review"]
    open_kb(":Tug a owl:Class .")
    assert (said(kb.facts()), said(kb.review())) == (["TERN | calls at | Oda"], ["Gull | calls at | Ula"])


def test_an_accepted_fact_can_be_rejected(kb):
    state(kb, "a.txt", "Tern callsAt Oda")
    kb.reject(kb.facts()[0].id)
    assert kb.sparql("ASK { ?s a :Ship }").rows == [(False,)]


def test_accepting_narrows_a_type_that_was_too_general(open_kb):
    kb = open_kb(":carDecks a owl:DatatypeProperty ; rdfs:domain :Ferry ; rdfs:range xsd:integer .")
    kb.accept(state(kb, "a.txt", "Tern:Ship carDecks 2").held[0].id)
    assert column(kb, "SELECT ?decks { ?s a :Ferry ; :carDecks ?decks }") == [2]


def test_review_cannot_break_the_ontology(open_kb):
    kb = open_kb(':P1 a :Port ; rdfs:label "Oda" .')
    [item] = state(kb, "a.txt", "Oda operatedBy Norline").held
    with pytest.raises(factloom.Error, match="cannot be accepted: Oda is a Port"):
        kb.accept(item.id)
    with pytest.raises(factloom.Error, match="No fact has the id"):
        kb.reject(item.id, "nonsense")
    assert kb.review() == [item]


def test_loaded_rdf_is_stored_whole_and_its_violations_reported(open_kb, tmp_path):
    kb = open_kb(":Ferry rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :operatedBy ; owl:minCardinality 1 ] .")
    data = ':tern a :Ferry ; :tonnage 900, 950 ; :launched "soon" ; :callsAt :n, :untyped . :n a :Company .'
    (tmp_path / "data.ttl").write_text(TURTLE + data)
    report = kb.add(tmp_path / "data.ttl")
    assert (report.accepted, column(kb, TONNAGES)) == (5, [900, 950])
    assert [violation.reason for violation in report.violations] == [
        'n is a Company, and the object of "calls at" must be a Port',
        'tern may have at most 1 value of "tonnage", and has 2',
        'tern must have 1 value of "operated by", and has none',
        'tern, "launch date": "soon" is not a date',
    ]
    assert kb.violations() == report.violations
    assert all(kb.source_text(e.source)[e.start : e.end] == e.quote for fact in kb.facts() for e in fact.evidence)
