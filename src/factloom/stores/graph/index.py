"""Builds the Oxigraph store that SPARQL runs on, and works out how any store of quads has to change."""

from collections.abc import Collection, Iterator
from itertools import product
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode, Quad, Store

from factloom.namespaces import PROV, RDF
from factloom.stores.graph.sorted_quads import SortedQuads
from factloom.stores.graph.statements import PROVENANCE, Statements, iri, resource
from factloom.stores.record.record import Record

Quads = Store | SortedQuads


def build_graph(record: Record, folder: Path, earlier: tuple[Path, set[str]] | None) -> None:
    if earlier is None:
        store = Store(folder)
        store.bulk_extend(Statements(record).of(record.claims.all()))
        store.extend(Statements(record).of_tables())
    else:
        # The copy is made of hard links, so it costs next to nothing.
        Store.read_only(str(earlier[0])).backup(folder)
        store = Store(folder)
        stale, new = changes(store, record, earlier[1])
        for quad in stale:
            store.remove(quad)
        store.extend(new)
        for graph in {quad.graph_name for quad in stale}:
            if isinstance(graph, NamedNode) and not any(store.quads_for_pattern(None, None, None, graph)):
                store.remove_graph(graph)
    store.flush()


def changes(store: Quads, record: Record, nodes: set[str]) -> tuple[set[Quad], set[Quad]]:
    """The quads to remove, and those to add after that, now that these nodes have changed."""
    claims = {claim for node in nodes for claim in record.claims.about(node)}
    wanted = set(Statements(record).of(sorted(claims, key=lambda claim: claim.source)))
    subjects = list(map(resource, nodes))
    statements = [quad.subject for quad in _matching(store, None, iri(RDF + "subject"), subjects, PROVENANCE)]
    present = set(_matching(store, subjects + statements, None, None, None))
    stale = present - wanted
    # A source or an extractor is described only while a statement comes from it.
    for origin in _origins(stale) - _origins(wanted):
        uses = (
            store.quads_for_pattern(None, None, origin, PROVENANCE),
            store.quads_for_pattern(None, None, None, origin),
        )
        if all(quad in stale for quads in uses for quad in quads):
            stale.update(store.quads_for_pattern(origin, None, None, PROVENANCE))
    of_tables = set(Statements(record).of_tables())
    present.update(_matching(store, {quad.subject for quad in of_tables}, None, None, PROVENANCE))
    return stale - of_tables - wanted, (wanted | of_tables) - present


def _matching(
    store: Quads,
    subjects: Collection[Any] | None,
    predicate: NamedNode | None,
    objects: Collection[Any] | None,
    graph: NamedNode | None,
) -> Iterator[Quad]:
    predicates = None if predicate is None else [predicate]
    if isinstance(store, SortedQuads):
        return store.matching(subjects, predicates, objects, graph)
    patterns = product(*([None] if terms is None else terms for terms in (subjects, predicates, objects)))
    return (quad for s, p, o in patterns for quad in store.quads_for_pattern(s, p, o, graph))


def _origins(quads: set[Quad]) -> set[NamedNode]:
    named = {quad.object for quad in quads if quad.predicate.value.startswith(PROV + "was")}
    graphs = {quad.graph_name for quad in quads}
    return {origin for origin in named | graphs if isinstance(origin, NamedNode) and origin != PROVENANCE}
