"""The OpenAPI document, from the facade's annotations and docstrings."""

import inspect
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from factloom.knowledge_base import KnowledgeBase
from factloom.server.api import BATCH, Done
from factloom.server.calls import hints, request_model
from factloom.server.job import Job
from factloom.server.operations import OPERATIONS, Operation
from factloom.server.protocols import FORM, GRAPHQL, SPARQL
from factloom.server.uploads import LONGEST_WAIT, AddOptions
from factloom.server.web import UPLOADS, Failed

Json = dict[str, Any]

_JSON = "application/json"
_TEXT = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}
_BINARY = {"application/octet-stream": _FILE}


def _parameter(name: str, schema: Json = _TEXT, required: bool = False, place: str = "query") -> Json:
    return {"name": name, "in": place, "required": required, "schema": schema}


_COLLECTION = _parameter("collection", {"type": "string", "default": "default"})


@dataclass
class _Types:
    """Gives a slot for each type's schema, and fills them all at once, so that they share their definitions."""

    slots: list[tuple[Json, JsonSchemaMode, TypeAdapter[Any]]] = field(default_factory=list)

    def of(self, kind: Any, mode: JsonSchemaMode = "serialization") -> Json:
        self.slots.append(({}, mode, kind if isinstance(kind, TypeAdapter) else TypeAdapter(kind)))
        return self.slots[-1][0]

    def fill(self) -> Json:
        wanted = [(number, mode, adapter) for number, (_, mode, adapter) in enumerate(self.slots)]
        schemas, shared = TypeAdapter.json_schemas(wanted, ref_template="#/components/schemas/{model}")
        for (number, _), schema in schemas.items():
            self.slots[number][0].update(schema)
        return dict(shared["$defs"])


@cache
def document() -> Json:
    types = _Types()
    paths = {f"/v1/{name}": {"post": _method(operation, types)} for name, operation in OPERATIONS.items()}
    batch = _route(
        "batch",
        "Several calls, in order. One that fails stops no other.",
        {_JSON: types.of(list[Done | Failed])},
        {_JSON: types.of(BATCH, "validation")},
    )
    paths |= {"/v1/batch": {"post": batch}} | _job_paths(types) | _protocol_paths(types)
    paths["/v1/restore"]["put"] = _route(
        "put_restore",
        "As POST, for an archive of any size.",
        {_JSON: types.of(hints("restore")["return"])},
        _BINARY,
        [_parameter("replace", {"type": "boolean"}), _parameter("source")],
    )
    failure = {"description": "What is wrong, and what to do next.", "content": _content({_JSON: types.of(Failed)})}
    return {
        "openapi": "3.1.0",
        "info": {"title": "factloom", "version": version("factloom")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": types.fill(),
            "responses": {"Error": failure},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _method(operation: Operation, types: _Types) -> Json:
    text = f"{inspect.getdoc(getattr(KnowledgeBase, operation.name))}\n\nIt needs the role {operation.role}."
    gives = _BINARY if operation.gives_file else {_JSON: types.of(hints(operation.name)["return"])}
    return _route(operation.name, text, gives, {_JSON: types.of(request_model(operation), "validation")})


def _job_paths(types: _Types) -> Json:
    job = {_JSON: types.of(Job)}
    id = _parameter("id", required=True, place="path")
    wait = _parameter("wait", {"type": "number", "minimum": 0, "maximum": LONGEST_WAIT})
    fields = {**AddOptions.model_json_schema()["properties"], "files": {"type": "array", "items": _FILE}}
    fields |= {name: _TEXT | {"contentMediaType": _JSON} for name in ("mapping", "manifest")}
    upload = {"multipart/form-data": {"type": "object", "properties": fields, "required": ["files"]}}
    return {
        UPLOADS: {
            "post": _route("add", "Add files, in the background. It needs the role write.", job, upload, status=202),
            "get": _route("jobs", "The collection's latest jobs, the newest first.", {_JSON: types.of(list[Job])}),
        },
        UPLOADS + "/{id}": {
            "get": _route("job", "A job, once it has ended or `wait` seconds have passed.", job, None, [id, wait]),
            "delete": _route("cancel", "Stop a job at its next step. It needs the role write.", job, None, [id]),
        },
    }


def _protocol_paths(types: _Types) -> Json:
    query = _parameter("query", required=True)
    graphs = [_parameter(f"{kind}-graph-uri", {"type": "array", "items": _TEXT}) for kind in ("default", "named")]
    sparql = {SPARQL: _TEXT, FORM: {"type": "object", "properties": {"query": _TEXT}, "required": ["query"]}}
    results: Json = {"*/*": {}}
    answer = {_JSON: {"type": "object"}}
    return {
        "/sparql": {
            "get": _route("get_sparql", "The SPARQL 1.1 Protocol.", results, None, [_COLLECTION, query, *graphs]),
            "post": _route("post_sparql", "The SPARQL 1.1 Protocol.", results, sparql, [_COLLECTION, *graphs]),
        },
        "/graphql": {
            "get": _route("get_graphql", "GraphQL.", answer, None, [_COLLECTION, query, _parameter("variables")]),
            "post": _route("post_graphql", "GraphQL.", answer, {_JSON: types.of(GRAPHQL, "validation")}),
        },
    }


def _route(
    name: str,
    text: str,
    gives: Json,
    takes: Json | None = None,
    parameters: list[Json] | None = None,
    status: int = 200,
) -> Json:
    """`gives` and `takes` have a schema for each media type."""
    responses = {
        str(status): {"description": "The result.", "content": _content(gives)},
        "default": {"$ref": "#/components/responses/Error"},
    }
    route = {
        "operationId": name,
        "description": text,
        "parameters": parameters or [_COLLECTION],
        "responses": responses,
    }
    return route | ({"requestBody": {"content": _content(takes)}} if takes else {})


def _content(schemas: Json) -> Json:
    return {media_type: {"schema": schema} for media_type, schema in schemas.items()}
