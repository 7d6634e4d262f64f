import json

import pytest
from ontology_samples import EX, HARBOUR, from_turtle, iris, meaning, write_turtle
from pyoxigraph import RdfFormat, parse

from factloom.errors import Error
from factloom.namespaces import OWL, RDF, XSD
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.rdf import parse_rdf
from factloom.ontology.files.reading import read_ontology
from factloom.ontology.terms import Restriction

RDF_ROOT = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:owl="{OWL}" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">'
ONE_ONTOLOGY = {
    "turtle": f"""@prefix owl: <{OWL}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        <{EX}Ship> a owl:Class . <{EX}Ferry> a owl:Class ; rdfs:subClassOf <{EX}Ship> ; rdfs:label "Færge" .""",
    "rdfxml": f"""<?xml version="1.0"?>\n<!DOCTYPE rdf:RDF [ <!ENTITY h '{EX}'> ]>
        {RDF_ROOT}<owl:Class rdf:about="&h;Ship"/>
        <owl:Class rdf:about="&h;Ferry"><rdfs:subClassOf rdf:resource="&h;Ship"/>
        <rdfs:label>Færge</rdfs:label></owl:Class></rdf:RDF>""",
    "owlxml": f"""<!DOCTYPE Ontology [ <!ENTITY h "{EX}"> ]>
        <Ontology xmlns="{OWL}"><Declaration><Class IRI="&h;Ship"/></Declaration>
        <SubClassOf><Class IRI="&h;Ferry"/><Class IRI="&h;Ship"/></SubClassOf>
        <AnnotationAssertion><AnnotationProperty IRI="http://www.w3.org/2000/01/rdf-schema#label"/>
        <IRI>&h;Ferry</IRI><Literal>Færge</Literal></AnnotationAssertion></Ontology>""",
    "functional": f"""# Ships\nPrefix(:=<{EX}>)
        Ontology(SubClassOf(:Ferry :Ship) AnnotationAssertion(rdfs:label :Ferry "Færge"))""",
    "trustgraph": json.dumps(
        {
            "metadata": {"namespace": EX},
            "classes": {"Ship": {}, "f": {"uri": EX + "Ferry", "rdfs:label": "Færge", "rdfs:subClassOf": "Ship"}},
        }
    ),
}
BOMB = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))


@pytest.mark.parametrize("syntax", ONE_ONTOLOGY)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_files_named_owl_give_the_same_ontology_in_any_syntax(tmp_path, syntax, encoding, newline):
    path = tmp_path / "ships.OWL"
    path.write_text(ONE_ONTOLOGY[syntax], encoding=encoding, newline=newline)
    file = read_ontology(path)
    expected = from_turtle(tmp_path, ':Ferry rdfs:subClassOf :Ship ; rdfs:label "Færge" .')
    assert file.name == "ships"
    assert meaning(build_ontology([file])) == meaning(build_ontology([expected]))


def test_owls_own_syntaxes_keep_what_their_axioms_mean(tmp_path):
    axioms = "DisjointClasses(:A :B :C :D) SubClassOf(:A DataMaxCardinality(2 :p))"
    (tmp_path / "a.ofn").write_text(f"Prefix(:=<{EX}>) Ontology({axioms})")
    classes = build_ontology([read_ontology(tmp_path / "a.ofn")]).classes
    assert classes[EX + "C"].disjoint == iris("A B D")
    assert classes[EX + "A"].restrictions == (Restriction(property=EX + "p", maximum=2),)


