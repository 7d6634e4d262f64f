"""Verdicts on candidates, through `add_text`."""

from datetime import date
from decimal import Decimal

import pytest
from helpers import NS, TURTLE, column, said, state

import factloom
from factloom import Candidate

RULES = """
:Dinghy rdfs:subClassOf :Ship ; owl:disjointWith :Ferry .
:Terminal rdfs:subClassOf :Port .
:Ferry rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :homePort ; owl:allValuesFrom :Terminal ] .
:Dinghy rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :tonnage ; owl:allValuesFrom
    [ a rdfs:Datatype ; owl:onDatatype xsd:integer ; owl:withRestrictions ( [ xsd:maxInclusive 5 ] ) ] ] .
:carDecks a owl:DatatypeProperty ; rdfs:domain :Ferry ; rdfs:range xsd:positiveInteger .
:flag a owl:DatatypeProperty ; rdfs:domain [ owl:unionOf ( :Ship :Company ) ] ; rdfs:range xsd:string .
:callSign a owl:DatatypeProperty ; rdfs:domain :Ship ; rdfs:range
    [ a rdfs:Datatype ; owl:onDatatype xsd:string ; owl:withRestrictions ( [ xsd:pattern "[A-Z]{4}" ] ) ] .
:Colour owl:equivalentClass [ owl:oneOf ( :Red :Blue ) ] .
:Red a :Colour . :Blue a :Colour .
:hull a owl:ObjectProperty ; rdfs:domain :Ship ; rdfs:range :Colour .
:Asset a owl:Class .
:insurer a owl:ObjectProperty ; rdfs:domain :Ship, :Asset ; rdfs:range :Company .
:impossible a owl:ObjectProperty ; rdfs:domain :Ship ; rdfs:range :Ship .
"""


@pytest.mark.parametrize(
    ("statement", "verdict", "reason"),
    [
        ("Tern:Ferry operatedBy Norline", "accepted", ""),
        ("Oda:Port operatedBy Norline", "rejected", 'Oda is a Port, and the subject of "operated by" must be a Ship'),
        ("Tern callsAt Norline:Company", "rejected", "must be a Port"),
        ("Tern sailsTo Oda", "rejected", '"sailsTo" is not a property'),
        ("Tern callAt Oda", "rejected", "Did you mean 'calls at'?"),
        ("Tern:Zeppelin callsAt Oda", "rejected", '"Zeppelin" is not a class'),
        ("Tern tonnage banana", "rejected", "not an integer"),
        ("Tern launched 2023-13-45", "rejected", "not a date"),
        ("Tern:Ferry carDecks 0", "rejected", "0"),
        ("Tern carDecks 2", "accepted", ""),
        ("Tern:Ship carDecks 2", "held", "must be a Ferry"),
        ("Tern callSign LMNO", "accepted", ""),
        ("Tern callSign L1", "rejected", "pattern"),
        ("Norline:Company flag Norway", "accepted", ""),
        ("Oda:Port flag Norway", "rejected", "a Company or a Ship"),
        ("Tern flag Norway", "held", "no known type"),
        ("Tern:Ship insurer Norline", "rejected", "an Asset"),
        ("Tern insurer Norline", "accepted", ""),
        ("Tern:Ferry homePort Oda:Terminal", "accepted", ""),
        ("Tern:Ferry homePort Oda:Port", "held", "must be a Terminal"),
        ("Tern:Dinghy tonnage 4", "accepted", ""),
        ("Tern:Dinghy tonnage 900", "rejected", "maximum"),
        ("Tern hull Red", "accepted", ""),
        ("Tern hull Green", "rejected", "Green is not one of Blue, Red"),
        ("Tern impossible Tern", "held", "to itself"),
        ("It callsAt Oda", "rejected", "not a name"),
        pytest.param(f"{'Tern_' * 61} callsAt Oda", "rejected", "over 300 characters", id="long name"),
    ],
)
def test_verdicts(open_kb, statement, verdict, reason):
    report = state(open_kb(RULES), "a.txt", statement)
    assert (report.accepted, len(report.held), len(report.rejected)) == tuple(
        int(verdict == kind) for kind in ("accepted", "held", "rejected")
    )
    assert all(reason in item.reason for item in report.held + report.rejected)


