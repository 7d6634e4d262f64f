"""What all routes share: the token, the body and its limit, and the one shape of errors."""

import asyncio
import json
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json, to_json
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factloom.errors import Denied, Error, NotAcceptable, NotFound, Unavailable
from factloom.server.job import Fault
from factloom.server.jobs import fault_of
from factloom.server.service import Caller, Service
from factloom.server.wire import TAGGED, dump_tagged, read_value

UPLOADS = "/v1/jobs"
RESTORE = "/v1/restore"
_STATUS: dict[type, int] = {NotFound: 404, NotAcceptable: 406, Unavailable: 503, Error: 400, Exception: 500}
_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="factloom"'}, 429: {"Retry-After": "1"}}


@dataclass(frozen=True)
class Failed:
    error: Fault


def token_of(connection: HTTPConnection) -> str | None:
    """A Bearer token, or the password of Basic authentication."""
    scheme, _, credentials = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = b64decode(credentials).decode().partition(":")
            return password or user
    return credentials.strip() if scheme.lower() == "bearer" else None


async def caller_of(service: Service, connection: HTTPConnection) -> Caller:
    """Look the token up. That is done in a thread, or a slow record would stop every connection, and /health too."""
    return await asyncio.to_thread(service.caller, token_of(connection))


def collection_of(connection: HTTPConnection) -> str:
    return connection.query_params.get("collection", "default")


def parsed(data: bytes | str, tagged: bool = False) -> Any:
    """Read a body of JSON. If it is `tagged`, its values have Python's types, as `wire` writes them."""
    try:
        # Unlike the standard parser, this one refuses deep nesting and halves of characters.
        plain = from_json(data or b"{}", allow_inf_nan=tagged)
        return json.loads(data or b"{}", object_hook=read_value) if tagged else plain
    except (ValueError, LookupError, TypeError, ArithmeticError, AttributeError) as error:
        raise Denied(f"This is not valid JSON: {str(error)[:200]}.", 400) from None


def dumped(request: Request, value: object) -> bytes:
    if TAGGED in request.headers:
        return dump_tagged(value)
    return to_json(value, inf_nan_mode="strings", bytes_mode="base64", fallback=str)


def reply(request: Request, value: object, status: int = 200) -> Response:
    return Response(dumped(request, value), status, media_type="application/json")


async def error_reply(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        fault = Fault("Denied", f"{error.detail}. /openapi.json lists the routes.")
        status, headers = error.status_code, error.headers
    else:
        fault = fault_of(error)
        status = _status_of(error)
        headers = _HEADERS.get(status)
    body = json.dumps({"error": vars(fault)}, ensure_ascii=False).encode(errors="replace")
    return Response(body, status, headers, "application/json")


def _status_of(error: Exception) -> int:
    if isinstance(error, Denied):
        return error.status
    return next(status for kind, status in _STATUS.items() if isinstance(error, kind))


class BodyLimit:
    """Refuses a body that is too large. It counts bytes as they are read, so a streamed body has the same limit."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_archive = (scope["method"], scope["path"]) == ("PUT", RESTORE)
        setting = "max_upload_mb" if scope["path"] == UPLOADS or is_archive else "max_request_mb"
        megabytes = getattr(self._service.settings, setting)
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        received = 0

        async def limited() -> Message:
            nonlocal received
            if declared <= megabytes * 1e6:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= megabytes * 1e6:
                    return message
            raise Denied(f"The request is over the limit of {megabytes:g} MB. Split it, or raise {setting}.", 413)

        return await self._app(scope, limited, send)
