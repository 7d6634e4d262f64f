import secrets
import shutil

import pytest

from factloom.settings import Settings
from factloom.stores.cassandra.session import open_keyspace


@pytest.fixture
def open_remote(open_kb, cassandra_url):
    """Opens one collection with its rows on Cassandra, each time as a server that has no copy of them."""
    own = secrets.token_hex(4)

    def open_remote(**settings):
        settings = {"rows_url": cassandra_url, "collection": own, "search_embeddings": False} | settings
        kb = open_kb(ontology=False, **settings)
        shutil.rmtree(kb.home / "cached_rows", ignore_errors=True)
        return kb

    return open_remote


@pytest.fixture
def remote(open_remote):
    return open_remote()


@pytest.fixture
def keyspace(cassandra_url):
    return open_keyspace(cassandra_url, Settings())
