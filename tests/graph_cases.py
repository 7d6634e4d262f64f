"""A small graph with what tables lack: many-valued attributes, classes and fixed entities. Each case has its rows."""

from datetime import datetime, timedelta

from harbour import pattern, plan

from factloom.plans.plan import Exists, Link, Node, Pattern, Rows

NS = "urn:fleet:"
PREFIXES = f"""@prefix : <{NS}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
ONTOLOGY = """
:Vessel a owl:Class . :Ship a owl:Class ; rdfs:subClassOf :Vessel, owl:Thing . :Port a owl:Class . :Land a owl:Class .
:Ferry a owl:Class ; rdfs:label "ferry" ; rdfs:subClassOf :Ship, [ owl:onProperty :callsAt ; owl:minCardinality 1 ] .
:callsAt a owl:ObjectProperty ; rdfs:domain :Ship ; rdfs:range :Port ; owl:inverseOf :servedBy .
:homePort a owl:ObjectProperty ; rdfs:subPropertyOf :callsAt .
:lies a owl:ObjectProperty ; rdfs:range :Land .
:owner a owl:ObjectProperty ; rdfs:range :Port .
:tons a owl:DatatypeProperty ; rdfs:range xsd:string .
:crew a owl:DatatypeProperty ; rdfs:range xsd:integer .
"""
DATA = r"""
:tern a :Ferry, :Ship ; rdfs:label "Tern", "Terne"@nb ; :tag "red", "fast"@en ; :tons 900 ; :crew "12" ; :deck 1, 2 .
:tern :homePort :oda ; :callsAt :oda, :vik ; :tows :gull, :auk ; :owner :norline .
:tern :note 5 ; :trip "PT36H"^^xsd:duration .
:gull a :Ship ; rdfs:label "Gull"@en ; :tag "red" ; :tons 100.5 ; :crew "007" ; :tows :auk ; :note "none" ; :deck 3 .
:gull :owner "a \"family\" \\u0022 } #" ; :seen "2020-01-01T01:00:00+02:00"^^xsd:dateTime .
:auk a :Ferry ; rdfs:label "Auk" ; :homePort :vik ; :seen "2020-01-01"^^xsd:date .
:auk <urn:fleet:a%60b> "odd" ; :iri "own" .
:oda a :Port ; rdfs:label "Oda" ; :lies :norway . :vik a :Port ; rdfs:label "Vik" ; :servedBy :gull .
:norline a :Company .
"""


def fixed(var, name, of=None):
    return Node(var, of, NS + name)


def ships(where):
    return plan("s:Ship", "$s", where=where)


def calls_at(port):
    return Exists(Pattern(**pattern((fixed("p", port),), ["s callsAt p"])))


HOME = Pattern(**pattern("p:Port", ["s homePort p"]))
LAND = Pattern(**pattern("l:Land", ["p lies l"]))
TAGS = plan("s:Ship", "$s", ("count", "$s.tag"), group=["$s"])

CASES = {
    "members of subclasses, once each": (plan("s:Vessel", "$s"), ["auk", "gull", "tern"]),
    "sub-properties and inverses, once each": (
        plan("s p", "$s", "$p", links=["s callsAt p"]),
        [("auk", "vik"), ("gull", "vik"), ("tern", "oda"), ("tern", "vik")],
    ),
    "from a fixed entity": (
        plan((fixed("p", "oda", "Port"), Node("s")), "$s", "$p", links=["p servedBy s"]),
        [("tern", "oda")],
    ),
    "a fixed entity of another class": (plan((fixed("p", "oda", "Ship"),), "$p"), []),
    "a path, once": (
        plan((fixed("s", "tern"), Node("t")), "$t", links=[Link("s", "tows", "t", True)]),
        ["auk", "gull"],
    ),
    "any value": (ships(("in", "$s.tag", "red", "fast")), ["gull", "tern"]),
    "any value, by each test": (ships(("and", ("=", "$s.tag", "red"), ("!=", "$s.tag", "red"))), ["tern"]),
    "no value is null": (ships(("not", ("=", "$s.tag", "fast"))), ["gull"]),
    "in nothing, even with no value": (ships(("not", ("in", "$s.tag", None))), ["auk", "gull", "tern"]),
    "no value": (ships(("is_null", "$s.tag")), ["auk"]),
    "a default for no value": (ships(("=", ("coalesce", "$s.tag", "none"), "none")), ["auk"]),
    "any value in a query": (ships(("in", "$s.deck", plan("t:Ferry", ("count",)))), ["tern"]),
    "a test leaves the values that are selected": (
        plan("s:Ferry", "$s.tag", where=("contains", "$s.tag", "ed")),
        ["fast", "red"],
    ),
    "values repeat the match": (plan("s:Ship", "$s.deck", ("*", "$s.deck", 2)), [(1, 2), (2, 4), (3, 6), (None, None)]),
    "counting values": (TAGS, [("auk", 0), ("gull", 1), ("tern", 2)]),
    "going on from a query": (
        plan((Rows("r", TAGS), Node("s", "Ferry")), "$s.tons", where=("and", ("=", "$s", "$r.c0"), (">", "$r.c1", 0))),
        [900],
    ),
    "a label in any language": (ships(("in", "$s.label", "Gull", "Terne", "Tern")), ["gull", "tern"]),
    "entities by IRI": (ships(("in", "$s", NS + "auk", NS + "oda")), ["auk"]),
    "numbers that are declared as text": (ships((">", "$s.tons", 200)), ["tern"]),
    "numbers of another datatype": (ships(("=", "$s.tons", 900.0)), ["tern"]),
    "texts that are declared as numbers": (plan("s:Ship", ("sum", "$s.crew"), ("min", "$s.crew")), [(19, 7)]),
    "values of mixed kinds": (plan("s:Ship", ("sum", "$s.note"), ("count", "$s.note")), [(5, 2)]),
    "zones": (plan("s:Ship", ("min", "$s.seen")), [datetime(2019, 12, 31, 23)]),
    "durations": (plan("s:Ship", "$s.trip", where=(">", "$s.trip", "P1D")), [timedelta(hours=36)]),
    "a wrong range": (plan("s:Ship c:Company", "$c", links=["s owner c"]), ["norline"]),
    "entities beside literals": (plan("s c", "$c", links=["s owner c"]), ["norline"]),
    "a constant stays data": (ships(("=", "$s.owner_value", 'a "family" \\u0022 } #')), ["gull"]),
    "odd names": (plan("s:Ferry", "$s.a%60b", "$s.iri", where=("=", "$s", NS + "auk")), [("odd", "own")]),
    "a class that only a range gives members": (plan("l:Land", "$l"), ["norway"]),
    "an optional part after one with no match": (
        plan("s:Ship", "$s", "$l", optional=(HOME, LAND)),
        [("auk", None), ("gull", None), ("tern", "norway")],
    ),
    "exists": (ships(calls_at("vik")), ["auk", "gull", "tern"]),
    "does not exist": (ships(("not", calls_at("oda"))), ["auk", "gull"]),
    "yes or no": (plan((), Exists(Pattern(**pattern("s:Ferry", where=(">", "$s.tons", 900))))), [False]),
    "the classes": (plan("c:Class", "$c"), ["Company", "Ferry", "Land", "Port", "Ship", "Vessel"]),
    "the classes below": (
        plan((Node("c", "Class"), fixed("d", "Vessel")), "$c", links=["c subclass_of d"]),
        ["Ferry", "Ship"],
    ),
    "the classes above": (plan((fixed("c", "Ferry"), Node("d")), "$d", links=["c subclass_of d"]), ["Ship", "Vessel"]),
    "a thing's classes": (plan((fixed("s", "tern"), Node("c")), "$c", links=["s is_a c"]), ["Ferry", "Ship", "Vessel"]),
    "own classes": (
        plan("s:Ship c:Class", "$c", ("count",), links=["s own_class c"], group=["$c"]),
        [("Ferry", 2), ("Ship", 1)],
    ),
}


def add_fleet(kb, stored_ontology):
    """The ontology is either stored, or loaded within the data."""
    ontology, data = kb.home.parent / "fleet.ttl", kb.home.parent / "data.ttl"
    ontology.write_text(PREFIXES + ONTOLOGY)
    data.write_text(PREFIXES + DATA + ONTOLOGY * (not stored_ontology))
    if stored_ontology:
        kb.add_ontology(ontology)
    assert not kb.add(data).failed


def short(rows):
    rows = [tuple(value.removeprefix(NS) if isinstance(value, str) else value for value in row) for row in rows]
    return sorted((row if len(row) > 1 else row[0] for row in rows), key=str)
