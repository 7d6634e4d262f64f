"""The graph as an RDF file, written from the record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import chain, groupby
from typing import BinaryIO

from factloom.namespaces import PREFIXES
from factloom.ontology.files.rdf import RDF_FORMATS, format_key, serialize
from factloom.stores.graph.closure import batched
from factloom.stores.graph.ntriples import Batch, quads_of
from factloom.stores.graph.statements import UNCHECKED, Statements
from factloom.stores.record.record import Record

_SORTED_AT_ONCE = 100_000


def prefixes(record: Record) -> dict[str, str]:
    return {**record.ontology().prefixes, **PREFIXES}


def export_graph(record: Record, output: BinaryIO, format: str, provenance: bool, ontology: bool) -> None:
    batches = Statements(record, provenance).all(ontology)
    chosen = RDF_FORMATS.get(format_key(format))
    if chosen and not chosen.supports_datasets:
        # With no named graph to mark them, unchecked facts would pass for checked ones.
        batches = (Batch("", triples) for graph, triples in batches if graph != str(UNCHECKED))
    serialize(quads_of(_tidied(batches)), format, prefixes(record), output)


def _tidied(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Each triple once in its graph, and with the others of its subject. Sorting in batches bounds the memory."""
    digests: dict[str, set[bytes]] = defaultdict(set)
    for graph, run in groupby(batches, lambda batch: batch.graph):
        for triples in batched(chain.from_iterable(batch.triples for batch in run), _SORTED_AT_ONCE):
            by_digest = {blake2b(triple.encode(), digest_size=12).digest(): triple for triple in triples}
            yield Batch(graph, sorted([triple for digest, triple in by_digest.items() if digest not in digests[graph]]))
            digests[graph].update(by_digest)
