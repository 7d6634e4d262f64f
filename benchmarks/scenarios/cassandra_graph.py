"""The graph on Cassandra, beside TrustGraph's triple writer and SPARQL engine. factloom keeps the pages it has read."""

from types import SimpleNamespace

from benchmarks.scenarios import graph, made_up
from benchmarks.scenarios.cassandra_node import cluster, keyspace, new_table

TITLE, SIZES = "{} triples on Cassandra", (1000, 2500, 25_000)
PEER, ENGINE = "TrustGraph", "The driver"
LOAD = "Write triples to Cassandra"
QUERIES = {step.replace(":", " there:"): query for step, query in list(graph.QUERIES.items())[:3]}
UNCACHED = {"SPARQL there: one value, nothing cached": QUERIES["SPARQL there: one value"]}
write = graph.write


def settings(services):
    return {"graph_url": f"{services['cassandra']}/{keyspace()}", "search_embeddings": False}


def ours(kb, job):
    import factloom

    kb.add_ontology(made_up.FERRIES)
    kb.sparql("ASK {}")  # It makes the tables.
    job.once(LOAD, lambda: kb.add(job.inputs / "fleet.ttl") and kb.sparql(graph.FIRST))
    graph.time_queries(job, kb.sparql, QUERIES)
    if isinstance(kb, factloom.KnowledgeBase):
        with factloom.open(kb.home, job.inputs.name, graph_cache_mb=0) as afresh:
            graph.time_queries(job, afresh.sparql, UNCACHED)


def peer(job):
    from rdflib import Graph, Literal
    from trustgraph.direct import cassandra_kg
    from trustgraph.query.sparql.algebra import materialise
    from trustgraph.query.sparql.parser import parse_sparql
    from trustgraph.query.triples.cassandra import service
    from trustgraph.schema import IRI, LITERAL, Metadata, Term, Triple, Triples, TriplesQueryRequest
    from trustgraph.storage.triples.cassandra import write

    from benchmarks.scenarios.trustgraph_parts import processor, run

    def term(node):
        return Term(type=LITERAL, value=str(node)) if isinstance(node, Literal) else Term(type=IRI, iri=str(node))

    def store(triples):
        run(writer.store_triples(keyspace(), Triples(Metadata(id="fleet", collection=job.inputs.name), triples)))

    async def query_gen(s, p, o, limit, collection, **_):
        request = TriplesQueryRequest(collection=collection, s=s, p=p, o=o, limit=limit)
        for triple in await reader.query_triples(keyspace(), request):
            yield triple

    def answer(query):
        client = SimpleNamespace(query_gen=query_gen)
        return run(materialise(parse_sparql(query).algebra, client, job.inputs.name, job.size))

    cassandra_kg.Cluster = lambda *_: cluster(job)  # Left to itself, it knows only port 9042.
    writer, reader = processor(write), processor(service)
    triples = [Triple(*map(term, triple)) for triple in Graph().parse(job.inputs / "fleet.ttl")]
    store(triples[:1])  # It connects, and makes the tables.
    job.once(LOAD, lambda: store(triples))
    graph.time_queries(job, answer, QUERIES | UNCACHED)


def engine(job):
    """A row for each triple, in one order only."""
    from cassandra.concurrent import execute_concurrent_with_args
    from pyoxigraph import parse

    def look_up(turn):
        return list(session.execute(select, (f"{made_up.NAMESPACE}ship{turn}", f"{made_up.NAMESPACE}tonnage")))

    triples = [[term.value for term in quad.triple] for quad in parse(path=job.inputs / "fleet.ttl")]
    with new_table(job, "s text, p text, o text, PRIMARY KEY (s, p, o)") as (session, table):
        insert = session.prepare(f"INSERT INTO {table} (s, p, o) VALUES (?, ?, ?)")
        select = session.prepare(f"SELECT o FROM {table} WHERE s = ? AND p = ?")
        job.once(LOAD, lambda: execute_concurrent_with_args(session, insert, triples) and None)
        job.often(next(iter(QUERIES)), look_up)
