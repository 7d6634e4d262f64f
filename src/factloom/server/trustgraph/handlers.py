"""The one table of what is served. REST, the socket and the reverse gateway all answer from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_type_hints

from factloom.errors import did_you_mean
from factloom.server.trustgraph import collections, config, diagnosis, documents, graph, tables
from factloom.server.trustgraph.wire import Envelope, Message, Reply, Unknown
from factloom.server.trustgraph.workspace import Workspace
from factloom.stores.record.access import Role


@dataclass(frozen=True)
class Handler:
    role: Role
    run: Callable[[Workspace, Any], Reply]

    @cached_property
    def takes(self) -> type[Message]:
        kind: type[Message] = get_type_hints(self.run)["asked"]
        return kind


# A service that has operations is a table of its own.
HANDLERS: dict[str, Handler | dict[str, Handler]] = {
    "config": {
        "get": Handler("read", config.get),
        "getvalues": Handler("read", config.get_values),
        "list": Handler("read", config.list_keys),
        "config": Handler("read", config.everything),
        "put": Handler("write", config.put),
        "delete": Handler("write", config.delete),
    },
    "collection-management": {
        "list-collections": Handler("read", collections.list_collections),
        "update-collection": Handler("write", collections.update),
        "delete-collection": Handler("admin", collections.delete),
    },
    "librarian": {
        "list-documents": Handler("read", documents.list_documents),
        "add-document": Handler("write", documents.add_document),
        "begin-upload": Handler("write", documents.begin_upload),
        "upload-chunk": Handler("write", documents.upload_chunk),
        "complete-upload": Handler("write", documents.complete_upload),
        "abort-upload": Handler("write", documents.abort_upload),
        "remove-document": Handler("write", documents.remove_document),
        "add-processing": Handler("write", documents.add_processing),
    },
    "text-load": Handler("write", documents.load_text),
    "document-load": Handler("write", documents.load_document),
    "rows": Handler("read", tables.rows),
    "nlp-query": Handler("read", tables.nlp_query),
    "structured-query": Handler("read", tables.structured_query),
    "embeddings": Handler("read", tables.embeddings),
    "row-embeddings": Handler("read", tables.row_embeddings),
    "triples": Handler("read", graph.triples),
    "sparql": Handler("read", graph.sparql),
    "structured-diag": {
        "detect-type": Handler("read", diagnosis.detect_type),
        "generate-descriptor": Handler("read", diagnosis.diagnose),
        "diagnose": Handler("read", diagnosis.diagnose),
        "schema-selection": Handler("read", diagnosis.select_schema),
    },
    "prompt": Handler("read", diagnosis.prompt),
}


def handler_for(envelope: Envelope) -> tuple[str, Handler]:
    """With its name for the audit log."""
    service, operation = envelope.service, envelope.request.get("operation")
    if (found := HANDLERS.get(service)) is None:
        hint = did_you_mean(service[:60], HANDLERS) or f" The services are: {', '.join(HANDLERS)}."
        raise Unknown(f"factloom has no service {service!r:.60}.{hint}", 404)
    if isinstance(found, Handler):
        return service, found
    if not isinstance(operation, str) or operation not in found:
        raise Unknown(f"{service} has no operation {operation!r:.60} here. It has: {', '.join(found)}.", 400)
    return f"{service} {operation}", found[operation]
