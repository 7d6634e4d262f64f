"""One collection's part of the record."""

import secrets
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import OntologyFile
from factloom.ontology.hierarchy import Ontology
from factloom.stores.record.claims import Claims
from factloom.stores.record.database import Database
from factloom.stores.record.encoding import dump, number_for
from factloom.stores.record.entities import Individuals, Mentions
from factloom.stores.record.layout import upsert
from factloom.stores.record.loads import Loads
from factloom.stores.record.placements import Placements
from factloom.stores.record.purges import Purges
from factloom.stores.record.review import Decisions, Links, StoredExamples
from factloom.stores.record.sources import Sources
from factloom.stores.record.tables import Tables
from factloom.stores.record.tickets import Tickets
from factloom.stores.record.versions import Versions

_TABLES = ("sources", "extractions", "claims", "mentions", "individuals", "changes")
_ROW_TABLES = ("row_tables", "row_states", "schema_versions")
# Past this many changed nodes, building an index afresh is about as quick as patching it.
_MOST_CHANGES = 20_000


class State(NamedTuple):
    """How far a collection has come. An index can be patched from one version to a later one of the same epoch."""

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
        self.decisions = Decisions(database)
        self.links = Links(database, self.key)
        self.examples = StoredExamples(database, self.key)
        self.tables = Tables(database, self.key)
        self.placements = Placements(database, self.key)
        self.versions = Versions(database, self.key)
        self.loads = Loads(database, self.key)
        self.tickets = Tickets(database, self.key)
        self._purges = Purges(database, "home")
        # Two, so that a preview does not push out the one in use, and with it the models' caches.
        self._ontology = lru_cache(maxsize=2)(lambda digest: build_ontology(self.ontology_files(), language))

    def exists(self) -> bool:
        with self.database.reading():
            return self.state() != State()

    def collections(self) -> list[str]:
        return self.database.column("SELECT name FROM collections WHERE workspace = ? ORDER BY name", [self.workspace])

    def create(self) -> None:
        sql = "INSERT INTO collections (collection, workspace, name, epoch) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        self.database.run(sql, [self.key, self.workspace, self.collection, secrets.token_hex(8)])

    def delete(self) -> None:
        for table in (*_TABLES, *_ROW_TABLES, "collections"):
            self.database.run(f"DELETE FROM {table} WHERE collection = ?", [self.key])
        self.note_removal()

    def note_removal(self) -> None:
        """Note, in the transaction of a removal, that it may have left traces elsewhere, until `note_erased`."""
        # Oxigraph never forgets a string that it has seen, so only a fresh index is rid of it.
        self.start_epoch()
        self._purges.add(self.folder_name)

    def has_traces(self) -> bool:
        return self.folder_name in self._purges.waiting()

    def note_erased(self) -> None:
        self._purges.done(self.folder_name)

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
        return self.versions.current_files()

    def touch(self, nodes: Collection[str]) -> None:
        """Tell the indexes that what is known of these nodes has changed."""
        if len(nodes) > _MOST_CHANGES:
            self.start_epoch()
            return
        self.database.run("UPDATE collections SET version = version + 1 WHERE collection = ?", [self.key])
        version = self.state().version
        rows = ((self.key, node, version) for node in nodes)
        self.database.run_many(upsert("changes"), rows)

    def start_epoch(self) -> None:
        """Make every index start afresh."""
        self.database.run("DELETE FROM changes WHERE collection = ?", [self.key])
        self.database.run("UPDATE collections SET epoch = ? WHERE collection = ?", [secrets.token_hex(8), self.key])

    def changed_since(self, version: int) -> set[str] | None:
        """The nodes touched after a version, or None when they are so many that an index had better start afresh."""
        sql = "SELECT node FROM changes INDEXED BY changes_by_version WHERE collection = ? AND version > ? LIMIT ?"
        nodes = set(self.database.column(sql, [self.key, version, _MOST_CHANGES + 1]))
        return nodes if len(nodes) <= _MOST_CHANGES else None
