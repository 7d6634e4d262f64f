"""The `read` stage: it gathers the pieces of files, and makes documents into chunks."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import PurePath
from typing import NamedTuple, get_args

from pydantic import TypeAdapter, ValidationError

from factloom.bus.loads import Order, Outcome
from factloom.bus.messages import Chunk, DataSubmission, Message, ReadStep, Sentence
from factloom.bus.stages import Stages
from factloom.documents.document import Document
from factloom.documents.reading import SUFFIXES
from factloom.errors import Error
from factloom.ontology.files.rdf import RDF_SUFFIXES
from factloom.pipeline.inputs import Input, allowed_name, digest, refuse_size
from factloom.pipeline.runner import Options
from factloom.results import Report
from factloom.stores.record.encoding import dump
from factloom.stores.record.sources import Edition
from factloom.stores.record.tickets import Entry, Kind, Ticket
from factloom.tables.mapping import Format, read_mapping
from factloom.tables.readers.reading import is_table_name

_OPTIONS = TypeAdapter(Options)
_OF_LOAD = ("unchecked", "max_tokens", "replace")


class Unsent(Exception):
    """The sender held a file back, as the record has its digest, but it must be read again."""


class Reading(NamedTuple):
    edition: Edition
    document: Document


READING = TypeAdapter(Reading)


def receive(stages: Stages, message: DataSubmission, sent: str) -> None:
    """Store one piece of a file. With the last, the load's writer is prompted."""
    try:
        b64decode(message.data, validate=True)
    except ValueError:
        raise Error("The data is not in base64.") from None
    is_labelled = message.metadata.load or message.metadata.submission
    if message.piece > message.pieces or (message.pieces > 1 and not is_labelled):
        raise Error("The pieces of a file are numbered from 1 to `pieces`, and share a metadata.submission.")
    record = stages.record
    with record.database.writing():
        if message.metadata.load:
            ticket = record.tickets.numbered(message.metadata.ticket)
        else:
            entry = _entry(message)
            ticket = _ticket_for(stages, message, entry, _order(message, entry.kind), sent)
        if ticket and ticket.state == "wanted":
            record.tickets.add_piece(ticket.id, message.piece, message.data, message.pieces)
            ticket = record.tickets.numbered(ticket.id)
    if ticket is None or ticket.state != "wanted":
        stages.step(ticket.load if ticket else message.metadata.load)


def receive_whole(stages: Stages, message: Message, kind: Kind, schema: str | None, sent: str) -> None:
    """Store another program's triples or rows as a file of one piece, which waits its turn as any other does."""
    body, record = message.encoded(), stages.record
    entry = Entry(message.metadata.id or f"{kind}-{digest(body)[:12]}", kind)
    order = Order(Options(), read_mapping({"schema": schema}), message.metadata)
    with record.database.writing():
        if (ticket := _ticket_for(stages, message, entry, order, sent)) and ticket.state == "wanted":
            record.tickets.add_piece(ticket.id, 1, b64encode(body).decode(), 1)
    stages.step(ticket.load if ticket else None)


def read(stages: Stages, message: ReadStep, sent: str) -> None:
    """Split a document, and send out its chunks. If that was begun before, it goes on from there."""
    opened = stages.open_ticket(message.metadata.ticket)
    if opened and opened.ticket.state in ("arrived", "queued"):
        _split(stages, opened.ticket, Order.parse(opened.load.request))
    opened = stages.open_ticket(message.metadata.ticket)
    if opened and opened.ticket.state == "split":
        _send_chunks(stages, opened.ticket)
    if not (opened and opened.ticket.waiting):
        stages.step(message.metadata.load)


def pieces_of(stages: Stages, ticket: Ticket) -> Iterator[bytes]:
    if not ticket.pieces:
        raise Unsent
    for number in range(1, ticket.pieces + 1):
        with stages.record.database.reading():
            piece = stages.record.tickets.piece(ticket.id, number)
        if piece is None:
            raise Error(f"Its piece {number} is missing. Send it again.")
        yield b64decode(piece)


def check_digest(ticket: Ticket, found: str) -> None:
    if ticket.digest not in ("", found):
        raise Error("It changed while it was being sent. Add it again.")


