"""Rows on Cassandra, beside TrustGraph's row writer and GraphQL service. factloom reads through its local cache."""

import csv
import json
import shutil
from types import SimpleNamespace

from benchmarks.scenarios.cassandra_node import cluster, keyspace, new_table

TITLE, SIZES = "{} rows on Cassandra, with a key and two indexes", (200, 2000, 20_000)
PEER, ENGINE = "TrustGraph", "The driver"
LOAD, BY_KEY, BY_INDEX = "Write rows to Cassandra", "GraphQL there: by key", "GraphQL there: 100 rows by index"
INDEXED = ("id", "name", "city")
TYPES = dict.fromkeys((*INDEXED, "note"), "string") | {"amount": "integer", "price": "float"}
FIELDS = [{"name": n, "type": t, "primary_key": n == "id", "indexed": n in INDEXED[1:]} for n, t in TYPES.items()]
SCHEMA = {"name": "sale", "fields": FIELDS}
# The field that is filtered on, and the start of its value.
FILTERS = {BY_KEY: ("id", "s"), BY_INDEX: ("city", "c"), "GraphQL there: no index": ("note", "note ")}
UNCACHED = f"{BY_KEY}, nothing cached"
FILTERS[UNCACHED] = FILTERS[BY_KEY]


def settings(services):
    return {"rows_url": f"{services['cassandra']}/{keyspace()}", "search_embeddings": False}


def sales(job):
    rows = (
        (f"s{n}", f"n{n // 3}", f"c{n % (job.size // 100)}", f"note {n}", str(n % 997), "9.5") for n in range(job.size)
    )
    return [dict(zip(TYPES, row, strict=True)) for row in rows]


def write(job):
    (job.inputs / "sale.json").write_text(json.dumps(SCHEMA))
    with (job.inputs / "sales.csv").open("w", newline="") as file:
        csv.writer(file).writerows([TYPES, *(row.values() for row in sales(job))])


def time_filters(job, answer, steps=FILTERS):
    for step in steps:
        name, start = FILTERS[step]
        values = job.size // 100 if step == BY_INDEX else job.size
        job.often(step, lambda turn, name=name, start=start, values=values: answer(name, f"{start}{turn % values}"))


def request(name, value):
    return f'{{ sale(where: {{{name}: {{eq: "{value}"}}}}) {{ {" ".join(TYPES)} }} }}'


def ours(kb, job):
    import factloom

    kb.add_schema(job.inputs / "sale.json")
    job.once(LOAD, lambda: kb.add(job.inputs / "sales.csv", schema="sale"))
    time_filters(job, lambda *sought: kb.graphql(request(*sought)), list(FILTERS)[:-1])
    if isinstance(kb, factloom.KnowledgeBase):
        shutil.rmtree(kb.home / "cached_rows")
        with factloom.open(kb.home, job.inputs.name) as afresh:
            time_filters(job, lambda *sought: afresh.graphql(request(*sought)), [UNCACHED])


def peer(job):
    from trustgraph.query.rows.cassandra import service
    from trustgraph.schema import ExtractedObject, Metadata
    from trustgraph.storage.rows.cassandra import write

    from benchmarks.scenarios.trustgraph_parts import message, processor, run

    def load():
        for start in range(0, len(rows), 1000):
            batch = ExtractedObject(Metadata(id="sales", collection=collection), "sale", rows[start : start + 1000])
            run(writer.on_object(message(batch), None, SimpleNamespace(workspace=keyspace())))

    write.Cluster = service.Cluster = lambda **_: cluster(job)  # Left to itself, it knows only port 9042.
    writer, reader, rows, collection = processor(write), processor(service), sales(job), job.inputs.name
    for each in (writer, reader):
        run(each.on_schema_config(keyspace(), {"schema": {"sale": json.dumps(SCHEMA)}}, 1))
    run(writer.on_collection_config(keyspace(), {"collection": {collection: "{}"}}, 1))
    job.once(LOAD, load)
    time_filters(
        job, lambda *sought: run(reader.execute_graphql_query(keyspace(), request(*sought), {}, None, collection))
    )


def engine(job):
    from cassandra.concurrent import execute_concurrent
    from cassandra.query import BatchStatement, BatchType

    def batches():
        for name in INDEXED:
            for start in range(0, len(rows), 100):
                batch = BatchStatement(BatchType.UNLOGGED)
                for row in rows[start : start + 100]:
                    batch.add(insert, (name, row[name], row["id"], row))
                yield batch, ()

    columns = "name text, value text, id text, data frozen<map<text, text>>, PRIMARY KEY (name, value, id)"
    with new_table(job, columns) as (session, table):
        insert = session.prepare(f"INSERT INTO {table} (name, value, id, data) VALUES (?, ?, ?, ?)")
        select, rows = session.prepare(f"SELECT data FROM {table} WHERE name = ? AND value = ?"), sales(job)
        job.once(LOAD, lambda: execute_concurrent(session, batches(), 16) and None)
        time_filters(job, lambda *sought: list(session.execute(select, sought)), (BY_KEY, BY_INDEX, UNCACHED))
