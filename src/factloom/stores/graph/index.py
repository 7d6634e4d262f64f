"""Builds the Oxigraph store that SPARQL runs on, and works out how any store of quads has to change."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from pyoxigraph import BlankNode, NamedNode, Quad, Store

from factloom.namespaces import PROV, RDF
from factloom.stores.graph.statements import PROVENANCE, Graph, Statements, Term, iri, resource
from factloom.stores.record.record import Record


class Quads(Protocol):
    def quads_for_pattern(
        self,
        subject: NamedNode | BlankNode | None,
        predicate: NamedNode | None,
        object: Term | None,
        graph_name: Graph | None = None,
    ) -> Iterator[Quad]: ...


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
    present = {quad for node in sorted(nodes) for quad in _about(store, node)}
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
    sources = {quad.subject for quad in of_tables if isinstance(quad.subject, NamedNode)}
    present.update(quad for source in sources for quad in store.quads_for_pattern(source, None, None, PROVENANCE))
    return stale - of_tables - wanted, (wanted | of_tables) - present


def _about(store: Quads, name: str) -> list[Quad]:
    """The quads with this subject, and the provenance of those."""
    node = resource(name)
    quads = list(store.quads_for_pattern(node, None, None))
    for statement in store.quads_for_pattern(None, iri(RDF + "subject"), node, PROVENANCE):
        assert isinstance(statement.subject, NamedNode)
        quads += store.quads_for_pattern(statement.subject, None, None, PROVENANCE)
    return quads


def _origins(quads: set[Quad]) -> set[NamedNode]:
    named = {quad.object for quad in quads if quad.predicate.value.startswith(PROV + "was")}
    graphs = {quad.graph_name for quad in quads}
    return {origin for origin in named | graphs if isinstance(origin, NamedNode) and origin != PROVENANCE}
