"""The gate beside pySHACL, on the same facts and rules. The command line takes no candidates.

pySHACL is given the facts as triples, and checks types, datatypes and cardinality. factloom is given text and
candidates: it also reads values, finds the evidence, resolves entities, settles conflicts and stores the result.
"""

from benchmarks.scenarios import made_up

TITLE, SIZES = "{} facts from your own extractor", (100, 10_000, 100_000)
PEER = "pySHACL"
CHECK = "Check and store facts"
SHAPES = """
@prefix : <http://example.org/ferries#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
[] a sh:NodeShape ; sh:targetSubjectsOf :operatedBy, :callsAt, :homePort, :tonnage ; sh:class :Ship .
[] a sh:NodeShape ; sh:targetClass :Ship ; sh:not [ sh:class :Port ], [ sh:class :Company ], [ sh:class :Person ] ;
   sh:property [ sh:path :operatedBy ; sh:class :Company ], [ sh:path :callsAt ; sh:class :Port ],
               [ sh:path :homePort ; sh:class :Port ; sh:maxCount 1 ],
               [ sh:path :tonnage ; sh:datatype xsd:integer ; sh:maxCount 1 ] .
[] a sh:NodeShape ; sh:targetClass :Port ; sh:not [ sh:class :Company ], [ sh:class :Person ] .
[] a sh:NodeShape ; sh:targetClass :Company ; sh:not [ sh:class :Person ] .
"""


def settings(services):
    return {"search_embeddings": False}


def write(job):
    """The facts are made in memory."""


def fleet(job):
    """Each has a ship, a property, a value, its class and a sentence. One ship in twenty breaks each of two rules."""
    chance, few = job.chance(), job.size // 40 + 1
    names, facts = made_up.names(chance, 2 * few + job.size // 4), []
    ports, companies = names[:few], names[few : 2 * few]
    for ship in names[2 * few :]:
        port, home, tons = chance.choice(ports), chance.choice(ports), chance.randrange(100, 9000)
        operator, kind = (port, "Port") if chance.random() < 0.05 else (chance.choice(companies), "Company")
        facts += [
            (ship, "operatedBy", operator, kind, f"{ship} is operated by {operator}."),
            (ship, "callsAt", port, "Port", f"{ship} calls at {port}."),
            (ship, "homePort", home, "Port", f"The home port of {ship} is {home}."),
        ]
        for value in (tons, tons + 1)[: 2 if chance.random() < 0.05 else 1]:
            facts.append((ship, "tonnage", value, None, f"{ship} weighs {value:,} tons."))
    return facts[: job.size]


def ours(kb, job):
    from factloom import Candidate

    def add(name, facts):
        candidates = [Candidate(ship, link, value, "Ferry", kind, quote) for ship, link, value, kind, quote in facts]
        return kb.add_text("\n\n".join(fact[-1] for fact in facts), name, candidates=candidates)

    def add_one(turn):
        add(f"note {turn}", [(f"Tern {turn}", "callsAt", "Oda", "Port", f"Tern {turn} calls at Oda.")])
        return kb.sparql('SELECT ?ship { ?ship :callsAt/rdfs:label "Oda" }')

    kb.add_ontology(made_up.FERRIES)
    if not hasattr(kb, "add_text"):
        return
    facts = fleet(job)
    job.once(CHECK, lambda: add("fleet", facts))
    job.often("An entity's facts, with quotes", lambda turn: kb.facts(about=facts[turn % len(facts)][0]))
    job.once("The first query, which builds the graph", lambda: kb.sparql("ASK { ?s :callsAt ?o }"))
    job.often("Add one fact, and query it", add_one)
    job.once("Remove one fact, and query", lambda: kb.remove("note 0") and kb.sparql("ASK { ?s :callsAt ?o }"))


def peer(job):
    import pyshacl
    from rdflib import RDF, Graph, Literal, Namespace

    def check():
        graph = Graph().parse(made_up.FERRIES)
        for ship, link, value, kind, _ in facts:
            graph.add((ns[ship], RDF.type, ns.Ferry))
            graph.add((ns[ship], ns[link], ns[value] if kind else Literal(value)))
            if kind:
                graph.add((ns[value], RDF.type, ns[kind]))
        pyshacl.validate(graph, shacl_graph=shapes)

    facts, ns, shapes = fleet(job), Namespace(made_up.NAMESPACE), Graph().parse(data=SHAPES)
    job.once(CHECK, check)
