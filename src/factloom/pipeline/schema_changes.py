"""Proposing, adding, changing and removing schemas."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from factloom.errors import Error
from factloom.pipeline.publisher import Publisher
from factloom.pipeline.references import Targets
from factloom.pipeline.row_changes import RowChange
from factloom.stores.record.tables import StoredTable
from factloom.stores.rows.evolution import evolve
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.view import stored_table
from factloom.stores.rows.workbench import workbench
from factloom.tables.inference import infer_schema
from factloom.tables.mapping import ReadOptions
from factloom.tables.matching import listed
from factloom.tables.ontology_links import with_suggested_links
from factloom.tables.readers.reading import read_tables
from factloom.tables.schema import Schema, referenced


def proposed_schema(store: RowStore, path: Path, options: ReadOptions, tell: Callable[[str], None]) -> Schema:
    """The schema inferred from a file, with references to stored tables and links to the ontology. Nothing is kept."""
    with workbench(None, store.settings, "Inferring") as bench:
        raw, *others = read_tables(path, options, bench.connection, bench.folder)
        if others:
            raise Error(f"It has several tables: {listed([t.name for t in (raw, *others)])}. Name one sheet.")
        with store.lock:
            change = RowChange(store, bench)
            tables = [change.read(name) for name in change.stored]
        schema = infer_schema(raw, bench.connection, Targets(bench, tables, [raw]).of(raw), options)
    for note in raw.notes:
        tell(note)
    schemas = {table.schema.name: table.schema for table in tables}
    return with_suggested_links(replace(schema, inferred=False), store.record.ontology(), schemas)


def put_schema(store: RowStore, schema: Schema, tell: Callable[[str], None]) -> Schema:
    """Add or change a schema. It needs no write lock: a load that is under way finds the change as it publishes."""
    with store.lock, workbench(store.folder / "changing", store.settings, "Changing the schema") as bench:
        change = RowChange(store, bench)
        earlier = change.stored.get(schema.name)
        check_references(schema, {name: table.schema for name, table in change.stored.items()}, tell)
        draft = change.draft(schema.name, StoredTable.empty(schema))
        evolve(draft, schema, change.source_names)
        if earlier is None or draft.schema != earlier.schema:
            if earlier and _intake_rules(earlier.schema) != _intake_rules(schema):
                change.stale.add(schema.name)
            change.publish()
    return draft.schema


def delete_schema(store: RowStore, name: str) -> list[str]:
    """Remove a schema and its rows. Returns the sources that go with it. The caller holds the write lock."""
    record, publisher = store.record, Publisher(store)
    with store.publishing(), publisher.change():
        stored_table(record.tables.all(), name)  # Raises an Error if there is none.
        sources = [part.source for part in record.tables.parts_in(name)]
        names = record.tables.source_names()
        record.tables.delete(name)
        publisher.rows_changed()
        emptied = sorted(names[source] for source in sources if not record.tables.parts_of(source))
        record.tables.make_sources_stale(sources)
        publisher.remove(emptied)
    return emptied


def _intake_rules(schema: Schema) -> set[object]:
    """All in a schema that decides which rows of a file it takes, and with what values."""
    return {(f.name, f.type, f.size, f.enum, f.required, f.primary_key and not schema.inferred) for f in schema.fields}


def check_references(schema: Schema, others: dict[str, Schema], tell: Callable[[str], None]) -> None:
    """Refuse a reference to a missing field. Schemas may come in any order, so a missing table is only noted."""
    schemas = others | {schema.name: schema}
    for field in (field for field in schema.fields if field.references and not referenced(field, schemas)):
        table, _, target = (field.references or "").rpartition(".")
        if table in schemas:
            schemas[table].field(target)  # Raises the Error.
        tell(f"{schema.name}.{field.name} refers to {field.references}, and there is no schema {table!r} yet.")
