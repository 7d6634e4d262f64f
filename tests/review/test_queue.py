"""The queue, and decisions singly and in bulk."""

import json

import pytest
from helpers import NS, column, run, said, state

import factloom
from factloom import Candidate


@pytest.fixture
def busy(kb):
    state(kb, "a.txt", "Tern tonnage 900", "Tern operatedBy Norline_Ltd", "Gull operatedBy Norline")
    state(kb, "b.txt", "Tern tonnage 950")
    state(kb, "b2.txt", "Tern tonnage 950", confidence=0.2)
    state(kb, "c.txt", "Tern callsAt Oda", "Gull homePort Vik", confidence=0.6)
    state(kb, "d.txt", "Tern callsAt Ula", "Tern callsAt Oda", confidence=0.3)
    return kb


def test_the_most_useful_comes_first_and_pages_add_up(busy):
    items = busy.review_queue()
    assert [item.kind for item in items] == ["conflict", "duplicate", "held", "held", "held"]
    assert [item.priority for item in items] == sorted((item.priority for item in items), reverse=True)
    assert all(item.reason and item.evidence[0].quote for item in items)
    assert [item for offset in (0, 2, 4) for item in busy.review_queue(limit=2, offset=offset)] == items
    assert busy.review_counts() == {"conflict": 1, "duplicate": 1, "held": 3}
    assert said(item.fact for item in items if item.fact) == said(busy.review())


@pytest.mark.parametrize(
    ("filters", "accepted"),
    [
        ({}, {"Oda", "Vik", "Ula"}),
        ({"property": "calls at"}, {"Oda", "Ula"}),
        ({"source": "c.txt"}, {"Oda", "Vik"}),
        ({"min_confidence": 0.5, "property": "callsAt"}, {"Oda"}),
        ({"max_confidence": 0.5}, {"Ula"}),
    ],
)
def test_a_filter_decides_what_it_lists(busy, filters, accepted):
    assert {item.fact.object.label for item in busy.review_queue("held", **filters)} == accepted
    assert busy.decide_all(True, **filters).count == len(accepted)
    assert set(column(busy, "SELECT ?name { ?port a :Port ; rdfs:label ?name }")) == accepted
    assert busy.examples() == []


def test_bulk_acceptance_passes_over_what_would_break_the_ontology(open_kb):
    kb = open_kb(':P1 a :Port ; rdfs:label "Oda" .')
    state(kb, "a.txt", "Oda operatedBy Norline", "Tern callsAt Vik", confidence=0.5)
    decided = kb.decide_all(True)
    assert (decided.count, said(kb.facts())) == (1, ["Tern | calls at | Vik"])
    assert "Oda is a Port" in decided.skipped[0]
    assert [fact.confidence for fact in kb.review()] == [0.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "odd"}, "not a kind"),
        ({"property": "call at"}, "Did you mean 'calls at'"),
        ({"source": "z.txt"}, "no source"),
        ({"offset": -1}, "0 or more"),
        ({"min_confidence": 90}, "from 0 to 1"),
    ],
)
def test_a_wrong_filter_is_explained(kb, arguments, message):
    with pytest.raises(factloom.Error, match=message):
        kb.review_queue(**arguments)


TEXT = "Tern, the ferry of Norline, sails from Oda to Vik."
WRONG = [Candidate("Tern", "callsAt", "Norline", "Ferry", "Port", confidence=0.5)]


