"""Whatever the history, the graph is the one that its sources would give afresh, and it obeys the ontology."""

import io
from contextlib import suppress
from itertools import count

import pyshacl
import rdflib
from helpers import SHIPS, TURTLE, exported, state
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from pyoxigraph import RdfFormat, Store

from factloom import Candidate, Error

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
[] sh:targetClass :Ship ; sh:not [ sh:class :Port ] ; a sh:NodeShape ;
   sh:property [ sh:path :homePort ; sh:maxCount 1 ], [ sh:path :tonnage ; sh:maxCount 1 ; sh:datatype xsd:integer ] .
[] sh:targetClass :Ferry ; sh:not [ sh:class :Tug ] ; a sh:NodeShape ;
   sh:property [ sh:path :homePort ; sh:class :Terminal ], [ sh:path :callsAt ; sh:maxCount 2 ] .
"""
ONTOLOGIES = [
    AXIOMS,
    "",
    AXIOMS + ':callsAt a owl:InverseFunctionalProperty . :u a :Terminal ; rdfs:label "Ula" .',
    AXIOMS + ":near a owl:SymmetricProperty, owl:FunctionalProperty . :Tug rdfs:subClassOf :Company .",
]
TRIPLES = [
    ':t a :Ferry ; rdfs:label "Tern" .',
    ':t a :Ship ; rdfs:label "Tern", "Gull" .',
    ':g a :Tug ; rdfs:label "Gull" ; :imo 1 .',
    ':o a :Port ; rdfs:label "Oda" .',
    ":o a :Terminal .",
    ":t :tonnage 3 .",
    ":t :homePort :o .",
    "<urn:factloom:entity/ship/tern> :callsAt <urn:factloom:row/port/Vik> .",
]
SCHEMAS = {
    "port": ("Port", [{"name": "name", "primary_key": True}]),
    "ship": (
        "Ship",
        [
            {"name": "name"},
            {"name": "tons", "type": "int", "property": "tonnage"},
            {"name": "home", "references": "port.name", "property": "homePort"},
            {"name": "stop", "property": "callsAt"},
        ],
    ),
}
QUADS = """SELECT (CONCAT(STR(?s), " ", STR(?p), " ", STR(?o), " ", COALESCE(STR(?g), "")) AS ?quad) {
    { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } FILTER(!isBlank(?s) && !isBlank(?o)) }"""


def words(choices):
    return st.sampled_from(choices.split(" "))


def few(items):
    return st.lists(items, min_size=1, max_size=4)


ships = st.builds(str.__add__, words("Tern TERN Gull Tern_Ltd"), words(" :Ship :Ferry :Tug"))
ports = st.builds(str.__add__, words("Oda Vik Ula Tern"), words(" :Port :Terminal"))
statements = st.one_of(
    st.tuples(ships, words("callsAt homePort near"), ports),
    st.tuples(ports, st.just("homeOf"), ships),
    st.tuples(ships, words("tonnage imo"), words("1 2")),
).map(" ".join)
documents = st.tuples(few(statements), st.sampled_from([0.4, 0.8, 0.9]))
# The text says "Tern", so what becomes of these depends on the individuals that other sources declare.
indirect = st.builds(Candidate, words("Gull http://example.org/ships#t"), words("callsAt homePort"), st.just("Oda"))
ship_rows = st.tuples(words("Tern Gull"), words(" 1 2"), words(" Oda Vik"), words(" Oda Ula")).map(",".join)
places = st.integers(0, 11)
homes = count()


def add(kb, name, content):
    if isinstance(content, Candidate):
        kb.add_text("Tern calls at Oda.", name, candidates=[content])
    elif isinstance(content, tuple):
        state(kb, name, *content[0], confidence=content[1])
    elif name.endswith(".ttl"):
        kb.add(io.BytesIO((TURTLE + content).encode()), name=name)
    else:
        class_name, fields = SCHEMAS[name[:4]]
        if name[:4] not in kb.row_counts():
            kb.add_schema({"name": name[:4], "class": class_name, "fields": fields})
        header = ",".join(field["name"] for field in fields)
        assert not kb.add(io.BytesIO(f"{header}\n{content}\n".encode()), name=name, schema=name[:4]).failed


def seen(kb):
    return exported(kb, provenance=True), kb.facts(), kb.review(), kb.review_queue(limit=999), kb.violations()


def picked(items, place):
    return items[place % len(items) :][:1] if items else []


class History(RuleBasedStateMachine):
    def __init__(self, open_kb):
        super().__init__()
        self.open_kb = lambda more: open_kb(more, home=str(next(homes)), search_embeddings=False)
        self.axioms = AXIOMS
        self.kb = self.open_kb(AXIOMS)
        self.sources = {}
        self.reviewed = False

    def put(self, name, content):
        if name.startswith("ship") and "port" not in self.kb.row_counts():
            self.put("port.csv", "Oda")
        add(self.kb, name, content)
        self.sources[name] = content

    def use(self, axioms):
        path = self.kb.home.parent / "ships.ttl"
        path.write_text(SHIPS.read_text() + axioms, encoding="utf-8")
        self.kb.add_ontology(path)
        self.axioms = axioms

    def review(self, decide, *arguments, **more):
        """A decision may be refused, and must then change nothing."""
        with suppress(Error):
            decide(*arguments, **more)
            self.reviewed = True

    def facts(self):
        return [*self.kb.review(), *self.kb.facts()]

    def entities(self):
        return sorted({end.iri for fact in self.facts() for end in (fact.subject, fact.object) if hasattr(end, "iri")})

    @initialize(first=documents, second=indirect)
    def start(self, first, second):
        """With a conflict already there, even a short history has something to get wrong."""
        self.put("a", (["Gull:Ship tonnage 1", "Gull homePort Oda"], 0.9))
        self.put("b", (["Gull:Ship tonnage 2", "Gull homePort Vik"], 0.8))
        self.put("c", first)
        self.put("d", second)

    @rule(name=words("a b c"), content=documents | indirect)
    def add_document(self, name, content):
        self.put(name, content)

    @rule(name=words("x.ttl y.ttl"), triples=few(st.sampled_from(TRIPLES)))
    def add_rdf(self, name, triples):
        self.put(name, " ".join(triples))

    @rule(name=words("ship1.csv ship2.csv"), rows=few(ship_rows))
    def add_ships(self, name, rows):
        self.put(name, "\n".join(rows))

    @rule(rows=st.lists(words("Oda Vik Tern"), min_size=1, unique=True))
    def add_ports(self, rows):
        self.put("port.csv", "\n".join(rows))

    @rule(place=places)
    def remove(self, place):
        for name in picked(sorted(self.sources), place):
            self.kb.remove(name)
            del self.sources[name]

    @rule(axioms=st.sampled_from(ONTOLOGIES))
    def change_ontology(self, axioms):
        self.use(axioms)

    @rule(place=places, accept=st.booleans())
    def decide(self, place, accept):
        for item in picked([*self.kb.review_queue(), *self.kb.facts()], place):
            self.review(self.kb.accept if accept else self.kb.reject, item.id)

    @rule(kind=words("held conflict duplicate"), accept=st.booleans())
    def decide_all(self, kind, accept):
        if self.kb.review_counts()[kind]:
            self.review(self.kb.decide_all, accept, kind)

    @rule(place=places, predicate=words("callsAt homePort near imo"))
    def correct(self, place, predicate):
        for fact in picked(self.facts(), place):
            self.review(self.kb.correct, fact.id, predicate=predicate)

    @rule(one=places, other=places)
    def merge(self, one, other):
        self.review(self.kb.merge, *picked(self.entities(), one), *picked(self.entities(), other))

    @rule(place=places)
    def unmerge(self, place):
        for iri in picked(self.entities(), place):
            self.review(self.kb.unmerge, iri)

    @rule()
    def query(self):
        """The index is patched from one query to the next, and an export is written from the record."""
        store = Store()
        store.load("\n".join(exported(self.kb, provenance=True, ontology=True)), RdfFormat.N_QUADS)
        assert {quad for (quad,) in self.kb.sparql(QUADS).rows} == {row[0].value for row in store.query(QUADS)}

    def teardown(self):
        with self.kb:
            lived = seen(self.kb)
            if self.axioms == AXIOMS and not any(name.endswith(".ttl") for name in self.sources):
                graph = rdflib.Graph().parse(data="\n".join(exported(self.kb)), format="nt")
                conforms, _, why = pyshacl.validate(graph, shacl_graph=rdflib.Graph().parse(data=TURTLE + SHAPES))
                assert conforms, why
            assert lived == (self.judged_again() if self.reviewed else self.added_afresh())

    def judged_again(self):
        self.kb.remove_ontology("ships")
        self.use(self.axioms)
        return seen(self.kb)

    def added_afresh(self):
        with self.open_kb(self.axioms) as fresh:
            for name in SCHEMAS if self.kb.row_counts() else ():
                fresh.add_schema({"name": name, "class": SCHEMAS[name][0], "fields": SCHEMAS[name][1]})
            for name, content in sorted(self.sources.items(), reverse=True):
                add(fresh, name, content)
            return seen(fresh)


def seeded(examples):
    return settings(
        max_examples=examples,
        stateful_step_count=12,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def test_any_history_gives_what_a_rebuild_gives(open_kb):
    run_state_machine_as_test(lambda: History(open_kb), settings=seeded(20))


@seeded(8)
@given(
    history=st.lists(st.tuples(st.sampled_from("abc"), documents), min_size=2, max_size=6),
    merges=st.permutations([("Auk", "Skua"), ("Oda", "Vik"), ("Ula", "Vik")]),
    verdicts=st.permutations([("Aby", True), ("Bru", False)]),
)
def test_decisions_give_one_graph_whether_they_come_before_or_after_other_sources(open_kb, history, merges, verdicts):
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
            add(early, *step)
        for name, content in sorted(dict(history).items(), reverse=True):
            add(late, name, content)
        late.reject(ids["Bru"])
        late.accept(ids["Aby"])
        for names in sorted(merges):
            late.merge(*map(iris.get, names))
        assert exported(early, provenance=True) == exported(late, provenance=True)
        assert early.review_queue() == late.review_queue()