def test_a_fact_has_typed_ends_and_its_evidence(kb):
    text = "The sea was calm.\n\nTern has a tonnage of 1,200 tons."
    kb.add_text(text, "a.txt", candidates=[Candidate("Tern", "tonnage", "1,200")])
    [fact] = kb.facts()
    [evidence] = fact.evidence
    assert (fact.subject.label, fact.subject.types, fact.predicate.iri) == ("Tern", (NS + "Ship",), NS + "tonnage")
    assert (fact.object.value, fact.confidence, fact.status) == (1200, 1, "accepted")
    assert (evidence.source, evidence.line, evidence.page) == ("a.txt", 3, None)
    assert evidence.quote == text[evidence.start : evidence.end] == "Tern has a tonnage of 1,200 tons."
    assert kb.source_text("a.txt") == text


@pytest.mark.parametrize(
    ("predicate", "written", "given", "value"),
    [
        ("tonnage", "1 200", 1200, 1200),
        ("tonnage", "900", Decimal(900), 900),
        ("launched", "5 March 2023", date(2023, 3, 5), date(2023, 3, 5)),
        ("launch date", "March 5th, 2023", "March 5th, 2023", date(2023, 3, 5)),
        (NS + "launched", "2023-03-05", "5 March 2023", date(2023, 3, 5)),
    ],
)
def test_values_are_normalised_and_survive_judging_again(kb, open_kb, predicate, written, given, value):
    kb.add_text(f"For Tern the figure is {written}.", "a.txt", candidates=[Candidate("Tern", predicate, given)])
    assert [fact.object.value for fact in kb.facts()] == [value]
    assert [fact.object.value for fact in open_kb(":Tug a owl:Class .").facts()] == [value]


def test_a_backwards_fact_is_turned_round(kb):
    backwards = Candidate("Norline", "operatedBy", "Tern", "Company", "Ship")
    kb.add_text("Norline operates Tern.", candidates=[backwards])
    [fact] = kb.facts()
    assert (str(fact), fact.repaired) == ("Tern | operated by | Norline", True)


def test_a_fact_needs_evidence(kb):
    candidates = [Candidate("Tern", "callsAt", "Oda"), Candidate("Gull", "callsAt", "Oda")]
    report = kb.add_text("Tern calls at Oda.", candidates=candidates)
    assert said(kb.facts()) == ["Tern | calls at | Oda"]
    assert "Gull" in report.rejected[0].reason


@pytest.mark.parametrize(
    "text", ["Tern does not call at Oda.", "Tern may call at Oda.", "Tern calls at Vik. Gull calls at Oda."]
)
def test_names_that_merely_occur_together_are_held(kb, text):
    report = kb.add_text(text, candidates=[Candidate("Tern", "callsAt", "Oda")])
    assert (report.accepted, said(report.held)) == (0, ["Tern | calls at | Oda"])
    assert kb.sparql("ASK { ?s a :Ship }").rows == [(False,)]


def test_evidence_in_a_script_without_spaces(kb):
    kb.add_text("天气很好。燕鸥号停靠奥达港。", candidates=[Candidate("燕鸥号", "callsAt", "奥达港")])
    assert [fact.evidence[0].quote for fact in kb.facts()] == ["燕鸥号停靠奥达港。"]


def test_the_confidence_needed_is_a_setting_that_judges_stored_claims_again(open_kb):
    assert state(open_kb(), "a.txt", "Tern callsAt Oda", confidence=0.5).accepted == 0
    assert state(open_kb(min_confidence=0.4), "b.txt", "Gull callsAt Vik").accepted == 1
    assert len(open_kb(min_confidence=0.4).facts()) == 2


def test_a_port_in_one_sentence_is_not_made_a_ship_by_the_next(kb):
    report = state(kb, "a.txt", "Tern callsAt Oda:Port", "Oda operatedBy Norline")
    assert said(kb.facts()) == ["Tern | calls at | Oda"]
    assert "which this source calls a Port" in report.held[0].reason


def test_another_document_can_settle_a_type(open_kb):
    kb = open_kb(RULES)
    state(kb, "a.txt", "Tern:Ship carDecks 2", "Tern:Ship homePort Oda:Port")
    assert said(kb.review()) == ["Tern | carDecks | 2"]
    state(kb, "b.txt", "Tern:Ferry callsAt Vik")
    assert said(kb.review()) == ["Tern | home port | Oda"]
    kb.remove("b.txt")
    assert said(kb.review()) == ["Tern | carDecks | 2"]


def test_a_type_statement_makes_an_entity_but_is_not_listed(kb):
    report = kb.add_text("Tern is a ferry.", candidates=[Candidate("Tern", "rdf:type", "Ferry")])
    assert (report.accepted, kb.facts()) == (0, [])
    assert column(kb, "SELECT ?name { ?s a :Ship ; rdfs:label ?name }") == ["Tern"]


