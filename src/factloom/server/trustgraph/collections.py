"""The service `collection-management`."""

from datetime import UTC, datetime

from factloom.server.trustgraph.following import follow
from factloom.server.trustgraph.wire import Message, Reply
from factloom.server.trustgraph.workspace import Workspace


class Filter(Message):
    tag_filter: tuple[str, ...] = ()


class Named(Message):
    collection: str


class Entry(Named):
    name: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()


def list_collections(workspace: Workspace, asked: Filter) -> Reply:
    wanted = set(asked.tag_filter)
    return _reply(*(entry for entry in _entries(workspace).values() if not wanted or wanted & set(entry.tags)))


def update(workspace: Workspace, asked: Entry) -> Reply:
    follow(workspace, workspace.create(asked.collection))
    entry = _entries(workspace)[asked.collection].model_copy(update=asked.model_dump(exclude_unset=True))
    workspace.config.label(asked.collection, entry.model_dump_json())
    return _reply(entry)


def delete(workspace: Workspace, asked: Named) -> Reply:
    """The library keeps its documents, so that they can be processed again."""
    workspace.library.untie(asked.collection)
    workspace.open("default").remove_collection(asked.collection)
    return _reply()


def _entries(workspace: Workspace) -> dict[str, Entry]:
    return {
        name: Entry.model_validate_json(label) if label else Entry(collection=name, name=name)
        for name, label in workspace.config.labels().items()
    }


def _reply(*entries: Entry) -> Reply:
    return {"timestamp": datetime.now(UTC).isoformat(), "collections": [entry.model_dump() for entry in entries]}
