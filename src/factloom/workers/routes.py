"""The stages and services: which messages each takes, and what it does with them."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from factloom.bus import messages, requests
from factloom.bus.broker import Received
from factloom.bus.messages import Message
from factloom.bus.stages import Stages
from factloom.knowledge_base import KnowledgeBase
from factloom.workers import embedding, extracting, receiving, services, writing

M = TypeVar("M", bound=Message)


class Route(NamedTuple):
    kind: type[Message]
    handle: Callable[[KnowledgeBase, Any, Received], None]


def _stage(kind: type[M], work: Callable[[Stages, M, str], None]) -> Route:
    """`work` is also told when the message was first sent, which decides between rival submissions of a source."""
    return Route(kind, lambda kb, message, received: work(kb.stages(), message, received.order))


def _service(kind: type[M], answer: Callable[[KnowledgeBase, M], requests.Response]) -> list[Route]:
    def handle(kb: KnowledgeBase, request: M, received: Received) -> None:
        response = answer(kb, request).model_copy(update={"metadata": request.metadata})
        kb.stages().broker.send(response, received.reply_to)

    return [Route(kind, handle)]


def _follow_settings(kb: KnowledgeBase, message: messages.ConfigChange, received: Received) -> None:
    """Only logs the change: `kb` has just been opened under the new settings."""
    changes = ", ".join(message.changes)
    logging.getLogger("factloom").info("The workspace %r has new settings: %s.", kb.workspace, changes)


STAGES = {
    "read": [_stage(messages.DataSubmission, receiving.receive), _stage(messages.ReadStep, receiving.read)],
    "extract": [_stage(messages.Chunk, extracting.extract)],
    "write": [
        _stage(messages.Triples, writing.take_triples),
        _stage(messages.ExtractedRows, writing.take_rows),
        _stage(messages.WriteStep, writing.advance),
    ],
    "embed": [_stage(messages.EmbedStep, embedding.find_unembedded), _stage(messages.EntityContexts, embedding.embed)],
    "vectors": [_stage(messages.RowEmbeddings, embedding.store_vectors)],
    "translate": _service(requests.TranslateRequest, services.translate),
    "graphql": _service(requests.GraphqlRequest, services.graphql),
    "find": _service(requests.FindRequest, services.find),
    "ask": _service(requests.AskRequest, services.ask),
    "sparql": _service(requests.SparqlRequest, services.sparql),
    "cypher": _service(requests.CypherRequest, services.cypher),
}
FOR_EVERY_WORKER = Route(messages.ConfigChange, _follow_settings)

QUEUES = {route.kind.topic: route.kind for routes in STAGES.values() for route in routes}
MESSAGES: list[type[Message]] = [
    *QUEUES.values(),
    *(kind.response for kind in QUEUES.values() if issubclass(kind, requests.Request)),
    *(messages.LoadReport, messages.ConfigChange, messages.Presence),
]
