"""Rows as facts: each row of a schema that names a class is an individual, cited to its line."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from factloom.documents.document import Document
from factloom.errors import Error
from factloom.facts.claims import TYPE, Declared, Edge, Mention, Placed
from factloom.facts.identity import own_iri
from factloom.names import name_key
from factloom.namespaces import RDFS, XSD
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Property
from factloom.settings import Settings
from factloom.stores.record.record import Record
from factloom.tables.ontology_links import Links, links_of
from factloom.tables.own_columns import CONFIDENCE, END, LINE, ROW_ID, SOURCE, START
from factloom.tables.schema import Field, Schema, referenced, schema_json
from factloom.values.literals import InvalidValue, read_value

if TYPE_CHECKING:
    from factloom.stores.rows.view import RowView


class _Row(NamedTuple):
    source: int
    line: int
    span: tuple[int, int] | None
    """Where in its source's text it was extracted from."""
    values: dict[str, Any]


class _Column(NamedTuple):
    name: str
    term: Property
    target: tuple[Schema, Field] | None
    """The mapped table and field that it refers to."""


class MappedRows:
    """The gate judges these statements like any others. In a conflict they outrank what was extracted."""

    def __init__(self, record: Record, view: RowView, settings: Settings) -> None:
        self._record = record
        self._view = view
        self._settings = settings
        self._named = {name: schema for name, schema in view.schemas.items() if schema.class_name}
        self._links: dict[str, Links] = {}
        self._faults: dict[str, Error] = {}
        self._keys = {name: schema.key for name, schema in self._named.items()}
        self._stems = {name: f"{settings.base_iri}row/{quote(name, safe='')}/" for name in self._named}
        self._iris_by_value = cache(self._read_iris)
        self._thing = lru_cache(maxsize=65536)(self._new_thing)
        self._literal = lru_cache(maxsize=65536, typed=True)(self._new_literal)
        for name, schema in self._named.items() if record.state().ontology_digest else ():
            try:
                self._links[name] = links_of(schema, record.ontology())
            except Error as fault:
                self._faults[name] = fault
        self._ontology = record.ontology() if self._links else Ontology()
        self._declared = {name_key(name): one for one in self._ontology.individuals.values() for name in one.names}

    def check(self, schemas: Collection[str]) -> None:
        if faulty := sorted(self._faults.keys() & set(schemas)):
            raise self._faults[faulty[0]]

    def fingerprints(self) -> dict[int, str]:
        """For each source with mapped rows, a text that changes when its statements would."""
        parts: dict[int, list[object]] = defaultdict(list)
        for name in self._links:
            schema = self._named[name]
            targets = [found for field in schema.fields if (found := referenced(field, self._named))]
            depends = [self._view.version(t.name) if t.key != (f.name,) else schema_json(t) for t, f in targets]
            sql = f"SELECT {SOURCE}, count(*), bit_xor(hash({ROW_ID})) FROM {self._view.table(name)} GROUP BY ALL"
            for source, *rows in self._view.execute(sql):
                parts[source].append(
                    (schema_json(schema), depends, rows, self._record.sources.numbered(source).edition)
                )
        rules = self._record.state()[2:]
        return {source: sha256(repr((rules, found)).encode()).hexdigest() for source, found in parts.items()}

    def of_source(self, source: int) -> tuple[Document, list[Placed], list[Declared]]:
        """A table's stored text has each mapped row on its own line, so that evidence has a quote."""
        rows = [(name, row) for name in self._links for row in self._rows(self._named[name], source)]
        rows.sort(key=lambda found: found[1].line)
        columns = {name: self._columns(name) for name in self._links}
        pieces: list[str] = []
        length, line = 0, 1
        placed: dict[Edge, Placed] = {}
        labels: dict[str, str] = {}
        for name, row in rows:
            if (span := row.span) is None:
                gap = "\n" * (row.line - line) or " | " * bool(pieces)
                text = "; ".join([f"{field}: {' '.join(str(value).split())}" for field, value in row.values.items()])
                span = length + len(gap), length + len(gap) + len(text)
                pieces += (gap, text)
                length, line = span[1], row.line
            for edge in self._edges(name, columns[name], row, labels):
                placed.setdefault(edge, (edge, *span))
        is_table = self._record.sources.numbered(source).edition.kind == "table"
        document = Document("".join(pieces)) if is_table else self._record.sources.document(source)
        return document, list(placed.values()), [(iri, (label,)) for iri, label in labels.items()]

    def _rows(self, schema: Schema, source: int | None = None) -> Iterator[_Row]:
        from factloom.tables.columns import python_cell

        columns = ", ".join(self._view.column(schema.name, field.name) for field in schema.fields)
        sql = (
            f"SELECT {SOURCE}, {LINE}, {START}, {END}, {columns} FROM {self._view.table(schema.name)} "
            f"WHERE {SOURCE} = coalesce(?, {SOURCE}) AND coalesce({CONFIDENCE}, 1) >= ? ORDER BY {ROW_ID}"
        )
        for its_source, line, start, end, *cells in self._view.execute(sql, [source, self._settings.min_confidence]):
            values = {f.name: python_cell(f, c) for f, c in zip(schema.fields, cells, strict=True) if c is not None}
            yield _Row(its_source, line or 1, None if start is None else (start, end), values)

    def _columns(self, schema: str) -> list[_Column]:
        terms = self._links[schema].properties
        return [
            _Column(field.name, term, referenced(field, self._named) if term.takes_entities else None)
            for field in self._named[schema].fields
            if (term := terms.get(field.name))
        ]

    def _edges(self, schema: str, columns: Sequence[_Column], row: _Row, labels: dict[str, str]) -> Iterator[Edge]:
        """`labels` gathers the things that the rows declare."""
        links, subject = self._links[schema], self._iri(schema, row)
        yield Edge(subject, TYPE, links.class_iri)
        if links.label in row.values:
            yield _label(subject, str(row.values[links.label]), labels)
        for name, term, target in columns:
            if (value := row.values.get(name)) is None:
                continue
            if target:
                yield Edge(subject, term.iri, self._referent(target[0].name, target[1].name, value))
            elif term.values:
                yield Edge(subject, term.iri, *self._literal(term.iri, value))
            else:
                iri, types = self._thing(term.iri, str(value))
                yield Edge(subject, term.iri, iri)
                if types is not None and iri not in labels:
                    yield from (Edge(iri, TYPE, type) for type in types)
                    yield _label(iri, str(value), labels)

    def _new_thing(self, predicate: str, name: str) -> tuple[str, tuple[str, ...] | None]:
        """A relation's column with no reference names one of the ontology's things, or a new one with these types."""
        range, known = self._ontology.properties[predicate].range, self._declared.get(name_key(name))
        if known and self._ontology.meets(known.types, range):
            return known.iri, None
        types = tuple(sorted(self._ontology.most_specific(min(group) for group in range if len(group) == 1)))
        return own_iri(Mention(name, types), self._ontology, self._settings.base_iri), types

    def _new_literal(self, predicate: str, value: Any) -> tuple[str, str]:
        """A value that the property does not allow is kept as text, for the gate to hold with its reason."""
        with suppress(InvalidValue):
            found = read_value(value, self._ontology.properties[predicate].values)
            return found.lexical, found.datatype
        return str(value), XSD + "string"

    def _referent(self, schema: str, field: str, value: object) -> str:
        found = None if self._keys[schema] == (field,) else self._iris_by_value(schema, field).get(str(value))
        return found or self._row_iri(schema, [value])

    def _read_iris(self, schema: str, field: str) -> Mapping[str, str]:
        rows = self._rows(self._named[schema])
        return {str(row.values[field]): self._iri(schema, row) for row in rows if field in row.values}

    def _iri(self, schema: str, row: _Row) -> str:
        key = [row.values.get(name) for name in self._keys[schema]]
        if key and None not in key:
            return self._row_iri(schema, key)
        return f"{self._stems[schema]}~/{sha256(repr((row.line, row.values)).encode()).hexdigest()[:16]}"

    def _row_iri(self, schema: str, key: Sequence[object]) -> str:
        return self._stems[schema] + "/".join([quote(str(part), safe="") for part in key])


def _label(iri: str, name: str, labels: dict[str, str]) -> Edge:
    labels.setdefault(iri, name)
    return Edge(iri, RDFS + "label", name, XSD + "string")
