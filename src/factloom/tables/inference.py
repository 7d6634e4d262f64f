"""A schema for a table that has none: its types, key, indexes and references."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import TYPE_CHECKING

from factloom.errors import Error
from factloom.names import words
from factloom.tables.cells.reading import Column, all_fit
from factloom.tables.column_types import infer_types
from factloom.tables.mapping import ReadOptions
from factloom.tables.matching import find_column, loose, singulars
from factloom.tables.raw import RawTable
from factloom.tables.readers.grid import column_names
from factloom.tables.schema import INTEGER_TYPES, KEY_TYPES, Field, Schema

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_IDENTIFIER = re.compile(r"(?:^|\W)(?:id|identifier|uuid|guid|key|code|sku|isbn|ref|no|nr|num|number)\W*$|^id\W")
_OPAQUE = re.compile(r"[0-9a-fA-F-]{16,}|(?:https?://|[\[{]).*|[\w+/=-]*\d[\w+/=-]{30,}|\d[\d:T .+/-]*Z", re.ASCII)
_LONGEST_NAME = 120


@dataclass(frozen=True)
class KnownTable:
    schema: Schema
    keys: set[str]
    """The values of its one key field, or at least those that are in the sample."""


def infer_schema(
    raw: RawTable, connection: DuckDBPyConnection, known: Sequence[KnownTable], options: ReadOptions
) -> Schema:
    """A schema that every value in the file fits. What the user should know is added to `raw.notes`."""
    columns = _named_columns(raw, connection, options)
    fields = infer_types(columns, options)
    key = _key(fields, columns)
    fields = [
        replace(field, primary_key=field.name in key, references=_reference(field, columns[field.name], key, known))
        for field in fields
    ]
    fuzzy = [field.name for field in fields if _is_searchable(field, columns[field.name])]
    exact = [field.name for field in fields if field.references or (_may_be_key(field) and _is_identifier(field.name))]
    with_default = [name for name, given in options.fields.items() if given.default is not None]
    constants = [Field(name) for name in with_default if name not in columns]
    return Schema(
        column_names([raw.name])[0],
        (*fields, *constants),
        exact_indexes=tuple((name,) for name in exact),
        fuzzy_indexes=tuple((name,) for name in fuzzy),
        inferred=True,
    )


def _named_columns(raw: RawTable, connection: DuckDBPyConnection, options: ReadOptions) -> dict[str, Column]:
    """By the name of the field that each will feed."""
    wanted = [
        (find_column(raw, given.column or name), name)
        for name, given in options.fields.items()
        if given.column or given.default is None or loose(name) in map(loose, raw.columns)
    ]
    taken = {position for position, _ in wanted} | {find_column(raw, name) for name in options.ignore}
    wanted += [(at, name) for at, name in enumerate(raw.columns) if at not in taken and name not in options.fields]
    if not wanted:
        raise Error("All its columns are ignored. Take some off the option ignore.")
    return {name: Column(raw, position, connection) for position, name in sorted(wanted)}


def _is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.search(words(name)))


def _may_be_key(field: Field) -> bool:
    return field.type in KEY_TYPES


def _key(fields: Sequence[Field], columns: dict[str, Column]) -> tuple[str, ...]:
    """A column named like an identifier, or the first column, or the first two identifiers together."""
    first = columns[fields[0].name]
    raw, connection = first.raw, first.connection
    rows = raw.sample(connection).rows
    named = [field.name for field in fields if _may_be_key(field) and _is_identifier(field.name)]
    leading = [fields[0].name] if _may_be_key(fields[0]) and max(map(len, first.values), default=0) <= 64 else []
    singles = sorted(dict.fromkeys(named + leading), key=lambda name: loose(name) != "id")
    candidates: list[tuple[str, ...]] = [(name,) for name in singles if len(columns[name].values) >= rows]
    del candidates[3:]  # Each costs a pass over the file.
    if len(named) > 1:
        candidates.append(tuple(named[:2]))
    for names in candidates if rows else ():
        cells = [columns[name].cell for name in names]
        present = " AND ".join(f"{cell} IS NOT NULL" for cell in cells)
        distinct = f"count(DISTINCT CASE WHEN {present} THEN hash({', '.join(cells)}) END)"
        is_proved_by_sample = len(names) == 1 and raw.sample(connection).is_whole
        if is_proved_by_sample or connection.execute(f"SELECT {distinct} = count(*) FROM {raw.sql}").fetchall()[0][0]:
            return names
    return ()


def _is_searchable(field: Field, column: Column) -> bool:
    """Short texts that a person might look up. Prose, hashes and serial numbers are not worth embedding."""
    values = column.values
    if field.type != "text" or not values or median(map(len, values)) > _LONGEST_NAME:
        return False
    worded = [v for v in values if any(map(str.isalpha, v)) and not _OPAQUE.fullmatch(v[:_LONGEST_NAME])]
    is_serial = not column.sample.is_whole and _is_identifier(field.name) and all_fit(r"[^\s\d]*\d\S*", values)
    return len(worded) >= len(values) / 2 and not is_serial and not all(len(v) == 1 and v.isascii() for v in worded)


def _reference(field: Field, column: Column, key: tuple[str, ...], known: Sequence[KnownTable]) -> str | None:
    """A table whose key holds most of the column's values. Numbers fall among any keys, so they need a name too."""
    if not _may_be_key(field) or not column.values:
        return None
    fits = {}
    for table in known:
        schema = table.schema
        target = schema.field(schema.key[0])
        if target.type != field.type and not (target.type in INTEGER_TYPES and field.type in INTEGER_TYPES):
            continue
        likeness = _likeness(field.name, schema.name, target.name, is_key=key == (field.name,))
        if not likeness and (field.type in INTEGER_TYPES or len(column.values) < 3 or key == (field.name,)):
            continue
        share = len(table.keys.intersection(column.values)) / len(column.values)
        if share >= (0.5 if likeness else 0.9):
            fits[f"{schema.name}.{target.name}"] = (likeness, share)
    return max(fits, key=fits.__getitem__, default=None)


def _likeness(column: str, table: str, key: str, is_key: bool) -> int:
    """2 if the column is named after the table, 1 if after a key with a name of its own, and else 0."""
    name, stems = loose(column), singulars(loose(table))
    if any(name.endswith(stem + end) for stem in stems for end in ("", "id", loose(key)) if len(stem) > 1):
        return 2
    is_generic = _IDENTIFIER.fullmatch(words(key)) or loose(key) in ("name", "title", "rank", "year", "column1")
    return int(name.endswith(loose(key)) and not is_generic and not is_key)
