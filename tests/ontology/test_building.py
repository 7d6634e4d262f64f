import pytest
from ontology_samples import EX, HARBOUR, from_turtle, iris, meaning

from factloom.namespaces import XSD
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.describing import outline
from factloom.ontology.files.reading import read_ontology
from factloom.ontology.terms import Restriction
from factloom.values.data_range import DataRange

INTEGER, STRING, ANY_VALUE = DataRange(datatype=XSD + "integer"), DataRange(datatype=XSD + "string"), DataRange()


def facets(datatype, *stated):
    listed = " ".join(f"[ xsd:{facet} ]" for facet in stated)
    return f"[ owl:onDatatype xsd:{datatype} ; owl:withRestrictions ({listed}) ]"


def assert_fields(term, expected):
    assert {name: getattr(term, name) for name in expected} == expected


@pytest.fixture(scope="module")
def harbour():
    return build_ontology([read_ontology(HARBOUR)])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Vessel", {"label": "vessel", "description": "Anything that floats and carries."}),
        ("Vessel", {"names": ("vessel", "Schiff", "kæ", "boat"), "keys": (iris("callSign"),)}),
        ("Ferry", {"parents": iris("Vessel Service"), "disjoint": iris("Tug")}),
        ("Tug", {"equivalents": iris("Towboat"), "deprecated": False}),
        ("Towboat", {"equivalents": iris("Tug"), "deprecated": True}),
        ("Port", {"disjoint": iris("Vessel Company")}),
        ("Flag", {"members": iris("red blue")}),
        ("OdaFerry", {"parents": iris("Ferry")}),
        ("OdaFerry", {"restrictions": (Restriction(property=EX + "callsAt", individuals=iris("oda"), minimum=1),)}),
        ("Tug", {"restrictions": (Restriction(property=EX + "callsAt", classes=(iris("Port"),), only=True),)}),
        ("callsAt", {"question": "Where does it stop?", "functional": False, "values": ()}),
        ("homePort", {"domain": (iris("Vessel"),), "range": (iris("Port"),), "inverses": iris("homeOf")}),
        ("homeOf", {"domain": (iris("Port"),), "range": (iris("Vessel"),), "inverse_functional": True}),
        ("flies", {"domain": (iris("Vessel Company"),)}),
        ("near", {"range": (iris("Port"),), "inverses": iris("near"), "transitive": True}),
        ("callSign", {"values": (DataRange(datatype=XSD + "string", patterns=("[A-Z]{4}",)),)}),
        ("crew", {"values": (DataRange(datatype=XSD + "integer", min_inclusive="1", max_exclusive="100"),)}),
        ("fuel", {"values": (DataRange(datatype=XSD + "string", one_of=("diesel", "battery")),)}),
        ("oda", {"types": iris("Port"), "names": ("Oda", "Odahavn")}),
        ("red", {"types": iris("Flag")}),
    ],
)
def test_terms_of_a_tidy_ontology(harbour, name, expected):
    assert_fields({**harbour.classes, **harbour.properties, **harbour.individuals}[EX + name], expected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (":p rdfs:domain :A, :B .", {"domain": (iris("A"), iris("B"))}),
        (":p rdfs:domain :A, :B . :B rdfs:subClassOf :A .", {"domain": (iris("B"),)}),
        (":p rdfs:domain owl:Thing ; rdfs:range rdfs:Resource .", {"domain": (), "range": ()}),
        (":p rdfs:domain :A, :B . :A owl:disjointWith :B .", {"domain": (iris("A B"),)}),
        (
            ":p rdfs:domain :A ; rdfs:subPropertyOf :q . :q rdfs:domain :B . :A owl:disjointWith :B .",
            {"domain": (iris("A"),)},
        ),
        (":p rdfs:domain [ owl:unionOf (:A [ owl:complementOf :B ]) ] .", {"domain": ()}),
        (":p rdfs:domain [ owl:intersectionOf (:A [ owl:complementOf :B ]) ] .", {"domain": (iris("A"),)}),
        (
            ":p rdfs:domain [ owl:unionOf (:A [ owl:intersectionOf (:B :C) ]) ] .",
            {"domain": (iris("A B"), iris("A C"))},
        ),
        (":p rdfs:domain _:loop . _:loop owl:unionOf (:A _:loop) .", {"domain": ()}),
        (":p rdfs:domain " + "[ owl:unionOf (:A " * 2000 + ") ]" * 2000 + " .", {"domain": ()}),
        (":p rdfs:range [ owl:oneOf (:a :b) ] .", {"range_individuals": iris("a b"), "values": ()}),
        (":p rdfs:range [ owl:unionOf (:A [ owl:oneOf (:b) ]) ] .", {"range": (), "range_individuals": frozenset()}),
        (":p a rdf:Property .", {"takes_entities": True, "values": (ANY_VALUE,)}),
        (":p a owl:DatatypeProperty .", {"takes_entities": False, "values": (ANY_VALUE,)}),
        (":p a owl:ObjectProperty ; rdfs:range :number .", {"range": (iris("number"),), "values": ()}),
        (":p a owl:ObjectProperty ; rdfs:range xsd:integer .", {"takes_entities": False, "values": (INTEGER,)}),
        (":p a owl:AnnotationProperty, owl:DatatypeProperty .", {"takes_entities": False}),
        (":p a owl:DatatypeProperty ; rdfs:range :wkt .", {"values": (DataRange(datatype=EX + "wkt"),)}),
        (":p rdfs:subPropertyOf :q . :q rdfs:range xsd:integer .", {"takes_entities": False, "values": (INTEGER,)}),
        (":p rdfs:subPropertyOf :q . :q a owl:FunctionalProperty .", {"functional": True}),
        (":p rdfs:range xsd:integer ; rdfs:subPropertyOf :q . :q rdfs:range xsd:date .", {"values": (INTEGER,)}),
        (
            f":p rdfs:range {facets('integer', 'maxInclusive 9')} ; rdfs:subPropertyOf :q ."
            f":q rdfs:range {facets('decimal', 'maxInclusive 10', 'minInclusive 2')} .",
            {"values": (DataRange(datatype=XSD + "integer", min_inclusive="2", max_inclusive="9"),)},
        ),
        (":p rdfs:range " + facets("string", 'pattern "(["') + " .", {"values": (STRING,)}),
        (":p rdfs:range " + facets("integer", 'minInclusive "few"') + " .", {"values": (INTEGER,)}),
        (f":p rdfs:range {facets('integer', 'minInclusive 10', 'maxInclusive 9')} .", {"values": (INTEGER,)}),
        (":p rdfs:range xsd:interger .", {"takes_entities": False, "values": (ANY_VALUE,)}),
        (":p schema:domainIncludes :A ; old:domainIncludes :B .", {"domain": (iris("A B"),)}),
        (
            ":p schema:rangeIncludes :A, schema:Text .",
            {"takes_entities": True, "range": (iris("A"),), "values": (STRING,)},
        ),
        (
            ":p old:rangeIncludes :Code . :Code rdfs:subClassOf old:Text .",
            {"takes_entities": False, "values": (STRING,)},
        ),
        (
            ":p rdfs:subPropertyOf :q ; schema:domainIncludes :A . :q schema:domainIncludes :B .",
            {"domain": (iris("A"),)},
        ),
        (":p schema:inverseOf :q . :q schema:rangeIncludes :B .", {"domain": (), "inverses": iris("q")}),
        (":p a rdf:Property ; schema:supersededBy :q .", {"deprecated": True}),
    ],
    ids=lambda value: value[:70] if isinstance(value, str) else "",
)
def test_what_a_property_takes(tmp_path, body, expected):
    assert_fields(build_ontology([from_turtle(tmp_path, body)]).properties[EX + "p"], expected)


