"""The services: a request's fields go to the facade, and its result becomes the response."""

from factloom.bus import requests
from factloom.knowledge_base import KnowledgeBase


def translate(kb: KnowledgeBase, request: requests.TranslateRequest) -> requests.TranslateResponse:
    found = kb.translate(request.natural_language_query, request.max_results, request.context_hints)
    return requests.TranslateResponse(
        graphql_query=found.query,
        variables=found.variables,
        detected_schemas=found.schemas,
        confidence=found.confidence,
    )


def graphql(kb: KnowledgeBase, request: requests.GraphqlRequest) -> requests.GraphqlResponse:
    return requests.GraphqlResponse(**kb.graphql(request.query, request.variables, request.operation_name))


def find(kb: KnowledgeBase, request: requests.FindRequest) -> requests.FindResponse:
    matches = kb.find(request.text, request.schema_name, request.index_name, request.where, request.limit)
    return requests.FindResponse(matches=matches)


def ask(kb: KnowledgeBase, request: requests.AskRequest) -> requests.AskResponse:
    return requests.AskResponse(**vars(kb.ask(request.question)))


def sparql(kb: KnowledgeBase, request: requests.SparqlRequest) -> requests.SparqlResponse:
    result = kb.sparql(request.query)
    return requests.SparqlResponse(columns=result.columns, rows=result.rows, truncated=result.truncated)


def cypher(kb: KnowledgeBase, request: requests.CypherRequest) -> requests.CypherResponse:
    result = kb.cypher(request.query, request.parameters)
    return requests.CypherResponse(columns=result.columns, rows=result.rows, truncated=result.truncated)
