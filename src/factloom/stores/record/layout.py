"""The record's tables: the script that makes them, and what they look like."""

import secrets
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple


class ColumnInfo(NamedTuple):
    name: str
    type: str
    required: bool
    in_key: bool


class TableInfo(NamedTuple):
    columns: list[ColumnInfo]
    foreign_keys: dict[str, str]
    """The table that each column refers to."""


def creation_script() -> str:
    """The SQL that makes a record. schema.sql comes first, as the other files refer to its tables."""
    paths = sorted(Path(__file__).parent.glob("*.sql"), key=lambda path: (path.name != "schema.sql", path))
    tables = "".join(path.read_text(encoding="utf-8") for path in paths)
    return f"{tables}\nINSERT INTO identity VALUES ('{secrets.token_hex(16)}')"


@cache
def described_tables() -> dict[str, TableInfo]:
    """The tables by name. They are the same in every database, so an empty one in memory can describe them."""
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.executescript(creation_script())
        names = empty.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        columns = 'SELECT name, type, "notnull", pk > 0 FROM pragma_table_info(?)'
        keys = 'SELECT "from", "table" FROM pragma_foreign_key_list(?)'
        return {
            name: TableInfo(
                list(map(ColumnInfo._make, empty.execute(columns, [name]))), dict(empty.execute(keys, [name]))
            )
            for (name,) in sorted(names)
        }


@cache
def upsert(table: str) -> str:
    """A statement that stores a whole row, in place of any that has its key."""
    columns = described_tables()[table].columns
    key = ", ".join(column.name for column in columns if column.in_key)
    others = ", ".join(f"{column.name} = excluded.{column.name}" for column in columns if not column.in_key)
    return f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))}) ON CONFLICT ({key}) DO UPDATE SET {others}"
