"""Inserting many rows."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from factloom.stores.record.database import Database

_ROWS_A_STATEMENT = 100


def insert_rows(database: Database, table: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
    """Call it inside a transaction. OR FAIL leaves the undoing to that, which halves the time that SQLite takes."""
    start = f"INSERT OR FAIL INTO {table} ({columns}) VALUES "
    marks = f"({', '.join('?' for _ in columns.split(','))})"
    of_many, remaining = start + ", ".join([marks] * _ROWS_A_STATEMENT), iter(rows)
    while len(batch := list(islice(remaining, _ROWS_A_STATEMENT))) == _ROWS_A_STATEMENT:
        database.run(of_many, list(chain.from_iterable(batch)))
    database.run_many(start + marks, batch)
