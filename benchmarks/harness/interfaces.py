"""The command line and the server, made to look like the library, so that a scenario's steps are written once."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

FACTLOOM = [sys.executable, "-m", "factloom"]


@contextmanager
def serving(home: Path) -> Iterator[tuple[str, int]]:
    """A server's link and process id."""
    command = [*FACTLOOM, "--home", home, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            link = server.stdout.readline().strip()
            assert link.startswith("http"), f"This did not start: {command}"
            yield link, server.pid
        finally:
            server.terminate()


class CommandLine:
    """Each call is a new process. It is also its own gauge of memory: the peak is that of the largest process."""

    def __init__(self, home: Path, collection: str) -> None:
        self._start, self._peak = [*FACTLOOM, "--home", home, "--collection", collection], 0.0

    def peak(self) -> float:
        return self._peak

    def forget_peak(self) -> None:
        self._peak = 0.0

    def _run(self, *words):
        command = [str(word) for word in (*self._start, *words)]
        with TemporaryFile() as notes, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=notes) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            notes.seek(0)
            assert status == 0, (command, notes.read())
        self._peak = max(self._peak, usage.ru_maxrss / 1024)
        return json.loads(output) if "--json" in words else None

    def add_ontology(self, path):
        self._run("ontology", "add", path)

    def select(self, text):
        self._run("ontology", "select", text, "--json")

    def add_schema(self, path):
        self._run("schema", "add", path)

    def add(self, path, schema=None):
        return self._run("add", path, "--json", *(["--schema", schema] if schema else []))

    def refresh(self):
        self._run("index")

    def remove(self, source):
        self._run("remove", source)

    def remove_collection(self, name):
        self._run("collection", "remove", name)

    def facts(self, about):
        return self._run("facts", about, "--json")

    def sparql(self, query):
        return self._run("sparql", query, "--json")

    def graphql(self, query):
        return self._run("graphql", query, "--json")

    def find(self, text, schema):
        self._run("find", text, "--schema", schema, "--json")

    def ask(self, question):
        return self._run("ask", question, "--json")

    def export(self, to):
        self._run("export", to)

    def backup(self, to):
        self._run("backup", to)

    def restore(self, file, replace):
        self._run("restore", file, *["--replace"] * replace)
