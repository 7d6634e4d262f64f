"""The web application: the API, and each adapter."""

from collections.abc import Callable

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from factloom.errors import Error
from factloom.server import api, openapi, protocols, uploads
from factloom.server.mcp.endpoint import add_mcp
from factloom.server.monitoring import add_monitoring
from factloom.server.restoring import add_restoring
from factloom.server.service import Service
from factloom.server.trustgraph.routes import add_trustgraph
from factloom.server.web import BodyLimit, error_reply
from factloom.server.workbench.routes import add_workbench

# Each adds its own routes, and may wrap `app.router.lifespan_context`.
ADAPTERS: list[Callable[[FastAPI, Service], None]] = [
    add_monitoring,
    add_mcp,
    add_trustgraph,
    add_restoring,
    add_workbench,
]


def create_app(service: Service) -> FastAPI:
    # The usual pages of documentation would load scripts from other sites.
    app = FastAPI(docs_url=None, redoc_url=None)
    app.openapi = openapi.document  # type: ignore[method-assign]
    app.router.routes[:0] = [*uploads.routes(service), *api.routes(service), *protocols.routes(service)]
    for kind in (Error, HTTPException, Exception):
        app.add_exception_handler(kind, error_reply)
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))
    app.add_middleware(BodyLimit, service=service)
    for adapter in ADAPTERS:
        adapter(app, service)
    return app
