"""A row as text, as Cassandra holds it: DuckDB's own spelling of each value, and no entry for a null."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from factloom.plans.constants import Constant
from factloom.plans.sql.terms import as_stored
from factloom.stores.record.tables import Segment
from factloom.tables.cells.numbers import DECIMAL_DIGITS, DECIMAL_PLACES
from factloom.tables.own_columns import OWN_TYPES, ROW_ID, SOURCE
from factloom.tables.schema import INTEGER_TYPES, Field
from factloom.tables.sql import literal

# A key's length is limited. Values that only begin alike are told apart after they are fetched.
_INDEXED_CHARACTERS = 200


def index_name(index: Sequence[str]) -> str:
    return ",".join(name.replace("\\", "\\\\").replace(",", "\\,") for name in index)


def copies_sql(segment: Segment, index: Sequence[str]) -> str:
    """Each row's index value, and its other columns as the members of a JSON object."""
    parts = [f"coalesce(left({segment.columns[name]}::VARCHAR, {_INDEXED_CHARACTERS}), '')" for name in index]
    entries = (f"{literal(json.dumps(key))} || ':' || to_json({c}::VARCHAR)" for c, key in _keys(segment).items())
    return (
        f"""SELECT sought, concat('"index_value":', to_json(sought), ',"row_id":', {ROW_ID}, ',"source":', {SOURCE}, """
        f"""',"data":{{', concat_ws(',', {", ".join(entries)}), '}}') """
        f"FROM (SELECT *, [{', '.join(parts)}]::VARCHAR[] AS sought FROM {segment.name}.rows ORDER BY sought, {ROW_ID})"
    )


def cell_lists(segment: Segment, types: Mapping[str, str], rows: Iterable[Any]) -> Iterator[list[object]]:
    """Fetched rows as lists, in the order of `types`."""
    known = _keys(segment)
    keys = [known.get(column) for column in types if column not in (ROW_ID, SOURCE)]
    return ([row["row_id"], row["source"], *map(row["data"].get, keys)] for row in rows)


def typed_columns(types: Mapping[str, str]) -> str:
    """The columns of a row, from such a list called `cells`."""
    return ", ".join(f"cells[{at}]::{type} AS {name}" for at, (name, type) in enumerate(types.items(), 1))


def index_texts(field: Field, constants: Iterable[Constant]) -> Sequence[str] | None:
    """The index values of the rows that may equal one of the constants, if their spelling can be known."""
    texts = set()
    for constant in (constant for constant in constants if constant is not None):
        if (text := _spelling(field, constant)) is None:
            return None
        texts.add(text[:_INDEXED_CHARACTERS])
    return sorted(texts)


def _spelling(field: Field, constant: Constant) -> str | None:
    """DuckDB's text for a value. It is None for floats and durations, as equal ones are spelt in several ways."""
    match field.type, constant:
        case "text" | "inet", str(text):
            return as_stored(text, field)
        case "uuid", str(text):
            try:
                return str(UUID(text))
            except ValueError:
                return None
        case "boolean", bool(truth):
            return str(truth).lower()
        case _, Decimal() as number if field.type in (*INTEGER_TYPES, "decimal") and number.adjusted() < DECIMAL_DIGITS:
            text = f"{number or Decimal():.{DECIMAL_PLACES if field.type == 'decimal' else 0}f}"
            return text if Decimal(text) == number else None
        case ("timestamp", datetime() as moment) | ("time", time() as moment):
            return str(moment).rstrip("0") if moment.microsecond else str(moment)
        case "date", date() if not isinstance(constant, datetime):
            return str(constant)
    return None


def _keys(segment: Segment) -> dict[str, str]:
    """The map's key for each column. Our own start with one underscore, so a field's that does gets a second."""
    own = {column: f"_{column}" for column in OWN_TYPES if column not in (ROW_ID, SOURCE)}
    return own | {column: f"{'_' * name.startswith('_')}{name}" for name, column in segment.columns.items()}
