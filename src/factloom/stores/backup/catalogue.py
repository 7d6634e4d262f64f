"""The record's tables as the database describes them, so that a new one is backed up with no word here."""

from collections.abc import Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple

from factloom.stores.record.database import Database

LEFT_OUT = {
    "audit": "It tells what one server was asked. A restore must not be able to rewrite that.",
    "jobs": "They tell what one server is doing.",
    "workspace_settings": "They travel in the manifest, as they must be checked before they are stored.",
    "changes": "It only tells indexes what to patch, and they start afresh.",
    "row_states": "It only tells readers that their view is old.",
    "row_tables": "It names this back end's files. Schemas travel in the manifest, and rows as Parquet.",
}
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
    """The column that the database numbers, across all collections."""
    scope: str
    """SQL that holds for the rows of one collection, given its key, or else for those of one workspace."""

    @property
    def of_workspace(self) -> bool:
        return self.owners == ("workspace",)

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]


def catalogue(database: Database) -> list[Table]:
    """Each table comes after those that it refers to."""
    names = [name for name in database.table_names() if name not in LEFT_OUT]
    keys = {name: database.foreign_keys(name) for name in names}
    references = {name: _references(database, name, keys[name]) for name in names}
    parents = {name: {*keys[name].values(), *references[name].values(), "collections"} - {name} for name in names}
    tables: dict[str, Table] = {}
    for name in TopologicalSorter(parents).static_order():
        tables[name] = _table(database, name, references[name], tables)
    return list(tables.values())


def _references(database: Database, table: str, keys: Mapping[str, str]) -> dict[str, str]:
    numbers = [column.name for column in database.columns(table) if column.type == "INTEGER"]
    found = {
        name: "sources" if name == "source" else keys.get(name) or _HIDDEN_REFERENCES.get((table, name))
        for name in numbers
        if name != "collection"
    }
    return {name: parent for name, parent in found.items() if parent}


def _table(database: Database, name: str, references: Mapping[str, str], earlier: Mapping[str, Table]) -> Table:
    described = database.columns(name)
    owners = tuple(c.name for c in described if (c.name, c.type) in (("collection", "INTEGER"), ("workspace", "TEXT")))
    columns = tuple(
        Column(c.name, _TYPES[c.type] + (() if c.required or c.in_key else (type(None),)), references.get(c.name))
        for c in described
        if c.name not in owners
    )
    key = [c for c in described if c.in_key]
    is_generated = len(key) == 1 and key[0].type == "INTEGER" and key[0].name not in (*owners, *references)
    scopes = [f"{owner} = ?" for owner in sorted(owners)] + [
        f"{column} IN (SELECT {earlier[parent].generated} FROM {parent} WHERE {earlier[parent].scope})"
        for column, parent in references.items()
    ]
    assert scopes, f"Nothing says whose the rows of {name} are. Give it a collection, or list it in LEFT_OUT."
    return Table(name, columns, owners, key[0].name if is_generated else None, scopes[0])
