"""Sources, with what extractors gave for their chunks."""

import json
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from factloom.documents.document import Document
from factloom.stores.record.database import OfCollection
from factloom.stores.record.encoding import AMONG, dump

Kind = Literal["document", "unchecked", "rdf", "ontology", "table", "rows"]


class Edition(NamedTuple):
    """One state of a source. `digest` is of its content, and `recipe` of all else that its claims depend on."""

    name: str
    kind: Kind
    digest: str
    recipe: str = ""
    extractor: str = ""
    complete: bool = True

    @property
    def gives_rows(self) -> bool:
        return self.kind in ("table", "rows")


class StoredSource(NamedTuple):
    id: int
    edition: Edition
    added: str


class Sources(OfCollection):
    def all(self) -> list[StoredSource]:
        return self._select("ORDER BY name")

    def named(self, name: str) -> StoredSource | None:
        return next(iter(self._select("AND name = ?", name)), None)

    def numbered(self, source: int) -> StoredSource:
        return self._select("AND id = ?", source)[0]

    def any_of_kind(self, kind: Kind) -> bool:
        return bool(self._select("AND kind = ? LIMIT 1", kind))

    def names(self) -> list[str]:
        """Those of sources whose first `add` never finished are included, so that they can be removed too."""
        sql = (
            "SELECT name FROM sources WHERE collection = ?1 AND kind != 'ontology' "
            "UNION SELECT name FROM tickets WHERE collection = ?1 AND state != 'cleared' "
            "UNION SELECT source FROM extractions WHERE collection = ?1 ORDER BY 1"
        )
        return [name for (name,) in self._database.run(sql, [self._collection])]

    def document(self, source: int) -> Document:
        text, pages = self._database.run("SELECT text, pages FROM sources WHERE id = ?", [source]).fetchone()
        return Document(text, tuple(json.loads(pages)))

    def reserve(self, name: str) -> int:
        """The id that a source has, or one that no other will get. Rows carry it before their source is stored."""
        if source := self.named(name):
            return source.id
        id = self.put(Edition(name, "table", ""), Document(""))
        self._database.run("DELETE FROM sources WHERE id = ?", [id])
        return id

    def put(self, edition: Edition, document: Document, reserved: int | None = None) -> int:
        """A source that is there already keeps its id, and so its review decisions."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        columns = "name, kind, digest, recipe, extractor, complete, added, pages, text"
        row = [self._collection, *edition, now, dump(document.pages), document.text, *[reserved] * bool(reserved)]
        sql = (
            f"INSERT INTO sources (collection, {columns}{', id' * bool(reserved)}) "
            f"VALUES ({', '.join('?' * len(row))}) "
            f"ON CONFLICT (collection, name) DO UPDATE SET ({columns}) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) "
            "RETURNING id"
        )
        return int(self._database.run(sql, row).fetchall()[0][0])

    def rename(self, old: str, new: str) -> None:
        self.keep_extractions(new, ())
        for table, column in (("sources", "name"), ("extractions", "source")):
            sql = f"UPDATE {table} SET {column} = ? WHERE collection = ? AND {column} = ?"
            self._database.run(sql, [new, self._collection, old])

    def delete(self, name: str) -> None:
        self.keep_extractions(name, ())
        if source := self.named(name):
            self._database.run("DELETE FROM sources WHERE id = ?", [source.id])

    def extraction(self, key: str) -> str | None:
        sql = "SELECT candidates FROM extractions WHERE collection = ? AND key = ? LIMIT 1"
        row = self._database.run(sql, [self._collection, key]).fetchone()
        return row[0] if row else None

    def save_extraction(self, name: str, key: str, candidates: str) -> None:
        row = [self._collection, name, key, candidates]
        self._database.run("INSERT INTO extractions VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", row)

    def keep_extractions(self, name: str, keys: Collection[str]) -> None:
        sql = f"DELETE FROM extractions WHERE collection = ? AND source = ? AND key NOT {AMONG}"
        self._database.run(sql, [self._collection, name, dump(list(keys))])

    def _select(self, rest: str, *parameters: object) -> list[StoredSource]:
        sql = f"SELECT id, {', '.join(Edition._fields)}, added FROM sources WHERE collection = ? {rest}"
        rows = self._database.run(sql, [self._collection, *parameters])
        return [StoredSource(row[0], Edition._make((*row[1:6], bool(row[6]))), row[7]) for row in rows]
