"""Compares random GraphQL requests with SQLite: python -m benchmarks.quality.graphql_answers FOLDER_OF_CSV..."""

import argparse
import csv
import json
import random
import sqlite3
from collections.abc import Iterator
from math import isclose
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import factloom
from factloom.graphql.names import graphql_names
from factloom.knowledge_base import KnowledgeBase

TESTS = {"eq": "=", "not": "!=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}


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
    parser.add_argument("folders", type=Path, nargs="+")
    with TemporaryDirectory() as scratch:
        compare(parser.parse_args().folders, Path(scratch))
