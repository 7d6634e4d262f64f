"""RDF data and SPARQL. rdflib holds the graph in memory and checks nothing; Oxigraph has it on disk, as we do."""

from benchmarks.scenarios import made_up

TITLE, SIZES = "{} triples of RDF", (1000, 50_000, 500_000)
PEER, ENGINE = "rdflib", "Oxigraph"
LOAD, EXPORT = "Load RDF, up to the first answer", "Export Turtle"
PREFIXES = f"PREFIX : <{made_up.NAMESPACE}> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> "
FIRST = f"{PREFIXES}SELECT ?tons {{ :ship0 :tonnage ?tons }}"
# Each $ is the turn's number, so that each query is a new one.
QUERIES = {
    "SPARQL: one value": "SELECT ?tons { :ship$ :tonnage ?tons }",
    "SPARQL: a join of 100": "SELECT ?ship ?name$ { ?ship :homePort :port1 ; rdfs:label ?name$ }",
    "SPARQL: a grouped count": "SELECT ?port (COUNT(*) AS ?n$) { ?ship a :Ferry ; :homePort ?port } GROUP BY ?port",
    "SPARQL: a fifth of the triples": "SELECT ?ship ?tons$ { ?ship :tonnage ?tons$ }",
}


def settings(services):
    return {"search_embeddings": False}


def ships(job):
    return made_up.names(job.chance(), job.size // 5)


def write(job):
    names, ports = ships(job), job.size // 500
    lines = [f"@prefix : <{made_up.NAMESPACE}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."]
    lines += [f':port{number} a :Port ; rdfs:label "Port {number}" .' for number in range(ports)]
    lines += [
        f':ship{n} a :Ferry ; rdfs:label "{name}" ; :homePort :port{n % ports} ; :callsAt :port{n * 7 % ports} ; '
        f":tonnage {100 + n * 37 % 9000} ."
        for n, name in enumerate(names)
    ]
    (job.inputs / "fleet.ttl").write_text("\n".join(lines))


def time_queries(job, answer, steps=QUERIES):
    for step, query in steps.items():
        job.often(step, lambda turn, query=query: answer(PREFIXES + query.replace("$", str(turn))))


def ours(kb, job):
    kb.add_ontology(made_up.FERRIES)
    job.once(LOAD, lambda: kb.add(job.inputs / "fleet.ttl") and kb.sparql(FIRST))
    time_queries(job, kb.sparql)
    names, archive = ships(job), job.scratch / "backup.zip"
    job.once("The first question, which indexes names", lambda: kb.ask(f"What is the tonnage of {names[-1]}?"))
    job.often("Question: one value", lambda turn: kb.ask(f"What is the home port of {names[turn]}?"))
    job.often("Question: a count", lambda turn: kb.ask(f"How many ships have a tonnage over {5000 + turn}?"))
    job.once(EXPORT, lambda: kb.export(job.scratch / "export.ttl"))
    job.once("Back up", lambda: kb.backup(archive) and None)
    job.once("Restore", lambda: kb.restore(archive, replace=True) and None)


def peer(job):
    from rdflib import Graph

    graph = Graph()
    job.once(LOAD, lambda: list(graph.parse(job.inputs / "fleet.ttl").query(FIRST)))
    time_queries(job, lambda query: list(graph.query(query)))
    job.once(EXPORT, lambda: graph.serialize(job.scratch / "export.ttl") and None)


def engine(job):
    from pyoxigraph import DefaultGraph, Store

    def answer(query):
        return [tuple(term.value for term in solution) for solution in store.query(query)]

    store = Store(job.scratch / "store")
    job.once(LOAD, lambda: store.bulk_load(path=job.inputs / "fleet.ttl") or answer(FIRST))
    time_queries(job, answer)
    count = "SELECT (COUNT(*) AS ?n) { ?ship a :Ferry ; :tonnage ?tons FILTER(?tons > 5000 + $) }"
    time_queries(job, answer, {"Question: a count": count})
    job.once(EXPORT, lambda: store.dump(job.scratch / "export.ttl", from_graph=DefaultGraph()))
