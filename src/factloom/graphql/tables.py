"""Each table as GraphQL shows it: its names, its columns, and the references from it and to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from factloom.graphql.names import graphql_names
from factloom.plans import from_schemas
from factloom.plans.plan import Aggregate
from factloom.plans.sql.terms import joinable
from factloom.plans.vocabulary import Attribute, Relation, Vocabulary, unique_name
from factloom.tables.schema import NUMBER_TYPES, FieldType, Schema

SOURCE, SOURCE_NAME = "_source", "_source_name"
_OWN: dict[str, tuple[Attribute, FieldType, str]] = {
    SOURCE: (from_schemas.SOURCE, "text", "The URI of the row's source, which leads to its provenance in the graph."),
    SOURCE_NAME: (from_schemas.SOURCE, "text", "The name of the row's source."),
    "_line": (from_schemas.LINE, "bigint", ""),
    "_confidence": (from_schemas.CONFIDENCE, "double", ""),
    "_start": (from_schemas.START, "bigint", ""),
    "_end": (from_schemas.END, "bigint", ""),
}


@dataclass(frozen=True)
class TableColumn:
    name: str
    """In GraphQL. A column that is offered under two names has the first here."""
    attribute: Attribute
    type: FieldType
    description: str = ""
    required: bool = False

    @property
    def is_source(self) -> bool:
        """It is stored as a number and shown as text, so it can only be selected."""
        return self.attribute is from_schemas.SOURCE


@dataclass(frozen=True)
class Measure:
    """One thing that can be worked out for each column of a group of rows."""

    op: Aggregate | None
    family: str
    """Measures of one family share their GraphQL types."""
    description: str

    def type_of(self, column: TableColumn) -> FieldType | None:
        """None where the column has no such measure."""
        if column.attribute.built_in or (self.op in ("sum", "avg") and column.type not in NUMBER_TYPES):
            return None
        return "bigint" if self.family == "Counts" else "double" if self.op == "avg" else column.type


MEASURES = {
    "key": Measure(None, "Values", "The values that the group's rows share, of the fields named in `by`."),
    "min": Measure("min", "Values", "The least values."),
    "max": Measure("max", "Values", "The greatest values."),
    "sum": Measure("sum", "Sums", "Null where there is nothing to add."),
    "avg": Measure("avg", "Averages", "Of the values that are not null."),
    "count_distinct": Measure("count_distinct", "Counts", "How many different values there are, null aside."),
    "count_non_null": Measure("count", "Counts", "How many rows have a value."),
}


@dataclass(frozen=True)
class Reference:
    relation: Relation
    backwards: bool
    target: Table
    own: TableColumn
    theirs: TableColumn
    """The columns that are joined: that of the table which has the reference, and the target's."""
    as_text: bool
    """The two columns' types differ, so their values meet as text."""
    to_one: bool


@dataclass(eq=False)
class Table:
    name: str
    schema: Schema
    columns: dict[str, TableColumn]
    references: dict[str, Reference] = field(default_factory=dict)
    summaries: dict[str, Reference] = field(default_factory=dict)
    """The aggregates over the references to many rows."""
    logic: dict[str, str] = field(default_factory=dict)
    """The names in its filter that mean and, or and not."""
    value_names: dict[str, TableColumn] = field(default_factory=dict)
    """The columns as the values of an enum, which cannot be true, false or null."""

    def column_of(self, field: str) -> TableColumn:
        return next(column for column in self.columns.values() if column.attribute.field == field)


def graphql_tables(schemas: Sequence[Schema], vocabulary: Vocabulary) -> dict[str, Table]:
    """The tables, with their references, by their schemas' names."""
    names = graphql_names(sorted(schema.name for schema in schemas), set())
    by_name = {schema.name: schema for schema in schemas}
    tables = {name: Table(shown, by_name[name], _columns(by_name[name], vocabulary)) for name, shown in names.items()}
    pairs = [(relation, min(relation.domain[0]), min(relation.range[0])) for relation in vocabulary.relations.values()]
    times = Counter(frozenset(ends) for _, *ends in pairs)
    for relation, source, target in pairs:
        _refer(relation, tables[source], tables[target], source != target and times[frozenset((source, target))] == 1)
    for table in tables.values():
        taken = {*table.columns, *table.references}
        table.logic = {unique_name(f"_{op}" if op in taken else op, taken): op for op in ("and", "or", "not")}
        own = [name for name, column in table.columns.items() if not column.attribute.built_in]
        values = graphql_names(own, {"true", "false", "null"})
        table.value_names = {value: table.columns[name] for name, value in values.items()}
    return tables


def _columns(schema: Schema, vocabulary: Vocabulary) -> dict[str, TableColumn]:
    names = graphql_names((field.name for field in schema.fields), set(_OWN))
    columns = {}
    for stored in schema.fields:
        name = names[stored.name]
        attribute = vocabulary.attribute(stored.name, schema.name)
        assert attribute
        description = stored.description
        if name != stored.name:
            description = f"The field {stored.name!r}. {description}".strip()
        columns[name] = TableColumn(name, attribute, stored.type, description, schema.requires(stored))
    for name, (attribute, type, description) in _OWN.items():
        columns[name] = TableColumn(name, attribute, type, description or attribute.description)
    return columns | {name: columns.get(name, columns[f"_{name}"]) for name in ("source", "line")}


def _refer(relation: Relation, source: Table, target: Table, only_one: bool) -> None:
    """Lets each of the two tables follow the relation to the other."""
    own, theirs = source.column_of(relation.field), target.column_of(relation.target_field)
    as_text = not joinable(source.schema.field(relation.field), target.schema.field(relation.target_field))
    to_one = target.schema.key in ((relation.target_field,), ())
    forwards = Reference(relation, False, target, own, theirs, as_text, to_one)
    _offer(source, forwards, only_one, f"{own.name}_row" if to_one else f"{own.name}_rows")
    backwards = Reference(relation, True, source, theirs, own, as_text, False)
    _offer(target, backwards, only_one, f"{source.name}_by_{own.name}")


def _offer(table: Table, reference: Reference, only_one: bool, by_field: str) -> None:
    """The only reference between two tables is named after the table that it leads to; others, after their field."""
    taken = {*table.columns, *table.references, *table.summaries}
    by_table = reference.target.name
    name = unique_name(by_table if only_one and by_table not in taken else by_field, taken)
    table.references[name] = reference
    if not reference.to_one:
        table.summaries[unique_name(f"{name}_aggregate", taken)] = reference
