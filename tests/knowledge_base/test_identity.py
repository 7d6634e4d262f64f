"""One entity for each thing."""

from itertools import permutations

import pytest
from helpers import NS, TURTLE, column, exported, said, state

from factloom import Candidate

pytestmark = pytest.mark.contract("postgres")

IMO = ":imo a owl:DatatypeProperty, owl:InverseFunctionalProperty ; rdfs:domain :Ship ; rdfs:range xsd:string ."
DECLARED = """
:P1 a :Port ; rdfs:label "Oda" ; <http://www.w3.org/2004/02/skos/core#altLabel> "Odahamn" .
:S1 a :Ferry ; rdfs:label "Gull" ; :tonnage 400 .
"""


def subjects(kb):
    return {fact.subject.iri for fact in kb.facts()}


def test_one_name_in_four_documents_is_one_entity(kb):
    for ship in ("Tern", "Gull", "Skua", "Auk"):
        state(kb, ship, f"{ship} operatedBy NFL2")
    assert column(kb, "SELECT ?name { ?c a :Company ; rdfs:label ?name }") == ["NFL2"]


@pytest.mark.parametrize(
    ("names", "entities"),
    [
        (["Norline_Ltd", "Norline_Ltd.", "NORLINE_LTD"], 1),
        (["The_Tern", "Tern"], 1),
        (["Caf\u00e9", "Cafe\u0301"], 1),
        (["Tern_1", "Tern_2"], 2),
        (["C", "C++", "C#"], 3),
        (["कल", "काल", "कुल"], 3),
        (["ขาว", "ข้าว", "ข่าว"], 3),
        (["A/B", "A_B", "A%20B", "<A>"], 4),
    ],
)
def test_which_spellings_are_one_name(kb, names, entities):
    for number, name in enumerate(names):
        assert state(kb, str(number), f"{name} callsAt Oda").accepted == 1
    assert len(column(kb, "SELECT ?s { ?s a :Ship }")) == entities


def test_a_merge_is_undone_when_a_source_goes(kb):
    state(kb, "a.txt", "Tern operatedBy Norline_Ltd")
    state(kb, "b.txt", "Gull operatedBy Norline_Ltd.")
    kb.remove("b.txt")
    assert column(kb, "SELECT ?name { ?c a :Company ; rdfs:label ?name }") == ["Norline Ltd"]


def test_a_ship_a_ferry_and_a_port_called_tern(open_kb):
    statements = ["Tern:Ship callsAt Oda", "Tern:Ferry callsAt Vik", "Gull callsAt Tern:Port"]
    graphs = []
    for number, order in enumerate(permutations(statements)):
        kb = open_kb(home=str(number))
        for statement in order:
            state(kb, statement, statement)
        graphs.append(exported(kb, provenance=True))
    assert all(graph == graphs[0] for graph in graphs)
    terns = {end for fact in kb.facts() for end in (fact.subject, fact.object) if end.label == "Tern"}
    assert sorted(tern.types for tern in terns) == [(NS + "Ferry",), (NS + "Port",)]


def test_an_iri_survives_a_finer_type_and_a_namesake(kb):
    state(kb, "a.txt", "Tern:Ship callsAt Oda")
    before = subjects(kb)
    state(kb, "b.txt", "Tern:Ferry callsAt Tern:Port")
    assert subjects(kb) == before == {"urn:factloom:entity/ship/tern"}


def test_an_untyped_entity_s_iri_stays_as_an_alias(open_kb):
    kb = open_kb(":note a owl:DatatypeProperty .", base_iri="https://example.org/kb/")
    state(kb, "a.txt", "Tern note rusty")
    [before] = subjects(kb)
    state(kb, "b.txt", "Tern callsAt Oda")
    assert column(kb, f"SELECT ?now {{ ?now owl:sameAs <{before}> }}") == ["https://example.org/kb/entity/ship/tern"]


