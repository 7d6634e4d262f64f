"""/mcp: streamable HTTP with no sessions, so that each request is judged by its own token."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from factloom.knowledge_base import KnowledgeBase
from factloom.server.service import Caller, Service
from factloom.server.web import caller_of, collection_of

if TYPE_CHECKING:
    from mcp.server import Server

_asking: ContextVar[tuple[Caller, str]] = ContextVar("asking")


def add_mcp(app: FastAPI, service: Service) -> None:
    app.router.routes.append(Route("/mcp", _Endpoint(service), methods=["POST"]))


class _Endpoint:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._server = cache(self._new_server)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        caller = await caller_of(self._service, request)
        # The SDK takes a second to import, which neither the start nor other requests should wait for.
        server = await run_in_threadpool(self._server, caller.may("write"))
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        limit = int(self._service.settings.max_request_mb * 1e6)
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True, max_request_body_size=limit)
        earlier = _asking.set((caller, collection_of(request)))
        try:
            async with manager.run():
                await manager.handle_request(scope, receive, send)
        finally:
            _asking.reset(earlier)

    def _new_server(self, writable: bool) -> Server:
        from factloom.server.mcp.tools import mcp_server

        server = mcp_server(self._lend, writable)
        server.streamable_http_app()
        return server.session_manager.app

    @contextmanager
    def _lend(self, tool: str, writes: bool) -> Iterator[KnowledgeBase]:
        caller, collection = _asking.get()
        with self._service.audited(caller, f"mcp.{tool}", collection):
            yield self._service.knowledge_base(caller, collection, "write" if writes else "read")
