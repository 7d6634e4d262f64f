"""The graph as an RDF file, written from the record."""

from collections.abc import Callable, Iterator
from hashlib import blake2b
from itertools import chain, islice
from typing import BinaryIO, TypeVar

from pyoxigraph import Quad, Triple

from factloom.namespaces import PREFIXES
from factloom.ontology.files.rdf import RDF_FORMATS, format_key, serialize
from factloom.stores.graph.statements import UNCHECKED, Statements
from factloom.stores.record.record import Record

T = TypeVar("T", Triple, Quad)
_SORTED_AT_ONCE = 100_000


def prefixes(record: Record) -> dict[str, str]:
    return {**record.ontology().prefixes, **PREFIXES}


def export_graph(record: Record, output: BinaryIO, format: str, provenance: bool, ontology: bool) -> None:
    statements = Statements(record, provenance, ontology)
    quads = chain(statements.of(record.claims.all()), statements.of_tables())
    chosen = RDF_FORMATS.get(format_key(format))
    if chosen and not chosen.supports_datasets:
        # With no named graph to mark them, unchecked facts would pass for checked ones.
        tidy = _tidied((quad.triple for quad in quads if quad.graph_name != UNCHECKED), str)
    else:
        tidy = _tidied(quads, lambda quad: f"{quad.graph_name} {quad}")
    serialize(tidy, format, prefixes(record), output)


def _tidied(statements: Iterator[T], spelling: Callable[[T], str]) -> Iterator[Triple | Quad]:
    """Each once, and with the others of its subject. Sorting in batches bounds the memory."""
    seen: set[bytes] = set()
    while batch := {spelling(statement): statement for statement in islice(statements, _SORTED_AT_ONCE)}:
        for text in sorted(batch):
            if (digest := blake2b(text.encode(), digest_size=12).digest()) not in seen:
                seen.add(digest)
                yield batch[text]
