"""What the rows of a table must look like, and the JSON that says so."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from factloom.errors import Error, did_you_mean
from factloom.tables.descriptions import read_description

FieldType = Literal[
    "text", "tinyint", "smallint", "int", "bigint", "varint", "float", "double", "decimal",
    "boolean", "date", "time", "timestamp", "duration", "uuid", "inet", "blob",
]  # fmt: skip
Index = tuple[str, ...]
T = TypeVar("T")

INTEGER_TYPES: tuple[FieldType, ...] = ("tinyint", "smallint", "int", "bigint", "varint")
KEY_TYPES: tuple[FieldType, ...] = (*INTEGER_TYPES, "text", "uuid")
"""The types of the fields that are tried as keys and references."""
NUMBER_TYPES: tuple[FieldType, ...] = (*INTEGER_TYPES, "float", "double", "decimal")
MOST_FIELDS = 5000

_TYPES: dict[str, FieldType] = {name: name for name in get_args(FieldType)} | {
    "string": "text", "str": "text", "varchar": "text", "ascii": "text", "byte": "tinyint", "short": "smallint",
    "integer": "bigint", "long": "bigint", "counter": "bigint", "number": "double", "real": "double",
    "numeric": "decimal", "bool": "boolean", "datetime": "timestamp", "timeuuid": "uuid", "bytes": "blob",
}  # fmt: skip
_SPELLINGS = {
    "primary": "primary_key",
    "enum_values": "enum",
    "query_indexes": "exact_indexes",
    "vector_indexes": "fuzzy_indexes",
}
_FIELD_KEYS = "name type size description primary_key required enum indexed references property"
_SCHEMA_KEYS = "name fields description indexes exact_indexes fuzzy_indexes class inferred version"
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}


@dataclass(frozen=True)
class Field:
    name: str
    type: FieldType = "text"
    size: int = 0
    description: str = ""
    primary_key: bool = False
    required: bool = False
    enum: tuple[str, ...] = ()
    indexed: bool = False
    """It has an exact index and, if it is text, a fuzzy one."""
    references: str | None = None
    """Written "table.field"."""
    property: str | None = None


@dataclass(frozen=True)
class Schema:
    """The lists of indexes are whole: those that the key and `indexed` fields imply are added to the ones given."""

    name: str
    fields: tuple[Field, ...]
    description: str = ""
    exact_indexes: tuple[Index, ...] = ()
    fuzzy_indexes: tuple[Index, ...] = ()
    class_name: str | None = None
    inferred: bool = False
    """Its key never refuses a row, and it is widened to fit later files."""
    version: int = 0
    """Counts from 1 once it is stored."""

    def __post_init__(self) -> None:
        exact, fuzzy = _implied_indexes(self)
        object.__setattr__(self, "exact_indexes", tuple(dict.fromkeys([*exact, *self.exact_indexes])))
        object.__setattr__(self, "fuzzy_indexes", tuple(dict.fromkeys([*fuzzy, *self.fuzzy_indexes])))

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(field.name for field in self.fields if field.primary_key)

    def requires(self, field: Field) -> bool:
        """Whether a row with no value in it is refused."""
        return field.required or (field.primary_key and not self.inferred)

    def field(self, name: str) -> Field:
        if found := next((field for field in self.fields if field.name == name), None):
            return found
        hint = did_you_mean(name, (field.name for field in self.fields))
        raise Error(f"The schema {self.name!r} has no field {name!r}.{hint}")


def referenced(field: Field, schemas: Mapping[str, Schema]) -> tuple[Schema, Field] | None:
    """What a field refers to, if that exists. The names of tables and fields may have dots of their own."""
    for schema in schemas.values() if field.references else ():
        for target in schema.fields:
            if field.references == f"{schema.name}.{target.name}":
                return schema, target
    return None


def parse_schema(data: Mapping[str, Any] | Schema | Path) -> Schema:
    """A checked schema. One in a file is named after the file, unless it has a name."""
    if isinstance(data, Path):
        advice = "`factloom schema infer TABLE` writes a schema."
        return read_description(data, partial(_schema, default_name=data.stem), advice)
    return _schema(schema_json(data) if isinstance(data, Schema) else data, "")


def schema_json(schema: Schema) -> dict[str, Any]:
    """The JSON that `parse_schema` reads, without default values and implied indexes."""
    exact, fuzzy = _implied_indexes(schema)
    whole = {
        "name": schema.name,
        "description": schema.description,
        "class": schema.class_name,
        "inferred": schema.inferred,
        "version": schema.version,
        "fields": [_without_defaults(vars(field) | {"enum": list(field.enum)}) for field in schema.fields],
        "exact_indexes": [list(index) for index in schema.exact_indexes if index not in exact],
        "fuzzy_indexes": [list(index) for index in schema.fuzzy_indexes if index not in fuzzy],
    }
    return _without_defaults(whole)


def _without_defaults(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}


def _implied_indexes(schema: Schema) -> tuple[list[Index], list[Index]]:
    indexed = [field for field in schema.fields if field.indexed]
    exact = [index for index in (schema.key, *((field.name,) for field in indexed)) if index]
    return exact, [(field.name,) for field in indexed if field.type == "text"]


class _Entries:
    """A JSON object whose keys are known, and whose values are checked as they are taken."""

    def __init__(self, data: object, keys: str, what: str) -> None:
        if not isinstance(data, Mapping):
            raise Error(f'{what} must be a JSON object, such as {{"name": ...}}.')
        self.what = f"{what} ({data['name']!r})" if isinstance(data.get("name"), str) else what
        spelled = {str(key).replace("-", "_"): value for key, value in data.items()}
        self._values = {_SPELLINGS.get(key, key): value for key, value in spelled.items() if value is not None}
        if unknown := self._values.keys() - keys.split():
            key = min(unknown)
            hint = did_you_mean(key, keys.split()) or f" The keys are: {keys.replace(' ', ', ')}."
            raise Error(f"{self.what} has the unknown key {key!r}.{hint}")

    def take(self, key: str, default: T) -> T:
        value = self._values.get(key, default)
        value = list(value) if isinstance(value, tuple) else value
        if type(value) is not type(default) or (isinstance(value, int) and value < 0):
            raise Error(f"{self.what}: {key} must be {_KINDS[type(default)]}, not {value!r:.60}.")
        return value

    def name(self, default: str = "") -> str:
        name = self.take("name", default)
        if not name.strip() or any(character < " " or "\ud800" <= character <= "\udfff" for character in name):
            raise Error(f"{self.what} needs a name, of printable text.")
        return name


def _schema(data: object, default_name: str) -> Schema:
    entries = _Entries(data, _SCHEMA_KEYS, "The schema")
    name = entries.name(default_name)
    listed = entries.take("fields", list[object]())
    if not 0 < len(listed) <= MOST_FIELDS:
        raise Error(f"{entries.what} needs from 1 to {MOST_FIELDS:,} fields, and has {len(listed):,}.")
    fields = tuple(_field(item, number) for number, item in enumerate(listed, 1))
    repeated, times = Counter(field.name for field in fields).most_common(1)[0]
    if times > 1:
        raise Error(f"{entries.what} has {times} fields named {repeated!r}. Rename all but one.")
    bare = Schema(name, fields)
    both, exact, fuzzy = (
        [_index(item, bare) for item in entries.take(key, list[object]())]
        for key in ("indexes", "exact_indexes", "fuzzy_indexes")
    )
    textual = [index for index in both if any(bare.field(part).type == "text" for part in index)]
    return Schema(
        name,
        fields,
        description=entries.take("description", ""),
        exact_indexes=(*both, *exact),
        fuzzy_indexes=(*textual, *fuzzy),
        class_name=entries.take("class", "") or None,
        inferred=entries.take("inferred", False),
        version=entries.take("version", 0),
    )


def _field(data: object, number: int) -> Field:
    entries = _Entries(data, _FIELD_KEYS, f"Field {number}")
    name, written, references = entries.name(), entries.take("type", "text"), entries.take("references", "")
    if (type := _TYPES.get(written.strip().lower())) is None:
        hint = did_you_mean(written, _TYPES) or f" The types are: {', '.join(get_args(FieldType))}."
        raise Error(f"{entries.what} has the unknown type {written!r}.{hint}")
    if references and "." not in references[1:-1]:
        raise Error(f'{entries.what}: write references as "table.field", not {references!r}.')
    return Field(
        name,
        type,
        size=entries.take("size", 0),
        description=entries.take("description", ""),
        primary_key=entries.take("primary_key", False),
        required=entries.take("required", False),
        enum=_choices(entries.take("enum", list[object]()), entries.what),
        indexed=entries.take("indexed", False),
        references=references or None,
        property=entries.take("property", "") or None,
    )


def _choices(values: Iterable[object], what: str) -> tuple[str, ...]:
    if not all(isinstance(value, str | int | float) for value in values):
        raise Error(f"{what}: enum must list texts or numbers.")
    return tuple(dict.fromkeys(value if isinstance(value, str) else json.dumps(value) for value in values))


def _index(data: object, schema: Schema) -> Index:
    """A field's name, a list of names, or names joined by commas."""
    if isinstance(data, str):
        whole = any(field.name == data for field in schema.fields)
        data = [data] if whole else [part.strip() for part in data.split(",")]
    if not (isinstance(data, list | tuple) and data and all(isinstance(part, str) for part in data)):
        raise Error(f"An index of {schema.name!r} must be a field's name, or a list of names, not {data!r:.60}.")
    return tuple(dict.fromkeys(schema.field(part).name for part in data))
