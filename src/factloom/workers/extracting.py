"""The `extract` stage: a chunk becomes candidate triples or rows."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from functools import lru_cache
from threading import RLock
from typing import Any

from factloom.bus.loads import Order, patiently
from factloom.bus.messages import Chunk, ExtractedRows, Metadata, Place, Triple, Triples
from factloom.bus.stages import NewRun, Stages
from factloom.documents import chunks
from factloom.documents.sentences import Sentence
from factloom.errors import ChunkFailed, Error, Unavailable
from factloom.extract.protocol import Extraction
from factloom.extract.rows.protocol import ExtractedRow
from factloom.facts.candidates import Candidate
from factloom.pipeline.extraction import capped, prepare
from factloom.pipeline.runner import Run
from factloom.results import Report
from factloom.stores.directory import Directory
from factloom.stores.record.encoding import dump, dump_candidates, load_candidates
from factloom.telemetry import measured

# An extractor prepares one job at a time, and some can run only one at a time.
_ALONE = RLock()
_FIELDS = ("subject", "predicate", "object", "subject_type", "object_type", "quote", "confidence", "doubt")


def extract(stages: Stages, message: Chunk, sent: str) -> None:
    record, about, number = stages.record, message.metadata, message.metadata.chunk or 0
    with record.database.reading():
        found = stages.open_ticket(about.ticket)
        is_wanted = found and record.tickets.undone_chunk(found[0].id, number)
        directory, tables = Directory(record), record.tables.token()
    if not (found and is_wanted):
        return stages.step(about.load)
    (ticket, load), chunk = found, chunk_of(message)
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
    elif cap and (reason := _refusal(stages, about, cap, run.extractor.estimate(chunk).tokens)):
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
        return stages.broker.send(Triples(metadata=about, triples=_triples(extraction.candidates), key=job.key))
    return stages.broker.send(_rows(about, order.read.schema, extraction.candidates, job.key))


@lru_cache(maxsize=4)
def _run_of(new_run: NewRun, request: str, *state: object) -> Run[Any]:
    """An extractor is taught its examples once for a load, not for each chunk."""
    order = Order.parse(request)
    return new_run(order.read, order.options, Report())


def chunk_of(message: Chunk) -> chunks.Chunk:
    sentences = tuple(Sentence(**sentence.model_dump()) for sentence in message.sentences)
    return chunks.Chunk(message.start, message.chunk, sentences, message.heading, message.header)


def candidates_of(message: Triples) -> list[Candidate]:
    tagged = [t.model_dump() | ({"object": [t.datatype, t.object]} if t.datatype else {}) for t in message.triples]
    try:
        return load_candidates(dump([[triple[name] for name in _FIELDS] for triple in tagged]))
    except (ValueError, TypeError, ArithmeticError):
        raise Error("An object is not of its datatype. Write dates and times as ISO 8601 does.") from None


def rows_of(message: ExtractedRows) -> list[ExtractedRow]:
    whole = Place(confidence=message.confidence, start=0, end=len(message.source_span))
    if message.places and len(message.places) != len(message.values):
        raise Error("Give as many places as there are rows, or none.")
    return [
        ExtractedRow(
            {
                name: cell if isinstance(cell, str) else json.dumps(cell)
                for name, cell in row.items()
                if cell is not None
            },
            **place.model_dump(),
        )
        for row, place in zip(message.values, message.places or [whole] * len(message.values), strict=True)
    ]


def _triples(candidates: Sequence[Candidate]) -> list[Triple]:
    triples = [dict(zip(_FIELDS, fields, strict=False)) for fields in json.loads(dump_candidates(candidates))]
    for triple in triples:
        if isinstance(triple["object"], list):
            triple["datatype"], triple["object"] = triple["object"]
    return [Triple(**triple) for triple in triples]


def _rows(about: Metadata, schema: str, rows: Sequence[ExtractedRow], key: str) -> ExtractedRows:
    return ExtractedRows(
        metadata=about,
        schema_name=schema,
        values=[dict(row.values) for row in rows],
        confidence=min((row.confidence for row in rows), default=1),
        places=[Place(confidence=row.confidence, start=row.start, end=row.end) for row in rows],
        key=key,
    )


def _refusal(stages: Stages, about: Metadata, cap: int, needed: int) -> str | None:
    """Set tokens aside under the cap, which all workers share, or say why that cannot be."""
    record = stages.record
    with record.database.writing():
        found = stages.open_ticket(about.ticket)
        chunk = record.tickets.undone_chunk(found[0].id, about.chunk) if found else None
        if not (found and chunk):
            return "It is no longer wanted."
        ticket, load = found
        if chunk.reserved or load.capped:
            return None if chunk.reserved else load.capped
        promised = record.tickets.reserved(load.id)
        if load.tokens + promised + needed <= cap:
            record.tickets.reserve(ticket.id, chunk.number, needed)
            return None
        if promised:
            raise Unavailable("The rest of the token cap is set aside for chunks that are under way.")
        record.loads.cap(load.id, reason := capped(cap, load.tokens, needed))
        return reason
