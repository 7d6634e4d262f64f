"""The methods for schemas, and for the rows that were refused."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from factloom.errors import Error
from factloom.knowledge_base.core import Core, PathLike
from factloom.results import RefusedRow
from factloom.tables.mapping import ReadOptions, read_mapping
from factloom.tables.schema import Schema, parse_schema

Json = Mapping[str, Any]


class TableMethods(Core):
    def add_schema(self, schema: Json | Schema | PathLike) -> Schema:
        """Add a schema, or a new version of one, even during a load. Stored rows stay, and must meet it."""
        from factloom.pipeline.schema_changes import put_schema

        parsed = parse_schema(schema if isinstance(schema, Schema) else _json_or_path(schema))
        return put_schema(self._rows, replace(parsed, inferred=False), self._progress.note)

    def schemas(self) -> list[Schema]:
        with self._database.reading():
            return [table.schema for table in self._record.tables.all().values()]

    def schema(self, name: str, version: int | None = None) -> Schema:
        """The latest version, or an earlier one that was added with `add_schema`."""
        with self._database.reading():
            latest = self._schema_named(name)
            found = latest if version in (None, latest.version) else self._record.tables.version(name, version or 0)
        if found is None:
            raise Error(f"Version {version} of {name!r} is not kept. The latest is {latest.version}.")
        return found

    def row_counts(self) -> dict[str, int]:
        """How many rows each schema has."""
        with self._database.reading():
            return {name: table.count for name, table in self._record.tables.all().items()}

    def infer_schema(self, path: PathLike, mapping: Json | PathLike | None = None, **options: Any) -> Schema:
        """A schema for a table, with references and terms of the ontology, to edit and add. Nothing is stored."""
        from factloom.pipeline.schema_changes import proposed_schema

        file = Path(path).expanduser()
        try:
            return proposed_schema(self._rows, file, read_options(mapping, options), self._progress.note)
        except Error as error:
            raise Error(f"{file}: {error}") from None

    def remove_schema(self, name: str) -> list[str]:
        """Purge a schema and its rows. Returns the names of the sources that gave nothing else, which go with it."""
        from factloom.pipeline.schema_changes import delete_schema

        with self._writing("schema remove"):
            sources = delete_schema(self._rows, name)
            self._erase_traces()
        return sources

    def refused(self, source: PathLike) -> list[RefusedRow]:
        """Every row of a source, or of those in a folder, that was refused."""
        with self._database.reading():
            sources = self._stored_sources(source)
            return [row for found in sources for row in self._record.tables.refused(found.id, found.edition.name)]


def read_options(mapping: Json | PathLike | None, options: Mapping[str, Any]) -> ReadOptions:
    """Options that are given one by one win over a mapping's."""
    given = {name: value for name, value in options.items() if value is not None}
    if not given and mapping is None:
        return ReadOptions()
    checked = read_mapping(given)
    return replace(read_mapping(_json_or_path(mapping or {})), **{name: getattr(checked, name) for name in given})


def _json_or_path(data: Json | PathLike) -> Json | Path:
    return Path(data).expanduser() if isinstance(data, str | os.PathLike) else data
