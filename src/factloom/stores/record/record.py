"""One collection's part of the record."""

import json
import secrets
from collections.abc import Collection
from dataclasses import asdict
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import OntologyFile
from factloom.ontology.hierarchy import Ontology
from factloom.stores.record.claims import Claims
from factloom.stores.record.database import Database
from factloom.stores.record.encoding import dump, number_for
from factloom.stores.record.entities import Individuals, Mentions
from factloom.stores.record.sources import Sources
from factloom.stores.record.tables import Tables

_TABLES = ("ontologies", "sources", "extractions", "decisions", "claims", "mentions", "individuals", "changes")
_ROW_TABLES = ("row_tables", "row_states", "schema_versions")
# Past this many changed nodes, building an index afresh is about as quick as patching it.
_MOST_CHANGES = 20_000


class State(NamedTuple):
    epoch: str = "empty"
    version: int = 0
    ontology_digest: str = ""
    base_iri: str = ""
    min_confidence: float = 0


class Record:
    def __init__(self, database: Database, workspace: str, collection: str, language: str) -> None:
        self.database = database
        self.workspace = workspace
        self.collection = collection
        self.key = number_for(dump([workspace, collection]))
        self.folder_name = self.key.to_bytes(8, signed=True).hex()
        self.sources = Sources(database, self.key)
        self.claims = Claims(database, self.key)
        self.mentions = Mentions(database, self.key)
        self.individuals = Individuals(database, self.key)
        self.tables = Tables(database, self.key)
        self._ontology = lru_cache(maxsize=1)(lambda digest: build_ontology(self.ontology_files(), language))

    def collections(self) -> list[str]:
        rows = self.database.run("SELECT name FROM collections WHERE workspace = ? ORDER BY name", [self.workspace])
        return [name for (name,) in rows]

    def create(self) -> None:
        sql = "INSERT OR IGNORE INTO collections (collection, workspace, name, epoch) VALUES (?, ?, ?, ?)"
        self.database.run(sql, [self.key, self.workspace, self.collection, secrets.token_hex(8)])

    def delete(self) -> None:
        for table in (*_TABLES, *_ROW_TABLES, "collections"):
            self.database.run(f"DELETE FROM {table} WHERE collection = ?", [self.key])

    def state(self) -> State:
        sql = "SELECT epoch, version, ontology_digest, base_iri, min_confidence FROM collections WHERE collection = ?"
        return State(*self.database.run(sql, [self.key]).fetchone() or ())

    def judged_under(self, base_iri: str, min_confidence: float) -> None:
        sql = "UPDATE collections SET base_iri = ?, min_confidence = ? WHERE collection = ?"
        self.database.run(sql, [base_iri, min_confidence, self.key])

    def ontology(self) -> Ontology:
        with self.database.reading():
            return self._ontology(self.state().ontology_digest)

    def ontology_files(self) -> list[OntologyFile]:
        rows = self.database.run("SELECT file FROM ontologies WHERE collection = ? ORDER BY name", [self.key])
        return [_ontology_file(**json.loads(file)) for (file,) in rows]

    def ontology_origins(self) -> dict[str, str]:
        """The path that each ontology was read from, by its name."""
        return dict(self.database.run("SELECT name, origin FROM ontologies WHERE collection = ?", [self.key]))

    def put_ontology(self, file: OntologyFile, origin: str) -> None:
        row = [self.key, file.name, origin, dump(asdict(file))]
        self.database.run("INSERT OR REPLACE INTO ontologies VALUES (?, ?, ?, ?)", row)
        self._digest_ontologies()

    def delete_ontology(self, name: str) -> None:
        self.database.run("DELETE FROM ontologies WHERE collection = ? AND name = ?", [self.key, name])
        self._digest_ontologies()

    def touch(self, nodes: Collection[str]) -> None:
        """Tell the indexes that what is known of these nodes has changed."""
        if len(nodes) > _MOST_CHANGES:
            self.start_epoch()
            return
        self.database.run("UPDATE collections SET version = version + 1 WHERE collection = ?", [self.key])
        version = self.state().version
        rows = ((self.key, node, version) for node in nodes)
        self.database.run_many("INSERT OR REPLACE INTO changes VALUES (?, ?, ?)", rows)

    def start_epoch(self) -> None:
        """Make every index start afresh."""
        self.database.run("DELETE FROM changes WHERE collection = ?", [self.key])
        self.database.run("UPDATE collections SET epoch = ? WHERE collection = ?", [secrets.token_hex(8), self.key])

    def changed_since(self, version: int) -> set[str] | None:
        """None when so much has changed that an index had better start afresh."""
        sql = "SELECT node FROM changes INDEXED BY changes_by_version WHERE collection = ? AND version > ? LIMIT ?"
        nodes = {node for (node,) in self.database.run(sql, [self.key, version, _MOST_CHANGES + 1])}
        return nodes if len(nodes) <= _MOST_CHANGES else None

    def _digest_ontologies(self) -> None:
        files = self.ontology_files()
        digest = (
            sha256(dump(sorted((file.ntriples, sorted(file.prefixes.items())) for file in files)).encode()).hexdigest()
            if files
            else ""
        )
        self.database.run("UPDATE collections SET ontology_digest = ? WHERE collection = ?", [digest, self.key])


def _ontology_file(notes: list[str], missing_imports: list[str], **others: Any) -> OntologyFile:
    return OntologyFile(notes=tuple(notes), missing_imports=tuple(missing_imports), **others)
