import os

import pytest
from helpers import SHIPS

import factloom

pytest_plugins = ["servers.backends"]


@pytest.fixture(autouse=True)
def own_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("FACTLOOM_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def open_kb(tmp_path, backend):
    """Opens knowledge bases in this test's folder. `more` is Turtle to add to the ontology of ships."""
    opened = []

    def open_kb(more="", home="kb", ontology=True, **settings):
        kb = factloom.open(tmp_path / home, **backend(home) | settings)
        opened.append(kb)
        if ontology:
            path = tmp_path / "ships.ttl"
            path.write_text(SHIPS.read_text() + more, encoding="utf-8")
            kb.add_ontology(path)
        return kb

    yield open_kb
    for kb in opened:
        kb.close()


@pytest.fixture
def kb(open_kb):
    return open_kb()


def pytest_sessionfinish(session):
    """In CI a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.getenv("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
