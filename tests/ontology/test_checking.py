import pytest
from ontology_samples import HARBOUR, from_turtle

from factloom.ontology.checks.checking import check_ontology
from factloom.ontology.files.reading import read_ontology

DECLARED = """:Ship a owl:Class . :Ferry a owl:Class . :Port a owl:Class . :Ship owl:disjointWith :Port .
    :p a rdf:Property . :q a rdf:Property . """


def on_p(name, demand):
    return f":{name} rdfs:subClassOf [ owl:onProperty :p ; owl:{demand} ] . "


def with_facets(datatype, facets):
    return f":p rdfs:range [ owl:onDatatype xsd:{datatype} ; owl:withRestrictions ({facets}) ] ."


@pytest.mark.parametrize(
    ("body", "severity", "kind", "words"),
    [
        (":Ship rdfs:subClassOf :Ferry . :Ferry rdfs:subClassOf :Ship .", "error", "cycle", "Ferry, Ship"),
        (":p rdfs:subPropertyOf :q . :q rdfs:subPropertyOf :p .", "error", "cycle", "subPropertyOf"),
        (":Ship rdfs:subClassOf :Ship .", "warning", "cycle", "below itself"),
        (":p rdfs:domain :Fery .", "error", "dangling", "Did you mean 'Ferry'?"),
        (":Fery rdfs:subClassOf :Ship .", "warning", "dangling", "Did you mean 'Ferry'?"),
        (":p rdfs:domain <http://example.org/harbor#Ship> .", "warning", "dangling", "harbour#Ship"),
        (":Ferry rdfs:subclassOf :Ship .", "error", "dangling", "Did you mean 'rdfs:subClassOf'?"),
        (
            ":Ferry rdfs:subClassOf :Ship, :Port . :Fast a owl:Class ; rdfs:subClassOf :Ferry .",
            "error",
            "disjoint-classes",
            "Nothing can be Ferry",
        ),
        (":tern a :Ferry, :Port . :Ferry rdfs:subClassOf :Ship .", "error", "disjoint-classes", "tern"),
        (
            on_p("Ship", "maxCardinality 1") + on_p("Ferry", "minCardinality 2") + ":Ferry rdfs:subClassOf :Ship .",
            "error",
            "restriction",
            '"p: at least 2" and "p: at most 1"',
        ),
        (
            on_p("Ship", "someValuesFrom :Ship") + on_p("Ship", "allValuesFrom :Port"),
            "error",
            "restriction",
            "only Port",
        ),
        (on_p("Ship", "minCardinality 2") + ":p a owl:FunctionalProperty .", "error", "restriction", "only one"),
        (on_p("Ship", "minCardinality 1") + ":p rdfs:domain :Port .", "error", "restriction", "applies only to Port"),
        (on_p("Ship", "someValuesFrom :Ship") + ":p rdfs:range :Port .", "error", "restriction", "takes only Port"),
        (on_p("Ship", "maxCardinality -1"), "error", "restriction", "'-1' is not a count"),
        (":p rdfs:domain :Ship, :Port .", "error", "disjoint-domain", "Port or Ship is used"),
        (
            ":p rdfs:range :Ship ; rdfs:subPropertyOf :q . :q rdfs:range :Port .",
            "error",
            "disjoint-range",
            "Ship is used",
        ),
        (":p rdfs:range xsd:date, xsd:integer .", "error", "disjoint-range", "both date and integer"),
        (":p rdfs:range xsd:interger .", "error", "facet", "not a datatype"),
        (with_facets("string", '[ xsd:pattern "([" ]'), "error", "facet", "not a regular expression"),
        (with_facets("string", "[ xsd:minLength 3 ] [ xsd:maxLength 2 ]"), "error", "facet", "from 3 to 2"),
        (with_facets("integer", "[ xsd:minExclusive 5 ] [ xsd:maxInclusive 5 ]"), "error", "facet", "between 5 and 5"),
        (with_facets("date", '[ xsd:minInclusive "soon" ]'), "error", "facet", "'soon'"),
        (":p a owl:ObjectProperty ; rdfs:range xsd:date .", "warning", "property-kind", "takes values"),
        (":p a owl:DatatypeProperty ; rdfs:range :Port .", "warning", "property-kind", "a class as its range"),
        ("<urn:x:main> owl:imports <urn:x:gone> .", "warning", "missing-import", "urn:x:gone"),
    ],
)
def test_a_fault_is_reported_once(tmp_path, body, severity, kind, words):
    [problem] = check_ontology([from_turtle(tmp_path, DECLARED + body)])
    assert (problem.severity, problem.kind) == (severity, kind)
    assert words in problem.message


@pytest.mark.parametrize(
    "body",
    [
        ":Ship rdfs:subClassOf <http://other.example/Craft> .",
        ":Barge rdfs:subClassOf :Ship .",
        ":Ship rdfs:subClassOf :Ferry ; owl:equivalentClass :Ferry . :Ferry rdfs:subClassOf :Ship .",
        ":p rdfs:domain [ owl:unionOf (:Ship :Port) ] .",
        ":p rdfs:range xsd:int, xsd:nonNegativeInteger .",
        on_p("Ship", "minCardinality 2") + on_p("Ship", "maxQualifiedCardinality 1 ; owl:onClass :Port"),
        with_facets("integer", "[ xsd:minInclusive 9 ] [ xsd:maxInclusive 10 ]"),
    ],
)
def test_no_false_alarm(tmp_path, body):
    assert check_ontology([from_turtle(tmp_path, DECLARED + body)]) == []


def test_an_import_that_is_added_as_an_ontology_of_its_own_is_not_missing(tmp_path):
    extension = from_turtle(tmp_path, "<urn:x:main> owl:imports <http://example.org/harbour> . :Tug a owl:Class .")
    assert extension.missing_imports
    assert check_ontology([extension, read_ontology(HARBOUR)]) == []
