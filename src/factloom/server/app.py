"""The web application: the API, and each adapter."""

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from factloom.errors import Error
from factloom.server import api, openapi, protocols, restoring, uploads
from factloom.server.mcp.endpoint import add_mcp
from factloom.server.monitoring import add_monitoring
from factloom.server.service import Service
from factloom.server.trustgraph.routes import add_trustgraph
from factloom.server.web import BodyLimit, error_reply
from factloom.server.workbench.routes import add_workbench


def create_app(service: Service) -> FastAPI:
    # The usual pages of documentation would load scripts from other sites.
    app = FastAPI(docs_url=None, redoc_url=None)
    app.openapi = openapi.document  # type: ignore[method-assign]
    # /v1/jobs comes before /v1/METHOD, which would match it too.
    app.router.routes[:0] = [route for part in (uploads, restoring, api, protocols) for route in part.routes(service)]
    for kind in (Error, HTTPException, Exception):
        app.add_exception_handler(kind, error_reply)
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))
    app.add_middleware(BodyLimit, service=service)
    for add_adapter in (add_monitoring, add_mcp, add_trustgraph, add_workbench):
        add_adapter(app, service)
    return app
