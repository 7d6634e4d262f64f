"""Possible duplicates, merging and unmerging."""

from itertools import permutations

import pytest
from helpers import column, exported, queried, said, state

import factloom

COMPANIES = "SELECT ?name { ?company a :Company ; rdfs:label ?name }"


def operators(kb, *names):
    for number, name in enumerate(names):
        state(kb, f"{number}.txt", f"Ship{number} operatedBy {name.replace(' ', '_')}")


@pytest.mark.parametrize(
    ("one", "other", "offered"),
    [
        ("Norline", "Norline Ltd", True),
        ("Norline Limited", "Nor Line Ltd", True),
        ("Sjöfart", "Sjofart", True),
        ("Seaways", "Seawyas", True),
        ("Kestrel Lines", "Cestrel Lines", True),
        ("A. Voss", "Ada Voss", True),
        ("Ada Voss", "Ada M. Voss", True),
        ("NSL", "North Sea Lines", True),
        ("Ada Voss", "Arne Voss", False),
        ("Norline 1", "Norline 2", False),
        ("Norline 10001", "Norline 10002", False),
        ("Norline XVIII", "Norline XXIII", False),
        ("Norline A", "Norline B", False),
        ("Norline", "Norline+", False),
        ("Oda", "Ola", False),
    ],
)
def test_which_names_are_offered_as_duplicates(kb, one, other, offered):
    operators(kb, one, other)
    assert [{entity.label for entity in item.entities} for item in kb.review_queue()] == [{one, other}] * offered


def test_things_of_other_kinds_or_with_other_keys_are_not_offered(open_kb):
    kb = open_kb(":imo a owl:DatatypeProperty, owl:InverseFunctionalProperty ; rdfs:domain :Ship .")
    state(kb, "a.txt", "Seaways operatedBy Seawyas", "Kestrel imo 1", "Cestrel imo 2")
    assert kb.review_queue() == []


def test_things_with_one_identifying_value_are_offered(open_kb):
    kb = open_kb(":imo a owl:DatatypeProperty, owl:InverseFunctionalProperty ; rdfs:domain :Ship .")
    state(kb, "a.txt", "Tern imo 1", "Gull imo 1", "Auk imo 2")
    assert [{entity.label for entity in item.entities} for item in kb.review_queue()] == [{"Tern", "Gull"}]


def test_a_merge_keeps_the_old_iri_outlives_changes_and_is_undone(kb, open_kb):
    operators(kb, "Norline", "Norline Ltd")
    before = queried(kb)
    [item] = kb.review_queue()
    old, kept = (entity.iri for entity in item.entities)
    kb.accept(item.id)
    assert kb.sparql("SELECT ?s ?o { ?s owl:sameAs ?o }").rows == [(kept, old)]
    assert len(kb.facts(about=old)) == 2
    kb.unmerge("Norline")
    assert (queried(kb), kb.review_queue()) == (before, [])
    kb.merge(old, kept)
    state(kb, "0.txt", "Skua operatedBy NORLINE:Company")
    open_kb(":Company rdfs:subClassOf :Agent . :Agent a owl:Class .")
    assert said(kb.facts()) == ["Ship1 | operated by | Norline Ltd", "Skua | operated by | Norline Ltd"]


def test_a_question_can_use_a_name_that_was_merged_away(open_kb):
    kb = open_kb(search_embeddings=False)
    operators(kb, "NSL", "North Sea Lines")
    kb.merge("NSL", "North Sea Lines")
    assert kb.ask("How many ships are operated by NSL?").rows == [(2,)]


def test_a_rejected_duplicate_is_not_offered_again(kb):
    operators(kb, "Norline", "Norline Ltd")
    kb.reject(kb.review_queue()[0].id)
    state(kb, "0.txt", "Skua operatedBy NORLINE")
    assert kb.review_queue() == []


def test_duplicates_merge_in_bulk(kb):
    operators(kb, "Norline", "Norline Ltd", "Norline Limited")
    assert (kb.decide_all(True, "duplicate").count, column(kb, COMPANIES)) == (3, ["Norline Limited"])


def test_merges_give_one_graph_in_any_order(open_kb):
    graphs = set()
    for number, merges in enumerate(permutations([("Aa", "Bbb"), ("Cccc", "Bbb"), ("Dd", "Aa")])):
        kb = open_kb(home=str(number))
        operators(kb, "Aa", "Bbb", "Cccc", "Dd")
        for names in merges:
            kb.merge(*names)
        graphs.add(tuple(exported(kb)))
    assert (len(graphs), column(kb, COMPANIES)) == (1, ["Cccc"])


def test_a_merge_brings_out_a_conflict_that_can_be_decided(kb):
    state(kb, "a.txt", "Tern tonnage 900", "Sterna tonnage 950")
    kb.merge("Tern", "Sterna")
    [item] = kb.review_queue("conflict")
    kb.accept(item.id)
    assert said(kb.facts()) == ["Sterna | tonnage | 950"]
    kb.unmerge("Sterna")
    assert said(kb.facts()) == ["Sterna | tonnage | 950", "Tern | tonnage | 900"]


@pytest.mark.parametrize(
    ("axioms", "names"),
    [
        ("", ("Norline Ltd", "Norline Ltd.")),
        (":Line rdfs:subClassOf :Company .", ("Norline:Company", "Norline:Line")),
        (':n a :Company ; rdfs:label "Norline" .', ("Norline",)),
    ],
)
def test_what_was_joined_without_review_can_be_parted_and_joined_again(open_kb, axioms, names):
    kb = open_kb(axioms)
    operators(kb, *names)
    [joined] = column(kb, "SELECT ?company { ?company a :Company }")
    parts = [entity.iri for entity in kb.unmerge(joined)]
    assert (column(kb, "SELECT ?company { ?company a :Company }"), len(parts)) == (parts, 2)
    assert kb.merge(*parts).iri == joined
    assert len(column(kb, COMPANIES)) == 1


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("Tern", "Oda"), "cannot be merged"),
        (("Vik", "Ula"), "loaded data"),
        (("Tern", "TERN"), "two or more"),
        (("Tern", "Nemo"), "no entity 'Nemo'"),
        (("Tern", "Gull"), "stands for 2 entities"),
    ],
)
def test_a_merge_that_cannot_be_is_explained(open_kb, names, message):
    kb = open_kb(':Ship owl:disjointWith :Port . :v a :Port ; rdfs:label "Vik" . :u a :Port ; rdfs:label "Ula" .')
    state(kb, "a.txt", "Tern callsAt Oda", "Gull:Ship callsAt Gull_Bay", "Tern callsAt Gull:Port")
    with pytest.raises(factloom.Error, match=message):
        kb.merge(*names)


def test_removal_purges_a_merged_name(kb):
    operators(kb, "Norline", "Zyxwvut Shipping")
    kb.merge("Norline", "Zyxwvut Shipping")
    kb.accept(*(fact.id for fact in kb.facts()))
    kb.remove("1.txt")
    assert column(kb, COMPANIES) == ["Norline"]
    assert not any(b"zyxwvut" in path.read_bytes().lower() for path in kb.home.glob("record.db*"))
