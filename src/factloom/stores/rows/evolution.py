"""Giving a table another schema. Its rows stay, so they must meet it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from factloom.errors import Error
from factloom.stores.rows.draft import Draft
from factloom.stores.rows.keys import is_keyed, repeats, shared_keys
from factloom.tables.columns import Conversion, conversions
from factloom.tables.mapping import ReadOptions
from factloom.tables.own_columns import LINE, ROW_ID, SOURCE
from factloom.tables.raw import RawTable
from factloom.tables.schema import Field, Schema

_NAMED_ROWS = 10
_SPELLINGS = {"decimal": "rtrim(rtrim({}::VARCHAR, '0'), '.')", "blob": "'0x' || lower(hex({}))"}


class AsText(NamedTuple):
    """Stored values as the cells of a file, so that they are checked and converted as loaded ones are."""

    raw: RawTable
    cells: str


def as_text(draft: Draft, names: Sequence[str], rest: str = "") -> AsText:
    types = {field.name: field.type for field in draft.schema.fields}

    def cell(name: str) -> str:
        return _SPELLINGS.get(types.get(name, "text"), "{}::VARCHAR").format(draft.table.columns.get(name, "NULL"))

    cells = ", ".join(f"{cell(name)} AS c{position}" for position, name in enumerate(names))
    sql = f"(SELECT {ROW_ID}, {SOURCE}, {LINE}, {cells} FROM {draft.rows()} {rest})"
    declared = {at: types[name] for at, name in enumerate(names) if types.get(name, "text") != "text"}
    return AsText(RawTable(draft.schema.name, list(names), sql, types=declared), cells)


def can_become(draft: Draft, field: Field) -> bool:
    """Whether all the stored values of a field would meet this definition of it."""
    text, converted = _converted(draft, Schema("", (field,), inferred=True))
    return not draft.bench.one(f"SELECT EXISTS ({_misfits(text, converted)})")


def evolve(draft: Draft, schema: Schema, source_names: Mapping[int, str]) -> None:
    """Give the draft another schema, or raise an Error that names the stored rows that cannot meet it."""
    before, table = draft.schema, draft.table.under(schema)
    if replace(schema, version=before.version) == before:
        return
    old = {field.name: field for field in before.fields}
    columns = table.columns
    unproved = [f for f in schema.fields if _demands(f, schema) != _demands(old.get(f.name, Field("", f.type)), before)]
    cells, retyped = "NULL", {}
    if unproved and draft.pieces:
        text, converted = _converted(draft, Schema(schema.name, tuple(unproved), inferred=schema.inferred))
        _refuse_any(draft, _misfits(text, converted), source_names)
        cells = text.cells
        retyped = {
            columns[c.field.name]: c.value for c in converted if old.get(c.field.name, c.field).type != c.field.type
        }
    former_key = before.key if is_keyed(draft) else ()
    draft.reshape(table, retyped, cells)
    if former_key != (schema.key if is_keyed(draft) else ()):
        draft.pieces = [replace(piece, hidden=False, segment=None) if piece.hidden else piece for piece in draft.pieces]
    if is_keyed(draft) and (former_key != schema.key or any(columns[name] in retyped for name in schema.key)):
        reason = "'its key is also that of line ' || held_at || ', with other values' AS problem"
        _refuse_any(draft, f"SELECT *, {reason} FROM ({repeats(draft, draft.rows(False))}) WHERE differs", source_names)
        draft.contested.append(draft.bench.keep(shared_keys(draft, draft.rows())))


def _demands(field: Field, schema: Schema) -> tuple[object, ...]:
    return field.type, field.size, field.enum, schema.requires(field)


def _converted(draft: Draft, schema: Schema) -> tuple[AsText, list[Conversion]]:
    text = as_text(draft, [field.name for field in schema.fields])
    return text, conversions(text.raw, schema, ReadOptions(trim=False), draft.bench.connection)


def _misfits(text: AsText, converted: Sequence[Conversion]) -> str:
    problems = ", ".join(conversion.problem for conversion in converted)
    checked = f"SELECT *, coalesce({problems}) AS problem, {SOURCE} AS held_by FROM {text.raw.sql}"
    return f"FROM ({checked}) WHERE problem NOTNULL"


def _refuse_any(draft: Draft, misfits: str, names: Mapping[int, str]) -> None:
    listed = f"{SOURCE}, {LINE}, problem, held_by, count(*) OVER ()"
    if found := draft.bench.all(f"SELECT {listed} FROM ({misfits}) ORDER BY {ROW_ID} LIMIT {_NAMED_ROWS}"):
        total = found[0][-1]
        lines = [
            f"  {names[source]}, line {line}: {problem}{f' (in {names[other]})' if other != source else ''}"
            for source, line, problem, other, _ in found
        ]
        if total > len(found):
            lines.append(f"  ... and {total - len(found):,} more.")
        rows = "1 stored row does" if total == 1 else f"{total:,} stored rows do"
        advice = "Mend or remove those sources, or loosen the schema."
        raise Error("\n".join([f"{draft.schema.name!r} was not changed, as {rows} not meet it:", *lines, advice]))
