"""Work to interrupt, in a process of its own, and all that can be seen of a home afterwards."""

import multiprocessing
import re
import shutil
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from helpers import SHIPS, TURTLE, exported, queried, state

import factloom
from factloom.stores.graph import folders

# Lowered, so that these small graphs are kept as large ones are.
MOST_IN_MEMORY = 100
SECRETS = {"remove document": b"Zorvath", "remove table": b"Quillon", "remove schema": b"Quillon"}
SECRETS |= {"restore": b"Zorvath", "remove collection": b"Zorvath"}
PORT = {
    "name": "port",
    "class": "Port",
    "fields": [{"name": "code", "primary_key": True}, {"name": "name", "indexed": True}, {"name": "berths"}],
}
WIDER_PORT = PORT | {"fields": [*PORT["fields"][:2], {"name": "berths", "type": "int"}, {"name": "depth"}]}

# Each process is forked from one that has done the imports and has started no engine's threads.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        *("pytest", "duckdb", "factloom.opening", "factloom.search.finder", "factloom.search.vector_files"),
        *("factloom.pipeline.table_loading", "factloom.pipeline.schema_changes", "factloom.stores.backup.restoring"),
        *("factloom.questions.graph.upkeep", "factloom.questions.graph.target", "factloom.questions.table_target"),
    ]
)


def fleet(kb, name, ship, port):
    state(kb, name, *(f"{ship}{n}:Ferry {said}" for n in range(8) for said in (f"callsAt {port}", f"tonnage 9{n}")))


def unless_gone(remove, name):
    try:
        remove(name)
    except factloom.Error as error:
        if not str(error).startswith("There is no "):
            raise


def query(kb, _):
    queried(kb)
    kb.refresh()


# A job is a step for each source that it changes.
JOBS = {
    "add documents": [
        lambda kb, _: fleet(kb, "a.txt", "Tern", "Ulm"),
        lambda kb, _: fleet(kb, "c.txt", "Auk", "Oda"),
    ],
    "add RDF": [lambda kb, files: kb.add(files / "1.ttl"), lambda kb, files: kb.add(files / "2.ttl")],
    "add tables": [
        lambda kb, files: kb.add(files / "north.csv", schema="port", replace=True),
        lambda kb, files: kb.add(files / "tides.csv"),
    ],
    "remove document": [lambda kb, _: unless_gone(kb.remove, "b.txt")],
    "remove table": [lambda kb, files: unless_gone(kb.remove, files / "south.csv")],
    "remove schema": [lambda kb, _: unless_gone(kb.remove_schema, "port")],
    "remove collection": [lambda kb, _: unless_gone(kb.remove_collection, "default")],
    "change schema": [lambda kb, _: kb.add_schema(WIDER_PORT)],
    "change ontology": [lambda kb, files: kb.add_ontology(files / "ships.ttl")],
    "restore": [lambda kb, files: kb.restore(files / "backup.zip", replace=True)],
    "index": [query],
    "backup": [lambda kb, _: kb.backup(kb.home / "saved.zip")],
    "export": [lambda kb, _: kb.export(kb.home / "saved.nq", provenance=True)],
}


def do(kb, job, files):
    for step in JOBS[job]:
        report = step(kb, files)
        if isinstance(report, factloom.Report) and report.failed:
            raise factloom.Error(report.failed[0].reason)


class Site:
    """A home whose indexes are one write behind, and the files that the jobs need."""

    def __init__(self, folder):
        self.files, self._home = folder, folder / "home"
        for name, text in {
            "ships.ttl": SHIPS.read_text() + ":Ferry rdfs:subClassOf :Boat . :callsAt a owl:FunctionalProperty .",
            "1.ttl": TURTLE + "".join(f":s{n} a :Ship ; :tonnage {n} ; :callsAt :p{n % 9} ." for n in range(40)),
            "2.ttl": TURTLE + ':s1 :tonnage 7 ; rdfs:label "Skua" .',
            "west.csv": "code,name,berths\n" + "".join(f"W{n},Wick {n},{n}\n" for n in range(12)),
            "south.csv": "code,name,berths\nS1,Quillon,4\nS2,Sand,5\n",
            "north.csv": "code,name,berths\n" + "".join(f"W{n},Nes {n},{n}\n" for n in range(8, 20)),
            "tides.csv": "id,height\n" + "".join(f"{n},{n % 70}.5\n" for n in range(5000)),
        }.items():
            (folder / name).write_text(text)
        with factloom.open(self._home) as kb:
            kb.add_ontology(SHIPS)
            kb.add_schema(PORT)
            kb.add(folder / "west.csv", schema="port")
            fleet(kb, "a.txt", "Tern", "Oda")
            kb.backup(folder / "backup.zip")
            kb.add(folder / "south.csv", schema="port")
            state(kb, "b.txt", "Zorvath callsAt Oda", "Tern1 tonnage 5")
            kb.refresh()
            state(kb, "late.txt", "Gull callsAt Vik")
        with factloom.open(self.copy(folder / "before")) as kb:
            self.before = seen(kb)
        self.clean_run = cache(self._clean_run)

    def copy(self, to):
        return shutil.copytree(self._home, to)

    def _clean_run(self, job):
        """What is seen before the job and after each step, and the files that are left in the end."""
        states = [self.before]
        with factloom.open(self.copy(self.files / job)) as kb:
            for step in JOBS[job]:
                step(kb, self.files)
                vectors = vector_bytes(kb.home)
                states.append(seen(kb))
            return states, vectors, files_in_the_end(kb)


def seen(kb):
    return {
        "sources": [replace(source, added="") for source in kb.sources()],
        "facts": kb.facts(),
        "review": kb.review(),
        "export": exported(kb, provenance=True, ontology=True),
        "graph": queried(kb),
        "rows": {schema.name: (schema, kb.rows(schema.name, limit=9999)) for schema in kb.schemas()},
        "found": [
            {(match.index_name, match.text, round(match.score, 2)) for match in matches if match.score > 0.5}
            for matches in kb.find_all(["Zorvat", "Quilon", "Skua", "Gul", "Nes 9"], limit=100)
        ],
    }


def vector_bytes(home):
    return sum(path.stat().st_size for path in home.glob("vectors/**/*.safetensors"))


def files_in_the_end(kb):
    """After one more write, without the random parts of their names. An index can be cut up in many ways."""
    if not kb.ontologies():
        kb.add_ontology(SHIPS)
    state(kb, "last.txt", "Gull callsAt Oda")
    kb.refresh()
    paths = (path.relative_to(kb.home) for path in kb.home.rglob("*") if path.suffix not in (".lock", ".safetensors"))
    kept = (path for path in paths if not (path.parts[0] == "indexes" and len(path.parts) > 3))
    return Counter(re.sub(r"[0-9a-f]{16}(\.\d+)?", "*", str(path)) for path in kept)


def _start(work, *arguments):
    folders.MOST_IN_MEMORY = MOST_IN_MEMORY
    work(*arguments)


@contextmanager
def running(work, *arguments):
    """`work` is given its end of a pipe, then the arguments."""
    ours, theirs = PROCESSES.Pipe()
    process = PROCESSES.Process(target=_start, args=(work, theirs, *arguments))
    process.start()
    theirs.close()
    try:
        yield process, ours
    finally:
        process.kill()
        process.join()
