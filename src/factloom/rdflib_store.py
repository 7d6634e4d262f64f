"""A knowledge base as a read-only rdflib store. It uses only SPARQL, so it also works through a server."""

from collections.abc import Generator, Iterator, Mapping
from typing import Any, NoReturn

import pyoxigraph as ox

from factloom.errors import Error, needing
from factloom.knowledge_base import KnowledgeBase
from factloom.namespaces import XSD

with needing("rdflib", "KnowledgeBaseStore"):
    from rdflib import BNode, Graph, Literal, URIRef, Variable
    from rdflib.graph import DATASET_DEFAULT_GRAPH_ID
    from rdflib.plugins.stores.memory import SimpleMemory
    from rdflib.query import Result

_ROWS, _TRIPLES = "application/sparql-results+json", "application/n-triples"
_PLACES = ("?s", "?p", "?o")


class KnowledgeBaseStore(SimpleMemory):
    """Only the prefixes that are bound to it are kept in memory."""

    context_aware = graph_aware = True

    def __init__(self, knowledge_base: KnowledgeBase) -> None:
        super().__init__()
        self._knowledge_base = knowledge_base

    def triples(self, triple_pattern: Any, context: Graph | None = None) -> Iterator[tuple[Any, Iterator[Graph]]]:
        if (where := _where(triple_pattern)) is None:
            return
        for row in self._run(f"SELECT ?s ?p ?o {{ {where} }}", _name(context)).bindings:
            triple = tuple(row.get(Variable(name), term) for name, term in zip("spo", triple_pattern, strict=True))
            pairs = zip(triple, triple_pattern, strict=True)
            if all(found == wanted for found, wanted in pairs if isinstance(wanted, BNode)):
                yield triple, iter([context if context is not None else Graph(self, DATASET_DEFAULT_GRAPH_ID)])

    def __len__(self, context: Graph | None = None) -> int:
        [row] = self._run("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", _name(context)).bindings
        return int(row[Variable("n")])

    def contexts(self, triple: Any = None) -> Generator[Graph, None, None]:
        if (where := _where(triple) if triple else "") is not None:
            for row in self._run(f"SELECT DISTINCT ?g {{ GRAPH ?g {{ {where} }} }}", None).bindings:
                yield Graph(self, str(row[Variable("g")]), bind_namespaces="none")

    def query(self, query: Any, initNs: Mapping[str, Any], initBindings: Any, queryGraph: Any, **_: Any) -> Result:
        if initBindings or not isinstance(query, str):
            # rdflib then runs it itself, pattern by pattern.
            raise NotImplementedError
        prologue = "".join(f"PREFIX {prefix}: {ox.NamedNode(str(iri))} " for prefix, iri in initNs.items())
        return self._run(prologue + query, _name(queryGraph))

    def add_graph(self, graph: Graph) -> None:
        """rdflib calls this for each graph that it looks at."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise Error("This store is read-only. Change the graph with the knowledge base's add, remove or review.")

    add = addN = remove = remove_graph = update = _refuse

    def _run(self, query: str, graph: str | None) -> Result:
        written = self._knowledge_base.sparql_text(query, (_ROWS, _TRIPLES), [graph] if graph else [])
        if written.truncated:
            raise Error("The result has more rows than query_rows allows. Ask for fewer, or raise query_rows.")
        if written.media_type == _TRIPLES:
            result = Result("CONSTRUCT")
            result.graph = Graph()
            result.graph += (tuple(map(_term, quad.triple)) for quad in ox.parse(written.text, ox.RdfFormat.N_TRIPLES))
            return result
        found = ox.parse_query_results(written.text, ox.QueryResultsFormat.JSON)
        if isinstance(found, ox.QueryBoolean):
            result = Result("ASK")
            result.askAnswer = bool(found)
            return result
        result = Result("SELECT")
        result.vars = names = [Variable(variable.value) for variable in found.variables]
        rows = (zip(names, row, strict=True) for row in found)
        result.bindings = [{name: _term(term) for name, term in row if term is not None} for row in rows]
        return result


def _name(graph: object) -> str | None:
    """A graph that was given no IRI is the default one."""
    name = graph.identifier if isinstance(graph, Graph) else graph
    return str(name) if isinstance(name, URIRef) and name != DATASET_DEFAULT_GRAPH_ID else None


def _where(pattern: Any) -> str | None:
    """A triple pattern in SPARQL, or None if nothing can match it.

    SPARQL cannot name a blank node, so any is matched here, and the caller picks the right one out.
    """
    if isinstance(pattern[0], Literal) or isinstance(pattern[1], Literal | BNode):
        return None
    places = list(zip(_PLACES, pattern, strict=True))
    try:
        terms = [place if term is None or isinstance(term, BNode) else _spelt(term) for place, term in places]
    except ValueError:
        return None
    return " ".join(terms + [f"FILTER isBlank({place})" for place, term in places if isinstance(term, BNode)])


def _spelt(term: URIRef | Literal) -> str:
    if not isinstance(term, Literal):
        return str(ox.NamedNode(str(term)))
    datatype = None if term.datatype is None else ox.NamedNode(str(term.datatype))
    return str(ox.Literal(str(term), datatype=datatype, language=term.language))


def _term(term: Any) -> Any:
    if not isinstance(term, ox.Literal):
        return BNode(term.value) if isinstance(term, ox.BlankNode) else URIRef(term.value)
    is_text = term.language or term.datatype.value == XSD + "string"
    return Literal(term.value, term.language, None if is_text else term.datatype.value)
