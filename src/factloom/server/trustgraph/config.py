"""The service `config`."""

import json
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import partial

from factloom.errors import Error, did_you_mean
from factloom.knowledge_base import KnowledgeBase
from factloom.results import Report
from factloom.server.trustgraph.following import (
    ONTOLOGY,
    SCHEMA,
    follow,
    following,
    ontology_names,
    read_ontology,
    read_schema,
)
from factloom.server.trustgraph.wire import Message, Name, Reply
from factloom.server.trustgraph.workspace import Workspace
from factloom.stores.record.config import ConfigItem
from factloom.tables.schema import Schema, schema_json


class OfType(Message):
    type: Name


class Key(OfType):
    key: Name


class Value(Key):
    value: str


class Keys(Message):
    keys: list[Key]


class Values(Message):
    values: list[Value]


def put(workspace: Workspace, asked: Values) -> Reply:
    return _change(workspace, [ConfigItem(item.type, item.key, item.value) for item in asked.values])


def delete(workspace: Workspace, asked: Keys) -> Reply:
    return _change(workspace, [ConfigItem(item.type, item.key, None) for item in asked.keys])


def get(workspace: Workspace, asked: Keys) -> Reply:
    keys = {item.key for item in asked.keys}
    known = {type: values(workspace, type, keys) for type in {item.type for item in asked.keys}}
    return _reply(workspace, values=[vars(item) | {"value": known[item.type].get(item.key)} for item in asked.keys])


def get_values(workspace: Workspace, asked: OfType) -> Reply:
    found = values(workspace, asked.type).items()
    return _reply(workspace, values=[{"type": asked.type, "key": key, "value": value} for key, value in found])


def list_keys(workspace: Workspace, asked: OfType) -> Reply:
    return _reply(workspace, directory=list(_items(workspace, asked.type)))


def everything(workspace: Workspace, asked: Message) -> Reply:
    types = sorted({SCHEMA, ONTOLOGY, *(item.type for item in workspace.config.since()[0])})
    by_type = {type: values(workspace, type) for type in types}
    return _reply(workspace, config={type: items for type, items in by_type.items() if items})


def values(workspace: Workspace, type: str, keys: Container[str] | None = None) -> dict[str, str]:
    return {key: value() for key, value in _items(workspace, type).items() if keys is None or key in keys}


def schemas(workspace: Workspace) -> dict[str, Schema]:
    return {key: read_schema(key, value) for key, value in values(workspace, SCHEMA).items()}


def schema_named(workspace: Workspace, name: str) -> Schema:
    if name not in (known := schemas(workspace)):
        hint = did_you_mean(name, known) or " Put one with `tg-put-config-item --type schema`."
        raise Error(f"There is no schema {name!r} in this workspace.{hint}")
    return known[name]


def _items(workspace: Workspace, type: str) -> dict[str, Callable[[], str]]:
    """What was put, just as it was put; and the schemas or ontologies that collections were given directly.

    Each value is a function, as exporting an ontology is slow, and few requests need them all.
    """
    items: dict[str, Callable[[], str]] = {}
    for key, value in workspace.config.values(type).items():
        items[key] = partial(str, value)
    if type == SCHEMA:
        for kb in workspace.all():
            for schema in kb.schemas():
                items.setdefault(schema.name, partial(_for_clients, schema))
    elif type == ONTOLOGY:
        for kb in workspace.all():
            for name in ontology_names(kb):
                items.setdefault(name, partial(kb.export_ontology, name, "trustgraph"))
    return {key: items[key] for key in sorted(items)}


def _change(workspace: Workspace, items: Sequence[ConfigItem]) -> Reply:
    """Every collection checks every item. Then one transaction settles the change, and the collections follow."""
    new_schemas = [read_schema(key, value) for type, key, value in items if type == SCHEMA and value is not None]
    files = list(filter(None, (read_ontology(key, value) for type, key, value in items if type == ONTOLOGY)))
    with workspace.configuring:
        if "default" not in workspace.config.followers():
            follow(workspace, workspace.create("default"))
        collections = [workspace.open(name) for name in workspace.config.followers()]
        for kb in collections if new_schemas else ():
            try:
                kb.check_schemas(new_schemas, files)
            except Error as error:
                raise Error(f"Nothing was changed. In the collection {kb.collection!r}: {error}") from None
        workspace.config.put(items)
        faults = [fault for kb in collections for fault in _follow_when_free(workspace, kb)]
    if faults:
        raise Error(" ".join(faults))
    return _reply(workspace)


def _follow_when_free(workspace: Workspace, kb: KnowledgeBase) -> list[str]:
    try:
        return follow(workspace, kb)
    except Error:
        # It is being written to, so this waits its turn.
        workspace.start(kb.collection, "Follow the config", following(workspace, lambda kb: Report()))
        return []


def _reply(workspace: Workspace, **parts: object) -> Reply:
    return {"version": workspace.config.version(), "values": [], "directory": [], "config": {}} | parts


def _for_clients(schema: Schema) -> str:
    """With TrustGraph's words for the types and indexes that it has words for."""
    types = {"text": "string", "bigint": "integer", "double": "float"}
    names = {"exact_indexes": "query-indexes", "fuzzy_indexes": "vector-indexes"}
    data = schema_json(replace(schema, inferred=False, version=0))
    indexes = {name: [",".join(index) for index in data.pop(ours)] for ours, name in names.items() if ours in data}
    fields = [field | {"type": types.get(field["type"], field["type"])} for field in data["fields"]]
    return json.dumps(data | indexes | {"fields": fields})
