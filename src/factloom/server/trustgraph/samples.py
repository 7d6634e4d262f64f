"""From the first characters of a file to a descriptor, by which TrustGraph's loader then reads the whole file.

The loader cuts the sample off anywhere, and has readers of its own. So columns are named here as those will name them.
"""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from io import StringIO
from typing import Any, Literal

from pydantic_core import from_json

from factloom.errors import Error
from factloom.names import words
from factloom.tables.mapping import ReadOptions
from factloom.tables.matching import listed, match_columns
from factloom.tables.raw import RawTable
from factloom.tables.readers.dialect import find_dialect
from factloom.tables.schema import Schema

Format = Literal["csv", "json", "xml"]

_READ_CHARACTERS = 1 << 18
_BOM = "\ufeff"
_MORE = "Send a longer sample, or write the descriptor yourself."


@dataclass(frozen=True)
class Sample:
    format: Format
    encoding: str
    options: dict[str, str | bool]
    columns: list[str]


@dataclass(frozen=True)
class Fit:
    schema: str
    columns: dict[str, str]
    """The column of each field that has one."""
    share: float
    """Of all the fields and columns, those that are paired."""


def format_of(text: str) -> Format:
    start = text.removeprefix(_BOM).lstrip()[:1]
    if not start:
        raise Error("The sample is empty. Send the start of a CSV, JSON or XML file.")
    if start == "<":
        return "xml"
    return "json" if start in "[{" else "csv"


def read_sample(text: str, format: Format | None = None) -> Sample:
    format = format or format_of(text)
    options, columns = _READERS[format](text.removeprefix(_BOM)[:_READ_CHARACTERS])
    if not columns:
        raise Error(f"The sample shows no {format.upper()} record. {_MORE}")
    return Sample(format, "utf-8-sig" if text.startswith(_BOM) else "utf-8", options, list(dict.fromkeys(columns)))


def fit(sample: Sample, schema: Schema) -> Fit:
    """Raises an Error if the sample's columns cannot give a row of the schema."""
    names = {words(field.name) for field in schema.fields}
    # In a file of customers, "Customer ID" is the field id, and "ID" the field customer_id.
    owners = (words(schema.name), words(schema.name).removesuffix("s"))
    unclaimed = names - set(map(words, sample.columns))
    spelt = []
    for column in sample.columns:
        name = words(column)
        others = (other for owner in owners for other in (name.removeprefix(f"{owner} "), f"{owner} {name}"))
        free = (other for other in others if other in unclaimed)
        spelt.append(column if name in names else next(free, column))
    positions = match_columns(RawTable("", spelt, ""), schema, ReadOptions()).positions
    share = len(positions) / (len(schema.fields) + len(sample.columns) - len(positions))
    return Fit(schema.name, {field: sample.columns[at] for field, at in positions.items()}, share)


def fitting(sample: Sample, schemas: Iterable[Schema]) -> list[Fit]:
    """Best first. Tables often share a name or two, so most fields and half of the columns must be paired."""
    fits = []
    for schema in schemas:
        try:
            found = fit(sample, schema)
        except Error:
            continue
        if len(found.columns) * 2 >= max(len(schema.fields) + 1, len(sample.columns)):
            fits.append(found)
    return sorted(fits, key=lambda found: -found.share)


def best_fit(sample: Sample, schemas: Iterable[Schema]) -> Fit:
    if fits := fitting(sample, schemas):
        return fits[0]
    raise Error(f"No schema fits the columns {listed(sample.columns)}. Name a schema, or add one that has them.")


def descriptor(sample: Sample, found: Fit) -> dict[str, Any]:
    """It has no transforms: values are trimmed and typed when they arrive, as those of any table are."""
    return {
        "version": "1.0",
        "format": {"type": sample.format, "encoding": sample.encoding, "options": sample.options},
        "mappings": [{"source_field": column, "target_field": field} for field, column in found.columns.items()],
        "output": {"format": "trustgraph-objects", "schema_name": found.schema, "options": {"batch_size": 500}},
    }


_Layout = tuple[dict[str, str | bool], list[str]]


def _csv(text: str) -> _Layout:
    whole_lines = text.rpartition("\n")[0] or text
    delimiter = find_dialect(whole_lines, True, ReadOptions(), ",").delimiter
    try:
        header = next(csv.reader(StringIO(text), delimiter=delimiter), [])
    except csv.Error as error:
        raise Error(f"The sample is not CSV: {error}.") from error
    return {"delimiter": delimiter, "has_header": True}, header


def _json(text: str) -> _Layout:
    try:
        data = from_json(text, allow_partial="trailing-strings")
    except ValueError as error:
        raise Error(f"The sample is not JSON: {error}.") from error
    lists = {key: _keys(value) for key, value in data.items()} if isinstance(data, Mapping) else {}
    if any(lists.values()):
        key = max(lists, key=lambda key: len(lists[key]))
        return {"root_path": f"$.{key}"}, lists[key]
    return {}, _keys(data if isinstance(data, list) else [data])


def _keys(records: object) -> list[str]:
    listing = records if isinstance(records, list) else []
    return [key for record in listing if isinstance(record, Mapping) for key in record]


def _xml(text: str) -> _Layout:
    from lxml import etree

    parser = etree.XMLParser(recover=True, resolve_entities=False, encoding="utf-8")
    whole_tags = text.rpartition(">")[0].lstrip() + ">"
    try:
        root = etree.fromstring(whole_tags.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise Error(f"The sample is not XML: {error.msg}.") from error
    names = defaultdict[str, list[str]](list)  # Of the values in the elements at each path.
    cells = set[str]()  # The paths whose values are written as <field name="...">.
    for element in () if root is None else root.iterdescendants("*"):
        path = "/".join(str(step.tag) for step in reversed([element, *element.iterancestors()][:-1]))
        children = list(element.iterchildren("*"))
        if named := [name for child in children if child.tag == "field" and (name := child.get("name"))]:
            cells.add(path)
        if path.rpartition("/")[0] not in cells:
            names[path] += named or [*element.attrib, *(str(child.tag) for child in children)]
    # The record is the element with the most kinds of value, and of those the commonest.
    path = max(names, key=lambda path: (len(set(names[path])), len(names[path])), default="")
    by_attribute = {"field_attribute": "name"} if path in cells else {}
    return {"record_path": f"./{path}", **by_attribute}, names[path]


_READERS = {"csv": _csv, "json": _json, "xml": _xml}
