"""Times rows on Cassandra: python benchmarks/cassandra_rows.py cassandra://HOST:PORT TRUSTGRAPH_PYTHON [--rows N]

factloom, TrustGraph's row writer and GraphQL service (with no broker between, which favours them) and the bare driver
take turns on the same node, in keyspaces that are dropped afterwards. Times are wall-clock medians. With --memory, it
prints the peak memory of commands on N rows instead.
"""

import argparse
import asyncio
import csv
import json
import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import MagicMock
from urllib.parse import urlsplit

from cassandra.cluster import Cluster
from cassandra.concurrent import execute_concurrent
from cassandra.query import BatchStatement, BatchType

KEYSPACES = OURS, THEIRS, BARE = "benchmark_factloom", "benchmark_trustgraph", "benchmark_driver"
INDEXED = ("id", "name", "city")
TYPES = dict.fromkeys((*INDEXED, "note"), "string") | {"amount": "integer", "price": "float"}
FIELDS = [{"name": n, "type": t, "primary_key": n == "id", "indexed": n in INDEXED[1:]} for n, t in TYPES.items()]
SCHEMA = {"name": "sale", "fields": FIELDS}
# A filter, the rows that it finds, and how often it is timed. Each # is a number that is new each time.
TIMED = {
    "by key": ('{id: {eq: "s#"}}', 1, 100),
    "100 rows by index": ('{city: {eq: "c#"}}', 100, 100),
    "filter with no index": ('{note: {eq: "note #"}}', 1, 10),
}


def sales(count):
    for n in range(count):
        yield dict(
            zip(TYPES, (f"s{n}", f"n{n // 3}", f"c{n % (count // 100)}", f"note {n}", str(n % 997), "9.5"), strict=True)
        )


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def query_times(answer, names=TIMED):
    def run(where, rows, number):
        found = answer(f"{{ sale(where: {where.replace('#', str(number))}) {{ {' '.join(TYPES)} }} }}")
        assert len(found["data"]["sale"]) == rows, found

    times = {}
    for name in names:
        where, rows, turns = TIMED[name]
        times[f"{name}, ms"] = 1000 * median(seconds(partial(run, where, rows, n)) for n in range(turns))
    return times


def write_csv(path, count):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(TYPES))
        writer.writeheader()
        writer.writerows(sales(count))
    return path


def factloom_figures(url, count, folder):
    import factloom

    opened = partial(factloom.open, folder / "kb", rows_url=f"{url}/{OURS}", search_embeddings=False)
    path = write_csv(folder / "sales.csv", count)
    for collection in ("warm-up", "default"):
        with opened(collection) as kb:
            kb.add_schema(SCHEMA)
            rate = count / seconds(partial(kb.add, path, schema="sale"))
    shutil.rmtree(folder / "kb" / "cached_rows")
    with opened() as kb:
        without = query_times(kb.graphql, list(TIMED)[:2])
        without["fetching the table, s"] = seconds(partial(kb.rows, "sale"))
        return {"factloom": {"rows a second": rate, **query_times(kb.graphql)}, "factloom, no local copy": without}


def trustgraph_figures(cluster, count):
    """Runs in TrustGraph's Python."""
    from trustgraph.base import async_processor, metrics
    from trustgraph.query.rows.cassandra import service
    from trustgraph.schema import ExtractedObject, Metadata
    from trustgraph.storage.rows.cassandra import write

    async_processor.get_async_pubsub = metrics.ProcessorMetrics = MagicMock()
    write.Cluster = service.Cluster = lambda **_: cluster()  # Left to itself, it knows only port 9042.
    run = asyncio.new_event_loop().run_until_complete
    writer, reader = write.Processor(id="writer"), service.Processor(id="reader")
    for processor in (writer, reader):
        run(processor.on_schema_config(THEIRS, {"schema": {"sale": json.dumps(SCHEMA)}}, 1))
    run(writer.on_collection_config(THEIRS, {"collection": {"warm-up": "{}", "default": "{}"}}, 1))

    def load(collection, rows):
        for start in range(0, len(rows), 1000):
            batch = ExtractedObject(Metadata(id="sales", collection=collection), "sale", rows[start : start + 1000])
            run(
                writer.on_object(
                    SimpleNamespace(value=lambda batch=batch: batch), None, SimpleNamespace(workspace=THEIRS)
                )
            )

    load("warm-up", list(sales(2000)))
    rate = count / seconds(partial(load, "default", list(sales(count))))
    return {
        "rows a second": rate,
        **query_times(lambda q: run(reader.execute_graphql_query(THEIRS, q, {}, None, "default"))),
    }


