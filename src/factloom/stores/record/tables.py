"""Schemas, where their rows are, what each source gave to them, and the rows that were refused."""

import json
import secrets
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from factloom.results import RefusedRow
from factloom.stores.record.database import OfCollection
from factloom.stores.record.encoding import dump
from factloom.stores.record.layout import upsert
from factloom.stores.record.sources import Edition
from factloom.tables.schema import Schema, parse_schema, schema_json


class Segment(NamedTuple):
    """Rows that were written together, in the order of their ids, and never change."""

    name: str
    schema: str
    rows: int
    hidden: bool
    """Its rows share their keys with rows that are shown, and wait for those to be removed."""
    types: Mapping[str, str]
    """The DuckDB type of each column."""
    columns: Mapping[str, str]
    """Each field's column."""
    indexes: Sequence[Sequence[str]]
    """The sorted fields of each."""


@dataclass(frozen=True)
class StoredTable:
    schema: Schema
    revision: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Each field's column. DuckDB folds the case of names, and a dropped field's values must not come back."""
    next_column: int = 0
    next_row: int = 0
    segments: tuple[Segment, ...] = ()

    @classmethod
    def empty(cls, schema: Schema) -> "StoredTable":
        return cls(replace(schema, fields=(), version=0)).under(schema)

    def under(self, schema: Schema) -> "StoredTable":
        """With the next version of its schema, and a column for each new field."""
        added = [field.name for field in schema.fields if field.name not in self.columns]
        known = {name: f"f{number}" for number, name in enumerate(added, self.next_column)} | dict(self.columns)
        return replace(
            self,
            schema=replace(schema, version=self.schema.version + 1),
            columns={field.name: known[field.name] for field in schema.fields},
            next_column=self.next_column + len(added),
        )

    @property
    def shown(self) -> list[Segment]:
        return [segment for segment in self.segments if not segment.hidden]

    @property
    def count(self) -> int:
        return sum(segment.rows for segment in self.shown)


class Part(NamedTuple):
    """What one source gave to one schema."""

    source: int
    schema: str
    rows: int
    refused: int
    stale: bool
    replaced: int = 0


class Tables(OfCollection):
    def token(self) -> str:
        """It changes whenever any table does."""
        return self._database.value("SELECT token FROM row_states WHERE collection = ?", [self._collection]) or ""

    def touch(self) -> None:
        self._database.run(upsert("row_states"), [self._collection, secrets.token_hex(8)])

    def all(self) -> dict[str, StoredTable]:
        sql = "SELECT name, revision, definition, layout FROM row_tables WHERE collection = ? ORDER BY name"
        return {name: _table(*rest) for name, *rest in self._database.run(sql, [self._collection])}

    def revisions(self, names: Iterable[str]) -> dict[str, str]:
        sql = "SELECT name, revision FROM row_tables WHERE collection = ? AND name = ?"
        return dict(row for name in names for row in self._database.run(sql, [self._collection, name]))

    def put(self, table: StoredTable) -> None:
        schema, definition = table.schema, dump(schema_json(table.schema))
        layout = dump([table.columns, table.next_column, table.next_row, table.segments])
        row = [self._collection, schema.name, secrets.token_hex(8), definition, layout]
        self._database.run(upsert("row_tables"), row)
        # An inferred schema is made from its sources, and no trace of those may outlive them.
        if not schema.inferred:
            row = [self._collection, schema.name, schema.version, definition]
            self._database.run("INSERT INTO schema_versions VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", row)
        self.touch()

    def delete(self, name: str) -> None:
        for table, column in (("row_tables", "name"), ("schema_versions", "name"), ("parts", "schema")):
            self._database.run(f"DELETE FROM {table} WHERE collection = ? AND {column} = ?", [self._collection, name])
        self.touch()

    def version(self, name: str, version: int) -> Schema | None:
        sql = "SELECT definition FROM schema_versions WHERE collection = ? AND name = ? AND version = ?"
        definition = self._database.value(sql, [self._collection, name, version])
        return parse_schema(json.loads(definition)) if definition else None

    def source_names(self) -> dict[int, str]:
        sql = "SELECT id, name FROM parts JOIN sources ON id = source WHERE parts.collection = ?"
        return dict(self._database.run(sql, [self._collection]))

    def twin(self, edition: Edition, schema: str) -> str | None:
        """The name of another source with the same content, read in the same way, that gave rows to a schema."""
        sql = (
            "SELECT name FROM parts JOIN sources ON id = source WHERE parts.collection = ? AND schema = ? "
            "AND digest = ? AND recipe = ? AND name != ? AND parts.rows > 0 LIMIT 1"
        )
        return (
            self._database.value(sql, [self._collection, schema, edition.digest, edition.recipe, edition.name]) or None
        )

    def parts_of(self, source: int) -> list[Part]:
        return self._parts("source = ? ORDER BY schema", [source])

    def parts_in(self, schema: str, limit: int = sys.maxsize) -> list[Part]:
        return self._parts("collection = ? AND schema = ? ORDER BY source LIMIT ?", [self._collection, schema, limit])

    def put_part(self, part: Part) -> None:
        self._database.run("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)", [self._collection, *part])

    def delete_parts(self, source: int) -> None:
        self._database.run("DELETE FROM parts WHERE source = ?", [source])

    def make_stale(self, schema: str) -> None:
        self._database.run("UPDATE parts SET stale = 1 WHERE collection = ? AND schema = ?", [self._collection, schema])

    def make_sources_stale(self, sources: Iterable[int]) -> None:
        self._database.run_many("UPDATE parts SET stale = 1 WHERE source = ?", [(source,) for source in sources])

    def set_replaced(self, schema: str, counts: Mapping[int, int]) -> None:
        sql = "UPDATE parts SET replaced = 0 WHERE collection = ? AND schema = ? AND replaced > 0"
        self._database.run(sql, [self._collection, schema])
        rows = [(count, source, schema) for source, count in counts.items()]
        self._database.run_many("UPDATE parts SET replaced = ? WHERE source = ? AND schema = ?", rows)

    def refuse(self, source: int, schema: str, header: Sequence[str], rows: Iterable[tuple[int, str, str]]) -> None:
        """Store refused rows, each as its line, the reason, and its cells as JSON."""
        sql = "INSERT INTO refusals (source, schema, header) VALUES (?, ?, ?) RETURNING id"
        id = self._database.value(sql, [source, schema, dump(header)])
        self._database.run_many("INSERT INTO refused_rows VALUES (?, ?, ?, ?)", ((id, *row) for row in rows))

    def refused(self, source: int, name: str) -> Iterator[RefusedRow]:
        sql = "SELECT id, schema, header FROM refusals WHERE source = ? ORDER BY id"
        for id, schema, header in self._database.run(sql, [source]).fetchall():
            columns = tuple(json.loads(header))
            sql = "SELECT line, reason, cells FROM refused_rows WHERE refusal = ? ORDER BY line"
            yield from (refused_row(name, schema, columns, *row) for row in self._database.stream(sql, [id]))

    def _parts(self, condition: str, parameters: Sequence[object]) -> list[Part]:
        sql = f"SELECT {', '.join(Part._fields)} FROM parts WHERE {condition}"
        return [Part._make(row) for row in self._database.run(sql, parameters)]


def refused_row(source: str, schema: str, columns: tuple[str, ...], line: int, reason: str, cells: str) -> RefusedRow:
    return RefusedRow(source, schema, line, reason, columns, tuple(json.loads(cells)))


@lru_cache(maxsize=4096)
def _table(revision: str, definition: str, layout: str) -> StoredTable:
    columns, next_column, next_row, segments = json.loads(layout)
    schema = parse_schema(json.loads(definition))
    return StoredTable(schema, revision, columns, next_column, next_row, tuple(map(Segment._make, segments)))
