"""Parquet. A row's line is its number, from 1."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

import duckdb

from factloom.errors import Error
from factloom.tables.cells.numbers import DECIMAL_DIGITS, DECIMAL_PLACES
from factloom.tables.raw import RawTable
from factloom.tables.readers.job import Job
from factloom.tables.readers.records import KeyPath, dotted
from factloom.tables.readers.text import open_bytes
from factloom.tables.schema import FieldType
from factloom.tables.sql import file_literal

_TYPES: dict[str, FieldType] = {
    **dict.fromkeys(("tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger"), "bigint"),
    **dict.fromkeys(("timestamp", "timestamp_s", "timestamp_ms", "timestamp with time zone"), "timestamp"),
    "ubigint": "varint", "float": "double", "double": "double", "boolean": "boolean", "date": "date",
    "time": "time", "uuid": "uuid", "blob": "blob", "varchar": "text",
}  # fmt: skip


class _Leaf(NamedTuple):
    path: KeyPath
    text: str
    type: FieldType | None


def read_parquet(job: Job) -> RawTable:
    copy = Path(mkdtemp(dir=job.scratch), "table.parquet")
    with open_bytes(job.path) as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    scan = f"read_parquet({file_literal(copy)}, hive_partitioning=false)"
    try:
        columns = job.connection.execute(f"SELECT * FROM {scan} LIMIT 1").description
    except duckdb.Error as error:
        raise Error("It is not a Parquet file that can be read, or it is cut short. Get the file again.") from error
    leaves = [leaf for at, (name, kind, *_) in enumerate(columns) for leaf in _leaves((name,), f"p{at}", kind)]
    cells = ", ".join(f"{leaf.text} AS c{at}" for at, leaf in enumerate(leaves))
    aliases = ", ".join(f"p{at}" for at in range(len(columns)))
    sql = f"(SELECT line, {cells} FROM {scan} WITH ORDINALITY AS stored({aliases}, line))"
    types = {at: leaf.type for at, leaf in enumerate(leaves) if leaf.type}
    return RawTable(job.name, dotted(leaf.path for leaf in leaves), sql, types=types)


def _leaves(path: KeyPath, value: str, kind: Any) -> Iterator[_Leaf]:
    if kind.id == "struct":
        for number, (name, inner) in enumerate(kind.children, 1):
            yield from _leaves((*path, name), f"struct_extract_at({value}, {number})", inner)
    elif kind.id in ("list", "array", "map"):
        yield _Leaf(path, f"to_json({value})::VARCHAR", "text")
    elif kind.id == "decimal":
        digits, places = (number for _, number in kind.children)
        fits = places <= DECIMAL_PLACES and digits - places <= DECIMAL_DIGITS
        yield _Leaf(path, f"{value}::VARCHAR", "decimal" if fits else None)
    else:
        spelt = {"blob": f"'0x' || hex({value})", "timestamp with time zone": f"make_timestamp(epoch_us({value}))"}
        yield _Leaf(path, f"nullif(({spelt.get(kind.id, value)})::VARCHAR, '')", _TYPES.get(kind.id))
