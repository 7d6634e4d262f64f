"""Measures GraphQL: python benchmarks/graphql_queries.py [--rows N] [--compare FOLDER...]

Times are medians of CPU time on one thread, beside bare DuckDB on the same rows. With --compare, random requests on
each folder's CSV files are compared with SQLite instead.
"""

import argparse
import csv
import json
import random
import sqlite3
import time
from collections.abc import Callable, Iterator
from math import isclose
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

import factloom
from factloom.graphql.names import graphql_names
from factloom.knowledge_base import KnowledgeBase

COLUMNS = "id, name, city, amount, day"
# A request and the same in SQL. Each # is a number that is new each time.
TIMED = {
    "look-up by key": (
        "{ sale(where: {id: {eq: #}}) { id name city amount day } }",
        f"SELECT {COLUMNS} FROM sale WHERE id = #",
    ),
    "look-up by indexed text": (
        '{ sale(where: {name: {eq: "n#"}}) { id name city amount day } }',
        f"SELECT {COLUMNS} FROM sale WHERE name = 'n#'",
    ),
    "look-up, filter and order": (
        '{ sale(where: {name: {eq: "n#"}, amount: {gte: 0}}, order_by: "day") { id } }',
        "SELECT id FROM sale WHERE name = 'n#' AND amount >= 0 ORDER BY day LIMIT 100",
    ),
    "look-up with a reference": (
        "{ sale(where: {id: {eq: #}}) { id town { size } } }",
        "SELECT id, size FROM sale LEFT JOIN town ON city = code WHERE id = #",
    ),
    "filter and order": (
        '{ sale(where: {amount: {gt: 500}, id: {not: #}}, order_by: "amount", limit: 10) { id amount } }',
        "SELECT id, amount FROM sale WHERE amount > 500 AND id != # ORDER BY amount LIMIT 10",
    ),
    "filter and group": (
        "{ sale_groups(by: city, where: {amount: {gt: 500}, id: {not: #}}) { key { city } count avg { amount } } }",
        "SELECT city, count(*), avg(amount) FROM sale WHERE amount > 500 AND id != # GROUP BY city ORDER BY city",
    ),
    "10,000 rows": (
        "{ sale(where: {id: {not: #}}, limit: 10000) { id name city amount day } }",
        f"SELECT {COLUMNS} FROM sale WHERE id != # LIMIT 10000",
    ),
    "10,000 rows with a reference": (
        "{ sale(where: {id: {not: #}}, limit: 10000) { id before_row { name } } }",
        "SELECT a.id, b.name FROM (FROM sale WHERE id != # LIMIT 10000) a LEFT JOIN sale b ON a.before = b.id",
    ),
}
TESTS = {"eq": "=", "not": "!=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}


def milliseconds(run: Callable[[str], object], text: str, rows: int) -> float:
    """The first half of the runs only bring the table into memory."""
    times, numbers = [], random.Random(0)
    while sum(times) < 2 or len(times) < 10:
        filled = text.replace("#", str(numbers.randrange(rows)))
        started = time.process_time()
        run(filled)
        times.append(time.process_time() - started)
    return median(times[len(times) // 2 :]) * 1000


def measure(kb: KnowledgeBase, rows: int) -> None:
    bare = duckdb.connect(kb.home / "bare.duckdb", config={"threads": 1})
    bare.execute(
        f"CREATE TABLE sale AS SELECT i * 7919 % {rows} AS id, 'n' || i * 104729 % {rows} AS name, "
        "'c' || i % 50 AS city, hash(i) % 100000 / 100 AS amount, DATE '2020-01-01' + (i % 999)::INT AS day, "
        f"i AS before FROM range({rows}) t(i);"
        "CREATE TABLE town AS SELECT 'c' || i AS code, i AS size FROM range(50) t(i);"
        "CREATE INDEX by_id ON sale (id); CREATE INDEX by_name ON sale (name); CHECKPOINT"
    )
    town = [{"name": "code", "primary_key": True}, {"name": "size", "type": "int"}]
    sale = [
        {"name": "id", "type": "bigint", "primary_key": True},
        {"name": "name"},
        {"name": "city", "references": "town.code"},
        {"name": "amount", "type": "double"},
        {"name": "day", "type": "date"},
        {"name": "before", "type": "bigint", "references": "sale.id"},
    ]
    for name, fields, indexes in (("town", town, []), ("sale", sale, ["name"])):
        bare.table(name).write_csv(str(kb.home.parent / f"{name}.csv"))
        kb.add_schema({"name": name, "fields": fields, "exact_indexes": indexes})
        kb.add(kb.home.parent / f"{name}.csv", schema=name)
    for name, (request, sql) in TIMED.items():
        ours = milliseconds(lambda text: answered(kb, text), request, rows)
        theirs = milliseconds(lambda text: bare.execute(text).fetchall(), sql, rows)
        print(f"{name:30} {ours:7.2f} ms   bare SQL {theirs:7.2f} ms   {ours / theirs:5.2f} times")


def answered(kb: KnowledgeBase, request: str) -> Any:
    answer = kb.graphql(request)
    assert "errors" not in answer, (request, answer)
    return answer["data"]


def leaves(value: Any) -> list[Any]:
    if not isinstance(value, dict | list):
        return [value]
    return [leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in leaves(item)]


def load_both(kb: KnowledgeBase, database: sqlite3.Connection, path: Path) -> dict[str, list[Any]]:
    """Each side reads the file itself. Returns each column's values."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    names = graphql_names(header, set())
    database.execute(f"CREATE TABLE t ({', '.join(f'[{name}] NUMERIC' for name in names.values())})")
    insert = f"INSERT INTO t VALUES ({', '.join('?' * len(header))})"
    database.executemany(insert, ([cell or None for cell in row] for row in rows))
    is_text = [
        any(isinstance(cell, str) for cell in column)
        for column in zip(*database.execute("SELECT * FROM t"), strict=True)
    ]
    types = dict(zip(header, ("text" if text else "double" for text in is_text), strict=True))
    database.execute("DROP TABLE t")
    database.execute(f"CREATE TABLE t ({', '.join(f'[{names[name]}] {type}' for name, type in types.items())})")
    database.executemany(insert, ([cell or None for cell in row] for row in rows))
    kb.add_schema({"name": "t", "fields": [{"name": name, "type": type} for name, type in types.items()]})
    kb.add(path, schema="t")
    columns = zip(names.values(), zip(*database.execute("SELECT * FROM t"), strict=True), strict=True)
    return {name: present for name, cells in columns if (present := [cell for cell in cells if cell is not None])}


def requests(columns: dict[str, list[Any]], chance: random.Random) -> Iterator[tuple[str, str]]:
    for _ in range(25):
        a, b, c, d = chance.choices(list(columns), k=4)
        (test_a, test_b), joint = chance.choices(list(TESTS), k=2), chance.choice(["and", "or"])
        x, y = chance.choice(columns[a]), chance.choice(columns[b])
        first, second = f"{{{a}: {{{test_a}: {json.dumps(x)}}}}}", f"{{{b}: {{{test_b}: {json.dumps(y)}}}}}"
        where = f"where: {{{joint}: [{first}, {{not: {second}}}]}}"
        x, y = ("'" + v.replace("'", "''") + "'" if isinstance(v, str) else v for v in (x, y))
        passing = f"FROM t WHERE [{a}] {TESTS[test_a]} {x} {joint} NOT [{b}] {TESTS[test_b]} {y}"
        op = chance.choice(["min", "max"] if isinstance(columns[d][0], str) else ["sum", "avg"])
        yield (
            f"{{ t({where}, order: {{{c}: DESC}}, offset: 1, limit: 20) {{ c: {c} d: {d} }} }}",
            f"SELECT [{c}], [{d}] {passing} ORDER BY [{c}] DESC NULLS LAST, rowid LIMIT 20 OFFSET 1",
        )
        yield (
            f"{{ t_groups(by: {c}, {where}, order: {{count: DESC}}, limit: 0) "
            f"{{ key {{ {c} }} count {op} {{ {d} }} }} }}",
            f"SELECT [{c}], count(*), {op}([{d}]) {passing} GROUP BY 1 ORDER BY 2 DESC, 1 NULLS LAST",
        )


def compare(folders: list[Path], scratch: Path) -> None:
    same = different = 0
    for number, path in enumerate(sorted(path for folder in folders for path in folder.glob("*.csv"))):
        with factloom.open(scratch / str(number), threads=1) as kb, sqlite3.connect(":memory:") as database:
            for request, sql in requests(load_both(kb, database, path), random.Random(number)):
                ours, theirs = leaves(answered(kb, request)), [cell for row in database.execute(sql) for cell in row]
                if len(ours) == len(theirs) and all(map(is_same, ours, theirs)):
                    same += 1
                else:
                    different += 1
                    print(f"{path.name}: {request}")
    print(f"{same} requests agree with SQLite, and {different} do not")


def is_same(ours: object, theirs: object) -> bool:
    return isclose(ours, theirs) if isinstance(ours, float) and isinstance(theirs, float) else ours == theirs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--compare", type=Path, nargs="+", metavar="FOLDER")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        if arguments.compare:
            compare(arguments.compare, Path(folder))
        else:
            with factloom.open(Path(folder) / "kb", threads=1) as opened:
                measure(opened, arguments.rows)
