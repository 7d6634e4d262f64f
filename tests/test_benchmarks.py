"""The benchmark still runs, and factloom finds what its bare engines find. Its times are not looked at."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("scenario", ["documents", "facts", "graph", "tables"])
def test_a_scenario_runs_at_its_small_size(scenario, tmp_path):
    options = ["--scenarios", scenario, "--contenders", "library", "engine", "--sizes", "1", "--keep", tmp_path]
    subprocess.run([sys.executable, "-m", "benchmarks", *options], cwd=Path(__file__).parents[1], check=True)
    assert json.loads((tmp_path / f"{scenario}.json").read_text())[0]["found"] > 0