def test_obo(tmp_path):
    path = tmp_path / "aches.obo"
    terms = (
        '[Term]\nid: AC:1\nname: ache\n\n[Term]\nid: AC:2\nname: headache\nsynonym: "sore head" EXACT []\nis_a: AC:1\n'
    )
    path.write_text(f"format-version: 1.2\nontology: ac\n\n{terms}")
    ontology = build_ontology([read_ontology(path)])
    assert [ontology.label(iri) for iri in ontology.classes_named("sore head")[0].parents] == ["ache"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"@prefix : <{EX}> .\n:a a :A .\n:b a ; ; :B :C .\n:c a :C .\n:d a :D .", r"bad\.owl, line 3: "),
        (f"<{EX}a> a <{EX}A> .\n<{EX}b> a <{EX}B .\n<{EX}c> <{EX}d> <{EX}e> .", "line 2"),
        ("<urn:a> <urn:b> <urn:c> <urn:g> .\n<urn:a> <urn:b> .\n", "line 2"),
        (f'{RDF_ROOT}\n<owl:Class rdf:about="urn:a">\n</rdf:RDF>', "line 3: not well-formed"),
        (
            f'{RDF_ROOT}\n<owl:Class\nrdf:about="urn:a"/>\n<owl:Class rdf:about="urn:b" rdf:nodeID="b"/>\n'
            '<owl:Class rdf:about="urn:c"/></rdf:RDF>',
            "line 4: not valid RDF/XML",
        ),
        (f'<Ontology xmlns="{OWL}">\n<Declaration>\n<Clas IRI="urn:a"/>\n</Declaration></Ontology>', "line 3: .*Clas"),
        ("Ontology(\nDeclaration(Class(<urn:a>))\nDeclaration(Clas(<urn:b>)))", "line 3: not valid functional"),
        ('{"@id": "urn:a",\n"@type": }', "line 2"),
        ('{"classes": {\n"a": }', "line 2"),
        ('{"classes": {"a": {"rdfs:label": 4.5}}}', "at classes/a/rdfs:label"),
        ('{"ships": []}', "neither JSON-LD"),
        ('{"@context": "context.jsonld", "@id": "urn:a"}', "remote @context"),
        ("<!DOCTYPE html>\n<html><body><br></body></html>", "web page"),
        ("", "no class, property or individual"),
        (b"<urn:a> <urn:b> 'x' .\n<urn:a> <urn:b> 'f\xe6rge' .", "Line 2 is not UTF-8"),
        (
            f'<!DOCTYPE r [<!ENTITY e0 "ha">{BOMB}]>{RDF_ROOT}<owl:Class rdf:about="&e11;"/></rdf:RDF>',
            "entities expand",
        ),
        ("Ontology(SubClassOf(<urn:a> " + "ObjectComplementOf(" * 9999 + "<urn:b>" + ")" * 10001, "nested more than"),
        ("<urn:a> <urn:p> " + "<<( <urn:a> <urn:p> " * 9999 + "1" + " )>>" * 9999 + " .", "nested more than"),
        ("Ontology(SubClassOf(<urn:a> ObjectMinCardinality(99999999999999 <urn:p>)))", "cannot be read as functional"),
        ('{"@id": "urn:a", ' + '"urn:p": {' * 9999 + "}" * 10000, "nested more than"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_broken_file_is_refused_with_its_place(tmp_path, content, message):
    path = tmp_path / "bad.owl"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(Error, match=message):
        read_ontology(path)


@pytest.mark.parametrize("name", ["absent.ttl", "."])
def test_a_path_that_is_no_file(tmp_path, name):
    with pytest.raises(Error, match="Cannot read"):
        read_ontology(tmp_path / name)


def test_outside_entities_are_not_read(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    doctype = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    xml = f'{doctype}{RDF_ROOT}<owl:Class rdf:about="urn:a"><rdfs:label>&e;</rdfs:label></owl:Class></rdf:RDF>'
    with pytest.raises(Error, match="Entity 'e'"):
        parse_rdf(xml.encode(), "a.rdf")


def test_loose_iris_and_language_tags_become_valid(tmp_path):
    xml = f"""{RDF_ROOT}<owl:Class rdf:about="{EX}Car ferry#2"><rdfs:label xml:lang="en_GB">ferry</rdfs:label>
        </owl:Class><owl:Class rdf:about="#Tug"/></rdf:RDF>"""
    (tmp_path / "loose.rdf").write_text(xml)
    ntriples = read_ontology(tmp_path / "loose.rdf").ntriples
    subjects = {quad.subject.value for quad in parse(ntriples, RdfFormat.N_TRIPLES)}
    assert subjects == {EX + "Car%20ferry%232", "urn:factloom:file:/loose.rdf#Tug"}
    assert '"ferry"@en-gb' in ntriples


def test_blank_nodes_are_repeatable_and_never_shared():
    assert read_ontology(HARBOUR) == read_ontology(HARBOUR)
    [first], [second] = (parse_rdf(f"_:x <urn:p> {n} .".encode(), "a.ttl")[0] for n in (1, 2))
    assert first.subject != second.subject


def test_trustgraphs_cardinalities_restrict_the_domain(tmp_path):
    tonnage = {"rdfs:domain": "ship", "rdfs:range": "xsd:integer", "owl:minCardinality": 1, "owl:maxCardinality": 2}
    document = {
        "metadata": {"namespace": EX, "imports": [OWL]},
        "classes": {
            "ship": {"rdfs:label": [{"value": "Ship", "lang": "en"}], "owl:disjointWith": ["port"]},
            "port": {},
        },
        "objectProperties": {"home": {"owl:functionalProperty": True, "owl:inverseOf": "hosts"}, "hosts": {}},
        "datatypeProperties": {"tonnage": tonnage},
    }
    (tmp_path / "ships.trustgraph.json").write_text(json.dumps(document))
    file = read_ontology(tmp_path / "ships.trustgraph.json")
    ontology = build_ontology([file])
    assert (file.name, file.notes) == ("ships", ())
    assert set(ontology.classes[EX + "ship"].restrictions) == {
        Restriction(property=EX + "tonnage", minimum=1),
        Restriction(property=EX + "tonnage", maximum=2),
    }
    assert ontology.classes[EX + "port"].disjoint == iris("ship")
    assert ontology.properties[EX + "hosts"].inverse_functional
    assert ontology.properties[EX + "tonnage"].values[0].datatype == XSD + "integer"


def test_an_import_beside_the_file_resolves_and_a_missing_one_is_named(tmp_path):
    write_turtle(
        tmp_path / "other.ttl", "<urn:x:base/> a owl:Ontology ; owl:imports <urn:x:main> . :Ship a owl:Class ."
    )
    write_turtle(tmp_path / "gone.ttl", "<urn:x:unrelated> a owl:Ontology . :Stray a owl:Class .")
    file = from_turtle(tmp_path, "<urn:x:main> a owl:Ontology ; owl:imports <urn:x:base/>, <urn:x:gone> .")
    assert set(build_ontology([file]).classes) == iris("Ship")
    assert (file.iri, file.missing_imports) == ("urn:x:main", ("urn:x:gone",))
    assert "urn:x:gone" in file.notes[0]


@pytest.mark.parametrize(
    ("imported", "place", "header"),
    [
        ("urn:x:base:2", "a/b/any.ttl", "<urn:x:base> a owl:Ontology ; owl:versionIRI <urn:x:base:2> ."),
        ("urn:x:base", "a/b/imports/any.ttl", "<urn:x:base> a owl:Ontology ."),
        ("http://example.org/o/c/Base/", "a/c/Base.ttl", "<http://example.org/o/c/Base/> a owl:Ontology ."),
        ("base.ttl", "a/b/base.ttl", "<urn:x:base> a owl:Ontology ."),
        ("urn:x:catalogued", "far/away here.ttl", ""),
    ],
)
def test_where_imports_are_found(tmp_path, imported, place, header):
    write_turtle(tmp_path / place, f"{header} :Ship a owl:Class .")
    main = write_turtle(tmp_path / "a/b/main.ttl", f"<urn:x:main> owl:imports <{imported}> .")
    entry = '<uri name="urn:x:catalogued" uri="../../far/away%20here.ttl"/>'
    catalog = f'<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">{entry}</catalog>'
    (main.parent / "catalog-v001.xml").write_text(catalog)
    assert set(build_ontology([read_ontology(main)]).classes) == iris("Ship")


def test_a_broken_import_is_named_with_its_fault(tmp_path):
    (tmp_path / "base.ttl").write_text("\nnot Turtle")
    file = from_turtle(tmp_path, "<urn:x:main> owl:imports <urn:x:base> . :Ship a owl:Class .")
    assert "base.ttl, line 2" in " ".join(file.notes)


DEEP_TRIPLE = ":a :b " + "<<( :a :b " * 100_000 + ":c" + " )>>" * 100_000 + " ."
PAST_A_LIMIT = {
    "quoted triples after an odd quote": (f""":a :b '"' . {DEEP_TRIPLE}""", "200 deep"),
    "quoted triples after a long string": (f':a :b """ " """ . {DEEP_TRIPLE}', "200 deep"),
    "quoted triples after an escape": (rf":a :b :c\# . {DEEP_TRIPLE}", "200 deep"),
    "classes": ("".join(f":C{n} rdfs:subClassOf :C{n + 1} ." for n in range(1000)), "1,000 levels"),
    "properties": ("".join(f":p{n} rdfs:subPropertyOf :p{n + 1} ." for n in range(1000)), "1,000 levels"),
}


@pytest.mark.parametrize(("turtle", "message"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_what_is_too_deep_is_refused(tmp_path, turtle, message):
    with pytest.raises(Error, match=message):
        from_turtle(tmp_path, turtle)


@pytest.mark.parametrize("syntax", ["turtle", "rdfxml"])
def test_a_text_that_is_too_long_is_refused(tmp_path, syntax):
    (tmp_path / "a.owl").write_text(ONE_ONTOLOGY[syntax].replace("Færge", "x" * 17 * 2**20))
    with pytest.raises(Error, match="over 16 MB"):
        read_ontology(tmp_path / "a.owl")


def test_deep_owl_xml_is_refused():
    deep = f'<Ontology xmlns="{OWL}">' + "<ObjectComplementOf>" * 300 + "</ObjectComplementOf>" * 300 + "</Ontology>"
    with pytest.raises(Error, match="200 deep"):
        parse_rdf(deep.encode(), "a.owx")
