"""What becomes of a message that cannot be done: its sender is told, and a fault leaves a dead letter."""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass

from factloom.bus.broker import Broker, Received
from factloom.bus.loads import Outcome, stop_load
from factloom.bus.messages import (
    DataSubmission,
    ExtractedRows,
    Fault,
    LoadReport,
    Message,
    Metadata,
    Triples,
    WriteStep,
)
from factloom.bus.requests import Request
from factloom.errors import Error, NotFound
from factloom.results import Failure
from factloom.server.shelf import Shelf
from factloom.stores.record.access import timestamp
from factloom.stores.record.database import Database
from factloom.stores.record.dead_letters import Letter, delete_letter, letter_summaries, put_letter, stored_letter
from factloom.stores.record.record import Record
from factloom.stores.record.tickets import Ticket, Tickets
from factloom.workers.routes import QUEUES

_ADVICE = "`factloom dead-letters retry` tries it again."


@dataclass(frozen=True)
class DeadLetter:
    id: int
    time: str
    topic: str
    workspace: str
    collection: str
    source: str
    reason: str


class Failures:
    def __init__(self, shelf: Shelf, broker: Broker, kind: type[Message]) -> None:
        self._database, self._broker, self._kind = shelf.engines.database, broker, kind

    def report(self, received: Received, error: Error) -> None:
        """Tell the sender of an error. As in the local runner, one that is no single source's ends the load."""
        about, record = self._place(received)
        if not self._is_of_load(about):
            self._answer(received, about, Fault(type=type(error).__name__, message=str(error)))
        elif stop_load(record, about.load or 0, str(error)):
            self._broker.send(WriteStep(metadata=about))

    def bury(self, received: Received, error: BaseException) -> None:
        """Give up on a message: keep it as a dead letter, fail its source, and tell its sender."""
        about, record = self._place(received)
        cause = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        cause = cause[:1000].encode(errors="replace").decode()
        properties = json.dumps(received.reply_to | {"order": received.order})
        letter = Letter(
            time=timestamp(),
            topic=self._kind.topic,
            reason=cause,
            collection=record.key,
            source=about.id,
            ticket=None,
            chunk=about.chunk,
            properties=properties,
            body=b64encode(received.body).decode(),
        )
        with self._database.writing():
            blamed = self._blamed(record, about) if self._is_of_load(about) else []
            for ticket in blamed:
                put_letter(self._database, letter._replace(source=ticket.name, ticket=ticket.id))
                reason = f"A worker failed on this ({cause}). {_ADVICE}"
                if about.chunk:
                    record.tickets.settle_chunk(ticket.id, about.chunk, failure=f"Chunk {about.chunk}: {reason}")
                else:
                    record.tickets.end(ticket.id, writing=Outcome(failed=[Failure(ticket.name, reason)]).dump())
            # A message for a source that has been removed is not kept.
            if not (blamed or about.ticket):
                put_letter(self._database, letter)
        if blamed:
            self._broker.send(WriteStep(metadata=Metadata(**about.model_dump(exclude={"id", "ticket", "chunk"}))))
        elif isinstance(error, Error):
            self._answer(received, about, Fault(type=type(error).__name__, message=cause))
        else:
            self._answer(received, about, Fault(type="InternalError", message=f"A worker failed on this. {_ADVICE}"))

    def _is_of_load(self, about: Metadata) -> bool:
        return bool(about.ticket or (about.load and self._kind is WriteStep))

    def _blamed(self, record: Record, about: Metadata) -> list[Ticket]:
        """The tickets that a message was for. A write step is for those that the writer would take next."""
        if about.ticket:
            ticket = record.tickets.numbered(about.ticket)
            return [ticket] if ticket and not ticket.ended else []
        if data := record.tickets.open_data(about.load or 0):
            return [ticket for ticket in data if ticket.kind == "table"] or data[:1]
        first = record.tickets.first_open(about.load or 0)
        return [first] if first else []

    def _answer(self, received: Received, about: Metadata, fault: Fault) -> None:
        if issubclass(self._kind, Request):
            self._broker.send(self._kind.response(metadata=about, error=fault), received.reply_to)
        elif self._kind in (DataSubmission, Triples, ExtractedRows) and not about.load:
            self._broker.send(LoadReport(metadata=about, error=fault))

    def _place(self, received: Received) -> tuple[Metadata, Record]:
        """A message's metadata, which may be readable whatever else is wrong with it, and the record that it names."""
        about = Metadata()
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            about = Metadata.model_validate(json.loads(received.body)["metadata"])
        return about, Record(self._database, about.workspace, about.collection, "")


def dead_letters(database: Database) -> list[DeadLetter]:
    with database.reading():
        return [DeadLetter(*row) for row in letter_summaries(database)]


def retry(database: Database, broker: Broker, id: int) -> None:
    """Send a dead letter again. Its source goes on from where it failed."""
    with database.writing():
        letter = _letter(database, id)
        if letter.ticket:
            Tickets(database, letter.collection or 0).reopen(letter.ticket, letter.chunk)
    broker.send_body(QUEUES[letter.topic], b64decode(letter.body), json.loads(letter.properties))
    with database.writing():
        delete_letter(database, id)


def discard(database: Database, id: int) -> None:
    with database.writing():
        _letter(database, id)
        delete_letter(database, id)


def _letter(database: Database, id: int) -> Letter:
    if letter := stored_letter(database, id):
        return letter
    raise NotFound(f"There is no dead letter {id}. `factloom dead-letters list` shows them.")
