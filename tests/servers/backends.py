"""The back ends that the contract tests run on.

A test or a module marked `contract("postgres", ...)` runs embedded, and once more on each back end named, under the
marker `servers`. Each name is a fixture here. It gives a function from a home's name to that home's settings.
"""

import os
from contextlib import ExitStack
from functools import cache

import pytest
from servers.launch import url_of


@pytest.fixture(scope="session")
def postgres_url(tmp_path_factory):
    from servers.postgres_server import Postgres

    with url_of(Postgres, tmp_path_factory) as url:
        yield url


@pytest.fixture
def postgres(postgres_url):
    from servers.postgres_server import empty_record

    return cache(lambda home: {"record_url": empty_record(postgres_url)})


@pytest.fixture(scope="session")
def cassandra_url(tmp_path_factory):
    """Making a keyspace and its tables is slow, so the tests share the default one."""
    from servers.cassandra_server import Cassandra

    with url_of(Cassandra, tmp_path_factory) as url:
        yield url


@pytest.fixture
def cassandra_graph(cassandra_url):
    return lambda home: {"graph_url": cassandra_url}


@pytest.fixture
def qdrant(tmp_path):
    """Without TEST_QDRANT_URL this is the client's local mode."""
    return lambda home: {"qdrant_url": os.getenv("TEST_QDRANT_URL") or (tmp_path / "qdrant").as_uri()}


@pytest.fixture
def cassandra_rows(cassandra_url, monkeypatch):
    """The writer keeps no copy of its rows, so that all that is read has been on Cassandra."""
    from factloom.stores.rows.remote import RemoteSegments

    def adopt(self, bench, segments, reach, adopt=RemoteSegments.adopt):
        adopt(self, bench, segments, reach)
        for segment in segments:
            (self.folder / f"{segment.name}.duckdb").unlink()

    monkeypatch.setattr(RemoteSegments, "adopt", adopt)
    return lambda home: {"rows_url": cassandra_url}


@pytest.fixture(scope="session")
def pulsar_url(tmp_path_factory):
    from servers.pulsar_server import Pulsar

    with url_of(Pulsar, tmp_path_factory) as url:
        yield url


@pytest.fixture
def pulsar(pulsar_url, monkeypatch):
    """Each home that is opened gets a worker, which has the settings that it was last opened with."""
    import factloom
    from factloom.workers.running import Worker

    workers = {}

    def open(home, *arguments, open=factloom.open, **settings):
        kb = open(home, *arguments, **settings)
        if kb.settings.pulsar_url:
            workers.setdefault(kb.home, ExitStack()).close()
            workers[kb.home].enter_context(Worker(kb.home, dict(kb.settings))).start(["read", "extract", "write"])
        return kb

    monkeypatch.setattr(factloom, "open", open)
    yield lambda home: {"pulsar_url": pulsar_url}
    for running in workers.values():
        running.close()


@pytest.fixture
def backend(request):
    name = getattr(request, "param", "embedded")
    return (lambda home: {}) if name == "embedded" else request.getfixturevalue(name)


def pytest_generate_tests(metafunc):
    marker = metafunc.definition.get_closest_marker("contract")
    if marker and marker.args and "backend" in metafunc.fixturenames:
        others = [pytest.param(name, marks=pytest.mark.servers) for name in marker.args]
        metafunc.parametrize("backend", ["embedded", *others], indirect=True)
