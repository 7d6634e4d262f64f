"""Runs requests' work in threads, a few of each kind at a time, in the order of arrival."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

_AT_ONCE = 3
_MOST_THREADS = 64
_SECONDS_A_TURN = 0.2


class Turns:
    """More threads would only fight for the interpreter, and starve the jobs. But work that takes long, which is
    mostly waiting for a model or a lock, goes on without holding up the rest. Each kind has its own queue, so that a
    look-up does not stand behind questions that wait for an index."""

    def __init__(self) -> None:
        self._places = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(_AT_ONCE))
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "request")

    async def run(self, kind: str, work: Callable[[], T]) -> T:
        async with self._places[kind]:
            running = asyncio.get_running_loop().run_in_executor(self._threads, copy_context().run, work)
            await asyncio.wait([running], timeout=_SECONDS_A_TURN)
        return await running
