"""Builds the Oxigraph store that SPARQL runs on, and works out how any store of quads has to change."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode, Quad, Store

from factloom.facts.claims import Status
from factloom.namespaces import PROV, RDF
from factloom.stores.graph.folders import save_changed, save_graph
from factloom.stores.graph.ntriples import quads_of
from factloom.stores.graph.sorted_quads import SortedQuads
from factloom.stores.graph.statements import PROVENANCE, Statements, iri, resource
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.record import Record
from factloom.stores.snapshots import Snapshots

Quads = Store | SortedQuads


def graph_snapshots(record: Record, home: Path, provenance: bool) -> Snapshots:
    """Provenance takes many times longer to store than the facts do, so a graph with it is a separate index."""
    return Snapshots(record, home, "graph" if provenance else "default-graph", partial(_build, provenance))


def _build(provenance: bool, record: Record, folder: Path, earlier: tuple[Path, set[str]] | None) -> None:
    if earlier is None:
        save_graph(quads_of(Statements(record, provenance).all()), folder)
    else:
        snapshot, nodes = earlier
        save_changed(snapshot, lambda store: _patch(store, *changes(store, record, nodes, provenance)), folder)


def _patch(store: Store, stale: set[Quad], new: set[Quad]) -> None:
    for quad in stale:
        store.remove(quad)
    store.extend(new)
    for graph in {quad.graph_name for quad in stale}:
        if isinstance(graph, NamedNode) and not any(store.quads_for_pattern(None, None, None, graph)):
            store.remove_graph(graph)


def changes(store: Quads, record: Record, nodes: set[str], provenance: bool = True) -> tuple[set[Quad], set[Quad]]:
    """The quads to remove, and those to add after that, now that these nodes have changed."""
    statements = Statements(record, provenance)
    wanted = set(quads_of(statements.of(_describing(record, nodes))))
    subjects = list(map(resource, nodes))
    reified = [quad.subject for quad in _matching(store, None, iri(RDF + "subject"), subjects, PROVENANCE)]
    present = set(_matching(store, subjects + reified, None, None, None))
    stale = present - wanted
    # A source or an extractor is described only while a statement comes from it.
    for origin in _origins(stale) - _origins(wanted):
        uses = (
            store.quads_for_pattern(None, None, origin, PROVENANCE),
            store.quads_for_pattern(None, None, None, origin),
        )
        if all(quad in stale for quads in uses for quad in quads):
            stale.update(store.quads_for_pattern(origin, None, None, PROVENANCE))
    of_tables = set(quads_of(statements.of_tables()))
    present.update(_matching(store, {quad.subject for quad in of_tables}, None, None, PROVENANCE))
    return stale - of_tables - wanted, (wanted | of_tables) - present


def _describing(record: Record, nodes: set[str]) -> set[StoredClaim]:
    """The claims that give the quads which have these subjects. Of the many that may point at a hub, few do."""
    ontology, claims = record.ontology(), record.claims
    inverted = [iri for iri in ontology.properties if any(back for _, back in ontology.implied((iri, False)))]
    statuses: list[Status] = ["accepted", "unchecked"] if record.sources.any_of_kind("unchecked") else ["accepted"]
    found = set(claims.from_or_to(nodes, inverted))
    for node in filter(record.mentions.of_entity, nodes):
        found.update(claim for status in statuses for claim in claims.one_extracted_to(node, status))
    return found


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
