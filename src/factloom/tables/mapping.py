"""What a user says about a table file, in place of what would be detected."""

import codecs
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from factloom.errors import Error, did_you_mean
from factloom.tables.descriptions import read_description

Format = Literal["csv", "tsv", "json", "jsonl", "xml", "xlsx", "parquet"]
Mark = Literal[".", ","]

_DELIMITERS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_CASES = {"upper": "upper", "lower": "lower", "title_case": "title"}
_CHECKED = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


@with_config(_CHECKED)
@dataclass(frozen=True)
class FieldOptions:
    column: str | None = None
    """The column that feeds the field, when their names differ."""
    trim: bool | None = None
    case: Literal["upper", "lower", "title"] | None = None
    date_format: str | None = None
    decimal_mark: Mark | None = None
    default: str | bool | None = None
    missing: tuple[str, ...] = ()


@with_config(_CHECKED)
@dataclass(frozen=True)
class ReadOptions:
    """Each option is described in docs/table-files.md. None leaves it to detection."""

    format: Format | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    header: bool | int | None = None
    """The header's line, True for the first row, or False for none."""
    footer: int | None = None
    """How many rows at the end are not data."""
    sheet: str | None = None
    record_path: str | None = None
    date_format: str | None = None
    decimal_mark: Mark | None = None
    trim: bool = True
    missing: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    schema: str | None = None
    fields: Mapping[str, FieldOptions] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "delimiter", _DELIMITERS.get(self.delimiter or "", self.delimiter))
        if self.format not in (None, *get_args(Format)):
            raise Error(f"{self.format!r} is not a table format. The formats are: {', '.join(get_args(Format))}.")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '\r\n\0"'):
            raise Error(f'The delimiter must be one character, such as ";", or "tab", not {self.delimiter!r}.')
        if self.quote not in (None, "", '"', "'"):
            raise Error(f"The option quote must be a double quote, a single quote or empty, not {self.quote!r}.")
        if self.decimal_mark not in (None, *get_args(Mark)):
            raise Error(f'The decimal mark must be "." or ",", not {self.decimal_mark!r}.')
        if (self.header or 0) < 0 or not 0 <= (self.footer or 0) <= 100:
            raise Error("The option header must be a line number, true or false, and footer from 0 to 100.")
        checked_encoding(self.encoding or "utf-8")

    @property
    def names_tables(self) -> bool:
        """Whether a file of unknown kind is to be taken for a table."""
        return bool(self.format or self.delimiter)

    def of(self, name: str) -> FieldOptions:
        """One field's options, with the file's where it has none of its own."""
        given = self.fields.get(name, FieldOptions())
        return FieldOptions(
            column=given.column,
            trim=self.trim if given.trim is None else given.trim,
            case=given.case,
            date_format=given.date_format or self.date_format,
            decimal_mark=given.decimal_mark or self.decimal_mark,
            default=json.dumps(given.default) if isinstance(given.default, bool) else given.default,
            missing=(*self.missing, *given.missing),
        )


def checked_encoding(name: str) -> str:
    """The name, if it is that of an encoding of text."""
    try:
        codecs.decode(b"", name).encode()
    except (LookupError, AttributeError, TypeError, ValueError):
        raise Error(f"{name!r} is not an encoding. Some are: utf-8, utf-16, cp1252, cp932.") from None
    return name


def read_mapping(data: Mapping[str, Any] | Path) -> ReadOptions:
    """The options in a mapping: our own JSON, or TrustGraph's structured data descriptor."""
    return read_description(data, _options, "Correct the mapping.") if isinstance(data, Path) else _options(data)


def _options(data: object) -> ReadOptions:
    if not isinstance(data, Mapping):
        raise Error('A mapping must be a JSON object, such as {"fields": {"name": {"column": "Ship"}}}.')
    if "mappings" in data or isinstance(data.get("format"), Mapping):
        try:
            data = _from_descriptor(data)
        except (KeyError, TypeError, AttributeError) as error:
            raise Error(f"The descriptor is not in TrustGraph's form: {error}. Correct it.") from error
    try:
        return TypeAdapter(ReadOptions).validate_python(dict(data))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        if problem["type"] != "unexpected_keyword_argument":
            raise Error(f"The option {place} is not valid: {problem['msg']}.") from None
        known = [option.name for option in fields(FieldOptions if len(problem["loc"]) > 1 else ReadOptions)]
        hint = did_you_mean(str(problem["loc"][-1]), known) or f" The options are: {', '.join(known)}."
        raise Error(f"{place!r} is not an option.{hint}") from None


def _from_descriptor(descriptor: Mapping[str, Any]) -> dict[str, Any]:
    form = descriptor.get("format", {})
    said = form.get("options", {})
    return {
        "format": form.get("type"),
        "encoding": form.get("encoding"),
        "delimiter": said.get("delimiter"),
        "header": said.get("has_header", said.get("header")),
        "record_path": said.get("record_path") or said.get("root_path") or said.get("record_element"),
        "schema": descriptor.get("output", {}).get("schema_name"),
        "fields": dict(map(_descriptor_field, descriptor.get("mappings", []))),
    }


def _descriptor_field(entry: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    column = entry.get("source_field") or entry["source"]
    options = {"column": column}
    for step in entry.get("transforms", []):
        if step["type"] in _CASES:
            options["case"] = _CASES[step["type"]]
        elif step["type"] == "default":
            options["default"] = step["value"]
        elif step["type"] == "to_date":
            options["date_format"] = step.get("format")
        elif step["type"] not in ("trim", "to_int", "to_float", "to_bool"):  # The field's type does these.
            raise Error(f"The transform {step['type']!r} of {column!r} is not supported. Remove it.")
    return entry.get("target_field") or entry.get("target") or column, options
