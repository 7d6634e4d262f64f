"""The services `triples` and `sparql`."""

import re
from collections.abc import Iterable
from itertools import islice

from pydantic import PositiveInt
from pyoxigraph import QueryBoolean, QueryResultsFormat, QuerySolutions, RdfFormat, parse, parse_query_results

from factloom.errors import Error
from factloom.knowledge_base import KnowledgeBase
from factloom.server.trustgraph.terms import Term, written
from factloom.server.trustgraph.wire import InCollection, Reply
from factloom.server.trustgraph.workspace import Workspace
from factloom.stores.graph.statements import PROVENANCE

SOURCE_GRAPH = "urn:graph:source"

_ROWS, _TRIPLES = "application/sparql-results+json", "application/n-triples"
_CONSTRUCT = re.compile(r"(?i)\bCONSTRUCT\s*+(?:\{|WHERE\b|FROM\b)")


class Pattern(InCollection):
    s: Term | None = None
    p: Term | None = None
    o: Term | None = None
    g: str | None = None
    limit: PositiveInt = 10_000


class Query(InCollection):
    query: str
    limit: PositiveInt = 10_000


def triples(workspace: Workspace, asked: Pattern) -> Reply:
    kb = workspace.open(asked.collection)
    s, p = (term and term.iri() for term in (asked.s, asked.p))
    o = asked.o and (asked.o.node() if asked.o.t in "lt" else asked.o.iri())
    # Clients cannot always say a literal's type or language, so one with neither matches by its text.
    test = ""
    if asked.o and asked.o.t == "l" and not (asked.o.dt or asked.o.ln):
        o, test = None, f"FILTER(isLiteral(?o) && STR(?o) = {o})"
    pattern = f"{s or '?s'} {p or '?p'} {o or '?o'} {test}"
    found: list[Reply] = []
    # The other named graphs only repeat what was loaded, source by source.
    for graph in ("", SOURCE_GRAPH) if asked.g is None else (asked.g,):
        if room := min(asked.limit, kb.settings.query_rows + 1) - len(found):
            for row in solutions(kb, f"SELECT ?s ?p ?o {{ {_in_graph(graph, pattern)} }} LIMIT {room}"):
                found.append(_triple((s or row[0], p or row[1], o or row[2])) | ({"g": graph} if graph else {}))
    return {"response": found}


def sparql(workspace: Workspace, asked: Query) -> Reply:
    kb = workspace.open(asked.collection)
    result = kb.sparql_text(asked.query, (_ROWS, _TRIPLES))
    _refuse_cut(kb, result.truncated and asked.limit > kb.settings.query_rows)
    if result.media_type == _TRIPLES:
        found = [_triple(quad.triple) for quad in islice(parse(result.text, RdfFormat.N_TRIPLES), asked.limit)]
        return {"query-type": "construct" if _CONSTRUCT.search(asked.query) else "describe", "triples": found}
    rows = parse_query_results(result.text, QueryResultsFormat.JSON)
    if isinstance(rows, QueryBoolean):
        return {"query-type": "ask", "ask-result": bool(rows)}
    return {
        "query-type": "select",
        "variables": [variable.value for variable in rows.variables],
        "bindings": [{"values": list(map(written, row))} for row in islice(rows, asked.limit)],
    }


def solutions(kb: KnowledgeBase, select: str) -> QuerySolutions:
    result = kb.sparql_text(select, (_ROWS,))
    _refuse_cut(kb, result.truncated)
    rows = parse_query_results(result.text, QueryResultsFormat.JSON)
    assert isinstance(rows, QuerySolutions)
    return rows


def _in_graph(graph: str, pattern: str) -> str:
    """To clients, "" is the default graph, and SOURCE_GRAPH that of provenance."""
    if not graph:
        return pattern
    name = PROVENANCE if graph == SOURCE_GRAPH else Term(t="i", i=graph).iri()
    return f"GRAPH {name} {{ {pattern} }}"


def _refuse_cut(kb: KnowledgeBase, is_cut: bool) -> None:
    """A reply has no way to say that it is incomplete."""
    if is_cut:
        raise Error(f"There are over {kb.settings.query_rows:,} results. Lower the limit, or raise query_rows.")


def _triple(terms: Iterable[object]) -> Reply:
    return dict(zip("spo", map(written, terms), strict=True))