def test_disjoint_namesakes_stay_apart(open_kb):
    kb = open_kb(":Tug rdfs:subClassOf :Ship ; owl:disjointWith :Ferry .")
    state(kb, "a.txt", "Tern:Ferry tonnage 900")
    state(kb, "b.txt", "Tern:Tug tonnage 90")
    assert (len(subjects(kb)), kb.review()) == (2, [])


def test_identifying_values_tell_namesakes_apart(open_kb):
    kb = open_kb(IMO)
    state(kb, "a.txt", "Tern imo 111", "Tern tonnage 900")
    state(kb, "b.txt", "Tern imo 222", "Tern tonnage 950", "Tern imo 111", "Tern callsAt Oda")
    query = "SELECT ?imo ?tons ?port { ?s :imo ?imo ; :tonnage ?tons OPTIONAL { ?s :callsAt/rdfs:label ?port } }"
    assert sorted(kb.sparql(query).rows) == [("111", 900, "Oda"), ("222", 950, None)]
    state(kb, "c.txt", "Tern callsAt Vik")
    assert len(subjects(kb)) == 3


def test_a_key_of_two_properties(open_kb):
    kb = open_kb(":Ship owl:hasKey ( :launched :homePort ) .")
    state(kb, "a.txt", "Tern launched 1990-01-02", "Tern homePort Oda")
    state(kb, "b.txt", "Tern launched 1990-01-02", "Tern homePort Vik")
    assert (len(subjects(kb)), kb.review()) == (2, [])


def test_two_engines_are_no_sign_of_two_ships(open_kb):
    kb = open_kb(":engine a owl:ObjectProperty, owl:InverseFunctionalProperty ; rdfs:domain :Ship ; rdfs:range :Part .")
    state(kb, "a.txt", "Tern engine E1")
    state(kb, "b.txt", "Tern engine E2")
    assert len(subjects(kb)) == 1


@pytest.mark.parametrize("name", ["Oda", "Odahamn", NS + "P1"])
def test_a_mention_resolves_to_a_declared_individual(open_kb, name):
    kb = open_kb(DECLARED)
    kb.add_text("Tern calls at Odahamn.", candidates=[Candidate("Tern", "callsAt", name)])
    assert [(fact.object.iri, fact.object.label) for fact in kb.facts()] == [(NS + "P1", "Oda")]


def test_what_is_declared_outweighs_what_is_extracted(open_kb):
    report = state(open_kb(DECLARED), "a.txt", "Gull tonnage 450", "Oda operatedBy Norline")
    assert report.accepted == 0
    assert [fact.reason for fact in report.held] == [
        'Gull may have at most 1 value of "tonnage", and the graph has 400',
        'Oda is a Port, and the subject of "operated by" must be a Ship',
    ]


def test_rdf_that_comes_later_takes_over_the_entity(kb, tmp_path):
    state(kb, "a.txt", "Gull callsAt Oda")
    (tmp_path / "data.ttl").write_text(TURTLE + DECLARED)
    kb.add(tmp_path / "data.ttl")
    assert kb.sparql("SELECT ?s ?o { ?s :callsAt ?o }").rows == [(NS + "S1", NS + "P1")]
    assert said(kb.facts(about="Odahamn")) == ["Gull | calls at | Oda"]
    kb.remove(tmp_path / "data.ttl")
    assert column(kb, "SELECT ?s { ?s :callsAt ?o }") == ["urn:factloom:entity/ship/gull"]


@pytest.mark.parametrize("subject", ["Sea Swallow", NS + "t"])
def test_a_synonym_or_iri_is_evidence_for_as_long_as_it_is_declared(kb, tmp_path, subject):
    (tmp_path / "data.ttl").write_text(TURTLE + ':t a :Ship ; rdfs:label "Tern" ; :name "Sea Swallow" .')
    assert kb.add_text("Tern calls at Oda.", "a", candidates=[Candidate(subject, "callsAt", "Oda")]).rejected
    kb.add(tmp_path / "data.ttl")
    assert said(kb.facts("a")) == ["Tern | calls at | Oda"]
    kb.remove(tmp_path / "data.ttl")
    assert kb.facts() == []
