import json
import os
import pty
import subprocess
import sys

import pytest
from helpers import SHIPS, run, state

STRICTER = SHIPS.read_text().replace("rdfs:range :Company", "rdfs:range :Port")


@pytest.fixture
def kb(open_kb, tmp_path):
    kb = open_kb(home=".factloom")
    state(kb, "a", "Tern:Ferry operatedBy Norline:Company", "Tern:Ferry length 90", "Gull:Ferry length 80")
    (tmp_path / "next.ttl").write_text(STRICTER)
    return kb


def test_a_new_version_is_previewed_applied_and_rolled_back(kb, tmp_path):
    trial = run(tmp_path, "ontology", "add", "next.ttl", "--dry-run").stdout
    assert "range of operated by changed from Company to Port (can retract facts)" in trial
    assert "Would be retracted (1):\n  Tern | operated by | Norline: Norline is a Company" in trial
    assert len(kb.facts()) == 1
    assert "Retracted (1):" in run(tmp_path, "ontology", "add", "next.ttl").stdout
    assert kb.facts() == []
    assert "Admitted (1):" in run(tmp_path, "ontology", "rollback", "ships").stdout
    assert [v["version"] for v in json.loads(run(tmp_path, "ontology", "versions", "--json").stdout)] == [1, 2, 3]


@pytest.mark.parametrize(("answer", "code", "facts"), [(b"n\n", 1, 1), (b"y\n", 0, 0)])
def test_a_terminal_is_asked_before_facts_are_retracted(kb, tmp_path, answer, code, facts):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    command = [sys.executable, "-m", "factloom", "ontology", "add", "next.ttl"]
    done = subprocess.run(command, cwd=tmp_path, stdin=terminal, stderr=terminal, timeout=60, check=False)
    assert b"Would be retracted (1)" in os.read(keyboard, 65536)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, len(kb.facts())) == (code, facts)


def test_files_that_conflict_are_merged_only_with_a_preference(tmp_path):
    (tmp_path / "next.ttl").write_text(STRICTER)
    merge = ("ontology", "merge", SHIPS, "next.ttl", "-o", "both.owl")
    assert "is Company in ships, and Port in next" in run(tmp_path, *merge, code=1).stderr
    assert not (tmp_path / "both.owl").exists()
    assert "settled: Port is kept" in run(tmp_path, *merge, "--prefer", "next.ttl").stderr
    assert run(tmp_path, "ontology", "diff", "next.ttl", "both.owl").stderr == "No differences.\n"
    assert not (tmp_path / ".factloom").exists()


def test_a_suggestion_is_a_file_to_add(kb, tmp_path):
    assert "new property length: Ferry → integer" in run(tmp_path, "ontology", "suggest", "-o", "more.ttl").stderr
    kb.add_ontology(tmp_path / "more.ttl")
    assert len(kb.facts()) == 3
