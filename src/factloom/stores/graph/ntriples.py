"""Statements as N-Triples, and back. To write text and parse it is the quickest way to make Oxigraph's quads."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from json.encoder import encode_basestring
from sys import intern
from typing import NamedTuple

from pyoxigraph import Quad, RdfFormat, parse

from factloom.facts.claims import Edge
from factloom.values.datatypes import STRING

# JSON's strings are also those of N-Triples.
quoted = encode_basestring


class Batch(NamedTuple):
    """Some triples of one graph, as they are written, without the closing dot. The default graph's name is empty."""

    graph: str
    triples: list[str]


def quads_of(batches: Iterable[Batch]) -> Iterator[Quad]:
    texts = (f" {graph} .\n".join([*triples, ""]) for graph, triples in batches)
    return chain.from_iterable(parse(text, RdfFormat.N_QUADS, lenient=True) for text in texts)


def write_triple(edge: Edge) -> str:
    subject, predicate, object, datatype = edge
    return f"{write_term(subject)} <{predicate}> {write_term(object, datatype)}"


def write_term(text: str, datatype: str = "") -> str:
    if not datatype:
        return text if text[:2] == "_:" else f"<{text}>"
    return quoted(text) + suffix_of(datatype)


@lru_cache(maxsize=1024)
def suffix_of(datatype: str) -> str:
    """What follows the closing quote of a literal."""
    if datatype == STRING:
        return ""
    return datatype if datatype.startswith("@") else f"^^<{datatype}>"


def read_triple(triple: str) -> Edge:
    """Of one as Oxigraph writes it. Most IRIs come many times, and are kept once."""
    subject, predicate, object = triple.split(" ", 2)
    subject, predicate = intern(subject.strip("<>")), intern(predicate[1:-1])
    if object[0] != '"':
        return Edge(subject, predicate, intern(object.strip("<>")))
    text, _, suffix = object[1:].rpartition('"')
    if "\\" in text:
        text = json.loads(f'"{text}"')
    return Edge(subject, predicate, text, _datatype(suffix))


@lru_cache(maxsize=1024)
def _datatype(suffix: str) -> str:
    if suffix.startswith("@"):
        return suffix.partition("--")[0]  # A direction, as in @ar--rtl, is not kept.
    return suffix.removeprefix("^^").strip("<>") or STRING