def input_of(stages: Stages, ticket: Ticket) -> Input:
    def content() -> bytes:
        data = bytearray()
        for piece in pieces_of(stages, ticket):
            data += piece
            refuse_size(len(data), stages.rows.settings.max_file_mb, "It")
        whole = bytes(data)
        check_digest(ticket, digest(whole))
        return whole

    return Input(ticket.name, content, ticket.kind == "text", ticket.digest or None)


def ask_for(stages: Stages, ticket: Ticket) -> None:
    """Have the sender send a file that it held back."""
    with stages.record.database.writing():
        if (now := stages.record.tickets.numbered(ticket.id)) and not now.pieces:
            stages.record.tickets.move(now, "wanted")


def _split(stages: Stages, ticket: Ticket, order: Order) -> None:
    report, record = Report(), stages.record
    run = stages.run(order, report)
    try:
        work = next((run.read(input) for input in run.readable([input_of(stages, ticket)])), None)
    except Unsent:
        ask_for(stages, ticket)
        return
    chunks = [
        Chunk(
            metadata=stages.about(ticket.load, ticket, number),
            chunk=chunk.text,
            start=chunk.start,
            heading=chunk.heading,
            header=chunk.header,
            sentences=[Sentence(**asdict(sentence)) for sentence in chunk.sentences],
        )
        for number, chunk in (work.chunks.items() if work else ())
    ]
    cost = run.cost(work) if work else None
    outcome = Outcome.of(report).dump()
    with record.database.writing():
        now = stages.open_ticket(ticket.id)
        if not (now and now.ticket.state in ("arrived", "queued")):
            return
        if work and cost:
            document = READING.dump_json(Reading(work.edition, work.document)).decode()
            bodies = [chunk.encoded().decode() for chunk in chunks]
            record.tickets.split(ticket.id, outcome, document, bodies, cost.seconds, cost.tokens)
        else:
            record.tickets.end(ticket.id, outcome)


def _send_chunks(stages: Stages, ticket: Ticket) -> None:
    record = stages.record
    with record.database.reading():
        bodies = [stored.chunk for stored in record.tickets.chunks(ticket.id) if not stored.done]
    for body in bodies:
        stages.broker.send_body(Chunk, body.encode())
    with record.database.writing():
        record.tickets.move(ticket, "extracting")


def _ticket_for(stages: Stages, message: Message, entry: Entry, order: Order, sent: str) -> Ticket | None:
    """The ticket for another program's message.

    It is made when the message is first seen, unless the source has been submitted again or removed since it was sent.
    """
    record = stages.record
    key = dump([entry.name, message.metadata.submission or sent])
    earlier = record.loads.latest(key)
    ticket = next(iter(record.tickets.all(earlier.id)), None) if earlier else None
    is_piece = isinstance(message, DataSubmission) and message.pieces > 1
    if (earlier and is_piece) or record.loads.is_overtaken(entry.name, sent):
        return ticket
    allowed_name(entry.name)
    record.create()
    record.loads.overtake([entry.name], sent)
    load = record.loads.start(key, order.dump())
    record.tickets.issue(load, [entry])
    return record.tickets.first_open(load)


def _entry(message: DataSubmission) -> Entry:
    """The name says what it is, unless `format` does. It is only a name: nothing is ever opened by it."""
    name, format = message.metadata.id, (message.format or "").lower()
    if not name.strip():
        raise Error("A submission needs a source name, in metadata.id.")
    if format in get_args(Format) or (not format and is_table_name(name)):
        return Entry(name, "table", name)
    if format and f".{format}" not in SUFFIXES | RDF_SUFFIXES:
        known = sorted({*get_args(Format), *(suffix[1:] for suffix in SUFFIXES | RDF_SUFFIXES)})
        raise Error(f"{format!r} is not a format. The formats are: {', '.join(known)}.")
    if format and PurePath(name).suffix.lower() != f".{format}":
        name += f".{format}"
    return Entry(name, "rdf" if PurePath(name).suffix.lower() in RDF_SUFFIXES else "document")


def _order(message: DataSubmission, kind: Kind) -> Order:
    given = dict(message.options or {})
    try:
        options = _OPTIONS.validate_python({name: given.pop(name) for name in _OF_LOAD if name in given})
    except ValidationError as error:
        problem = error.errors()[0]
        raise Error(f"The option {problem['loc'][0]} is not valid: {problem['msg']}.") from None
    named = {"schema": message.schema_name, "format": (message.format or "").lower() if kind == "table" else None}
    given |= {name: value for name, value in named.items() if value}
    return Order(options, read_mapping(given), message.metadata)
