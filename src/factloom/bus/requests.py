"""The messages of the services: a request and a response for each."""

from typing import ClassVar

from pydantic import Field

from factloom.bus.messages import Fault, JsonObject, JsonText, Message


class Response(Message):
    delivery = "notice"

    error: Fault | None = None


class Request(Message):
    """Its response has the same message property `id`."""

    response: ClassVar[type[Response]]


class TranslateResponse(Response):
    topic = "translate-responses"

    graphql_query: str = ""
    variables: JsonText = None
    detected_schemas: list[str] = Field(default_factory=list)
    confidence: float = 0


class TranslateRequest(Request):
    topic, response = "translate-requests", TranslateResponse

    natural_language_query: str
    max_results: int | None = None
    context_hints: dict[str, str] = Field(default_factory=dict)


class GraphqlResponse(Response):
    topic = "graphql-responses"

    data: JsonText = None
    errors: JsonText = None
    extensions: JsonText = None


class GraphqlRequest(Request):
    topic, response = "graphql-requests", GraphqlResponse

    query: str
    variables: JsonObject = None
    operation_name: str | None = None


class FindResponse(Response):
    topic = "find-responses"

    matches: JsonText = None


class FindRequest(Request):
    topic, response = "find-requests", FindResponse

    text: str | list[float]
    schema_name: str | None = None
    index_name: str | None = None
    where: JsonObject = None
    limit: int = 10


class AskResponse(Response):
    topic = "ask-responses"

    answered: bool = False
    text: str = ""
    columns: list[str] = Field(default_factory=list)
    rows: JsonText = None
    query: str = ""
    language: str = ""
    confidence: float = 0
    citations: JsonText = None


class AskRequest(Request):
    topic, response = "ask-requests", AskResponse

    question: str


class SparqlResponse(Response):
    topic = "sparql-responses"

    columns: list[str] = Field(default_factory=list)
    rows: JsonText = None
    truncated: bool = False


class SparqlRequest(Request):
    topic, response = "sparql-requests", SparqlResponse

    query: str


class CypherResponse(SparqlResponse):
    topic = "cypher-responses"


class CypherRequest(Request):
    topic, response = "cypher-requests", CypherResponse

    query: str
    parameters: JsonObject = None
