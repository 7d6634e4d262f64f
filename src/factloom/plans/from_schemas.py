"""Schemas as a vocabulary: a table is a class `port`, a column an attribute `port.name`, and a reference a relation
`ship.home->port`."""

from collections.abc import Iterable, Iterator, Mapping

from factloom.names import words
from factloom.plans.vocabulary import Attribute, Class, Kind, Relation, Term, Vocabulary, unique_name
from factloom.tables.schema import FieldType, Schema


def _of_every_row(name: str, kind: Kind, description: str) -> Attribute:
    return Attribute(id=f"@{name}", label=name, description=description, kind=kind, single=True, built_in=True)


SOURCE = _of_every_row("source", "integer", "The id of the source that the row came from.")
LINE = _of_every_row("line", "integer", "The row's line in its source.")
CONFIDENCE = _of_every_row("confidence", "number", "How sure the extractor was, for a row that came from text.")
START = _of_every_row("start", "integer", "Where the row's evidence starts, for a row that came from text.")
END = _of_every_row("end", "integer", "Where the row's evidence ends, for a row that came from text.")
_BUILT_IN = (SOURCE, LINE, CONFIDENCE, START, END)

KINDS: Mapping[FieldType, Kind] = {
    "text": "text",
    "tinyint": "integer",
    "smallint": "integer",
    "int": "integer",
    "bigint": "integer",
    "varint": "integer",
    "float": "number",
    "double": "number",
    "decimal": "number",
    "boolean": "boolean",
    "date": "date",
    "time": "time",
    "timestamp": "timestamp",
    "duration": "duration",
    "uuid": "text",
    "inet": "text",
    "blob": "text",
}


def from_schemas(schemas: Iterable[Schema]) -> Vocabulary:
    tables = sorted(schemas, key=lambda schema: schema.name)
    taken = {schema.name for schema in tables} | {term.id for term in _BUILT_IN}
    targets = {f"{schema.name}.{field.name}": (schema.name, field.name) for schema in tables for field in schema.fields}
    terms = [term for schema in tables for term in _terms(schema, targets, taken)]
    return Vocabulary([*terms, *_BUILT_IN], tables=True)


def _terms(schema: Schema, targets: Mapping[str, tuple[str, str]], taken: set[str]) -> Iterator[Term]:
    table = frozenset({schema.name})
    keys = [field for field in schema.fields if field.primary_key]
    yield Class(id=schema.name, label=words(schema.name), description=schema.description, ancestors=table)
    for field in schema.fields:
        name = f"{schema.name}.{field.name}"
        yield Attribute(
            id=unique_name(name, taken),
            label=words(field.name),
            description=field.description,
            domain=(table,),
            single=True,
            field=field.name,
            kind=KINDS[field.type],
            choices=field.enum,
            identifies=keys == [field],
        )
        if field.references and field.references in targets:
            target, target_field = targets[field.references]
            yield Relation(
                id=unique_name(f"{name}->{target}", taken),
                label=words(field.name).removesuffix(" id"),
                description=field.description,
                domain=(table,),
                range=(frozenset({target}),),
                single=True,
                field=field.name,
                target_field=target_field,
            )
