"""Stored rows to Parquet and back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from factloom.errors import Error
from factloom.stores.record.tables import StoredTable
from factloom.stores.rows.draft import Draft, Piece
from factloom.stores.rows.workbench import Workbench
from factloom.tables.own_columns import OWN_TYPES, ROW_ID, SOURCE
from factloom.tables.schema import Schema
from factloom.tables.sql import literal

# Parquet would round the one to a double, and the other to milliseconds with no sign.
_AS_TEXT = ("HUGEINT", "INTERVAL")


def to_parquet(bench: Workbench, table: StoredTable) -> Iterator[tuple[Path, bool]]:
    """A file at a time, and whether its rows are hidden. The table's segments must be open on the workbench."""
    draft, path = Draft(bench, table), bench.folder / "rows.parquet"
    names = [*OWN_TYPES, *StoredTable.empty(table.schema).columns.values()]
    listed = ", ".join(
        f"{column}{'::VARCHAR' * (type in _AS_TEXT)} AS {name}"
        for (column, type), name in zip(draft.types.items(), names, strict=True)
    )
    options = "FORMAT parquet, COMPRESSION zstd"
    for piece in draft.pieces:
        bench.connection.execute(f"COPY (SELECT {listed} FROM {piece.sql}) TO {literal(str(path))} ({options})")
        yield path, piece.hidden


def from_parquet(
    bench: Workbench, schema: Schema, files: Sequence[tuple[Path, bool]], sources: Mapping[int, int]
) -> StoredTable:
    """Write a table's segments into the workbench's folder. `sources` gives each source's new id."""
    draft, next_row = Draft(bench, replace(StoredTable.empty(schema), schema=schema)), 0
    ids = bench.keep("SELECT unnest(?::BIGINT[]) AS was, unnest(?::BIGINT[]) AS now", [[*sources], [*sources.values()]])
    listed = ", ".join(f"{'now' if name == SOURCE else name}::{type} AS {name}" for name, type in draft.types.items())
    for path, hidden in files:
        rows = f"read_parquet({literal(str(path))}, hive_partitioning = false) LEFT JOIN {ids} ON was = {SOURCE}"
        count, known, last = bench.all(f"SELECT count(*), count(now + {ROW_ID}), max({ROW_ID})::BIGINT FROM {rows}")[0]
        if not 0 < known == count:
            raise Error(f"Some rows of {schema.name!r} come from no source.")
        draft.pieces.append(Piece(f"(SELECT {listed} FROM {rows} ORDER BY {ROW_ID})", count, hidden))
        next_row = max(next_row, last + 1)
    return replace(draft.finish(), next_row=next_row)
