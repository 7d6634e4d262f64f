"""The workbench's files, which hold no data and so need no token, and what its token may do."""

from pathlib import Path

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from factloom.server.service import Service
from factloom.server.web import reply, token_of

_HEADERS = {
    # Trusted Types make the browser refuse any string that a script would turn into markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    # The first address has the token in it.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Or a browser could mix the modules of two releases.
    "Cache-Control": "no-cache",
}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


def add_workbench(app: FastAPI, service: Service) -> None:
    files = _Files(directory=Path(__file__).with_name("static"))

    async def page(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)

    def caller(request: Request) -> Response:
        return reply(request, service.caller(token_of(request)))

    app.add_route("/", page)
    app.add_route("/workbench/caller", caller)
    app.mount("/workbench", files)