@pytest.mark.parametrize(
    ("restriction", "expected"),
    [
        ("owl:someValuesFrom :B", [{"classes": (iris("B"),), "minimum": 1}]),
        ("owl:allValuesFrom owl:Nothing", [{"maximum": 0}]),
        ("owl:allValuesFrom xsd:integer", [{"values": (INTEGER,), "only": True}]),
        ("owl:allValuesFrom [ owl:complementOf :B ]", []),
        ("owl:hasValue 3", [{"values": (DataRange(datatype=XSD + "integer", one_of=("3",)),), "minimum": 1}]),
        ("owl:maxQualifiedCardinality 2 ; owl:onClass :B", [{"classes": (iris("B"),), "maximum": 2}]),
        ("owl:maxQualifiedCardinality 2 ; owl:onClass owl:Thing", [{"maximum": 2}]),
        ("owl:qualifiedCardinality 2 ; owl:onClass [ owl:complementOf :B ]", [{"minimum": 2}]),
        ('owl:maxCardinality "many"', []),
    ],
)
def test_restrictions_are_never_stronger_than_stated(tmp_path, restriction, expected):
    ontology = build_ontology([from_turtle(tmp_path, f":A rdfs:subClassOf [ owl:onProperty :p ; {restriction} ] .")])
    assert list(ontology.classes[EX + "A"].restrictions) == [Restriction(property=EX + "p", **one) for one in expected]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (":U owl:equivalentClass [ owl:unionOf (:A :B) ] .", {"parents": iris("U")}),
        (":U rdfs:subClassOf [ owl:unionOf (:A :B) ] .", {"parents": frozenset()}),
        (":A owl:intersectionOf (:B [ owl:intersectionOf (:C :D) ]) .", {"parents": iris("B C D")}),
        (":B rdfs:subClassOf [ owl:complementOf :A ] .", {"disjoint": iris("B")}),
        ("[ owl:unionOf (:A :B) ] owl:disjointWith :C .", {"disjoint": iris("C")}),
        ("schema:B rdfs:subClassOf :A .", {"borrowed": True}),
        ("schema:B rdfs:subClassOf :A . schema:p rdfs:domain :A .", {"borrowed": False}),
        (":A rdfs:subClassOf owl:Thing, :A .", {"parents": frozenset()}),
        (
            ":A rdfs:subClassOf [ owl:onProperty [ owl:inverseOf :p ] ; owl:maxCardinality 1 ] .",
            {"restrictions": (Restriction(property=EX + "p", inverse=True, maximum=1),)},
        ),
        (':A a owl:Class ; rdfs:label "Navio"@pt .', {"label": "Navio", "names": ("Navio", "A")}),
        (
            ':A a owl:Class ; <http://www.geneontology.org/formats/oboInOwl#hasExactSynonym> "ache" .',
            {"names": ("A", "ache")},
        ),
    ],
)
def test_class_axioms(tmp_path, body, expected):
    assert_fields(build_ontology([from_turtle(tmp_path, body)]).classes[EX + "A"], expected)


