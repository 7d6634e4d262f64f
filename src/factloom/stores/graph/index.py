"""Builds the Oxigraph store that SPARQL runs on."""

from pathlib import Path

from pyoxigraph import NamedNode, Quad, Store

from factloom.namespaces import PROV, RDF
from factloom.stores.graph.statements import PROVENANCE, Statements, iri, resource
from factloom.stores.record.record import Record


def build_graph(record: Record, folder: Path, earlier: tuple[Path, set[str]] | None) -> None:
    if earlier is None:
        store = Store(folder)
        store.bulk_extend(Statements(record).of(record.claims.all()))
    else:
        # The copy is made of hard links, so it costs next to nothing.
        Store.read_only(str(earlier[0])).backup(folder)
        store = Store(folder)
        _patch(store, record, earlier[1])
    store.extend([quad for quad in Statements(record).of_tables() if quad not in store])
    store.flush()


def _patch(store: Store, record: Record, nodes: set[str]) -> None:
    claims = {claim for node in nodes for claim in record.claims.about(node)}
    wanted = set(Statements(record).of(sorted(claims, key=lambda claim: claim.source)))
    present = {quad for node in nodes for quad in _about(store, node)}
    stale = present - wanted
    for quad in stale:
        store.remove(quad)
    store.extend(wanted - present)
    # A source or an extractor is described only while a statement comes from it.
    origins = {quad.object for quad in stale if quad.predicate.value.startswith(PROV + "was")}
    for origin in origins | {quad.graph_name for quad in stale}:
        if isinstance(origin, NamedNode) and origin != PROVENANCE:
            _drop_if_unused(store, origin)


def _about(store: Store, name: str) -> list[Quad]:
    """The quads with this subject, and the provenance of those."""
    node = resource(name)
    quads = list(store.quads_for_pattern(node, None, None))
    for statement in store.quads_for_pattern(None, iri(RDF + "subject"), node, PROVENANCE):
        quads += store.quads_for_pattern(statement.subject, None, None, PROVENANCE)
    return quads


def _drop_if_unused(store: Store, origin: NamedNode) -> None:
    uses = store.quads_for_pattern(None, None, origin, PROVENANCE), store.quads_for_pattern(None, None, None, origin)
    if not any(next(quads, None) for quads in uses):
        store.remove_graph(origin)
        for quad in list(store.quads_for_pattern(origin, None, None, PROVENANCE)):
            store.remove(quad)
