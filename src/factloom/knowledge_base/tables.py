"""The methods for schemas, and for the rows that were refused."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from factloom.errors import Error
from factloom.knowledge_base.core import PathLike
from factloom.knowledge_base.writing import Writing
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import OntologyFile
from factloom.results import RefusedRow
from factloom.tables.mapping import ReadOptions, read_mapping
from factloom.tables.ontology_links import links_of
from factloom.tables.schema import Schema, parse_schema

Json = Mapping[str, Any]


class TableMethods(Writing):
    def add_schema(self, schema: Json | Schema | PathLike) -> Schema:
        """Add a table's schema, or a new version of one, from its JSON or a file. Returns it as stored.

        Rows that are already stored stay, and must meet the new version. This can be done while a table is being
        loaded.
        """
        from factloom.pipeline.schema_changes import put_schema

        parsed = parse_schema(schema if isinstance(schema, Schema) else _json_or_path(schema))
        return put_schema(self._rows, replace(parsed, inferred=False), self._progress.note)

    def schemas(self) -> list[Schema]:
        """List the latest version of each schema."""
        with self._database.reading():
            return [table.schema for table in self._record.tables.all().values()]

    def schema(self, name: str, version: int | None = None) -> Schema:
        """Return a schema: its latest version, or an earlier `version` that was added with `add_schema`."""
        with self._database.reading():
            latest = self._schema_named(name)
            if version is None or version == latest.version:
                return latest
            earlier = self._record.tables.version(name, version)
        if earlier is None:
            raise Error(f"Version {version} of {name!r} is not kept. The latest is {latest.version}.")
        return earlier

    def row_counts(self) -> dict[str, int]:
        """Count the rows of each table, by the name of its schema."""
        with self._database.reading():
            return {name: table.count for name, table in self._record.tables.all().items()}

    def infer_schema(self, path: PathLike, mapping: Json | PathLike | None = None, **options: Any) -> Schema:
        """Propose a schema for a table's file, to edit and then give to `add_schema`. Nothing is stored.

        It includes references to stored tables, and terms of the ontology. `mapping` and the other keywords say how to
        read the file, as for `add`.
        """
        from factloom.pipeline.schema_changes import proposed_schema

        file = Path(path).expanduser()
        try:
            return proposed_schema(self._rows, file, read_options(mapping, options), self._progress.note)
        except Error as error:
            raise Error(f"{file}: {error}") from None

    def check_schemas(self, schemas: Sequence[Schema], ontologies: Sequence[OntologyFile] = ()) -> None:
        """Raise the Error, if any, that `add_schema` would raise for these schemas once the `ontologies` are added."""
        from factloom.pipeline.row_changes import RowChange
        from factloom.pipeline.schema_changes import check_references
        from factloom.stores.rows.evolution import evolve
        from factloom.stores.rows.workbench import workbench

        with self._database.reading():
            files = {file.name: file for file in (*self._record.ontology_files(), *ontologies)}
        if files and (mapped := [schema for schema in schemas if schema.class_name]):
            ontology = build_ontology(list(files.values()), self.settings.language)
            for schema in mapped:
                links_of(schema, ontology)
        with self._rows.lock, workbench(None, self.settings, "Checking the schema") as bench:
            change = RowChange(self._rows, bench)
            known = {name: table.schema for name, table in change.stored.items()} | {s.name: s for s in schemas}
            for schema in schemas:
                check_references(schema, known, lambda note: None)
                if schema.name in change.stored:
                    evolve(change.draft(schema.name), replace(schema, inferred=False), change.source_names)

    def remove_schema(self, name: str) -> list[str]:
        """Purge a schema and its rows. Sources that gave nothing else go too, and their names are returned."""
        from factloom.pipeline.schema_changes import delete_schema

        with self._writing("schema remove"):
            sources = delete_schema(self._rows, name)
            self._erase_traces()
        return sources

    def refused(self, source: PathLike) -> list[RefusedRow]:
        """List every row that was refused, with the reason, of a source or of all those in a folder."""
        with self._database.reading():
            sources = self._stored_sources(source)
            return [row for stored in sources for row in self._record.tables.refused(stored.id, stored.edition.name)]


def read_options(mapping: Json | PathLike | None, options: Mapping[str, Any]) -> ReadOptions:
    """Combine a mapping with options that were given one by one, which win over it."""
    given = {name: value for name, value in options.items() if value is not None}
    if not given and mapping is None:
        return ReadOptions()
    checked = read_mapping(given)
    return replace(read_mapping(_json_or_path(mapping or {})), **{name: getattr(checked, name) for name in given})


def _json_or_path(data: Json | PathLike) -> Json | Path:
    return Path(data).expanduser() if isinstance(data, str | os.PathLike) else data
