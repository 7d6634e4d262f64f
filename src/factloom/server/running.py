"""`factloom serve`: from the first link to the last job."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from factloom import files
from factloom.errors import Error
from factloom.knowledge_base.core import check_name
from factloom.server.address import Address, announcing, holding, settings_digest, withdraw
from factloom.server.app import create_app
from factloom.server.callers import owner_token
from factloom.server.service import Service

_SECONDS_FOR_REQUESTS = 30
_SECONDS_TO_SEE_JOBS_END = 0.3


class _Server(uvicorn.Server):
    def __init__(self, service: Service, on_ready: Callable[[], None]) -> None:
        super().__init__(
            uvicorn.Config(
                create_app(service),
                # Lower levels log each URL, and a link holds a token.
                log_level="warning",
                access_log=False,
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=_SECONDS_FOR_REQUESTS,
                ws_max_size=int(service.settings.max_request_mb * 1e6),
            )
        )
        self._service, self._on_ready = service, on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        gc.freeze()  # Each full collection would walk through all that was imported, and stop every request meanwhile.
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Jobs come first, so that their clients can see them end. A second Ctrl-C waits for nothing."""
        withdraw(self._service.home)
        self._service.leaving = True
        await asyncio.sleep(self._service.settings.leave_seconds)
        draining = asyncio.ensure_future(
            asyncio.to_thread(self._service.jobs.drain, self._service.settings.drain_seconds)
        )
        had_jobs = False
        while not (await asyncio.wait([draining], timeout=0.1))[0]:
            if self.force_exit:
                os._exit(130)
            had_jobs = True
        if had_jobs:
            await asyncio.sleep(_SECONDS_TO_SEE_JOBS_END)
        await super().shutdown(sockets)


def serve(home: Path, settings: dict[str, str], workspace: str, host: str, port: int, gateway: str | None) -> None:
    check_name(workspace, "a workspace")
    files.SERVING.set()
    logging.basicConfig(format="%(asctime)s %(message)s")
    # Uvicorn raises the signal again once it has stopped, which would skip the closing.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    arguments = {"gateway_url": gateway} | settings
    with Service(home, arguments) as service, holding(service.home), _listening(host, port) as listener:
        url = _url(listener)

        def welcome() -> None:
            if service.tokens.of(workspace):
                token = owner_token(service.secret, workspace)
                life = "It is good until this server stops"
            else:
                token = service.tokens.create(workspace, "owner", "admin").secret
                life = "Keep it: it is shown only once"
            print(f"Serving {service.home}. This link holds an admin's token. {life}.", file=sys.stderr)
            print(f"{url}/?token={token}", flush=True)

        with announcing(service.home, Address(url, service.secret, settings_digest(settings))):
            _Server(service, welcome).run([listener])
    if not service.jobs.drain(0):
        # A normal exit would wait for a job that is stuck in one step. Whoever next looks at it marks it as failed.
        os._exit(1)


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Error(f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port.") from None
    # Connections inherit this. Without it, a reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not ip_address(listener.getsockname()[0]).is_loopback:
        print("Other machines can connect, and tokens travel in the clear. Put a TLS proxy in front.", file=sys.stderr)
    return listener


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
