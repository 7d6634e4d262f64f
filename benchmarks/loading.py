"""Loading rows, against bare DuckDB's load with the same indexes: python benchmarks/loading.py [ROWS [SOURCES]]

Times are CPU seconds. Each load runs in a process of its own, so that its peak memory is its own.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb

import factloom

ORDER = {
    "name": "orders",
    "fields": [
        {"name": "id", "type": "long", "primary_key": True},
        {"name": "customer", "type": "text", "required": True},
        {"name": "city", "type": "text"},
        {"name": "quantity", "type": "int"},
        {"name": "weight", "type": "double"},
        {"name": "placed", "type": "date"},
    ],
    "exact_indexes": ["customer"],
}


def write_orders(path: Path, rows: int) -> None:
    duckdb.connect().execute(
        f"SET enable_progress_bar = false; "
        f"COPY (SELECT i * 7919 % {rows} AS id, 'Customer ' || hash(i) % {rows // 4} AS customer, "
        "'City ' || hash(i + 1) % 900 AS city, hash(i + 2) % 50 AS quantity, hash(i + 3) % 100000 / 100 AS weight, "
        f"DATE '2020-01-01' + (i % 1500)::INT AS placed FROM range({rows}) t(i)) TO '{path}'"
    )


def bare(path: Path, *indexed: str) -> None:
    with duckdb.connect(path.with_name(f"bare{len(indexed)}.duckdb")) as connection:
        connection.execute(f"SET enable_progress_bar = false; CREATE TABLE orders AS FROM '{path}'")
        for column in indexed:
            connection.execute(f"CREATE INDEX by_{column} ON orders ({column})")


def ours(path: Path, home: str) -> None:
    with factloom.open(path.with_name(home)) as kb:
        if home == "declared":
            kb.add_schema(ORDER)
        report = kb.add(path)
        assert report.accepted and not (report.failed or report.rejected), report


def timed(job, *arguments) -> tuple[float, float]:
    import factloom.knowledge_base  # noqa: F401

    start = time.process_time()
    job(*arguments)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(label: str, job, *arguments) -> None:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        seconds, megabytes = pool.submit(timed, job, *arguments).result()
    print(f"{label:46} {seconds:7.2f} s {megabytes:6.0f} MB", flush=True)


def look_ups(home: Path, count: int) -> None:
    times = []
    with factloom.open(home) as kb:
        for id in range(0, count, max(count // 300, 1)):
            start = time.process_time()
            view = kb._rows.view()
            assert view.execute(f"FROM {view.table('orders')} WHERE {view.column('orders', 'id')} = ?", [id])
            times.append(time.process_time() - start)
    print(f"{'  a view and a look-up, median':46} {median(times) * 1000:7.2f} ms")


def small_sources(folder: Path, count: int) -> None:
    folder.mkdir()
    for number in range(count):
        lines = (f"{number * 20 + n},Customer {n},Oda,{n},1.5,2020-01-01\n" for n in range(20))
        (folder / f"{number}.csv").write_text("id,customer,city,quantity,weight,placed\n" + "".join(lines))


def main(rows: int = 1_000_000, sources: int = 1000) -> None:
    with TemporaryDirectory() as folder:
        path, many = Path(folder, "orders.csv"), Path(folder, "many", "files")
        measure(f"writing {rows:,} rows", write_orders, path, rows)
        measure("bare DuckDB, two indexes", bare, path, "id", "customer")
        measure("factloom, declared schema, two indexes", ours, path, "declared")
        look_ups(path.with_name("declared"), rows)
        measure("bare DuckDB, one index", bare, path, "id")
        measure("factloom, inferred schema, one index", ours, path, "inferred")
        measure("factloom, the same file again", ours, path, "inferred")
        if sources:
            many.parent.mkdir()
            small_sources(many, sources)
            measure(f"factloom, {sources:,} files of 20 rows", ours, many, "declared")
            look_ups(many.with_name("declared"), sources * 20)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
