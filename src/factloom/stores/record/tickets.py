"""How far each source of a load has come, with its pieces and chunks. The caller holds a transaction."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from factloom.stores.record.database import OfCollection

Kind = Literal["table", "rdf", "triples", "rows", "document", "text"]
State = Literal["wanted", "arrived", "queued", "split", "extracting", "cleared"]
"""In order. A ticket is "arrived" or "split" until the messages for its next stage are known to have been sent."""

_UNDONE = "key IS NULL AND failure IS NULL"


class Entry(NamedTuple):
    """What the sender says of a source. It need not send one whose digest the record has, until that is "wanted"."""

    name: str
    kind: Kind
    file_name: str = ""
    digest: str = ""
    state: State = "wanted"


class Ticket(NamedTuple):
    id: int
    load: int
    name: str
    kind: Kind
    file_name: str
    digest: str
    state: State
    ended: int
    pieces: int
    waiting: int
    reading: str | None
    writing: str | None


class StoredChunk(NamedTuple):
    number: int
    reserved: int
    key: str | None
    failure: str | None
    found: str | None
    chunk: str

    @property
    def done(self) -> bool:
        return self.key is not None or self.failure is not None


class Tally(NamedTuple):
    sources: int
    ended: int
    read: int
    chunks: int
    waiting: int
    seconds: float
    tokens: int


class Tickets(OfCollection):
    def issue(self, load: int, entries: Iterable[Entry]) -> None:
        sql = f"INSERT INTO tickets (load, collection, {', '.join(Entry._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._database.run_many(sql, ((load, self._collection, *entry) for entry in entries))

    def numbered(self, id: int | None) -> Ticket | None:
        return next(iter(self._select("id = ? AND +collection = ?", id, self._collection)), None)

    def all(self, load: int) -> list[Ticket]:
        return sorted(self._select("load = ?", load))

    def first_open(self, load: int) -> Ticket | None:
        return next(iter(self._select("load = ? AND ended = 0 ORDER BY id LIMIT 1", load)), None)

    def open_in(self, load: int, state: State) -> list[Ticket]:
        return sorted(self._select("load = ? AND ended = 0 AND state = ?", load, state))

    def open_data(self, load: int) -> list[Ticket]:
        """The open tickets that need no extractor."""
        return sorted(self._select("load = ? AND ended = 0 AND kind IN ('table', 'rdf', 'triples', 'rows')", load))

    def tally(self, load: int) -> Tally:
        read = "CASE WHEN ended = 1 OR state IN ('split', 'extracting') THEN 1 ELSE 0 END"
        sums = ("1", "ended", read, "chunks", "waiting", "estimated_seconds", "estimated_tokens")
        sql = f"SELECT {', '.join(f'coalesce(sum({term}), 0)' for term in sums)} FROM tickets WHERE load = ?"
        return Tally._make(self._database.run(sql, [load]).fetchone())

    def backlog(self) -> tuple[int, int]:
        """The collection's sources that workers have yet to finish, and its dead letters."""
        sql = (
            "SELECT (SELECT count(*) FROM tickets WHERE collection = ?1 AND ended = 0), "
            "(SELECT count(*) FROM dead_letters WHERE collection = ?1)"
        )
        waiting, dead = self._database.run(sql, [self._collection]).fetchone()
        return waiting, dead

    def move(self, ticket: Ticket, state: State) -> bool:
        """Put a ticket in another state, unless it has moved since it was read. Returns whether it did."""
        sql = "UPDATE tickets SET state = ? WHERE id = ? AND state = ? AND pieces = ?"
        return self._database.run(sql, [state, ticket.id, ticket.state, ticket.pieces]).rowcount == 1

    def add_piece(self, id: int, number: int, data: str, of: int) -> None:
        sql = "INSERT INTO ticket_pieces VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        if self._database.run(sql, [id, number, data]).rowcount:
            state = "CASE WHEN pieces + 1 >= ? THEN 'arrived' ELSE state END"
            self._database.run(f"UPDATE tickets SET state = {state}, pieces = pieces + 1 WHERE id = ?", [of, id])

    def piece(self, id: int, number: int) -> str | None:
        sql = "SELECT data FROM ticket_pieces WHERE ticket = ? AND number = ?"
        data: str | None = self._database.value(sql, [id, number])
        return data

    def split(self, id: int, reading: str, document: str, chunks: Sequence[str], seconds: float, tokens: int) -> None:
        sql = (
            "UPDATE tickets SET state = 'split', reading = ?, chunks = ?, waiting = ?, estimated_seconds = ?, "
            "estimated_tokens = ? WHERE id = ?"
        )
        self._database.run(sql, [reading, len(chunks), len(chunks), seconds, tokens, id])
        self._database.run("DELETE FROM ticket_pieces WHERE ticket = ?", [id])
        self._database.run("INSERT INTO ticket_documents VALUES (?, ?)", [id, document])
        rows = ((id, number, chunk) for number, chunk in enumerate(chunks, 1))
        self._database.run_many("INSERT INTO ticket_chunks (ticket, number, chunk) VALUES (?, ?, ?)", rows)

    def document(self, id: int) -> str:
        return str(self._database.value("SELECT document FROM ticket_documents WHERE ticket = ?", [id]))

    def chunks(self, id: int) -> list[StoredChunk]:
        return self._chunks("ticket = ? ORDER BY number", id)

    def undone_chunk(self, id: int, number: int | None) -> StoredChunk | None:
        return next(iter(self._chunks(f"ticket = ? AND number = ? AND {_UNDONE}", id, number)), None)

    def reserve(self, id: int, number: int, tokens: int) -> None:
        self._database.run(
            "UPDATE ticket_chunks SET reserved = ? WHERE ticket = ? AND number = ?", [tokens, id, number]
        )

    def reserved(self, load: int) -> int:
        sql = "SELECT sum(reserved) FROM ticket_chunks JOIN tickets ON id = ticket WHERE reserved > 0 AND +load = ?"
        return int(self._database.value(sql, [load]) or 0)

    def settle_chunk(
        self, id: int, number: int | None, key: str | None = None, found: str | None = None, failure: str | None = None
    ) -> None:
        """Store a chunk's result or failure, unless it already has one."""
        sql = "UPDATE ticket_chunks SET reserved = 0, key = ?, found = ?, failure = ? WHERE ticket = ? AND number = ?"
        if self._database.run(f"{sql} AND {_UNDONE}", [key, found, failure, id, number]).rowcount:
            self._database.run("UPDATE tickets SET waiting = waiting - 1 WHERE id = ?", [id])

    def end(self, id: int, reading: str | None = None, writing: str | None = None) -> None:
        """Finish a ticket. Its content is deleted, unless a dead letter would need it in order to be tried again."""
        sql = "UPDATE tickets SET ended = 1, reading = coalesce(?, reading), writing = ? WHERE id = ?"
        self._database.run(sql, [reading, writing, id])
        if not self._database.run("SELECT 1 FROM dead_letters WHERE ticket = ?", [id]).fetchone():
            self._database.run("UPDATE tickets SET state = 'cleared' WHERE id = ?", [id])
            for table in ("ticket_pieces", "ticket_documents", "ticket_chunks"):
                self._database.run(f"DELETE FROM {table} WHERE ticket = ?", [id])

    def reopen(self, id: int, chunk: int | None) -> None:
        sql = "UPDATE ticket_chunks SET failure = NULL WHERE ticket = ? AND number = ? AND failure IS NOT NULL"
        again = self._database.run(sql, [id, chunk]).rowcount
        self._database.run("UPDATE tickets SET ended = 0, waiting = waiting + ? WHERE id = ?", [again, id])
        self._database.run("UPDATE loads SET state = 'open' WHERE id = (SELECT load FROM tickets WHERE id = ?)", [id])

    def _chunks(self, condition: str, *parameters: object) -> list[StoredChunk]:
        sql = f"SELECT {', '.join(StoredChunk._fields)} FROM ticket_chunks WHERE {condition}"
        return list(map(StoredChunk._make, self._database.run(sql, parameters)))

    def _select(self, condition: str, *parameters: object) -> list[Ticket]:
        sql = f"SELECT {', '.join(Ticket._fields)} FROM tickets WHERE {condition}"
        return list(map(Ticket._make, self._database.run(sql, parameters)))
