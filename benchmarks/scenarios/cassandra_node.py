"""Keyspaces and connections on the node that all contenders take turns on."""

from contextlib import contextmanager
from functools import cache
from urllib.parse import urlsplit
from uuid import uuid4


def cluster(job):
    from cassandra.cluster import Cluster

    address = urlsplit(job.services["cassandra"])
    return Cluster([address.hostname], address.port)


@cache
def keyspace():
    """This process's own."""
    return f"bench_{uuid4().hex}"


@contextmanager
def new_table(job, columns):
    """A session, and the name of an empty table."""
    table, replication = f"{keyspace()}.t{uuid4().hex}", "{'class': 'SimpleStrategy', 'replication_factor': 1}"
    with cluster(job) as connected:
        session = connected.connect()
        session.execute(f"CREATE KEYSPACE IF NOT EXISTS {keyspace()} WITH replication = {replication}")
        session.execute(f"CREATE TABLE {table} ({columns})")
        yield session, table