def driver_figures(session, count):
    session.execute(f"CREATE KEYSPACE {BARE} WITH replication = {{'class': 'SimpleStrategy', 'replication_factor': 1}}")
    columns = "name text, value text, id text, data frozen<map<text, text>>, PRIMARY KEY (name, value, id)"
    session.execute(f"CREATE TABLE {BARE}.rows ({columns})")
    insert = session.prepare(f"INSERT INTO {BARE}.rows (name, value, id, data) VALUES (?, ?, ?, ?)")
    select, rows = session.prepare(f"SELECT data FROM {BARE}.rows WHERE name = ? AND value = ?"), list(sales(count))

    def batches():
        for name in INDEXED:
            for start in range(0, count, 100):
                batch = BatchStatement(BatchType.UNLOGGED)
                for row in rows[start : start + 100]:
                    batch.add(insert, (name, row[name], row["id"], row))
                yield batch, ()

    def look_up(name, prefix):
        return 1000 * median(seconds(partial(session.execute, select, (name, f"{prefix}{n}"))) for n in range(200))

    rate = count / min(seconds(lambda: execute_concurrent(session, batches(), 16)) for _ in range(2))
    return {"rows a second": rate, "by key, ms": look_up("id", "s"), "100 rows by index, ms": look_up("city", "c")}


def memory_figures(url, count, folder):
    (folder / "sale.json").write_text(json.dumps(SCHEMA))
    commands = {
        "schema": ["schema", "add", folder / "sale.json"],
        "add": ["add", write_csv(folder / "sales.csv", count), "--schema", "sale"],
        "look-up": ["graphql", '{ sale(where: {id: {eq: "s7"}}) { name } }'],
        "grouping": ["graphql", "{ sale_groups(by: city) { count sum { amount } } }"],
        "backup": ["backup", folder / "backup.zip"],
        "remove": ["remove", folder / "sales.csv"],
    }
    settings = {"HOME": str(folder / "kb"), "ROWS_URL": f"{url}/{OURS}", "SEARCH_EMBEDDINGS": "false"}
    environment = os.environ | {f"FACTLOOM_{name}": value for name, value in settings.items()}
    for name, command in commands.items():
        shutil.rmtree(folder / "kb" / "cached_rows", ignore_errors=True)
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "factloom", *command], env=environment, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, name
        yield (
            name,
            {"MB": usage.ru_maxrss / 1024, "s": time.perf_counter() - start, "CPU s": usage.ru_utime + usage.ru_stime},
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("trustgraph_python", nargs="?")
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--as-trustgraph", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    url, count = options.url, options.rows
    cluster = partial(Cluster, [urlsplit(url).hostname], urlsplit(url).port or 9042)
    if options.as_trustgraph:
        print(json.dumps(trustgraph_figures(cluster, count)))
        return
    with cluster() as connected, TemporaryDirectory() as folder:
        session = connected.connect()
        try:
            if options.memory:
                figures = dict(memory_figures(url, count, Path(folder)))
            else:
                figures = factloom_figures(url, count, Path(folder)) | {"driver": driver_figures(session, count)}
            if options.trustgraph_python:
                command = [options.trustgraph_python, __file__, url, f"--rows={count}", "--as-trustgraph"]
                figures["TrustGraph"] = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        finally:
            for keyspace in KEYSPACES:
                session.execute(f"DROP KEYSPACE IF EXISTS {keyspace}", timeout=120)
    for name, own in figures.items():
        print(f"{name:25}", "; ".join(f"{what}: {value:,.2f}" for what, value in own.items()))


if __name__ == "__main__":
    main()
