import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st
from ontology_samples import EX

from factloom.errors import Error
from factloom.namespaces import PREFIXES
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.changes.diff import diff
from factloom.ontology.changes.merging import merge
from factloom.ontology.checks.checking import check_ontology
from factloom.ontology.describing import outline
from factloom.ontology.files.reading import FileContent, load_ontology
from factloom.ontology.files.writing import EXPORT_FORMATS, export_ontology
from factloom.ontology.selection.lexicon import Lexicon

FUZZ = settings(derandomize=True, max_examples=100, deadline=None)
HEAD = "".join(f"@prefix {name}: <{iri}> . " for name, iri in (PREFIXES | {"": EX, "s": "https://schema.org/"}).items())


def one_of(words):
    return st.sampled_from(words.split())


NODES = one_of(":A :B :p :q :i _:x _:y : xsd:integer s:Text s:Date owl:Thing rdf:nil")
KINDS = one_of(
    """owl:Class rdfs:Datatype owl:ObjectProperty owl:DatatypeProperty owl:AnnotationProperty owl:SymmetricProperty
    owl:FunctionalProperty owl:NamedIndividual owl:AllDisjointClasses owl:Ontology s:DataType :A"""
)
VALUES = NODES | one_of('0 2 -1 "" "(" "Ship"@en "²" 1e999') | st.just("<<( :A :p :B )>>")
LINKS = one_of(
    """rdfs:subClassOf rdfs:subPropertyOf rdfs:domain rdfs:range rdfs:label s:domainIncludes s:rangeIncludes rdf:first
    rdf:rest owl:equivalentClass owl:equivalentProperty owl:inverseOf owl:disjointWith owl:complementOf owl:imports"""
)
LISTS = one_of("owl:unionOf owl:intersectionOf owl:oneOf owl:hasKey owl:members owl:disjointUnionOf")
DEMANDS = one_of("allValuesFrom someValuesFrom hasValue cardinality minCardinality maxCardinality")
FACETS = one_of("pattern minInclusive maxExclusive length totalDigits")
EXPRESSIONS = st.recursive(
    VALUES,
    lambda inner: (
        st.builds("[ {} ( {} ) ]".format, LISTS, st.lists(inner, max_size=3).map(" ".join))
        | st.builds("[ owl:onProperty {} ; owl:{} {} ]".format, NODES, DEMANDS, inner)
        | st.builds("[ owl:onDatatype {} ; owl:withRestrictions ( [ xsd:{} {} ] ) ]".format, inner, FACETS, VALUES)
    ),
    max_leaves=4,
)
STATEMENTS = (
    st.builds("{} a {} .".format, NODES, KINDS)
    | st.builds("{} {} {} .".format, NODES, LINKS, NODES | EXPRESSIONS)
    | st.builds("{} {} ( {} {} ) .".format, NODES, LISTS, VALUES, VALUES)
)
TURTLE = st.lists(STATEMENTS, min_size=2, max_size=8).map(lambda said: (HEAD + " ".join(said)).encode())

NAMES = st.sampled_from(["Ship", "p", "", "a b", "xsd:int", "owl:Thing", "http://[", "urn:<", EX + "Ship", "%", "\0"])
FIELDS = one_of(
    """uri rdfs:label rdfs:comment rdfs:subClassOf owl:disjointWith owl:equivalentClass rdfs:domain rdfs:range
    owl:inverseOf namespace imports name"""
)
TEXTS = st.lists(st.fixed_dictionaries({"value": NAMES, "lang": NAMES}), max_size=1)
LIMITS = st.dictionaries(one_of("owl:cardinality owl:maxCardinality"), st.sampled_from([0, 1, 10**30, None]))
TERM = st.builds(dict.__or__, st.dictionaries(FIELDS, NAMES | st.lists(NAMES, max_size=2) | TEXTS, max_size=2), LIMITS)
TERMS = st.dictionaries(NAMES, TERM, max_size=2)
TRUSTGRAPH = st.fixed_dictionaries(
    {}, optional={"metadata": TERM, "classes": TERMS, "objectProperties": TERMS, "datatypeProperties": TERMS}
)


def loaded(content, name="a"):
    with suppress(Error):
        return load_ontology(FileContent(name, content))
    return None


def check_uses(file, format):
    ontology = build_ontology([file])
    for term in ontology.classes.values():
        assert term.parents | term.equivalents | term.disjoint <= ontology.classes.keys()
    for term in ontology.properties.values():
        assert term.parents | term.equivalents | term.inverses <= ontology.properties.keys()
        assert all(group <= ontology.classes.keys() for group in term.domain + term.range)
    outline(ontology)
    Lexicon(ontology)
    assert all(problem.message for problem in check_ontology([file]))
    with suppress(Error):
        assert export_ontology([file], format)


@FUZZ
@given(TURTLE, st.sampled_from(EXPORT_FORMATS))
def test_odd_axioms(turtle, format):
    if file := loaded(turtle):
        check_uses(file, format)


@FUZZ
@given(TURTLE, TURTLE)
def test_odd_axioms_are_compared_and_merged(first, second):
    if (old := loaded(first)) and (new := loaded(second, "b")):
        assert diff(old, old) == []
        assert all(change.message for change in diff(old, new))
        check_uses(merge([old, new])[0], "turtle")


@FUZZ
@given(TRUSTGRAPH, st.sampled_from(EXPORT_FORMATS))
def test_trustgraphs_json(document, format):
    if file := loaded(json.dumps(document).encode()):
        check_uses(file, format)
