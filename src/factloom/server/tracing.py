"""OpenTelemetry traces, if the standard variables ask for them."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from factloom.errors import Error

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider


def tracer_provider() -> TracerProvider | None:
    """A provider that exports spans, or None if no variable asks for that.

    It is not made the global one, as libraries would then add spans of their own, with URLs and messages in them.
    """
    exporter = os.getenv("OTEL_TRACES_EXPORTER", "").lower()
    asked = exporter or _otlp_variable("ENDPOINT")
    if not asked or exporter == "none" or os.getenv("OTEL_SDK_DISABLED", "").lower() == "true":
        return None
    if exporter not in ("", "otlp") or _otlp_variable("PROTOCOL") not in ("", "http/protobuf"):
        raise Error(
            "Traces go only by OTLP over HTTP. Set OTEL_TRACES_EXPORTER to otlp or none, and "
            "OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf, which a collector takes on port 4318."
        )
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create({"service.name": "factloom"}).merge(OTELResourceDetector().detect())
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider


def _otlp_variable(name: str) -> str:
    return os.getenv(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or os.getenv(f"OTEL_EXPORTER_OTLP_{name}", "")
