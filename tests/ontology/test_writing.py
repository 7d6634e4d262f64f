import json
from io import BytesIO

import pytest
from ontology_samples import EX, HARBOUR, from_turtle, meaning, write_turtle
from pyoxigraph import Literal, NamedNode, Quad, Triple

from factloom.errors import Error
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.rdf import parse_rdf, serialize
from factloom.ontology.files.reading import read_ontology
from factloom.ontology.files.writing import EXPORT_FORMATS, export_ontology


def exported(folder, files, format):
    path = folder / "exported.owl"
    path.write_text(export_ontology(files, format), encoding="utf-8")
    return read_ontology(path)


@pytest.mark.parametrize("format", [format for format in EXPORT_FORMATS if format != "trustgraph"])
def test_an_export_reads_back_the_same(tmp_path, format):
    files = [read_ontology(HARBOUR)]
    again = exported(tmp_path, files, format)
    assert meaning(build_ontology([again])) == meaning(build_ontology(files))
    assert again == read_ontology(tmp_path / "exported.owl")
    assert again.iri == files[0].iri


@pytest.mark.parametrize("format", ["turtle", "owlxml", "functional"])
def test_an_export_holds_its_imports_and_terms_that_were_never_declared(tmp_path, format):
    write_turtle(
        tmp_path / "in/base.ttl", "<urn:x:base> a owl:Ontology . :callsAt rdfs:domain :Ship ; rdfs:range :Port ."
    )
    body = "<urn:x:main> a owl:Ontology ; owl:imports <urn:x:base>, <urn:x:gone> . :Ferry rdfs:subClassOf :Ship ."
    files = [from_turtle(tmp_path / "in", body)]
    (tmp_path / "in/base.ttl").unlink()
    again = exported(tmp_path, files, format)
    assert meaning(build_ontology([again])) == meaning(build_ontology(files))
    assert again.missing_imports == ("urn:x:gone",)


@pytest.mark.parametrize("format", ["owlxml", "functional"])
def test_an_export_says_what_it_could_not_hold(tmp_path, format):
    files = [from_turtle(tmp_path, ":Ship rdfs:subClassOf [ owl:onProperty :p ; owl:maxCardinality 1 ] .")]
    assert f"They concern: {EX}Ship" in export_ontology(files, format)
    assert EX + "Ship" in build_ontology([exported(tmp_path, files, format)]).classes


def test_trustgraph_gets_the_nearest_that_it_can_hold(tmp_path):
    extra = from_turtle(tmp_path, ":tows rdfs:domain [ owl:unionOf (:Tug :Ferry) ] ; rdfs:range :Vessel .")
    document = json.loads(export_ontology([read_ontology(HARBOUR), extra], "trustgraph"))
    properties = document["objectProperties"]
    assert document["classes"]["OdaFerry"]["rdfs:subClassOf"] == "Ferry"
    assert {"value": "Schiff", "lang": "de"} in document["classes"]["Vessel"]["rdfs:label"]
    assert properties["tows"]["rdfs:domain"] == "Vessel"
    assert "rdfs:domain" not in properties["flies"]
    assert (properties["homePort"]["owl:minCardinality"], properties["homePort"]["owl:inverseOf"]) == (1, "homeOf")
    assert document["datatypeProperties"]["crew"]["rdfs:range"] == "xsd:integer"


@pytest.mark.parametrize("format", ["turtle", ".TTL", "RDF/XML", "json-ld", "nt", "nquads", "trig"])
def test_quads_can_be_written_in_every_format(format):
    quad = Quad(NamedNode(EX + "tern"), NamedNode(EX + "motto"), Literal('"On\n<time>"'), NamedNode(EX + "graph"))
    output = BytesIO()
    serialize(iter([quad]), format, {"": EX}, output)
    assert parse_rdf(output.getvalue(), "data")[0] == [quad.triple]


def test_an_unknown_format():
    with pytest.raises(Error, match="Did you mean 'turtle'"):
        export_ontology([read_ontology(HARBOUR)], "turtel")


def test_what_xml_cannot_hold():
    output = BytesIO()
    serialize([Triple(NamedNode(EX + "a"), NamedNode(EX + "p"), Literal("page\fbreak"))], "rdfxml", {"_": EX}, output)
    assert parse_rdf(output.getvalue(), "data")[0][0].object.value == "page break"
    with pytest.raises(Error, match="Export as Turtle"):
        serialize([Triple(NamedNode(EX + "a"), NamedNode(EX + "12"), Literal("x"))], "rdfxml", {}, BytesIO())
