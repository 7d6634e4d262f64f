"""Whatever the history, the graph is the one that its sources would give afresh, and it obeys the ontology."""

import io
from itertools import count

import pyshacl
import rdflib
from helpers import TURTLE, exported, queried, said, state
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

AXIOMS = """
:Tug rdfs:subClassOf :Ship ; owl:disjointWith :Ferry .
:Terminal rdfs:subClassOf :Port .
:Ship owl:disjointWith :Port .
:Ferry rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :homePort ; owl:allValuesFrom :Terminal ],
                       [ a owl:Restriction ; owl:onProperty :callsAt ; owl:maxCardinality 2 ] .
:homePort rdfs:subPropertyOf :callsAt .
:homeOf owl:inverseOf :homePort .
:imo a owl:DatatypeProperty, owl:InverseFunctionalProperty ; rdfs:domain :Ship ; rdfs:range xsd:integer .
:near a owl:ObjectProperty .
"""
# The same rules, written again for an independent checker.
SHAPES = """
@prefix sh: <http://www.w3.org/ns/shacl#> .
[] sh:targetSubjectsOf :callsAt, :homePort, :tonnage, :imo ; sh:class :Ship ; a sh:NodeShape .
[] sh:targetObjectsOf :callsAt, :homePort ; sh:class :Port ; a sh:NodeShape .
[] sh:targetObjectsOf :imo ; sh:property [ sh:path [ sh:inversePath :imo ] ; sh:maxCount 1 ] ; a sh:NodeShape .
[] sh:targetClass :Ship ; sh:not [ sh:class :Port ] ; a sh:NodeShape ;
   sh:property [ sh:path :homePort ; sh:maxCount 1 ], [ sh:path :tonnage ; sh:maxCount 1 ; sh:datatype xsd:integer ] .
[] sh:targetClass :Ferry ; sh:not [ sh:class :Tug ] ; a sh:NodeShape ;
   sh:property [ sh:path :homePort ; sh:class :Terminal ], [ sh:path :callsAt ; sh:maxCount 2 ] .
"""
DATA = [
    ':t a :Ferry ; rdfs:label "Tern" .',
    ':t a :Ship ; rdfs:label "Tern", "Gull" ; :tonnage 3 .',
    ':o a :Port ; rdfs:label "Oda" .',
]

ships = st.builds(
    str.__add__, st.sampled_from(["Tern", "TERN", "Gull"]), st.sampled_from(["", ":Ship", ":Ferry", ":Tug"])
)
ports = st.builds(
    str.__add__, st.sampled_from(["Oda", "Vik", "Ula", "Tern"]), st.sampled_from(["", ":Port", ":Terminal"])
)
statements = st.one_of(
    st.tuples(ships, st.sampled_from(["callsAt", "homePort", "near"]), ports),
    st.tuples(ports, st.just("homeOf"), ships),
    st.tuples(ships, st.sampled_from(["tonnage", "imo"]), st.sampled_from("12")),
).map(" ".join)
documents = st.tuples(st.lists(statements, min_size=1, max_size=4), st.sampled_from([0.5, 0.8, 0.9]))
steps = st.one_of(
    st.tuples(st.sampled_from("abcd"), documents),
    st.tuples(st.sampled_from("abcd"), st.none() | documents),
    st.tuples(st.just("data.ttl"), st.sampled_from(DATA) | st.none()),
)
homes = count()


def apply(kb, name, content):
    if isinstance(content, str):
        kb.add(io.BytesIO((TURTLE + content).encode()), name=name)
    elif content:
        state(kb, name, *content[0], confidence=content[1])
    elif name in [source.name for source in kb.sources()]:
        kb.remove(name)


def thorough(examples):
    return settings(
        max_examples=examples, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )


@thorough(40)
@given(history=st.lists(steps, min_size=3, max_size=10))
def test_any_history_gives_the_graph_of_a_fresh_start(open_kb, history):
    with open_kb(AXIOMS, home=str(next(homes))) as lived, open_kb(AXIOMS, home=str(next(homes))) as fresh:
        for step in history:
            apply(lived, *step)
        for name, content in sorted(dict(history).items(), reverse=True):
            apply(fresh, name, content)
        assert exported(lived, provenance=True) == exported(fresh, provenance=True)
        assert lived.review() == fresh.review()
        graph = rdflib.Graph().parse(data="\n".join(exported(lived)), format="nt")
        conforms, _, explanation = pyshacl.validate(graph, shacl_graph=rdflib.Graph().parse(data=TURTLE + SHAPES))
        assert conforms, explanation


@thorough(4)
@given(history=st.lists(steps.filter(lambda step: step[1]), min_size=4, max_size=7))
def test_an_index_patched_after_each_step_equals_one_built_at_the_end(open_kb, history):
    with open_kb(AXIOMS, home=str(next(homes))) as patched, open_kb(AXIOMS, home=str(next(homes))) as built:
        for step in history:
            for kb in (patched, built):
                apply(kb, *step)
            patched.refresh()
        assert queried(patched) == queried(built)
        assert said(patched.facts()) == said(built.facts())


@thorough(15)
@given(
    history=st.lists(steps, min_size=2, max_size=6),
    merges=st.permutations([("Auk", "Skua"), ("Oda", "Vik"), ("Ula", "Vik")]),
    verdicts=st.permutations([("Aby", True), ("Bru", False)]),
)
def test_decisions_give_one_graph_whether_they_come_before_or_after_other_sources(open_kb, history, merges, verdicts):
    history = [step for step in history if step[0] != "data.ttl"]
    with open_kb(AXIOMS, home=str(next(homes))) as early, open_kb(AXIOMS, home=str(next(homes))) as late:
        for kb in (early, late):
            state(kb, "ports", "Gull callsAt Oda", "Skua callsAt Vik", "Auk callsAt Ula")
            state(kb, "doubts", "Skua:Ship near Aby", "Skua:Ship near Bru", confidence=0.4)
        iris = {end.label: end.iri for fact in early.facts() for end in (fact.subject, fact.object)}
        ids = {fact.object.label: fact.id for fact in early.review()}
        for port, accept in verdicts:
            (early.accept if accept else early.reject)(ids[port])
        for names in merges:
            early.merge(*map(iris.get, names))
        for step in history:
            apply(early, *step)
        for name, content in sorted(dict(history).items(), reverse=True):
            apply(late, name, content)
        late.reject(ids["Bru"])
        late.accept(ids["Aby"])
        for names in sorted(merges):
            late.merge(*map(iris.get, names))
        assert exported(early, provenance=True) == exported(late, provenance=True)
        assert early.review_queue() == late.review_queue()
