"""The versions of a collection's ontologies."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from hashlib import sha256

from factloom.facts.claims import Edge, Status
from factloom.ontology.files.reading import OntologyFile
from factloom.ontology.results import OntologyVersion
from factloom.stores.record.database import OfCollection
from factloom.stores.record.encoding import dump

_CURRENT = "collection = ? AND is_current = 1"


class Versions(OfCollection):
    def all(self) -> list[OntologyVersion]:
        sql = "SELECT name, version, added, is_current, note FROM ontology_versions WHERE collection = ? ORDER BY 1, 2"
        rows = self._database.run(sql, [self._collection])
        return [OntologyVersion(name, number, added, bool(now), note) for name, number, added, now, note in rows]

    def current(self) -> dict[str, int]:
        return {version.name: version.version for version in self.all() if version.current}

    def current_files(self) -> list[OntologyFile]:
        sql = f"SELECT file FROM ontology_versions WHERE {_CURRENT} ORDER BY name"
        return list(map(_load_file, self._database.column(sql, [self._collection])))

    def file(self, name: str, version: int) -> OntologyFile:
        sql = "SELECT file FROM ontology_versions WHERE collection = ? AND name = ? AND version = ?"
        return _load_file(self._database.value(sql, [self._collection, name, version]))

    def read_from(self, path: str) -> str | None:
        """The name of the ontology in use that was last read from this path."""
        sql = (
            "SELECT name FROM ontology_versions WHERE collection = ? AND origin = ? "
            f"AND name IN (SELECT name FROM ontology_versions WHERE {_CURRENT}) ORDER BY added DESC, version DESC"
        )
        return next(iter(self._database.column(sql, [self._collection, path, self._collection])), None)

    def add(self, file: OntologyFile, origin: str, note: str) -> None:
        number = 1 + max((version.version for version in self.all() if version.name == file.name), default=0)
        added = datetime.now(UTC).isoformat(timespec="seconds")
        self.withdraw(file.name)
        row = [self._collection, file.name, number, added, note, origin, dump(asdict(file))]
        self._database.run("INSERT INTO ontology_versions VALUES (?, ?, ?, 1, ?, ?, ?, ?)", row)
        self._update_digest()

    def moved(self, name: str, origin: str) -> None:
        sql = f"UPDATE ontology_versions SET origin = ? WHERE {_CURRENT} AND name = ?"
        self._database.run(sql, [origin, self._collection, name])

    def withdraw(self, name: str) -> None:
        sql = f"UPDATE ontology_versions SET is_current = 0 WHERE {_CURRENT} AND name = ?"
        self._database.run(sql, [self._collection, name])
        self._update_digest()

    def verdicts(self) -> Iterator[tuple[int, str | None, Edge, Status, str]]:
        """What the current versions make of each claim: its source, proposal, statement, status and reason."""
        sql = (
            "SELECT source, proposal, status, coalesce(problem, reason), subject, predicate, object, datatype "
            "FROM claims WHERE source IN (SELECT id FROM sources WHERE collection = ? AND kind != 'ontology')"
        )
        for source, proposal, status, reason, *edge in self._database.run(sql, [self._collection]):
            yield source, proposal, Edge._make(edge), status, reason

    def _update_digest(self) -> None:
        contents = sorted((file.ntriples, sorted(file.prefixes.items())) for file in self.current_files())
        digest = sha256(dump(contents).encode()).hexdigest() if contents else ""
        sql = "UPDATE collections SET ontology_digest = ? WHERE collection = ?"
        self._database.run(sql, [digest, self._collection])


def _load_file(text: str) -> OntologyFile:
    fields = json.loads(text)
    return OntologyFile(**fields | {name: tuple(fields[name]) for name in ("notes", "missing_imports")})
