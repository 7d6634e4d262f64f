"""The standard endpoints: the SPARQL 1.1 Protocol, and GraphQL over HTTP."""

from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from factloom.errors import Denied, Error
from factloom.server.calls import validated
from factloom.server.service import Service
from factloom.server.web import caller_of, collection_of, parsed, reply

FORM, SPARQL = "application/x-www-form-urlencoded", "application/sparql-query"


@dataclass(frozen=True)
class GraphqlRequest:
    query: str
    variables: dict[str, Any] | None = None
    operationName: str | None = None


GRAPHQL = TypeAdapter(GraphqlRequest)


def routes(service: Service) -> list[Route]:
    return [
        Route("/sparql", partial(_sparql, service), methods=["GET", "POST"]),
        Route("/graphql", partial(_graphql, service), methods=["GET", "POST"]),
    ]


async def _sparql(service: Service, request: Request) -> Response:
    caller, collection = await caller_of(service, request), collection_of(request)
    with service.audited(caller, "sparql", collection):
        given = [*request.query_params.multi_items(), *await _posted(request)]
        queries, default_graphs, named_graphs = (
            [value for key, value in given if key == name] for name in ("query", "default-graph-uri", "named-graph-uri")
        )
        if len(queries) != 1:
            raise Error("Give one query, in the parameter query. SPARQL is read-only here.")
        wanted = _preferred(request.headers.get("accept") or "*/*")
        result = await service.turns.run(
            lambda: service.knowledge_base(caller, collection, "read").sparql_text(
                queries[0], wanted, default_graphs, named_graphs
            )
        )
        # These formats cannot say that they are partial, and clients do not look at headers.
        if result.truncated:
            raise Error("The result has more rows than query_rows allows. Use LIMIT and OFFSET, or raise that.")
    return Response(result.text, media_type=result.media_type, headers={"Vary": "Accept"})


async def _posted(request: Request) -> list[tuple[str, str]]:
    if request.method != "POST":
        return []
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind not in (FORM, SPARQL):
        raise Denied(f"Post a query as {SPARQL} or {FORM}. SPARQL is read-only here.", 415)
    try:
        text = (await request.body()).decode("utf-8-sig")
        return [("query", text)] if kind == SPARQL else parse_qsl(text, errors="strict", max_num_fields=1000)
    except ValueError:
        raise Error("The body must be UTF-8, with at most 1,000 parameters.") from None


def _preferred(accept: str) -> list[str]:
    """The media types of an Accept header, best first."""
    weights = {}
    for entry in accept.lower().replace(" ", "").split(","):
        media_type, *parameters = entry.split(";")
        try:
            weights[media_type] = next((float(part[2:]) for part in parameters if part.startswith("q=")), 1.0)
        except ValueError:
            continue
    wanted = [media_type for media_type, weight in weights.items() if weight > 0]
    return sorted(wanted, key=lambda media_type: (-weights[media_type], media_type.count("*")))


async def _graphql(service: Service, request: Request) -> Response:
    caller, collection = await caller_of(service, request), collection_of(request)
    data = await request.body() if request.method == "POST" else None

    def run() -> Response:
        with service.audited(caller, "graphql", collection):
            query = request.query_params
            body = {**query, "variables": parsed(query.get("variables", ""))} if data is None else parsed(data)
            asked = validated(GRAPHQL, body)
            kb = service.knowledge_base(caller, collection, "read")
            return reply(request, kb.graphql(asked.query, asked.variables, asked.operationName))

    return await service.turns.run(run)
