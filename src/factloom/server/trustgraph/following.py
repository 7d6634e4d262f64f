"""Schemas and ontologies in the config belong to the workspace. Each collection in use follows them."""

from dataclasses import replace

from pydantic_core import from_json

from factloom.errors import Error
from factloom.knowledge_base import KnowledgeBase
from factloom.ontology.files.reading import FileContent, OntologyFile, load_ontology
from factloom.results import Report
from factloom.server.trustgraph.workspace import Work, Workspace
from factloom.tables.schema import Schema, parse_schema

SCHEMA, ONTOLOGY = "schema", "ontology"


def following(workspace: Workspace, work: Work) -> Work:
    """The same work, on a collection that is first brought up to date."""

    def run(kb: KnowledgeBase) -> Report:
        faults = follow(workspace, kb)
        report = work(kb)
        report.notes += faults
        return report

    return run


def follow(workspace: Workspace, kb: KnowledgeBase) -> list[str]:
    """Bring a collection up to date with the config. Returns why any schema could not take effect there."""
    with workspace.configuring:
        return _follow(workspace, kb)


def _follow(workspace: Workspace, kb: KnowledgeBase) -> list[str]:
    reached = workspace.config.followers().get(kb.collection)
    items, version = workspace.config.since(reached or 0)
    if version == reached:
        return []
    stored = {SCHEMA: set(kb.row_counts()), ONTOLOGY: ontology_names(kb)}
    faults = []
    # Ontologies come first, as a schema can name their terms. A collection that is new to the config keeps
    # what it already has under the same names.
    for type, key, value in items:
        if type not in stored or (reached is None and key in stored[type]):
            continue
        if type == ONTOLOGY and (file := read_ontology(key, value)):
            kb.add_ontology(file, key)
        elif type == SCHEMA and value is not None:
            try:
                kb.add_schema(read_schema(key, value))
            except Error as error:
                faults.append(f"The schema {key!r} has not taken effect in the collection {kb.collection!r}. {error}")
        elif key in stored[type]:
            remove = kb.remove_schema if type == SCHEMA else kb.remove_ontology
            remove(key)
    workspace.config.reached(kb.collection, version)
    return faults


def read_schema(key: str, value: str) -> Schema:
    """Clients know a schema by its key, whatever name it gives itself."""
    try:
        data = from_json(value)
    except ValueError as error:
        raise Error(f"The schema {key!r} is not JSON: {error}.") from None
    return replace(parse_schema(data | {"name": key} if isinstance(data, dict) else data), inferred=False)


def read_ontology(key: str, value: str | None) -> OntologyFile | None:
    """None for one that is deleted, or that has no terms yet."""
    try:
        data = from_json(value or "")
    except ValueError:
        data = None
    is_blank = isinstance(data, dict) and not any(part for name, part in data.items() if name != "metadata")
    return None if value is None or is_blank else replace(load_ontology(FileContent(key, value.encode())), name=key)


def ontology_names(kb: KnowledgeBase) -> set[str]:
    return {version.name for version in kb.ontology_versions() if version.current}
