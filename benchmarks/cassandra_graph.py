"""Times the graph on Cassandra: python benchmarks/cassandra_graph.py cassandra://HOST:PORT TRUSTGRAPH_PYTHON

factloom, TrustGraph's triple writer and SPARQL engine (with no broker between, which favours them) and the bare driver
take turns on the same node, in keyspaces that are dropped afterwards. Each thing has three triples. Times are
wall-clock medians, and each query's text is new. Ours is also timed with no page kept from earlier queries.
"""

import argparse
import asyncio
import json
import subprocess
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import MagicMock
from urllib.parse import urlsplit

from cassandra.cluster import Cluster
from cassandra.concurrent import execute_concurrent_with_args

KEYSPACES = OURS, THEIRS, BARE = "benchmark_graph", "benchmark_graph_trustgraph", "benchmark_graph_driver"
NS = "http://example.org/"
# A query, and how often it is timed. Each @ is a number that is new each time.
TIMED = {
    "one value": ("SELECT ?name { :thing@ :name ?name }", 200),
    "join of 100": ("SELECT ?s ?name { ?s :group :group@ ; :name ?name }", 40),
    "grouped count": ("SELECT ?g (COUNT(?s) AS ?n@) { ?s a :Thing ; :group ?g } GROUP BY ?g", 3),
}


def triples(things):
    for n in range(things):
        yield f"{NS}thing{n}", "http://www.w3.org/1999/02/22-rdf-syntax-ns#type", f"{NS}Thing"
        yield f"{NS}thing{n}", f"{NS}group", f"{NS}group{n % (things // 100)}"
        yield f"{NS}thing{n}", f"{NS}name", f"Name {n}"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def query_times(answer, things):
    def run(query, rows, number):
        start = time.perf_counter()
        found = answer(f"PREFIX : <{NS}> {query.replace('@', str(number))}")
        assert len(found) == rows, (query, len(found))
        return time.perf_counter() - start

    return {
        f"{name}, ms": 1000 * median(run(query, rows, n) for n in range(turns))
        for (name, (query, turns)), rows in zip(TIMED.items(), (1, 100, things // 100), strict=True)
    }


def factloom_figures(url, things, folder):
    import factloom

    lines = (f"<{s}> <{p}> {f'<{o}>' if o.startswith(NS) else json.dumps(o)} .\n" for s, p, o in triples(things))
    (path := folder / "things.nt").write_text("".join(lines))
    (folder / "things.ttl").write_text(f"<{NS}Thing> a <http://www.w3.org/2002/07/owl#Class> .")
    opened = partial(factloom.open, folder / "kb", graph_url=f"{url}/{OURS}", search_embeddings=False)
    for collection in ("warm-up", "default"):
        with opened(collection) as kb:
            kb.add_ontology(folder / "things.ttl")
            kb.sparql("ASK {}")
            recording, indexing = seconds(partial(kb.add, path)), seconds(partial(kb.sparql, "ASK {}"))
    rates = {"triples a second": 3 * things / (recording + indexing), "without the record": 3 * things / indexing}
    with opened() as kb:
        figures = {"factloom": rates | query_times(lambda query: kb.sparql(query).rows, things)}
    with opened(graph_cache_mb=0) as kb:
        return figures | {"factloom, no page kept": query_times(lambda query: kb.sparql(query).rows, things)}


def trustgraph_figures(cluster, things):
    """Runs in TrustGraph's Python."""
    from trustgraph.base import async_processor, metrics
    from trustgraph.direct import cassandra_kg
    from trustgraph.query.sparql.algebra import materialise
    from trustgraph.query.sparql.parser import parse_sparql
    from trustgraph.query.triples.cassandra import service
    from trustgraph.schema import IRI, LITERAL, Metadata, Term, Triple, Triples, TriplesQueryRequest
    from trustgraph.storage.triples.cassandra import write

    async_processor.get_async_pubsub = metrics.ProcessorMetrics = MagicMock()
    cassandra_kg.Cluster = lambda *_: cluster()  # Left to itself, it knows only port 9042.
    run = asyncio.new_event_loop().run_until_complete
    writer, reader = write.Processor(id="writer"), service.Processor(id="reader")

    def load(collection, count):
        def term(text):
            return Term(type=IRI, iri=text) if text.startswith("http") else Term(type=LITERAL, value=text)

        stated = [Triple(*map(term, triple)) for triple in triples(count)]
        run(writer.store_triples(THEIRS, Triples(Metadata(id="things", collection=collection), stated)))

    async def query_gen(s, p, o, limit, collection, **_):
        request = TriplesQueryRequest(collection=collection, s=s, p=p, o=o, limit=limit)
        for triple in await reader.query_triples(THEIRS, request):
            yield triple

    def answer(query):
        return run(
            materialise(parse_sparql(query).algebra, SimpleNamespace(query_gen=query_gen), "default", 3 * things)
        )

    load("warm-up", 1000)
    return {"triples a second": 3 * things / seconds(partial(load, "default", things)), **query_times(answer, things)}


def driver_figures(session, things):
    """A row for each triple, in one order only."""
    session.execute(f"CREATE KEYSPACE {BARE} WITH replication = {{'class': 'SimpleStrategy', 'replication_factor': 1}}")
    session.execute(f"CREATE TABLE {BARE}.triples (s text, p text, o text, PRIMARY KEY (s, p, o))")
    insert = session.prepare(f"INSERT INTO {BARE}.triples (s, p, o) VALUES (?, ?, ?)")
    select = session.prepare(f"SELECT o FROM {BARE}.triples WHERE s = ? AND p = ?")
    rate = 3 * things / seconds(partial(execute_concurrent_with_args, session, insert, triples(things)))
    times = (seconds(partial(session.execute, select, (f"{NS}thing{n}", f"{NS}name"))) for n in range(200))
    return {"triples a second": rate, "one value, ms": 1000 * median(times)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("trustgraph_python", nargs="?")
    parser.add_argument("--things", type=int, default=5000, help="a multiple of 100, from 4000")
    parser.add_argument("--as-trustgraph", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    url, things = options.url, options.things
    cluster = partial(Cluster, [urlsplit(url).hostname], urlsplit(url).port or 9042)
    if options.as_trustgraph:
        print(json.dumps(trustgraph_figures(cluster, things)))
        return
    with cluster() as connected, TemporaryDirectory() as folder:
        session = connected.connect()
        try:
            figures = factloom_figures(url, things, Path(folder)) | {"driver": driver_figures(session, things)}
            if options.trustgraph_python:
                command = [options.trustgraph_python, __file__, url, f"--things={things}", "--as-trustgraph"]
                figures["TrustGraph"] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        finally:
            for keyspace in KEYSPACES:
                session.execute(f"DROP KEYSPACE IF EXISTS {keyspace}", timeout=120)
    for name, own in figures.items():
        print(f"{name:25}", "; ".join(f"{what}: {value:,.2f}" for what, value in own.items()))


if __name__ == "__main__":
    main()
