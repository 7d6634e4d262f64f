"""The `extract` stage: a chunk becomes candidate triples or rows."""

from contextlib import nullcontext
from functools import lru_cache
from threading import RLock
from typing import Any

from factloom.bus.loads import Order, patiently
from factloom.bus.messages import Chunk, Metadata, Triples
from factloom.bus.stages import NewRun, Stages
from factloom.errors import ChunkFailed, Unavailable
from factloom.extract.protocol import Extraction
from factloom.pipeline.extraction import capped, prepare
from factloom.pipeline.runner import Run
from factloom.results import Report
from factloom.stores.directory import Directory
from factloom.telemetry import measured
from factloom.workers.contents import chunk_of, rows_message, triples_of

# An extractor prepares one job at a time, and some can run only one at a time.
_ALONE = RLock()


def extract(stages: Stages, message: Chunk, sent: str) -> None:
    record, about = stages.record, message.metadata
    number = about.chunk or 0
    with record.database.reading():
        opened = stages.open_ticket(about.ticket)
        is_wanted = opened and record.tickets.undone_chunk(opened.ticket.id, number)
        directory, tables = Directory(record), record.tables.token()
    if not (opened and is_wanted):
        return stages.step(about.load)
    ticket, load = opened
    chunk = chunk_of(message)
    order = Order.parse(load.request)
    with _ALONE:
        run = _run_of(stages.new_run, load.request, load.id, directory.ontology, tables)
        job, stored = prepare(record, directory, run.extractor, chunk)

    def settle(tokens: int, result: str | None = None, failure: str | None = None) -> None:
        with record.database.writing():
            record.loads.spend(load.id, tokens)
            record.tickets.reserve(ticket.id, number, 0)
            if result is None:
                record.tickets.settle_chunk(ticket.id, number, failure=failure)
            elif stages.open_ticket(ticket.id):
                record.sources.save_extraction(ticket.name, job.key, result)

    cap = order.options.max_tokens
    if stored is not None:
        extraction: Extraction[Any] = Extraction(run.encoding.load(stored))
    elif cap and (reason := _reserve_tokens(stages, about, cap, run.extractor.estimate(chunk).tokens)):
        settle(0, failure=reason)
        return stages.step(load.id)
    else:
        try:
            with _ALONE if run.extractor.concurrency == 1 else nullcontext():
                extraction = measured("extract")(job.run)()
        except ChunkFailed as error:
            tokens, reason = error.tokens, f"Chunk {number}: {error}"
            patiently(lambda: settle(tokens, failure=reason))
            return stages.step(load.id)
    # It has been paid for, so it is saved before anything else can go wrong.
    patiently(lambda: settle(extraction.tokens, run.encoding.dump(extraction.candidates)))
    if order.read.schema is None:
        return stages.broker.send(Triples(metadata=about, triples=triples_of(extraction.candidates), key=job.key))
    return stages.broker.send(rows_message(about, order.read.schema, extraction.candidates, job.key))


@lru_cache(maxsize=4)
def _run_of(new_run: NewRun, request: str, *state: object) -> Run[Any]:
    """Cached, so that an extractor is taught its examples once a load. A new `state` makes a new run."""
    order = Order.parse(request)
    return new_run(order.read, order.options, Report())


def _reserve_tokens(stages: Stages, about: Metadata, cap: int, needed: int) -> str | None:
    """Set tokens aside under the cap, which all workers share, or say why that cannot be."""
    record = stages.record
    with record.database.writing():
        opened = stages.open_ticket(about.ticket)
        chunk = record.tickets.undone_chunk(opened.ticket.id, about.chunk) if opened else None
        if not (opened and chunk):
            return "It is no longer wanted."
        ticket, load = opened
        if chunk.reserved:
            return None
        if load.capped:
            return load.capped
        promised = record.tickets.reserved(load.id)
        if load.tokens + promised + needed <= cap:
            record.tickets.reserve(ticket.id, chunk.number, needed)
            return None
        if promised:
            raise Unavailable("The rest of the token cap is set aside for chunks that are under way.")
        reason = capped(cap, load.tokens, needed)
        record.loads.cap(load.id, reason)
        return reason
