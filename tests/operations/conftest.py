import io

import pytest
from stocked import stock

import factloom


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """A knowledge base with something of every kind in it. Tests must not change it."""
    with factloom.open(tmp_path_factory.mktemp("original") / "kb", search_embeddings=False) as kb:
        stock(kb)
        with factloom.open(kb.home, "other") as other:
            other.add_schema({"name": "empty", "fields": [{"name": "a"}]})
        yield kb


@pytest.fixture(scope="session")
def archive(original):
    original.backup(output := io.BytesIO())
    return output.getvalue()


@pytest.fixture
def blank(open_kb):
    return open_kb(ontology=False, search_embeddings=False)
