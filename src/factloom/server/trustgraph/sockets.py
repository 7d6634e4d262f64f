"""Many requests on one WebSocket: one that a client opens, or one that the reverse gateway dials."""

import asyncio
import logging
from collections.abc import AsyncIterable, Awaitable, Callable, Iterator
from contextlib import suppress

from pydantic import PositiveInt
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocketDisconnect
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from factloom.errors import Error
from factloom.server.trustgraph.gateway import Gateway
from factloom.server.trustgraph.wire import Envelope, Message, Reply, failure, parse

# The clients' library drops the connection at a larger frame.
LARGEST_FRAME = 1 << 20
_AT_ONCE = 16
_SECONDS_TO_REDIAL = 3
_OUR_FAULT = {"type": "unexpected-error", "message": "This is a fault in factloom. The server's log has the details."}


class Heading(Message):
    id: str | int | None = None
    type: str = ""
    token: str = ""


class Streaming(Message):
    streaming: bool = False
    batch_size: PositiveInt = 20


class Conversation:
    def __init__(self, gateway: Gateway, send: Callable[[str], Awaitable[None]]) -> None:
        self._gateway, self._send = gateway, send
        self._token = ""
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._tasks: set[asyncio.Task[None]] = set()

    async def hold(self, frames: AsyncIterable[str | bytes], remembers: bool) -> None:
        """If it `remembers`, the token of an auth frame serves for the requests that follow."""
        async for data in frames:
            try:
                heading = parse(Heading, data)
            except Error as error:
                await self._say(_frame(None, failure(error)))
                continue
            if remembers and heading.type == "auth":
                await self._authenticate(heading.token)
                continue
            await self._places.acquire()
            task = asyncio.create_task(self._answer(heading.id, heading.token or self._token, data))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _authenticate(self, token: str) -> None:
        try:
            caller = await run_in_threadpool(self._gateway.service.caller, token)
            self._token, reply = token, {"type": "auth-ok", "default_workspace": caller.workspace}
        except Error as error:
            self._token, reply = "", {"type": "auth-failed", "error": str(error)}
        await self._say(to_json(reply))

    async def _answer(self, id: str | int | None, token: str, data: str | bytes) -> None:
        """Clients wait for ever, so even a fault of ours gets its frame."""
        frames = [_frame(id, {"error": _OUR_FAULT})]
        try:
            caller = await run_in_threadpool(self._gateway.service.caller, token)
            envelope = parse(Envelope, data)
            wish = parse(Streaming, envelope.request)
            frames = await run_in_threadpool(_frames, id, await self._gateway.answer(caller, envelope), wish)
        except Error as error:
            frames = [_frame(id, failure(error))]
        finally:
            await self._say(*frames)
            self._places.release()

    async def _say(self, *frames: bytes) -> None:
        # Starlette raises a RuntimeError once a socket is closed.
        with suppress(WebSocketDisconnect, ConnectionClosed, RuntimeError):
            for frame in frames:
                await self._send(frame.decode())


async def dial(gateway: Gateway, url: str) -> None:
    """The reverse gateway. Each request brings its own token."""
    reported = ""
    while True:
        try:
            async with connect(url, max_size=int(gateway.service.settings.max_request_mb * 1e6)) as socket:
                reported = ""
                await Conversation(gateway, socket.send).hold(socket, remembers=False)
        except (OSError, WebSocketException) as error:
            reason = str(error) or type(error).__name__
            if reason != reported:
                again = f"It is dialled again every {_SECONDS_TO_REDIAL} s."
                logging.getLogger("factloom").warning("No connection to the gateway: %s. %s", reason, again)
            reported = reason
        await asyncio.sleep(_SECONDS_TO_REDIAL)


def _frames(id: str | int | None, reply: Reply, wish: Streaming) -> list[bytes]:
    key = next((key for key in ("response", "bindings") if wish.streaming and reply.get(key)), None)
    parts = [reply | {key: batch} for batch in _batches(reply[key], wish.batch_size)] if key else [reply]
    frames = [_frame(id, {"response": part}, number == len(parts)) for number, part in enumerate(parts, 1)]
    if max(map(len, frames)) > LARGEST_FRAME:
        raise Error("The reply is over 1 MiB, which is too much for a socket's frame. Ask for less, or over REST.")
    return frames


def _batches(items: list[object], most: int) -> Iterator[list[object]]:
    start = size = 0
    for at, length in enumerate(len(to_json(item)) for item in items):
        if at > start and (at - start == most or size + length > LARGEST_FRAME // 2):
            yield items[start:at]
            start, size = at, 0
        size += length
    yield items[start:]


def _frame(id: str | int | None, content: Reply, complete: bool = True) -> bytes:
    return to_json({"id": id, **content, "complete": complete}, inf_nan_mode="strings", fallback=str)
