"""Chunks, candidates and rows, to and from the messages that carry them."""

import json
from collections.abc import Mapping, Sequence

from factloom.bus.messages import Chunk, ExtractedRows, Metadata, Place, Triple, Triples
from factloom.documents import chunks
from factloom.documents.sentences import Sentence
from factloom.errors import Error
from factloom.extract.rows.protocol import ExtractedRow
from factloom.facts.candidates import Candidate
from factloom.stores.record.encoding import dump, dump_candidates, load_candidates

# In the order in which the record stores a candidate's.
_FIELDS = ("subject", "predicate", "object", "subject_type", "object_type", "quote", "confidence", "doubt")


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
    places = message.places or [whole] * len(message.values)
    return [
        ExtractedRow(_as_text(row), **place.model_dump()) for row, place in zip(message.values, places, strict=True)
    ]


def _as_text(row: Mapping[str, str | bool | None]) -> dict[str, str]:
    return {name: cell if isinstance(cell, str) else json.dumps(cell) for name, cell in row.items() if cell is not None}


def triples_of(candidates: Sequence[Candidate]) -> list[Triple]:
    triples = [dict(zip(_FIELDS, fields, strict=False)) for fields in json.loads(dump_candidates(candidates))]
    for triple in triples:
        if isinstance(triple["object"], list):
            triple["datatype"], triple["object"] = triple["object"]
    return [Triple(**triple) for triple in triples]


def rows_message(about: Metadata, schema: str, rows: Sequence[ExtractedRow], key: str) -> ExtractedRows:
    return ExtractedRows(
        metadata=about,
        schema_name=schema,
        values=[dict(row.values) for row in rows],
        confidence=min((row.confidence for row in rows), default=1),
        places=[Place(confidence=row.confidence, start=row.start, end=row.end) for row in rows],
        key=key,
    )
