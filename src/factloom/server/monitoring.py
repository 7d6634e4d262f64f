"""/health, /ready and /metrics, and the listener that turns requests and stages into metrics and spans."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

from fastapi import FastAPI
from opentelemetry.trace import INVALID_SPAN, Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factloom import telemetry
from factloom.errors import Denied, Error
from factloom.server.metrics import Metrics
from factloom.server.operations import OPERATIONS
from factloom.server.service import Service
from factloom.server.tracing import tracer_provider
from factloom.server.web import token_of

_PROBES = ("/health", "/ready", "/metrics")


def add_monitoring(app: FastAPI, service: Service) -> None:
    monitor = Monitor()
    telemetry.listen(monitor)
    app.add_middleware(_Watching, monitor=monitor)
    app.add_route("/health", _health)
    app.add_route("/ready", partial(_ready, service))
    app.add_route("/metrics", partial(_metrics, service, monitor.metrics))


class Monitor:
    def __init__(self) -> None:
        self.metrics = Metrics()
        self.tally = self.metrics.tally
        # The provider sends what is left when the process ends.
        provider = tracer_provider()
        self._tracer = provider.get_tracer("factloom") if provider else None

    @contextmanager
    def stage(self, stage: telemetry.Stage) -> Iterator[None]:
        started = time.perf_counter()
        failed = True
        with self.span(stage) as span:
            try:
                yield
                failed = False
            finally:
                self.metrics.stages.labels(stage).observe(time.perf_counter() - started)
                if failed:
                    kind = type(sys.exception()).__name__
                    self.tally("errors", 1, (stage, kind))
                    span.set_attribute("error.type", kind)
                    span.set_status(StatusCode.ERROR)

    def span(self, name: str, request: Scope | None = None) -> AbstractContextManager[Span]:
        """A span in the trace, if there is one. It records no error's message, as that may quote a user's text."""
        if not self._tracer:
            return nullcontext(INVALID_SPAN)
        parent = request and {"traceparent": Headers(scope=request).get("traceparent", "")}
        return self._tracer.start_as_current_span(
            name,
            TraceContextTextMapPropagator().extract(parent) if parent else None,
            SpanKind.SERVER if request else SpanKind.INTERNAL,
            record_exception=False,
            set_status_on_exception=False,
        )


class _Watching:
    """Times each HTTP request, and gives it a span."""

    def __init__(self, app: ASGIApp, monitor: Monitor) -> None:
        self._app, self._monitor = app, monitor

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _PROBES:
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        status = 500

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        with self._monitor.span("request", scope) as span:
            try:
                return await self._app(scope, receive, noting)
            finally:
                route = _route(scope)
                self._monitor.metrics.requests.labels(route, status).observe(time.perf_counter() - started)
                span.update_name(route)
                span.set_attributes({"http.route": route, "http.response.status_code": status})
                if status >= 500:
                    span.set_status(StatusCode.ERROR)


def _route(scope: Scope) -> str:
    """The pattern that matched, never the path: a caller can put anything there."""
    if (method := scope.get("path_params", {}).get("method")) in OPERATIONS:
        return f"/v1/{method}"
    endpoint = scope.get("endpoint", False)
    return next((route.path for route in scope["app"].routes if getattr(route, "endpoint", None) is endpoint), "other")


async def _health(_: Request) -> Response:
    return JSONResponse({"status": "alive"})


def _ready(service: Service, _: Request) -> Response:
    if service.leaving:
        raise Denied("This server is shutting down.", 503)
    try:
        with service.database.reading():
            service.database.run("SELECT 1 FROM collections LIMIT 1").fetchall()
    except Error:
        raise Denied("This server cannot read its record. `factloom status` on its machine says why.", 503) from None
    return JSONResponse({"status": "ready"})


def _metrics(service: Service, metrics: Metrics, request: Request) -> Response:
    caller = service.caller(token_of(request))
    with service.audited(caller, "metrics", ""):
        if caller.workspace != "default":
            raise Denied("The metrics are of the whole server, so they need a token of the workspace default.")
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
