"""The paths under /api/v1."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketState

from factloom.errors import Denied, Error
from factloom.server.service import Service
from factloom.server.trustgraph.frames import FRAMES
from factloom.server.trustgraph.gateway import Gateway
from factloom.server.trustgraph.importing import Importing
from factloom.server.trustgraph.sockets import Conversation, dial
from factloom.server.trustgraph.wire import Envelope, Unknown, failure, parse
from factloom.server.trustgraph.workspace import Workspace
from factloom.server.web import caller_of, parsed, reply, token_of


def add_trustgraph(app: FastAPI, service: Service) -> None:
    gateway = Gateway(service)
    earlier_lifespan = app.router.lifespan_context
    app.router.routes += [
        Route("/api/v1/{service}", partial(_rest, gateway), methods=["POST"]),
        Route("/api/v1/flow/{flow}/service/{service}", partial(_rest, gateway), methods=["POST"]),
        WebSocketRoute("/api/v1/socket", partial(_socket, gateway)),
        WebSocketRoute("/api/v1/flow/{flow}/import/{kind}", partial(_import, gateway)),
    ]

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[Any]:
        url = service.settings.gateway_url
        dialling = asyncio.create_task(dial(gateway, str(url))) if url else None
        async with earlier_lifespan(app) as state:
            yield state
        if dialling:
            dialling.cancel()

    app.router.lifespan_context = lifespan


async def _rest(gateway: Gateway, request: Request) -> Response:
    """Clients show an error's message only if the status is 200. A denial keeps its own."""
    caller = await caller_of(gateway.service, request)
    try:
        envelope = parse(Envelope, request.path_params | {"request": parsed(await request.body())})
        return reply(request, await gateway.answer(caller, envelope))
    except Denied:
        raise
    except Error as error:
        return reply(request, failure(error))


async def _socket(gateway: Gateway, socket: WebSocket) -> None:
    async def frames() -> AsyncIterator[str | bytes]:
        while (data := await _receive(socket)) is not None:
            yield data

    await socket.accept()
    await Conversation(gateway, socket.send_text).hold(frames(), remembers=True)


async def _import(gateway: Gateway, socket: WebSocket) -> None:
    token = socket.query_params.get("token") or token_of(socket)
    kind = socket.path_params["kind"]

    def admit() -> Workspace:
        workspace = Workspace(gateway.service, gateway.service.caller(token), "write")
        with gateway.service.audited(workspace.caller, f"trustgraph import {kind}", ""):
            workspace.admit(socket.query_params.get("workspace"), socket.path_params["flow"])
            if kind not in FRAMES:
                raise Unknown(f"{kind!r} cannot be imported. These can: {', '.join(FRAMES)}.", 404)
        return workspace

    try:
        workspace = await run_in_threadpool(admit)
        await socket.accept()
        await Importing(gateway, workspace, token, FRAMES[kind]).run(partial(_receive, socket))
    except Error:
        if socket.client_state != WebSocketState.DISCONNECTED:
            await socket.close(WS_1008_POLICY_VIOLATION)


async def _receive(socket: WebSocket) -> str | bytes | None:
    message = await socket.receive()
    return None if message["type"] == "websocket.disconnect" else message.get("text") or message.get("bytes") or ""
