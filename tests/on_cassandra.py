"""What a knowledge base has on Cassandra, and in its cache."""

from factloom.stores.cassandra.session import open_keyspace


def stored(kb, columns, table="rows"):
    """It reads the whole table, so that it also finds what `row_partitions` has lost track of."""
    rows = open_keyspace(kb.settings.rows_url, kb.settings).read(f"SELECT collection, {columns} FROM {table}")
    return [row[1:] if len(row) > 2 else row[1] for row in rows if row[0] == f"{kb.workspace}/{kb.collection}"]


def copies(kb):
    return list(kb.home.glob("cached_rows/*/*.duckdb"))