@pytest.mark.parametrize(
    ("change", "fact"),
    [({"object": "Vik"}, "Tern | calls at | Vik"), ({"predicate": "operated by"}, "Tern | operated by | Norline")],
)
def test_a_correction_replaces_the_fact_for_good(kb, open_kb, change, fact):
    corrected = kb.correct(kb.add_text(TEXT, "a.txt", candidates=WRONG).held[0].id, **change)
    assert (str(corrected), corrected.evidence[0].quote) == (fact, TEXT)
    kb.add_text(f"News.\n\n{TEXT}", "a.txt", candidates=WRONG)
    open_kb(":Tug a owl:Class .")
    assert (said(kb.facts()), kb.review(), len(kb.explain("a.txt", "sails").proposed)) == ([fact], [], 2)
    kb.reject(corrected.id)
    assert kb.facts() == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"object": "Ula"}, "not in the text"),
        ({"predicate": "sank"}, "not a property"),
        ({"predicate": "tonnage"}, "not an integer"),
        ({"object": "NORLINE"}, "the same fact"),
        ({}, "needs a new"),
    ],
)
def test_a_correction_must_pass_the_gate(kb, change, message):
    held = kb.add_text(TEXT, "a.txt", candidates=WRONG).held
    with pytest.raises(factloom.Error, match=message):
        kb.correct(held[0].id, **change)
    assert kb.review() == held


def test_decisions_recalibrate_confidence_but_move_no_other_fact(kb):
    state(kb, "a.txt", *(f"Tern callsAt Port{n}" for n in range(40)), confidence=0.8)
    state(kb, "b.txt", "Gull callsAt Oda", confidence=0.6)
    ids = [fact.id for fact in kb.facts()]
    kb.reject(ids[0])
    assert 0.6 < kb.facts()[0].confidence < 0.8
    kb.reject(*ids[1:24])
    kb.accept(*ids[24:30])
    [undecided] = {fact.confidence for fact in kb.facts()} - {1}
    assert (len(kb.facts()), undecided) == (16, pytest.approx(0.25, abs=0.1))
    assert kb.review()[0].confidence < undecided


def test_coverage_counts_used_and_unused_terms(busy):
    state(busy, "e.txt", "Skua:Ferry tonnage 5")
    found = {row.label: (row.accepted, row.held, row.filled) for row in busy.coverage()}
    assert (found["Ship"], found["Ferry"], found["Port"]) == ((3, 0, None), (1, 0, None), (0, 3, None))
    assert (found["tonnage"], found["calls at"], found["launch date"]) == ((2, 1, 0.667), (0, 2, 0), (0, 0, 0))


def test_explain_shows_what_became_of_each_proposal(kb):
    text = "Tern calls at Oda. Gull may call\nat Vik. It rained."
    pairs = [("Tern", "Oda"), ("Tern", "Ula"), ("Gull", "Vik")]
    kb.add_text(text, "a.txt", candidates=[Candidate(ship, NS + "callsAt", port) for ship, port in pairs])
    first, second, third = (kb.explain("a.txt", at) for at in (3, "call at vik", "rained"))
    assert [(one.object, one.status) for one in first.proposed] == [("Oda", "accepted"), ("Ula", "rejected")]
    assert "not in the text" in first.proposed[1].reason
    assert [(one.predicate, one.id) for one in second.proposed] == [("calls at", kb.review()[0].id)]
    assert (third.sentence.quote, third.proposed, "proposed nothing" in third.note) == ("It rained.", [], True)
    for at in (-1, 999, "snowed"):
        with pytest.raises(factloom.Error, match=r"a\.txt"):
            kb.explain("a.txt", at)


def test_the_commands(busy, tmp_path):
    def factloom(*arguments, code=0):
        return run(tmp_path, "--home", "kb", *arguments, code=code)

    listed = factloom("review", "--limit", "2")
    assert "Norline = Norline Ltd ?" in listed.stdout
    assert "--offset 2" in listed.stderr
    ids = [line.partition(",")[0] for line in factloom("review", "--csv").stdout.splitlines()[1:]]
    assert ids == [item.id for item in busy.review_queue()]
    assert "Rejected 2 items" in factloom("review", "reject", "--property", "calls at").stderr
    factloom("review", "accept", code=2)
    assert (
        json.loads(factloom("review", "merge", "Norline", "Norline Ltd", "--json").stdout)[0]["label"] == "Norline Ltd"
    )
    assert "rejected in review" in factloom("explain", "d.txt", "@0").stdout
