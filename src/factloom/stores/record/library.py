"""A workspace's library: documents that are kept as they were sent, to be added to collections later."""

import secrets
from base64 import b64decode, b64encode
from typing import NamedTuple

from factloom.errors import Error
from factloom.stores.record.database import Database
from factloom.stores.record.layout import upsert

_OF_COLLECTION = "FROM sources s JOIN collections c USING (collection) WHERE c.workspace = ? AND c.name = ?"


class _Document(NamedTuple):
    upload: str
    metadata: str


class LibraryStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace

    def put(self, id: str, metadata: str, content: bytes) -> None:
        with self._database.writing():
            upload = self.begin(id, metadata, 1)
            self.put_chunk(upload, 0, content)
            self.complete(upload)

    def begin(self, id: str, metadata: str, chunks: int) -> str:
        """Start an upload, in place of any unfinished one of the same document. Returns the upload's id."""
        upload = secrets.token_hex(16)
        with self._database.writing():
            self._delete("id = ? AND complete = 0", id)
            sql = "INSERT INTO library_documents VALUES (?, ?, ?, ?, ?, 0, NULL)"
            self._database.run(sql, [upload, self._workspace, id, metadata, chunks])
        return upload

    def put_chunk(self, upload: str, number: int, content: bytes) -> None:
        with self._database.writing():
            _, chunks = self._unfinished(upload)
            if number >= chunks:
                raise Error(f"This upload has {chunks} chunks, counted from 0, so there is no chunk {number}.")
            self._database.run(upsert("library_chunks"), [upload, number, b64encode(content).decode()])

    def complete(self, upload: str) -> str:
        """Make an upload the document, in place of any earlier one with its id. Returns that id."""
        with self._database.writing():
            id, chunks = self._unfinished(upload)
            sent = self._database.value("SELECT count(*) FROM library_chunks WHERE upload = ?", [upload])
            if sent < chunks:
                raise Error(f"Only {sent} of this upload's {chunks} chunks have come. Send the others first.")
            self._delete("id = ? AND complete = 1", id)
            self._database.run("UPDATE library_documents SET complete = 1 WHERE upload = ?", [upload])
        return id

    def abort(self, upload: str) -> None:
        with self._database.writing():
            self._delete("upload = ? AND complete = 0", upload)

    def remove(self, id: str) -> None:
        with self._database.writing():
            self._delete("upload = ?", self._finished(id).upload)
        self._database.scrub()

    def all_metadata(self) -> list[str]:
        sql = "SELECT metadata FROM library_documents WHERE workspace = ? AND complete = 1 ORDER BY id"
        with self._database.reading():
            return self._database.column(sql, [self._workspace])

    def metadata(self, id: str) -> str:
        with self._database.reading():
            return self._finished(id).metadata

    def content(self, id: str) -> bytes:
        sql = "SELECT content FROM library_chunks WHERE upload = ? ORDER BY number"
        with self._database.reading():
            return b"".join(b64decode(chunk) for (chunk,) in self._database.run(sql, [self._finished(id).upload]))

    def tie(self, id: str, collection: str, source: str) -> None:
        """From now on, removing this source purges the document too."""
        sql = (
            f"UPDATE library_documents SET source = coalesce((SELECT s.id {_OF_COLLECTION} AND s.name = ?), source) "
            "WHERE workspace = ? AND id = ? AND complete = 1"
        )
        with self._database.writing():
            self._database.run(sql, [self._workspace, collection, source, self._workspace, id])

    def untie(self, collection: str) -> None:
        sql = f"UPDATE library_documents SET source = NULL WHERE source IN (SELECT s.id {_OF_COLLECTION})"
        with self._database.writing():
            self._database.run(sql, [self._workspace, collection])

    def _finished(self, id: str) -> _Document:
        sql = "SELECT upload, metadata FROM library_documents WHERE workspace = ? AND id = ? AND complete = 1"
        if found := self._database.run(sql, [self._workspace, id]).fetchone():
            return _Document(*found)
        raise Error(f"The library has no document {id!r}. `tg-show-library-documents` lists them.")

    def _unfinished(self, upload: str) -> tuple[str, int]:
        """The document's id, and the number of its chunks."""
        sql = "SELECT id, chunks FROM library_documents WHERE workspace = ? AND upload = ? AND complete = 0"
        if found := self._database.run(sql, [self._workspace, upload]).fetchone():
            return found[0], found[1]
        raise Error(f"No upload has the id {upload!r}. Begin it again.")

    def _delete(self, condition: str, value: str) -> None:
        sql = f"DELETE FROM library_documents WHERE workspace = ? AND {condition}"
        self._database.run(sql, [self._workspace, value])
