"""The record's tables as the database describes them, so that a new one is backed up with no word here."""

from collections.abc import Mapping
from graphlib import TopologicalSorter
from types import NoneType
from typing import NamedTuple

from factloom.stores.record.layout import ColumnInfo, described_tables

LEFT_OUT = {
    "identity": "A restored copy must not be taken for the original.",
    "audit": "It tells what one server was asked. A restore must not be able to rewrite that.",
    "purges": "They tell what this home and its Cypher stores have yet to forget.",
    "jobs": "They tell what one server is doing.",
    **dict.fromkeys(
        ("loads", "tickets", "ticket_pieces", "ticket_documents", "ticket_chunks", "name_times", "dead_letters"),
        "They tell what this record's workers are doing.",
    ),
    "workspace_settings": "They travel in the manifest, as they must be checked before they are stored.",
    "changes": "It only tells indexes what to patch, and they start afresh.",
    "row_placements": "It names this back end's segments.",
    "row_states": "It only tells readers that their view is old.",
    "row_tables": "It names this back end's files. Schemas travel in the manifest, and rows as Parquet.",
}
ONLY_WITH_THE_HOME = {"tokens"}
# What a column's name or type does not show: that it holds another table's generated id, or 0 for none.
_HIDDEN_REFERENCES = {("claims", "decided"): "decisions"}
_TYPES: dict[str, tuple[type, ...]] = {"INTEGER": (int,), "REAL": (int, float), "TEXT": (str,)}


class Column(NamedTuple):
    name: str
    types: tuple[type, ...]
    refers_to: str | None
    """The table whose generated id it holds."""


class Table(NamedTuple):
    name: str
    columns: tuple[Column, ...]
    """Those that an archive holds. Whose a row is, it does not say."""
    owners: tuple[str, ...]
    """The columns that do say so: `collection`, `workspace`, both or neither."""
    generated: str | None
    """A key that is unique in the whole home, so that another home must make its own."""
    scope: str
    """SQL that holds for the rows of one collection, given its key, or of one workspace, given its name."""
    of_workspace: bool

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]


def catalogue() -> list[Table]:
    """The tables that are backed up, each after those that it refers to."""
    names = [name for name in described_tables() if name not in LEFT_OUT]
    keys = {name: described_tables()[name].foreign_keys for name in names}
    references = {name: _references(name, keys[name]) for name in names}
    parents = {name: {*keys[name].values(), *references[name].values(), "collections"} - {name} for name in names}
    tables: dict[str, Table] = {}
    for name in TopologicalSorter(parents).static_order():
        tables[name] = _table(name, references[name], tables)
    return list(tables.values())


def _references(table: str, keys: Mapping[str, str]) -> dict[str, str]:
    found = {name: parent for name, parent in keys.items() if name != "collection"}
    for column in described_tables()[table].columns:
        if (column.name, column.type) == ("source", "INTEGER"):
            found["source"] = "sources"
        elif parent := _HIDDEN_REFERENCES.get((table, column.name)):
            found[column.name] = parent
    return found


def _column(described: ColumnInfo, refers_to: str | None) -> Column:
    types = _TYPES[described.type]
    return Column(described.name, types if described.required or described.in_key else (*types, NoneType), refers_to)


def _table(name: str, parents: Mapping[str, str], earlier: Mapping[str, Table]) -> Table:
    described = described_tables()[name].columns
    # A column of a key that spans several holds a name, not an id.
    references = {column: parent for column, parent in parents.items() if earlier[parent].generated}
    owners = tuple(c.name for c in described if (c.name, c.type) in (("collection", "INTEGER"), ("workspace", "TEXT")))
    columns = tuple(_column(c, references.get(c.name)) for c in described if c.name not in owners)
    key = [c.name for c in described if c.in_key]
    generated = key[0] if len(key) == 1 and key[0] not in (*owners, *references) else None
    if owners:
        return Table(name, columns, owners, generated, f"{min(owners)} = ?", "collection" not in owners)
    assert references, f"Nothing says whose the rows of {name} are. Give it a collection, or list it in LEFT_OUT."
    column, parent = next((column, earlier[parent]) for column, parent in references.items())
    scope = f"{column} IN (SELECT {parent.generated} FROM {parent.name} WHERE {parent.scope})"
    return Table(name, columns, owners, generated, scope, parent.of_workspace)
