"""The JSON in which the record keeps candidates and mentions. It is part of the storage format."""

import json
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from factloom.facts.candidates import Candidate
from factloom.facts.claims import Edge, Mention, Proposal

_TAGGED: dict[type, tuple[str, Callable[[str], object]]] = {
    datetime: ("datetime", datetime.fromisoformat),
    date: ("date", date.fromisoformat),
    time: ("time", time.fromisoformat),
    Decimal: ("decimal", Decimal),
}
_PARSERS = dict(_TAGGED.values())


def _tag(value: object) -> list[str]:
    return next([tag, str(value)] for kind, (tag, _) in _TAGGED.items() if isinstance(value, kind))


dump = json.JSONEncoder(separators=(",", ":"), default=_tag, check_circular=False).encode
# The SQL for "is one of these", whose parameter is a dumped list.
AMONG = "IN (SELECT value FROM json_each(?))"


def number_for(text: str) -> int:
    """A 64-bit key for a text."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def fact_id(edge: Edge) -> str:
    return blake2b("\0".join(edge).encode(), digest_size=6).hexdigest()


def dump_candidates(candidates: Iterable[Candidate]) -> str:
    return dump([_fields(candidate) for candidate in candidates])


def load_candidates(text: str) -> list[Candidate]:
    return [_candidate(fields) for fields in json.loads(text)]


def dump_proposal(proposal: Proposal) -> str:
    return dump((_fields(proposal.candidate), proposal.window))


def load_proposal(text: str) -> Proposal:
    fields, window = json.loads(text)
    return Proposal(_candidate(fields), window and (window[0], window[1]))


@lru_cache(maxsize=65536)
def mention_id(mention: Mention) -> int:
    return number_for(dump(mention))


def load_mention(text: str) -> Mention:
    name, types, assumed, identity, iri = json.loads(text)
    return Mention(name, tuple(types), assumed, tuple(map(tuple, identity)), iri)


def _fields(c: Candidate) -> tuple[object, ...]:
    fields = (c.subject, c.predicate, c.object, c.subject_type, c.object_type, c.quote, c.confidence)
    return (*fields, c.doubt) if c.doubt else fields


def _candidate(fields: list[Any]) -> Candidate:
    if isinstance(fields[2], list):
        tag, text = fields[2]
        fields[2] = _PARSERS[tag](text)
    return Candidate(*fields)
