import json

import pytest

from factloom.models.embedder import LocalEmbedder
from factloom.progress import Progress

PLACES = {
    "name": "places",
    "fields": [{"name": "street", "indexed": True}, {"name": "city"}, {"name": "floors", "type": "int"}],
}


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, text):
        self.notes.append(text)


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def load(tmp_path):
    """Adds a file of places. A row is a street, or a tuple that goes on with a city and floors."""

    def load(kb, rows, file="places", **schema):
        path = tmp_path / f"{file}.jsonl"
        rows = [(row,) if isinstance(row, str) else row for row in rows]
        lines = (dict(zip(("street", "city", "floors"), (*row, None, None), strict=False)) for row in rows)
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        kb.add_schema(PLACES | schema)
        assert kb.add(path, schema=(PLACES | schema)["name"]).accepted == len(rows)
        return path

    return load


@pytest.fixture
def kb(open_kb, notes):
    return open_kb(ontology=False, progress=notes)


@pytest.fixture
def embedded(monkeypatch):
    """Every text that the real model is given."""
    texts, embed = [], LocalEmbedder.embed

    def recording(self, batch):
        texts.extend(batch)
        return embed(self, batch)

    monkeypatch.setattr(LocalEmbedder, "embed", recording)
    return texts
