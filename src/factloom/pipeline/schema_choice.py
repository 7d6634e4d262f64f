"""The schema that a file's rows go into: one that is named, one that they fit, or a new one."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

from factloom.errors import Error
from factloom.names import words
from factloom.pipeline.row_changes import RowChange
from factloom.stores.record.tables import StoredTable
from factloom.stores.rows.draft import Draft
from factloom.stores.rows.evolution import can_become, evolve
from factloom.tables.cells.reading import Column
from factloom.tables.columns import conversions
from factloom.tables.inference import infer_schema
from factloom.tables.mapping import ReadOptions
from factloom.tables.matching import loose, match_columns, match_schema
from factloom.tables.raw import RawTable
from factloom.tables.schema import INTEGER_TYPES, NUMBER_TYPES, Field, FieldType, Schema

# A double holds every whole number of this many digits.
_EXACT_DIGITS = 15
# Unrelated tables of no more fields than this often have the same ones.
_FEW_FIELDS = 3


def choose_table(change: RowChange, raw: RawTable, options: ReadOptions) -> Draft:
    """The draft to load a file into, once its earlier rows are withdrawn. An inferred schema is made to fit it."""
    schemas = {name: table.schema for name, table in change.stored.items()}
    schemas |= {name: draft.schema for name, draft in change.drafts.items()}
    if options.schema:
        return _existing(change, options.schema, raw, options)
    open_to_it = (schema for schema in schemas.values() if not _is_other_table(change, schema, raw, options))
    fitting = _former(change, raw, options) or match_schema(raw, open_to_it, options)
    if fitting and fitting.name not in change.vacated:
        draft = _existing(change, fitting.name, raw, options)
        if fitting.name != raw.name:
            raw.note(f"Its columns fit the schema {fitting.name!r}, so its rows went there.")
        return draft
    # A table that only this source had rows in is inferred afresh, under the name that it had.
    schema = infer_schema(raw, change.bench.connection, (), options)
    name = fitting.name if fitting else _free_name(schema.name, schemas.keys() - change.vacated)
    schema = replace(schema, name=name)
    draft = change.draft(name, StoredTable.empty(schema))
    evolve(draft, _with_references_of(draft.schema, schema), change.source_names)
    change.inferred.add(name)
    return draft


def without_key(schema: Schema) -> Schema:
    """The schema with no key. What was the key stays indexed."""
    return replace(schema, fields=tuple(replace(field, primary_key=False) for field in schema.fields))


def _existing(change: RowChange, name: str, raw: RawTable, options: ReadOptions) -> Draft:
    draft = change.draft(name)
    if draft.schema.inferred:
        evolve(draft, _widened(change, draft, raw, options), change.source_names)
    return draft


def _free_name(name: str, taken: set[str]) -> str:
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _former(change: RowChange, raw: RawTable, options: ReadOptions) -> Schema | None:
    """A file that is added again stays with its schema, if it still can."""
    schemas = [change.stored[name].schema for name in change.former]
    if raw.sheet:
        schemas = [schema for schema in schemas if not _is_other_table(change, schema, raw, options)]
    elif len(schemas) == 1 and not schemas[0].inferred:
        with suppress(Error):
            match_columns(raw, schemas[0], options)
            return schemas[0]
    return match_schema(raw, schemas, options)


def _is_other_table(change: RowChange, schema: Schema, raw: RawTable, options: ReadOptions) -> bool:
    """Whether the file is about something else than an inferred schema, even if its columns fit."""
    if not schema.inferred:
        return False
    if raw.sheet:
        return not loose(schema.name).endswith(loose(raw.sheet))
    if _letters(schema.name) == _letters(raw.name) or len(schema.key) != 1 or len(schema.fields) > _FEW_FIELDS:
        return False
    # A table of nothing but ids, such as customer_id, means what its name says: paid is not overdue.
    if len(schema.fields) == 1:
        return " " in words(schema.key[0])
    is_plain = loose(schema.key[0]) in ("id", "code", "key") and match_schema(raw, [schema], options) is not None
    return is_plain and _reuses_keys(change, schema, raw, options)


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, loose(name)))


def _reuses_keys(change: RowChange, schema: Schema, raw: RawTable, options: ReadOptions) -> bool:
    """Lists of teams and of towns may both be an id and a name, but each counts its ids from 1."""
    if (position := match_columns(raw, schema, options).positions.get(schema.key[0])) is None:
        return False
    table = change.drafts.get(schema.name) or change.read(schema.name)
    keys = f"SELECT {table.table.columns[schema.key[0]]}::VARCHAR FROM {table.rows()}"
    return bool(change.bench.one(f"SELECT count(*) > 1 FROM {raw.sql} WHERE c{position} IN ({keys})"))


def _with_references_of(earlier: Schema, schema: Schema) -> Schema:
    references = {(field.name, field.type): field.references for field in earlier.fields}
    return replace(schema, fields=tuple(replace(f, references=references.get((f.name, f.type))) for f in schema.fields))


def _widened(change: RowChange, draft: Draft, raw: RawTable, options: ReadOptions) -> Schema:
    """The draft's schema with types that hold the file's values too, and with a field for each new column."""
    schema, connection = draft.schema, draft.bench.connection
    mapped = {name: given for name, given in options.fields.items() if name in draft.table.columns}
    positions = match_columns(raw, schema, replace(options, fields=mapped)).positions
    inferred = infer_schema(raw.without_notes(connection), connection, (), options)
    seen = {at: inferred.field(name) for name, at in match_columns(raw, inferred, options).positions.items()}
    fields = []
    for field in schema.fields:
        column = Column(raw, positions[field.name], connection) if field.name in positions else None
        type = field.type
        if column and column.values and column.position in seen:
            type = _wider(draft, field, seen[column.position].type, column, options)
        fields.append(replace(field, type=type))
        if type == "text" and field.type != "text" and draft.pieces:
            change.stale.add(schema.name)
            raw.note(
                f"The field {field.name!r} of {schema.name!r} is now text, to hold this file's values. "
                "Add the earlier files again to have their values just as they are written there."
            )
    taken = {seen[at].name for at in positions.values() if at in seen} | set(draft.table.columns)
    added = {field.name: replace(field, primary_key=False) for field in inferred.fields if field.name not in taken}
    fuzzy = [index for index in inferred.fuzzy_indexes if index[0] in added]
    return replace(schema, fields=(*fields, *added.values()), fuzzy_indexes=(*schema.fuzzy_indexes, *fuzzy))


def _wider(draft: Draft, field: Field, seen: FieldType, column: Column, options: ReadOptions) -> FieldType:
    """The first type that holds both the stored values and the column's, unharmed."""
    pair = {field.type, seen}
    if len(pair) == 1 or not draft.bench.one(f"SELECT count({draft.table.columns[field.name]}) FROM {draft.rows()}"):
        return seen
    if field.type == "text":
        return "text"
    tried: list[FieldType] = [field.type]
    if pair == {"date", "timestamp"}:
        tried = ["timestamp"]
    elif pair <= set(INTEGER_TYPES):
        tried = [max(pair, key=INTEGER_TYPES.index)]
    elif pair <= set(NUMBER_TYPES):
        tried = ["double", "decimal"] if "decimal" not in pair and _fits_double(draft, field, column) else ["decimal"]
    elif field.type in NUMBER_TYPES and _any(column, f"regexp_matches({column.cell}, '^\\s*[0+]\\d')"):
        return "text"
    for type in tried:
        widened = replace(field, type=type)
        if _takes(widened, column, options) and (type == field.type or can_become(draft, widened)):
            return type
    # A user who names the schema means its types, and would rather hear of a value that is not one.
    return field.type if options.schema and seen == "text" else "text"


def _fits_double(draft: Draft, field: Field, column: Column) -> bool:
    if field.type not in INTEGER_TYPES:
        return not _any(column, f"regexp_matches({column.cell}, '^\\W*\\d{{{_EXACT_DIGITS + 1}}}')")
    largest = draft.bench.one(f"SELECT max(abs({draft.table.columns[field.name]}::DOUBLE)) FROM {draft.rows()}")
    return bool((largest or 0) < 10**_EXACT_DIGITS)


def _takes(field: Field, column: Column, options: ReadOptions) -> bool:
    """Whether the field would refuse none of the column's cells."""
    alone = ReadOptions(fields={field.name: replace(options.of(field.name), column=column.name)})
    raw = column.raw.without_notes(column.connection)
    [conversion] = conversions(raw, Schema("", (field,), inferred=True), alone, column.connection)
    return not _any(column, f"({conversion.problem}) NOTNULL")


def _any(column: Column, condition: str) -> bool:
    return bool(column.connection.execute(f"SELECT EXISTS (FROM {column.raw.sql} WHERE {condition})").fetchall()[0][0])
