"""The graph as an RDF file, written from the record."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import chain, islice
from typing import BinaryIO

from pyoxigraph import Quad

from factloom.namespaces import PREFIXES
from factloom.ontology.files.rdf import RDF_FORMATS, format_key, serialize
from factloom.stores.graph.statements import UNCHECKED, Statements
from factloom.stores.record.record import Record

_SORTED_AT_ONCE = 100_000


def prefixes(record: Record) -> dict[str, str]:
    return {**record.ontology().prefixes, **PREFIXES}


def export_graph(record: Record, output: BinaryIO, format: str, provenance: bool, ontology: bool) -> None:
    statements = Statements(record, provenance, ontology)
    quads: Iterable[Quad] = chain(statements.of(record.claims.all()), statements.of_tables())
    chosen = RDF_FORMATS.get(format_key(format))
    if chosen and not chosen.supports_datasets:
        # With no named graph to mark them, unchecked facts would pass for checked ones.
        quads = (Quad(quad.subject, quad.predicate, quad.object) for quad in quads if quad.graph_name != UNCHECKED)
    serialize(_grouped(_distinct(quads)), format, prefixes(record), output)


def _distinct(quads: Iterable[Quad]) -> Iterator[Quad]:
    seen: set[bytes] = set()
    for quad in quads:
        digest = blake2b(str(quad).encode(), digest_size=12).digest()
        if digest not in seen:
            seen.add(digest)
            yield quad


def _grouped(quads: Iterator[Quad]) -> Iterator[Quad]:
    """A file reads better with each subject's statements together. Sorting in batches bounds the memory."""
    while batch := list(islice(quads, _SORTED_AT_ONCE)):
        yield from sorted(batch, key=lambda quad: (str(quad.graph_name), str(quad)))
