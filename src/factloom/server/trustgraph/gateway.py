"""From a request to its reply, whichever way it came."""

import asyncio
from collections import defaultdict

from starlette.concurrency import run_in_threadpool

from factloom.server.service import Caller, Service
from factloom.server.trustgraph.handlers import handler_for
from factloom.server.trustgraph.wire import Envelope, Reply, parse
from factloom.server.trustgraph.workspace import Workspace

_SECONDS_FOR_IMPORTS = 30


class Gateway:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.queueing = defaultdict[str, asyncio.Lock](asyncio.Lock)
        """A workspace's imports become jobs in the order in which they came."""
        self._imports = defaultdict[str, dict[asyncio.Future[None], str]](dict)
        """By workspace: each import that is not stored yet, and its collection."""

    def expect(self, workspace: str, collection: str) -> asyncio.Future[None]:
        """Hold back the requests for a collection until the future is cancelled, or some seconds have passed.

        Nothing tells a client when its import is stored, so its next request must not get ahead of it.
        """
        loop = asyncio.get_running_loop()
        imports = self._imports[workspace]
        pending: asyncio.Future[None] = loop.create_future()
        imports[pending] = collection
        pending.add_done_callback(imports.pop)
        loop.call_later(_SECONDS_FOR_IMPORTS, pending.cancel)
        return pending

    async def answer(self, caller: Caller, envelope: Envelope) -> Reply:
        collection = envelope.request.get("collection")
        # The last part of an import can be handed over while the one before is waited for.
        for _ in range(2):
            imports = self._imports[caller.workspace]
            if due := [pending for pending, into in imports.items() if collection in (None, into)]:
                await asyncio.wait(due)
        return await run_in_threadpool(self._answer, caller, envelope)

    def _answer(self, caller: Caller, envelope: Envelope) -> Reply:
        name, handler = handler_for(envelope)
        workspace = Workspace(self.service, caller, handler.role)
        with self.service.audited(caller, f"trustgraph {name}", str(envelope.request.get("collection") or "")):
            workspace.admit(envelope.workspace, envelope.flow)
            workspace.admit(envelope.request.get("workspace"), None)
            return handler.run(workspace, parse(handler.takes, envelope.request))
