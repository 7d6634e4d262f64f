"""The services `librarian`, `text-load` and `document-load`."""

import json
import mimetypes
from base64 import b64decode
from collections.abc import Callable
from functools import partial
from io import BytesIO
from math import ceil
from typing import Any

from pydantic import Base64Bytes, NonNegativeInt, PositiveInt

from factloom.errors import Error
from factloom.knowledge_base import KnowledgeBase
from factloom.ontology.files.rdf import RDF_SUFFIXES
from factloom.results import Report
from factloom.server.trustgraph.following import ONTOLOGY, SCHEMA, following, ontology_names
from factloom.server.trustgraph.wire import InCollection, Message, Name, Reply
from factloom.server.trustgraph.workspace import Workspace
from factloom.tables.readers.reading import is_table_name

_CHUNK_BYTES = 3 << 20
# Python's own table lacks these, and the system's may.
_SUFFIXES = {
    "text/markdown": ".md",
    "text/turtle": ".ttl",
    "application/xml": ".xml",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
}


class Metadata(Message):
    id: Name
    time: int = 0
    kind: str = ""
    title: str = ""
    comments: str = ""
    metadata: tuple[dict[str, Any], ...] = ()
    tags: tuple[str, ...] = ()


class Document(Message):
    document_metadata: Metadata
    content: Base64Bytes


class Beginning(Message):
    document_metadata: Metadata
    total_size: PositiveInt


class Upload(Message):
    upload_id: str


class Chunk(Upload):
    chunk_index: NonNegativeInt
    content: Base64Bytes


class Named(Message):
    document_id: str


class Order(Named, InCollection):
    pass


class Processing(Message):
    processing_metadata: Order


class Text(InCollection):
    id: Name
    text: str
    charset: str = "utf-8"


class Data(InCollection):
    id: Name
    data: Base64Bytes


def add_document(workspace: Workspace, asked: Document) -> Reply:
    _refuse_size(workspace, len(asked.content))
    workspace.library.put(asked.document_metadata.id, asked.document_metadata.model_dump_json(), asked.content)
    return {}


def begin_upload(workspace: Workspace, asked: Beginning) -> Reply:
    _refuse_size(workspace, asked.total_size)
    chunks = ceil(asked.total_size / _CHUNK_BYTES)
    upload = workspace.library.begin(asked.document_metadata.id, asked.document_metadata.model_dump_json(), chunks)
    return {"upload-id": upload, "chunk-size": _CHUNK_BYTES, "total-chunks": chunks}


def upload_chunk(workspace: Workspace, asked: Chunk) -> Reply:
    if len(asked.content) > _CHUNK_BYTES:
        raise Error(f"A chunk can have {_CHUNK_BYTES:,} bytes, as the reply to begin-upload says.")
    workspace.library.put_chunk(asked.upload_id, asked.chunk_index, asked.content)
    return {}


def complete_upload(workspace: Workspace, asked: Upload) -> Reply:
    return {"document-id": workspace.library.complete(asked.upload_id)}


def abort_upload(workspace: Workspace, asked: Upload) -> Reply:
    workspace.library.abort(asked.upload_id)
    return {}


def list_documents(workspace: Workspace, asked: Message) -> Reply:
    return {"document-metadatas": list(map(json.loads, workspace.library.all_metadata()))}


def remove_document(workspace: Workspace, asked: Named) -> Reply:
    workspace.library.remove(asked.document_id)
    return {}


def add_processing(workspace: Workspace, asked: Processing) -> Reply:
    id, collection = asked.processing_metadata.document_id, asked.processing_metadata.collection
    kind = Metadata.model_validate_json(workspace.library.metadata(id)).kind.partition(";")[0].strip().lower()
    suffix = _SUFFIXES.get(kind) or mimetypes.guess_extension(kind) or ""

    def add(source: str, schema: str | None, kb: KnowledgeBase) -> Report:
        report = kb.add(BytesIO(workspace.library.content(id)), name=source, schema=schema)
        workspace.library.tie(id, collection, source)
        return report

    return _extract(workspace, collection, id if id.lower().endswith(suffix) else id + suffix, add)


def load_text(workspace: Workspace, asked: Text) -> Reply:
    try:
        data = b64decode(asked.text, validate=True)
    except ValueError:
        text = asked.text
    else:
        try:
            text = data.decode(asked.charset)
        except (LookupError, ValueError) as error:
            raise Error(f"The text cannot be read as {asked.charset!r}: {error}. Give its charset.") from None

    def add(source: str, schema: str | None, kb: KnowledgeBase) -> Report:
        return kb.add_text(text, source, schema=schema)

    return _extract(workspace, asked.collection, asked.id, add)


def load_document(workspace: Workspace, asked: Data) -> Reply:
    def add(source: str, schema: str | None, kb: KnowledgeBase) -> Report:
        return kb.add(BytesIO(asked.data), name=source, schema=schema)

    return _extract(workspace, asked.collection, asked.id, add)


def _extract(
    workspace: Workspace, collection: str, name: str, add: Callable[[str, str | None, KnowledgeBase], Report]
) -> Reply:
    """Start the jobs that add a document. It gives facts if there is an ontology, and else rows of each schema."""
    kb = workspace.open(collection)
    is_data = is_table_name(name) or name.lower().endswith(tuple(RDF_SUFFIXES))
    sources: dict[str, str | None] = {name: None}
    if not (is_data or workspace.config.values(ONTOLOGY) or ontology_names(kb)):
        declared = {*workspace.config.values(SCHEMA), *(s.name for s in kb.schemas() if not s.inferred)}
        sources = {f"{schema} in {name}": schema for schema in sorted(declared)}
    if not sources:
        raise Error("Nothing says what to extract. Put an ontology or a schema first, with `tg-put-config-item`.")
    for source, schema in sources.items():
        workspace.start(collection, source, following(workspace, partial(add, source, schema)))
    return {}


def _refuse_size(workspace: Workspace, size: int) -> None:
    if size > (most := workspace.open("default").settings.max_file_mb) * 1e6:
        raise Error(f"The document is over the limit of {most:g} MB. Split it, or raise max_file_mb.")
