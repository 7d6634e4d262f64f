"""Requests to an OpenAI-compatible endpoint, within limits of time and size, and tried again where that may help.

They run on an event loop, because only there can a request be stopped: a socket's time-out starts again at each byte.
"""

import asyncio
import json
import os
import threading
import time
from collections.abc import AsyncGenerator, Awaitable, Iterator, Mapping
from contextlib import aclosing, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TypeVar

import httpx2
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from factloom.models.failures import Broken, EndpointFailure, Refused, TooSlow, Unreachable

MAX_REPLY_MB = 16
LONGEST_PAUSE = 120
_CONNECT_SECONDS = 5
_growing_pause = wait_exponential(multiplier=0.5, max=8) + wait_random(0, 0.25)

T = TypeVar("T")


class Endpoint:
    """Safe to share between threads. Whatever goes wrong is an `EndpointFailure`."""

    def __init__(self, url: str, key: str, timeout: float) -> None:
        self._url, self._timeout = url.rstrip("/"), timeout
        self._headers = {"Authorization": f"Bearer {key or 'none'}", "Content-Type": "application/json"}

    def post(self, path: str, request: Mapping[str, object], retries: int) -> str:
        retrying = AsyncRetrying(
            retry=retry_if_exception(_may_pass), stop=stop_after_attempt(retries + 1), wait=_pause, reraise=True
        )
        return _wait_for(retrying(self._whole_reply, path, request))

    def lines(self, path: str, request: Mapping[str, object]) -> Iterator[str]:
        """The reply's lines, as they arrive."""
        pieces, rest = self._pieces(path, request), ""
        try:
            while (piece := _wait_for(anext(pieces, None))) is not None:
                *whole, rest = (rest + piece).split("\n")
                yield from whole
            yield rest
        finally:
            with suppress(RuntimeError):  # After Ctrl-C it is still being cancelled, which closes it.
                _wait_for(pieces.aclose())

    async def _whole_reply(self, path: str, request: Mapping[str, object]) -> str:
        return "".join([piece async for piece in self._pieces(path, request)])

    async def _pieces(self, path: str, request: Mapping[str, object]) -> AsyncGenerator[str]:
        deadline = asyncio.get_running_loop().time() + self._timeout
        try:
            sent = _client().build_request("POST", self._url + path, content=json.dumps(request), headers=self._headers)
            async with aclosing(await _by(deadline, _client().send(sent, stream=True))) as response:
                pieces = _limited(response, deadline)
                if not response.is_success:
                    body = "".join([piece async for piece in pieces])
                    raise Refused(response.status_code, body, _asked_pause(response.headers))
                async for piece in pieces:
                    yield piece
        except (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError, httpx2.DecodingError) as error:
            raise Broken("dropped the connection, or garbled its reply") from error
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Unreachable(str(error) or f"no answer in {_CONNECT_SECONDS} s") from error


async def _limited(response: httpx2.Response, deadline: float) -> AsyncGenerator[str]:
    pieces, size = response.aiter_text(), 0
    while (piece := await _by(deadline, anext(pieces, None))) is not None:
        if (size := size + len(piece)) > MAX_REPLY_MB * 2**20:
            raise Broken(f"sent a reply of over {MAX_REPLY_MB} MB")
        yield piece


async def _by(deadline: float, step: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout_at(deadline):
            return await step
    except TimeoutError:
        raise TooSlow from None


def _may_pass(failure: BaseException) -> bool:
    if isinstance(failure, Refused):
        return (failure.status in (408, 409, 429) or failure.status >= 500) and failure.pause <= LONGEST_PAUSE
    return isinstance(failure, EndpointFailure)


def _pause(state: RetryCallState) -> float:
    failure = state.outcome and state.outcome.exception()
    return failure.pause if isinstance(failure, Refused) and failure.pause > 0 else _growing_pause(state)


def _asked_pause(headers: httpx2.Headers) -> float:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            return float(headers.get(name, "")) * seconds
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    return 0


@cache
def _client() -> httpx2.AsyncClient:
    limits = httpx2.Limits(max_connections=None)
    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS), limits=limits, follow_redirects=True
    )


def _wait_for(step: Awaitable[T]) -> T:
    async def run() -> T:
        return await step

    future = asyncio.run_coroutine_threadsafe(run(), _loop)
    try:
        return future.result()
    finally:
        future.cancel()


def _cancel_all() -> None:
    for task in asyncio.all_tasks(_loop):
        task.cancel()


def _start_loop() -> None:
    global _loop
    _loop = asyncio.new_event_loop()
    _client.cache_clear()
    threading.Thread(target=_loop.run_forever, name="endpoint", daemon=True).start()


_loop: asyncio.AbstractEventLoop
_start_loop()
if os.name == "posix":
    # A forked process has none of its parent's threads, and must not use its connections.
    os.register_at_fork(after_in_child=_start_loop)
# At exit, Python waits for the threads of a pool before it runs `atexit`, and they may be waiting for a reply.
threading._register_atexit(lambda: _loop.call_soon_threadsafe(_cancel_all))  # type: ignore[attr-defined]