def test_only_real_terms_are_listed(tmp_path):
    body = """schema:Text a rdfs:Class, schema:DataType . schema:True a schema:Boolean .
        :note a owl:AnnotationProperty ; rdfs:subPropertyOf rdfs:comment ; rdfs:range xsd:string .
        <http://example.org/harbour> a owl:Ontology, :Vocabulary . :monday a :Day ; schema:name "Monday" ."""
    ontology = build_ontology([from_turtle(tmp_path, body)])
    assert (set(ontology.classes), ontology.properties) == (iris("Day"), {})
    assert [term.label for term in ontology.individuals.values()] == ["Monday"]


@pytest.mark.parametrize(("language", "label"), [("de", "Schiff"), ("de-CH", "Schiff"), ("fr", "vessel")])
def test_labels_follow_the_language(language, label):
    assert build_ontology([read_ontology(HARBOUR)], language).label(EX + "Vessel") == label


def test_an_ontologys_own_class_comes_before_one_that_it_is_aligned_with(tmp_path):
    ontology = build_ontology([from_turtle(tmp_path, ":Person owl:equivalentClass <http://a.example/Person> .")])
    assert ontology.classes_named("person")[0].iri == EX + "Person"
    assert ontology.most_specific(ontology.classes) == iris("Person")


def test_several_ontologies_make_one_in_any_order(tmp_path):
    body = ":Barge rdfs:subClassOf :Vessel, [ owl:onProperty :crew ; owl:maxCardinality 1 ] ."
    files = [read_ontology(HARBOUR), from_turtle(tmp_path, body)]
    one, other = build_ontology(files), build_ontology(files[::-1])
    assert (meaning(one), one.digest, one.prefixes) == (meaning(other), other.digest, other.prefixes)
    assert {limit.property for limit in one.restrictions(iris("Barge"))} == iris("crew homePort")
    assert one.digest != build_ontology(files[:1]).digest


def test_outline(tmp_path):
    body = f"""
        :Ferry rdfs:subClassOf :Ship, :Service, [ owl:onProperty :crew ; owl:cardinality 1 ] .
        :Egg rdfs:subClassOf :Hen . :Hen rdfs:subClassOf :Egg . :tern a :Ferry, :Ship .
        :crew a owl:FunctionalProperty ; rdfs:domain :Ship ; rdfs:range {facets("integer", "minInclusive 1")} ."""
    assert outline(build_ontology([from_turtle(tmp_path, body)])).splitlines() == [
        "Classes",
        "  Service",
        "    Ferry",
        "      - crew: exactly 1",
        "  Ship",
        "    Ferry (see above)",
        "  Egg",
        "    Hen",
        "      Egg (see above)",
        "",
        "Properties",
        "  crew: Ship → integer [≥ 1] (at most one)",
        "",
        "Individuals",
        "  Ferry: tern",
    ]
