"""Reads a table file as a load does, without storing it."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from factloom.tables.columns import conversions, python_cell, typed_rows
from factloom.tables.inference import infer_schema
from factloom.tables.mapping import read_mapping
from factloom.tables.raw import RawTable
from factloom.tables.readers.reading import read_tables
from factloom.tables.schema import Schema, parse_schema

CONNECTION = duckdb.connect(config={"threads": 1})


@dataclass
class Table:
    raw: RawTable
    schema: Schema
    lines: list[int]
    rows: list[tuple]
    refused: list[tuple[int, str]]

    @property
    def types(self):
        return {field.name: field.type for field in self.schema.fields}

    @property
    def notes(self):
        return " ".join(self.raw.notes)

    @property
    def values(self):
        return [row[-1] for row in self.rows]


def raw_tables(folder: Path, content, name="table.csv", **mapping):
    """`content` is None if the file is there already."""
    path = folder / name
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_tables(path, read_mapping(mapping), CONNECTION, Path(mkdtemp(dir=folder)))


def read(folder, content, name="table.csv", given=None, known=(), **mapping):
    """`given` lists the fields of a schema. Without it, one is inferred."""
    [raw], options = raw_tables(folder, content, name, **mapping), read_mapping(mapping)
    schema = parse_schema({"name": "t", "fields": given}) if given else infer_schema(raw, CONNECTION, known, options)
    values = ", ".join(f"v{number}" for number in range(len(schema.fields)))
    typed = typed_rows(raw, conversions(raw, schema, options, CONNECTION))
    fetched = CONNECTION.execute(f"SELECT line, problem, {values} FROM {typed}").fetchall()
    good = [row for row in fetched if row[1] is None]
    malformed = CONNECTION.execute(f"SELECT line, reason FROM {raw.refused}").fetchall()
    rows = [tuple(map(python_cell, schema.fields, row[2:])) for row in good]
    return Table(raw, schema, [row[0] for row in good], rows, sorted(malformed + [r[:2] for r in fetched if r[1]]))


def column(values, name="v", delimiter=","):
    """A file whose last column has these values."""
    return "".join(f'{a}{delimiter}"{b}"\n' for a, b in [("id", name), *enumerate(values, 1)])