def test_of_two_terms_with_one_name_the_one_that_fits_is_used(kb, tmp_path):
    rail = tmp_path / "rail.ttl"
    rail.write_text(
        TURTLE.replace("ships", "rail")
        + ':Train a owl:Class . :Station a owl:Class . :stop rdfs:label "calls at" ; a owl:ObjectProperty ; '
        "rdfs:domain :Train ; rdfs:range :Station ."
    )
    kb.add_ontology(rail)
    state(kb, "a.txt", "Tern:Ship callsAt Oda", "Comet:Train callsAt Vik")
    assert {fact.subject.label: fact.predicate.iri for fact in kb.facts()} == {
        "Tern": NS + "callsAt",
        "Comet": "http://example.org/rail#stop",
    }


def test_a_changed_ontology_judges_stored_claims_again(open_kb):
    kb = open_kb()
    state(kb, "a.txt", "Tern callsAt Oda", "Tern callsAt Vik", "Tern builtAt Ula")
    assert said(kb.facts()) == ["Tern | calls at | Oda", "Tern | calls at | Vik"]
    open_kb(":builtAt a owl:ObjectProperty ; rdfs:range :Port . :callsAt a owl:FunctionalProperty .")
    assert said(kb.facts()) == ["Tern | builtAt | Ula", "Tern | calls at | Oda"]
    assert [info.name for info in kb.ontologies()] == ["ships"]
    kb.remove_ontology("ships")
    assert kb.facts() == []
    assert len(open_kb().facts()) == 2


def test_a_broken_ontology_changes_nothing(kb, tmp_path):
    state(kb, "a.txt", "Tern callsAt Oda")
    (tmp_path / "ships.ttl").write_text("@prefix : <urn:x:> .\n:A a :B .\n:C a ;; oops\n:D a :E .\n:F a :G .\n")
    with pytest.raises(factloom.Error, match=r"ships\.ttl, line 3"):
        kb.add_ontology(tmp_path / "ships.ttl")
    assert len(kb.facts()) == 1


def test_unrelated_ontologies_with_one_file_name_are_both_kept(open_kb, tmp_path):
    kb = open_kb(ontology=False)
    for folder in ("cats", "dogs"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "ontology.ttl").write_text(f"{TURTLE} <urn:x:o> a owl:Ontology . :{folder} a owl:Class .")
        kb.add_ontology(tmp_path / folder / "ontology.ttl")
    assert [info.name for info in kb.ontologies()] == ["ontology", "ontology-2"]


def test_with_no_ontology_facts_are_extracted_only_on_request_and_kept_apart(open_kb):
    kb, candidates = open_kb(ontology=False), [Candidate("Tern", "calls at", "Oda", "Ship", "Port")]
    with pytest.raises(factloom.Error, match="no ontology"):
        kb.add_text("Tern calls at Oda.", candidates=candidates)
    report = kb.add_text("Tern calls at Oda.", candidates=candidates, unchecked=True)
    assert (report.accepted, report.unchecked, kb.facts()) == (0, 1, [])
    assert kb.sparql("ASK { ?s ?p ?o }").rows == [(False,)]
    query = "SELECT ?name { GRAPH fl:unchecked { ?s <urn:factloom:term/calls-at>/rdfs:label ?name } }"
    assert column(kb, query) == ["Oda"]


@pytest.mark.parametrize(
    "fields", [{"object": None}, {"object": ["Oda"]}, {"subject": 1}, {"confidence": 2}, {"confidence": float("nan")}]
)
def test_a_malformed_candidate_is_an_error(fields):
    with pytest.raises(factloom.Error):
        Candidate(**{"subject": "Tern", "predicate": "callsAt", "object": "Oda"} | fields)


@pytest.mark.parametrize(
    ("written", "lexical"), [("1985", "1985"), ("March_1985", "1985-03"), ("3_March_1985", "1985-03-03")]
)
def test_a_date_of_schema_org_may_lack_its_day_or_month(open_kb, written, lexical):
    kb = open_kb(":founded <https://schema.org/rangeIncludes> <https://schema.org/Date> .")
    state(kb, "a", f"Norline:Company founded {written}", f"Tern launched {written}")
    assert {fact.predicate.label: fact.object.label for fact in kb.facts()} == {"founded": lexical} | (
        {"launch date": lexical} if written.startswith("3") else {}
    )
