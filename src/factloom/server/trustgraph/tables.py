"""The services that query rows: in GraphQL, in plain language, and by vector."""

from contextlib import suppress
from typing import Any

from pydantic import AliasChoices, Field
from pydantic_core import from_json

from factloom.errors import Error
from factloom.server.trustgraph import config
from factloom.server.trustgraph.wire import InCollection, Message, Reply
from factloom.server.trustgraph.workspace import Workspace
from factloom.tables.schema import NUMBER_TYPES
from factloom.tables.schema import Field as SchemaField

_EMBEDDED_AT_ONCE = 50_000


class RowsQuery(InCollection):
    query: str
    variables: dict[str, Any] = Field(default_factory=dict)
    operation_name: str | None = Field(None, validation_alias=AliasChoices("operation_name", "operationName"))


class Question(InCollection):
    question: str
    max_results: int = 100


class Texts(Message):
    texts: list[str]


class Nearest(InCollection):
    vector: list[float]
    schema_name: str
    index_name: str = ""
    attributes: dict[str, Any] = Field(default_factory=dict)
    limit: int = 10


def rows(workspace: Workspace, asked: RowsQuery) -> Reply:
    kb = workspace.open(asked.collection)
    request = asked.query, asked.variables, asked.operation_name
    if kb.row_counts():
        return kb.graphql(*request)
    return kb.try_graphql(list(config.schemas(workspace).values()), *request)


def nlp_query(workspace: Workspace, asked: Question) -> Reply:
    """Clients name no collection, and planning looks values up. So each one that has rows is tried."""
    named = "collection" in asked.model_fields_set
    filled = [] if named else [kb for kb in workspace.all() if any(kb.row_counts().values())]
    errors = []
    for kb in filled or [workspace.open(asked.collection)]:
        try:
            translation = kb.translate(asked.question, asked.max_results)
        except Error as error:
            errors.append(error)
        else:
            return {
                "graphql_query": translation.query,
                "variables": translation.variables,
                "detected_schemas": translation.schemas,
                "confidence": translation.confidence,
            }
    raise errors[0]


def structured_query(workspace: Workspace, asked: Question) -> Reply:
    """What GraphQL cannot say, or only the graph knows, comes as a table named `answer`."""
    kb = workspace.open(asked.collection)
    try:
        found = kb.translate(asked.question)
    except Error:
        answer = kb.ask(asked.question)
        table = [dict(zip(answer.columns, (answer.labels.get(c, c) for c in row), strict=True)) for row in answer.rows]
        return {"data": {"answer": table}, "errors": []} if answer.answered else {"data": None, "errors": [answer.text]}
    result = kb.graphql(found.query, found.variables)
    faults = [*result.get("errors", ()), *result.get("extensions", {}).get("truncated", ())]
    return {"data": result["data"], "errors": [fault["message"] for fault in faults]}


def embeddings(workspace: Workspace, asked: Texts) -> Reply:
    return {"vectors": workspace.open("default").embed(asked.texts)}


def row_embeddings(workspace: Workspace, asked: Nearest) -> Reply:
    kb = workspace.open(asked.collection)
    if asked.schema_name not in kb.row_counts():
        config.schema_named(workspace, asked.schema_name)
        return {"matches": []}
    # A text can be sought by its spelling meanwhile, but a vector finds only what has been embedded.
    kb.refresh(_EMBEDDED_AT_ONCE)
    schema = kb.schema(asked.schema_name)
    where = {name: {"in": _typed(schema.field(name), value)} for name, value in asked.attributes.items()}
    matches = kb.find(asked.vector, asked.schema_name, asked.index_name or None, where, asked.limit)
    parts = ("index_name", "index_value", "text", "score")
    return {"matches": [{part: getattr(match, part) for part in parts} for match in matches]}


def _typed(field: SchemaField, given: object) -> list[object]:
    """The command line sends numbers and booleans as text. What is neither is left for the filter to refuse."""
    values: list[object] = given if isinstance(given, list) else [given]
    if field.type in (*NUMBER_TYPES, "boolean"):
        with suppress(ValueError):
            return [from_json(value) if isinstance(value, str) else value for value in values]
    return values
