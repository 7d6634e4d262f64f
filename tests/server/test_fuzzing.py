"""Requests made up from the OpenAPI document meet no fault, and the replies fit it."""

import subprocess
import sys

from helpers import SHIPS, state


def test_schemathesis(server, tmp_path):
    token = server.new_token("admin", "fuzzing")
    with server.open(token=token) as kb:
        kb.add_ontology(SHIPS)
        state(kb, "a.txt", "Tern:Ferry callsAt Oda:Port")
    options = {
        "header": f"Authorization: Bearer {token}",
        "checks": "not_a_server_error,response_schema_conformance",
        "phases": "fuzzing",
        "max-examples": 3,
        "seed": 1,
        # These would load the reader model.
        "exclude-operation-id-regex": "^(extract|extract_rows|add_text|add|add_examples)$",
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += [f"--{name}={value}" for name, value in options.items()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr
