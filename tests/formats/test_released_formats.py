"""What a release stored must open, whole, in every later one.

Before a new format is released, run this file as a program, with tests/ on the path, and commit the two archives.
"""

import io
import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from helpers import SHIPS, said, state

import factloom
from factloom.ontology.files.reading import FileContent
from factloom.stores.record.database import FORMAT

HERE = Path(__file__).parent


def fill(kb):
    kb.add_ontology(FileContent("ships.ttl", SHIPS.read_bytes()))
    state(kb, "a.txt", "Tern:Ferry callsAt Oda", "Tern tonnage 900")
    state(kb, "b.txt", "Tern tonnage 950")
    kb.accept(*(fact.id for fact in kb.review()))
    fields = [{"name": "name", "primary_key": True, "indexed": True}, {"name": "berths", "type": "int"}]
    kb.add_schema({"name": "port", "fields": fields})
    kb.add(io.BytesIO(b"name,berths\nOda,4\nVik,many\n"), name="ports.csv", schema="port")
    kb.create_token("reader")


def check(kb):
    assert said(kb.facts()) == ["Tern | calls at | Oda", "Tern | tonnage | 950"]
    assert kb.sparql("SELECT ?tons { ?ship :tonnage ?tons }").rows == [(950,)]
    assert kb.find("Odda", "port")[0].rows == [{"name": "Oda", "berths": 4}]
    assert [row.cells for row in kb.refused("ports.csv")] == [("Vik", "many")]
    assert [token.name for token in kb.tokens()] == ["reader"]
    kb.remove("b.txt")
    assert [fact.evidence[0].source for fact in kb.facts(about="Tern") if fact.object.label == "900"] == ["a.txt"]


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_home_opens(format, open_kb, tmp_path):
    shutil.unpack_archive(HERE / f"home-{format}.zip", tmp_path / "kb")
    check(open_kb(ontology=False))


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_backup_restores(format, open_kb):
    (kb := open_kb(ontology=False)).restore_home(HERE / f"backup-{format}.zip")
    check(kb)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        with factloom.open(home := Path(folder)) as made:
            fill(made)
            made.backup_home(HERE / f"backup-{FORMAT}.zip")
        with zipfile.ZipFile(HERE / f"home-{FORMAT}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path in (home / "record.db", *home.glob("rows/*/*.duckdb")):
                archive.write(path, path.relative_to(home))
