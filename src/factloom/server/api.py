"""POST /v1/METHOD for each served method, and /v1/batch."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, BinaryIO

from pydantic import ConfigDict, Field, TypeAdapter, with_config
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from factloom.errors import Denied, Error, NotFound, did_you_mean
from factloom.progress import Progress
from factloom.server.calls import Download, call, validated
from factloom.server.jobs import fault_of
from factloom.server.operations import OPERATIONS, Operation
from factloom.server.relay import listening
from factloom.server.service import Caller, Service
from factloom.server.web import Failed, caller_of, collection_of, dumped, parsed, reply, token_of
from factloom.server.wire import EVENTS, RESULT, TAGGED

MOST_CALLS = 100


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Call:
    method: str
    arguments: dict[str, Any] = field(default_factory=dict)


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Batch:
    calls: Annotated[list[Call], Field(max_length=MOST_CALLS)]


@dataclass(frozen=True)
class Done:
    result: Any


BATCH = TypeAdapter(Batch)


class _Events(Progress):
    """Turns a call's progress into events. Each is the name of a method here, with its arguments."""

    def __init__(self, emit: Callable[[dict[str, object]], object]) -> None:
        self._emit = emit

    def started(self, stage: str, steps: int) -> None:
        self._emit({"started": [stage, steps]})

    def advanced(self, source: str, steps: int = 1) -> None:
        self._emit({"advanced": [source, steps]})

    def estimated(self, chunks: int, seconds: float, tokens: int) -> None:
        self._emit({"estimated": [chunks, seconds, tokens]})

    def note(self, text: str) -> None:
        self._emit({"note": [text]})

    def text(self, piece: str) -> None:
        self._emit({"text": [piece]})


_UNHEARD = _Events(lambda event: None)


def routes(service: Service) -> list[Route]:
    return [
        Route("/v1/batch", partial(_batch, service), methods=["POST"]),
        Route("/v1/{method}", partial(_single, service), methods=["POST"]),
    ]


async def _single(service: Service, request: Request) -> Response:
    caller = await caller_of(service, request)
    operation = _named(request.path_params["method"])
    data = await request.body()

    def run(events: _Events = _UNHEARD) -> object:
        body = partial(parsed, data, TAGGED in request.headers)
        return _run(service, caller, collection_of(request), operation, body, events)

    if EVENTS in request.headers.get("accept", "") and not operation.gives_file:
        return await _with_events(service, request, run)
    return await service.turns.run(lambda: _result(request, run()))


async def _batch(service: Service, request: Request) -> Response:
    await caller_of(service, request)
    token, data = token_of(request), await request.body()

    def outcome(asked: Call) -> Done | Failed:
        try:
            operation = _named(asked.method)
            if operation.gives_file:
                raise Denied(f"{asked.method} gives a file, so it cannot be in a batch. Call it alone.", 400)
            caller = service.caller(token)  # Again, so that each call counts against the rate limit.
            return Done(_run(service, caller, collection_of(request), operation, lambda: asked.arguments))
        except Error as error:
            return Failed(fault_of(error))

    def run() -> Response:
        batch = validated(BATCH, parsed(data, TAGGED in request.headers))
        return reply(request, [outcome(asked) for asked in batch.calls])

    return await service.turns.run(run)


def _named(method: str) -> Operation:
    if method not in OPERATIONS:
        hint = did_you_mean(method[:100], OPERATIONS) or " /openapi.json lists them."
        raise NotFound(f"There is no method {method[:100]!r}.{hint}")
    return OPERATIONS[method]


def _run(
    service: Service,
    caller: Caller,
    collection: str,
    operation: Operation,
    body: Callable[[], object],
    events: _Events = _UNHEARD,
) -> object:
    with service.audited(caller, operation.name, collection), listening(events):
        return call(operation, service.knowledge_base(caller, collection, operation.role), body(), events.text)


def _result(request: Request, result: object) -> Response:
    if not isinstance(result, Download):
        return reply(request, result)
    headers = {} if result.result is None else {RESULT: dumped(request, result.result).hex()}
    return StreamingResponse(_pieces(result.file), headers=headers, media_type="application/octet-stream")


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, 1 << 20), b"")


async def _with_events(service: Service, request: Request, run: Callable[[_Events], object]) -> Response:
    """Reply with a line for each event, and then one with the result or the error.

    A call that fails before its first event gets an ordinary error, with its status.
    """
    loop = asyncio.get_running_loop()
    lines = asyncio.Queue[bytes | None]()

    def line(event: object) -> bytes:
        return dumped(request, event) + b"\n"

    events = _Events(lambda event: loop.call_soon_threadsafe(lines.put_nowait, line(event)))
    work = asyncio.ensure_future(service.turns.run(lambda: line({"result": run(events)})))
    work.add_done_callback(lambda _: lines.put_nowait(None))
    if (first := await lines.get()) is None:
        return Response(work.result(), media_type=EVENTS)

    async def stream() -> AsyncIterator[bytes]:
        yield first
        while event := await lines.get():
            yield event
        error = work.exception()
        yield line({"error": vars(fault_of(error))}) if error else work.result()

    return StreamingResponse(stream(), media_type=EVENTS)
