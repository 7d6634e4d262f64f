"""A query's result in the formats of the SPARQL standards."""

from collections.abc import Sequence
from itertools import islice

from pyoxigraph import (
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    parse_query_results,
    serialize,
)

from factloom.errors import NotAcceptable

_OF_ROWS = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    "text/csv": QueryResultsFormat.CSV,
    "text/tab-separated-values": QueryResultsFormat.TSV,
    "application/json": QueryResultsFormat.JSON,
    "application/xml": QueryResultsFormat.XML,
}
_OF_TRIPLES = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/ld+json": RdfFormat.JSON_LD,
}


def written(
    result: QueryBoolean | QuerySolutions | QueryTriples, wanted: Sequence[str], limit: int
) -> tuple[str, str, bool]:
    """The media type, the text, and whether it was cut off at `limit`."""
    media_type = _choose(wanted, list(_OF_TRIPLES if isinstance(result, QueryTriples) else _OF_ROWS))
    if isinstance(result, QueryTriples):
        data = serialize(list(islice(result, limit)), format=_OF_TRIPLES[media_type])
    else:
        kept = result if isinstance(result, QueryBoolean) else _first(result, limit)
        data = kept.serialize(format=_OF_ROWS[media_type])
    truncated = not isinstance(result, QueryBoolean) and next(result, None) is not None
    return media_type, (data or b"").decode(), truncated


def _choose(wanted: Sequence[str], offered: Sequence[str]) -> str:
    for pattern in wanted:
        for media_type in offered:
            if pattern in (media_type, "*/*", f"{media_type.partition('/')[0]}/*"):
                return media_type
    raise NotAcceptable(f"The result of this query can be had as: {', '.join(offered)}. Ask for one of those.")


def _first(solutions: QuerySolutions, limit: int) -> QuerySolutions | QueryBoolean:
    """Oxigraph writes only whole results, so these are made into one, by way of TSV."""
    rows = [solutions.variables, *islice(solutions, limit)]
    lines = ("\t".join("" if term is None else str(term) for term in row) + "\n" for row in rows)
    return parse_query_results("".join(lines), QueryResultsFormat.TSV)
