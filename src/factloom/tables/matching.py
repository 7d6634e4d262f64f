"""Which schema a file belongs to, and which column feeds which field."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from factloom.errors import Error, did_you_mean
from factloom.tables.mapping import ReadOptions
from factloom.tables.raw import RawTable
from factloom.tables.schema import Schema

_MOST_LISTED = 12
_SPACING = re.compile(r"[\s_./-]+")


@dataclass(frozen=True)
class ColumnMatch:
    positions: dict[str, int]
    """The column of each field that has one."""
    unused: list[str]
    """The columns that no field takes, and that the user did not ask to ignore."""


def loose(name: str) -> str:
    """Equal for names that differ only in case and spacing."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", name).casefold())


def singulars(name: str) -> list[str]:
    """The name, and each word of which it may be the plural."""
    return [name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ies$", "y", name)]


def find_column(raw: RawTable, name: str) -> int:
    """The position of a column that the user names."""
    if (position := _pair([name], raw.columns).get(name)) is None:
        hint = did_you_mean(name, raw.columns) or f" Its columns are: {listed(raw.columns)}."
        raise Error(f"It has no column {name!r}, which the mapping names.{hint}")
    return position


def match_columns(raw: RawTable, schema: Schema, options: ReadOptions) -> ColumnMatch:
    """Which column feeds which field. Raises an Error if the file cannot give a row of this schema."""
    for name in options.fields:
        schema.field(name)  # Raises an Error if the mapping names a field that is not there.
    match = _match(raw, schema, options)
    if not match.positions:
        raise Error(
            f"None of its columns ({listed(raw.columns)}) is a field of {schema.name!r}. "
            "Name each field's column in a mapping, or give the option header as false if it has no header."
        )
    if lacking := _lacking(match, schema, options):
        name = lacking[0]
        raise Error(
            f"It has no column for the required field {name!r} of {schema.name!r}.{did_you_mean(name, match.unused)} "
            "Name the field's column, or a default, in a mapping."
        )
    return match


def match_schema(raw: RawTable, schemas: Iterable[Schema], options: ReadOptions) -> Schema | None:
    """The schema that the file's columns fit best, if any."""
    fits = {}
    for schema in schemas:
        match = _match(raw, schema, options)
        is_namesake = loose(schema.name) == loose(raw.name)
        share = len(match.positions) / len(schema.fields)
        if is_namesake:
            is_near = len(match.positions) > len(match.unused) and share >= 0.5
        else:
            # Unrelated tables often share a few names, such as id and name.
            is_near = raw.has_header and not match.unused and share > (0.75 if schema.inferred else 0.5)
        if is_near and not _lacking(match, schema, options):
            fits[schema] = (not match.unused, is_namesake, share, not schema.inferred)
    return max(fits, key=fits.__getitem__, default=None)


def listed(names: Sequence[str]) -> str:
    """The first few names, quoted, for a message."""
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(repr, names[:_MOST_LISTED])) + more


def _match(raw: RawTable, schema: Schema, options: ReadOptions) -> ColumnMatch:
    names = [field.name for field in schema.fields]
    named = {name: find_column(raw, column) for name in names if (column := options.of(name).column)}
    ignored = {find_column(raw, name) for name in options.ignore}
    free = [None if at in ignored or at in named.values() else name for at, name in enumerate(raw.columns)]
    positions = named | _pair([name for name in names if name not in named], free)
    if not positions and not raw.has_header and len(names) == len(raw.columns):
        positions = {name: at for at, name in enumerate(names)}
    taken = ignored | set(positions.values())
    return ColumnMatch(positions, [name for at, name in enumerate(raw.columns) if at not in taken])


def _pair(names: Sequence[str], columns: Sequence[str | None]) -> dict[str, int]:
    """Equal names pair first, and then those that are alike."""
    pairs: dict[str, int] = {}
    for key in (str, loose):
        if len(pairs) == len(names):
            break
        taken = set(pairs.values())
        free = {key(name): at for at, name in reversed(list(enumerate(columns))) if name and at not in taken}
        pairs |= {name: free.pop(key(name)) for name in names if name not in pairs and key(name) in free}
    return pairs


def _lacking(match: ColumnMatch, schema: Schema, options: ReadOptions) -> list[str]:
    needed = (field.name for field in schema.fields if schema.requires(field))
    return [name for name in needed if name not in match.positions and options.of(name).default is None]
