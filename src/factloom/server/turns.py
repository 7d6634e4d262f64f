"""Runs requests' work in threads, a few at a time, in the order of arrival."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

_AT_ONCE = 3
_MOST_THREADS = 64
# Longer than nearly any query computes. After each write many wait for an index, and must not keep their places.
_SECONDS_A_TURN = 0.05


class Turns:
    """More threads would only fight for the interpreter, and starve the jobs. But work that takes long, which is
    mostly waiting for a model, an index or a lock, goes on without holding up the rest."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "request")

    async def run(self, work: Callable[[], T]) -> T:
        async with self._places:
            running = asyncio.get_running_loop().run_in_executor(self._threads, copy_context().run, work)
            await asyncio.wait([running], timeout=_SECONDS_A_TURN)
        return await running
