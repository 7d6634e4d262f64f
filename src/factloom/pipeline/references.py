"""Finding which columns refer to other tables. It runs once all files are in, so their order does not matter."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from factloom.pipeline.row_changes import RowChange
from factloom.stores.rows.draft import Draft
from factloom.stores.rows.evolution import as_text, evolve
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.workbench import Workbench, workbench
from factloom.tables.inference import KnownTable, infer_schema
from factloom.tables.mapping import ReadOptions
from factloom.tables.raw import SAMPLE_ROWS, RawTable
from factloom.tables.schema import KEY_TYPES, Schema


class Targets:
    """The tables that have one field for a key, each with those of its keys that occur in some samples."""

    def __init__(self, bench: Workbench, tables: Iterable[Draft], samples: Iterable[RawTable]) -> None:
        self._bench = bench
        sought = bench.keep("SELECT unnest(?::VARCHAR[])", [list({v for raw in samples for v in self._values(raw)})])
        self._keys: list[tuple[Schema, set[str]]] = []
        for table in (table for table in tables if len(table.schema.key) == 1):
            key = f"{table.table.columns[table.schema.key[0]]}::VARCHAR"
            found = bench.all(f"SELECT {key} FROM {table.rows(hidden=False)} WHERE {key} IN (FROM {sought})")
            self._keys.append((table.schema, {value for (value,) in found}))

    def of(self, raw: RawTable) -> list[KnownTable]:
        """The other tables whose keys occur in this one's sample."""
        values = set(self._values(raw))
        shared = ((schema, keys & values) for schema, keys in self._keys if schema.name != raw.name)
        return [KnownTable(schema, keys) for schema, keys in shared if keys]

    def _values(self, raw: RawTable) -> Iterator[str]:
        return (value for column in raw.sample(self._bench.connection).values for value in column)


def link_tables(store: RowStore, new: Collection[str]) -> list[str]:
    """Give inferred schemas their references to and from the `new` ones. Returns a note for each."""
    notes = []
    with store.lock, workbench(store.folder / "loading", store.settings, "Finding references") as bench:
        change = RowChange(store, bench)
        tables = {name: change.read(name) for name in change.stored}
        sampled = {name: _sample(table) for name, table in tables.items() if table.schema.inferred}
        samples = {name: raw for name, raw in sampled.items() if raw}
        targets = Targets(bench, tables.values(), samples.values())
        for name, raw in samples.items():
            known = [table for table in targets.of(raw) if name in new or table.schema.name in new]
            fields = infer_schema(raw, bench.connection, known, ReadOptions()).fields if known else ()
            schema = tables[name].schema
            if found := {f.name: f.references for f in fields if f.references and not schema.field(f.name).references}:
                linked = tuple(replace(f, references=found.get(f.name, f.references)) for f in schema.fields)
                evolve(change.draft(name), replace(schema, fields=linked), change.source_names)
                notes += [f"{name}.{field} refers to {target}." for field, target in found.items()]
        if change.drafts:
            change.publish()
    return notes


def _sample(table: Draft) -> RawTable | None:
    """The first rows of the fields that may be references, as a file would give them."""
    fields = [field for field in table.schema.fields if field.type in KEY_TYPES]
    if not fields:
        return None
    raw = as_text(table, [field.name for field in fields], f"LIMIT {SAMPLE_ROWS}").raw
    return replace(raw, types={position: field.type for position, field in enumerate(fields)})
