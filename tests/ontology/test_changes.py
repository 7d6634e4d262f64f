import pytest
from helpers import NS, SHIPS, TURTLE

from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.changes.diff import diff
from factloom.ontology.changes.merging import merge
from factloom.ontology.changes.statements import same_statements
from factloom.ontology.checks.checking import check_ontology
from factloom.ontology.files.reading import FileContent, load_ontology, read_ontology
from factloom.ontology.files.writing import export_ontology

HARBOUR = SHIPS.parent / "ontology" / "harbour.ttl"
AT_MOST_TWO = ":Ship rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :callsAt ; owl:maxCardinality 2 ] ."


def file(body, name="ships"):
    return load_ontology(FileContent(name, (TURTLE + body).encode()))


def ships(more=""):
    return file(SHIPS.read_text() + more)


@pytest.mark.parametrize(
    ("before", "after", "message", "can_retract"),
    [
        ("", ":Tug rdfs:subClassOf :Ship .", "class Tug added, a kind of Ship", False),
        (":Tug a owl:Class .", "", "class Tug removed", True),
        ("", ":tows rdfs:domain :Ship ; rdfs:range :Ship .", "property tows added: Ship → Ship", False),
        (":p rdfs:range :Port .", ":p rdfs:range :Ship .", "range of p changed from Port to Ship", True),
        (":p rdfs:domain :Ferry .", ":p rdfs:domain :Ship .", "domain of p changed from Ferry to Ship", False),
        (":p rdfs:domain :Ship .", ":p rdfs:domain :Ferry .", "domain of p changed from Ship to Ferry", True),
        (
            ":p rdfs:range xsd:integer .",
            ":p rdfs:range xsd:decimal .",
            "range of p changed from integer to decimal",
            False,
        ),
        (
            ":p rdfs:range xsd:decimal .",
            ":p rdfs:range xsd:integer .",
            "range of p changed from decimal to integer",
            True,
        ),
        ("", ":callsAt a owl:FunctionalProperty .", "calls at is now functional (at most one value)", True),
        (":callsAt a owl:FunctionalProperty .", "", "calls at is no longer functional (at most one value)", False),
        ("", ":Ship owl:disjointWith :Port .", "Port is now disjoint with Ship", True),
        (":Ferry rdfs:subClassOf :Company .", "", "Ferry is no longer a kind of Company", True),
        ("", ":Ferry rdfs:subClassOf :Company .", "Ferry is now a kind of Company", False),
        ("", AT_MOST_TWO, 'Ship now demands "calls at: at most 2"', True),
        (AT_MOST_TWO, "", 'Ship no longer demands "calls at: at most 2"', False),
        (
            ':C a owl:Class ; rdfs:label "Tug" .',
            ':C a owl:Class ; rdfs:label "Tow" .',
            'label of C changed from "Tug" to "Tow"',
            True,
        ),
        ("", ':Ship rdfs:comment "It floats." .', "description of Ship changed", False),
        ("", ":Ship rdfs:seeAlso <http://example.org/x> .", "see also of Ship changed", False),
        ("", ":oda a :Port .", "individual oda added", False),
    ],
)
def test_a_change_is_told_in_words(before, after, message, can_retract):
    assert [(c.message, c.can_retract) for c in diff(ships(before), ships(after))] == [(message, can_retract)]


@pytest.mark.parametrize("format", ["turtle", "rdfxml", "jsonld", "ntriples"])
def test_syntax_and_blank_node_names_make_no_difference(format):
    original = read_ontology(HARBOUR)
    assert diff(original, load_ontology(FileContent("x", export_ontology([original], format).encode()))) == []


def test_the_order_of_alternatives_makes_no_difference():
    first, second = (f":p rdfs:domain [ owl:unionOf ({order}) ] ." for order in (":Ship :Port", ":Port :Ship"))
    assert diff(ships(first), ships(second)) == []


def test_long_lists_and_cycles_of_blank_nodes_are_compared():
    body = f":C owl:oneOf ({' '.join(f':i{n}' for n in range(3000))}) . _:a :p _:b . _:b :p _:a ."
    assert same_statements(file(body), file(body + " # a remark"))
    assert not same_statements(file(body), file(body.replace(":i2999", ":other")))


def test_what_both_say_is_merged_once():
    whole, conflicts = merge([ships(AT_MOST_TWO), ships(":Tug a owl:Class . " + AT_MOST_TWO)])
    assert conflicts == []
    assert same_statements(whole, ships(AT_MOST_TWO + " :Tug a owl:Class ."))


@pytest.mark.parametrize(
    ("first", "second", "kind", "message"),
    [
        (":p rdfs:range :A .", ":p rdfs:range :B .", "range", "the range of p is A in a, and B in b"),
        (":p rdfs:domain :A .", ":p rdfs:domain :B .", "domain", "the domain of p is A in a, and B in b"),
        (":p a owl:ObjectProperty .", ":p a owl:DatatypeProperty .", "range", "any entity in a, and any value in b"),
        (":X a owl:Class .", ":X a owl:ObjectProperty . :Y a owl:Class .", "kind", "X is a class in a, and a property"),
        (':A a owl:Class ; rdfs:label "Quay" .', ':B a owl:Class ; rdfs:label "quay" .', "label", '"Quay" labels'),
        (":A rdfs:subClassOf :B .", ":B rdfs:subClassOf :A .", "cycle", "A, B are each below the others"),
        (":A owl:disjointWith :B .", ":C rdfs:subClassOf :A, :B .", "contradiction", "Nothing can be C"),
    ],
)
def test_a_conflict_is_named_and_the_preferred_one_wins(first, second, kind, message):
    files = [file(first, "a"), file(second + " :Kept a owl:Class .", "b")]
    [conflict] = merge(files)[1]
    assert conflict.kind == kind
    assert message in conflict.message
    for winner in (0, 1):
        whole = merge(files, winner)[0]
        assert not [problem for problem in check_ontology([whole]) if problem.severity == "error"]
        assert merge([whole, files[winner]])[1] == []
        assert NS + "Kept" in build_ontology([whole]).classes


def test_equivalent_terms_may_share_a_label():
    second = ':B a owl:Class ; rdfs:label "Quay" ; owl:equivalentClass <http://example.org/o#A> .'
    assert merge([file('<http://example.org/o#A> a owl:Class ; rdfs:label "Quay" .'), file(second)])[1] == []
