"""The frames of bulk imports, and how the lines that are gathered from them become a source."""

import secrets
from abc import abstractmethod
from collections import defaultdict
from hashlib import sha256
from io import BytesIO
from typing import Any, BinaryIO

from pydantic import model_validator
from pydantic_core import to_json
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from factloom.knowledge_base import KnowledgeBase
from factloom.namespaces import RDFS
from factloom.results import Report
from factloom.server.trustgraph import config
from factloom.server.trustgraph.graph import solutions
from factloom.server.trustgraph.terms import Term
from factloom.server.trustgraph.wire import InCollection, Message
from factloom.server.trustgraph.workspace import Workspace

_ENTITIES_AT_ONCE = 200


class Frame(Message):
    """Clients reuse ids, so a source is named after its content, and never after a frame's id."""

    metadata: InCollection = InCollection()

    @property
    @abstractmethod
    def topic(self) -> str:
        """Frames with the same collection and topic are loaded together."""

    @abstractmethod
    def lines(self) -> bytes: ...

    @abstractmethod
    def load(self, workspace: Workspace, kb: KnowledgeBase, lines: BinaryIO) -> Report:
        """Add the lines of this frame and of those like it."""


class Rows(Frame):
    schema_name: str
    values: list[dict[str, Any]] | dict[str, Any]

    @property
    def topic(self) -> str:
        return self.schema_name

    def lines(self) -> bytes:
        rows = [self.values] if isinstance(self.values, dict) else self.values
        return b"".join(to_json(row) + b"\n" for row in rows)

    def load(self, workspace: Workspace, kb: KnowledgeBase, lines: BinaryIO) -> Report:
        """As in TrustGraph, a row takes the place of one with its key. Rows with no key are always added."""
        if self.topic not in kb.row_counts():
            kb.add_schema(config.schema_named(workspace, self.topic))
        mark = _mark(lines.read()) if kb.schema(self.topic).key else secrets.token_hex(8)
        lines.seek(0)
        return kb.add(lines, name=f"import-{self.topic}-{mark}.jsonl", schema=self.topic, replace=True, format="jsonl")


class Statement(Message):
    s: Term
    p: Term
    o: Term


class Triples(Frame):
    triples: list[Statement]

    @model_validator(mode="before")
    @classmethod
    def _from_one(cls, data: object) -> object:
        """The asynchronous client sends each triple bare."""
        return {"triples": [data]} if isinstance(data, dict) and "s" in data else data

    @property
    def topic(self) -> str:
        return "triples"

    def lines(self) -> bytes:
        return "".join(f"{_subject(t.s)} {t.p.iri()} {t.o.node()} .\n" for t in self.triples).encode()

    def load(self, workspace: Workspace, kb: KnowledgeBase, lines: BinaryIO) -> Report:
        return _add_rdf(kb, self.topic, set(lines))


class Context(Message):
    entity: Term
    context: str


class Contexts(Frame):
    """A context becomes a comment on its entity, by which `find` finds it."""

    entities: list[Context]

    @model_validator(mode="before")
    @classmethod
    def _from_one(cls, data: object) -> object:
        return {"entities": [data]} if isinstance(data, dict) and "entity" in data else data

    @property
    def topic(self) -> str:
        return "contexts"

    def lines(self) -> bytes:
        # tg-load-knowledge also sends numbers, dates and blank nodes as contexts.
        prose = ((_subject(c.entity), Literal(c.context)) for c in self.entities if " " in c.context.strip())
        return "".join(f"{s} <{RDFS}comment> {o} .\n" for s, o in prose if isinstance(s, NamedNode)).encode()

    def load(self, workspace: Workspace, kb: KnowledgeBase, lines: BinaryIO) -> Report:
        """What an entity already has as a value is not said again."""
        comments = defaultdict[object, dict[object, bytes]](dict)
        for quad in parse(lines, RdfFormat.N_TRIPLES):
            comments[quad.subject][quad.object] = f"{quad.triple} .\n".encode()
        entities = list(comments)
        for start in range(0, len(entities), _ENTITIES_AT_ONCE):
            listed = " ".join(map(str, entities[start : start + _ENTITIES_AT_ONCE]))
            select = f"SELECT ?s (STR(?o) AS ?text) {{ VALUES ?s {{ {listed} }} ?s ?p ?o FILTER isLiteral(?o) }}"
            for entity, text in solutions(kb, select):
                comments[entity].pop(text, None)
        return _add_rdf(kb, self.topic, {line for new in comments.values() for line in new.values()})


FRAMES: dict[str, type[Frame]] = {"rows": Rows, "triples": Triples, "entity-contexts": Contexts}


def _subject(term: Term) -> NamedNode | BlankNode:
    """Clients take a bare urn: for a literal."""
    return term.iri() if isinstance(node := term.node(), Literal) else node


def _add_rdf(kb: KnowledgeBase, topic: str, lines: set[bytes]) -> Report:
    data = b"".join(sorted(lines))
    return kb.add(BytesIO(data), name=f"import-{topic}-{_mark(data)}.nt") if data else Report()


def _mark(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]
