"""Bulk import. A connection's frames are gathered on disk, and handed over as a few large jobs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from starlette.concurrency import run_in_threadpool

from factloom.errors import Denied, Error
from factloom.knowledge_base import KnowledgeBase
from factloom.results import LISTED_REFUSALS, Failure, Report
from factloom.server.trustgraph.following import following
from factloom.server.trustgraph.frames import Frame
from factloom.server.trustgraph.gateway import Gateway
from factloom.server.trustgraph.wire import parse
from factloom.server.trustgraph.workspace import Work, Workspace

_MOST_BATCHES = 16
_MOST_BYTES = 64 << 20
# How long a frame waits for others while its connection stays open.
_SECONDS_TO_GATHER = 10


@dataclass(frozen=True)
class _Batch:
    workspace: Workspace
    first: Frame
    lines: BinaryIO

    def load(self, kb: KnowledgeBase) -> Report:
        with self.lines:
            self.lines.seek(0)
            return self.first.load(self.workspace, kb, self.lines)


class Importing:
    def __init__(self, gateway: Gateway, workspace: Workspace, token: str | None, kind: type[Frame]) -> None:
        self._gateway, self._workspace, self._token, self._kind = gateway, workspace, token, kind
        self._batches: dict[tuple[str, str], _Batch] = {}
        self._faults: list[Failure] = []
        self._collection = "default"
        self._frames = self._bytes = 0

    async def run(self, receive: Callable[[], Awaitable[str | bytes | None]]) -> None:
        """`receive` gives None after the last frame.

        Frames that are queued at the close are taken without a pause, so they are expected before the next request.
        """
        while await self._gather(receive):
            await self._hand_over()
        await self._hand_over()

    async def _gather(self, receive: Callable[[], Awaitable[str | bytes | None]]) -> bool:
        """Take frames until there are enough, or time is up. Returns whether more may come."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_GATHER):
                while self._bytes < _MOST_BYTES and len(self._batches) < _MOST_BATCHES:
                    if (data := await receive()) is None:
                        return False
                    self._take(data)
        return True

    def _take(self, data: object) -> None:
        self._frames += 1
        try:
            frame = parse(self._kind, data, "It")
            lines = frame.lines()
        except Error as error:
            if len(self._faults) < LISTED_REFUSALS:
                self._faults.append(Failure(f"frame {self._frames}", str(error)))
            return
        self._collection = frame.metadata.collection
        if lines:
            key = self._collection, frame.topic
            if key not in self._batches:
                self._batches[key] = _Batch(self._workspace, frame, TemporaryFile())  # noqa: SIM115
            self._bytes += self._batches[key].lines.write(lines)

    async def _hand_over(self) -> None:
        jobs: list[tuple[str, str, Work]] = [
            (collection, f"Import {topic}", batch.load) for (collection, topic), batch in self._batches.items()
        ]
        if faults := self._faults:
            jobs.append((self._collection, "Frames that were not imported", lambda kb: Report(failed=faults)))
        self._batches, self._faults, self._bytes = {}, [], 0
        caller = self._workspace.caller
        expected = [self._gateway.expect(caller.workspace, collection) for collection, _, _ in jobs]
        try:
            async with self._gateway.queueing[caller.workspace]:
                for pending, (collection, title, work) in zip(expected, jobs, strict=True):
                    ended = await self._start(collection, title, following(self._workspace, work))
                    ended.add_done_callback(pending.cancel)
        except Error as error:
            logging.getLogger("factloom").warning("An import was not stored. %s", error)
            for pending in expected:
                pending.cancel()
            raise

    async def _start(self, collection: str, title: str, work: Work) -> asyncio.Future[Any]:
        """The client believes its frames stored, so a busy or stopping server must still take them."""
        while True:
            try:
                await run_in_threadpool(self._gateway.service.caller, self._token)  # It may have been revoked.
                return asyncio.wrap_future(await run_in_threadpool(self._workspace.start, collection, title, work))
            except Denied as denial:
                if denial.status == HTTPStatus.SERVICE_UNAVAILABLE:
                    done = asyncio.ensure_future(run_in_threadpool(work, self._workspace.open(collection)))
                    await done
                    return done
                if denial.status != HTTPStatus.TOO_MANY_REQUESTS:
                    raise
            await asyncio.sleep(1)
