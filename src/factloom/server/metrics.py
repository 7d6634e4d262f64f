"""Prometheus metrics. Every label is one of the product's own words, so none tells of a workspace or its data."""

from prometheus_client import CollectorRegistry, Counter, GCCollector, Histogram, ProcessCollector

from factloom.telemetry import Quantity

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)
_TERMS = (0, 1, 2, 5, 10, 20, 40, 80, 160, 320)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        GCCollector(registry=self.registry)
        self.requests = self._histogram("request_seconds", "HTTP requests.", _SECONDS, "route", "status")
        self.stages = self._histogram("stage_seconds", "Stages, with those inside them.", _SECONDS, "stage")
        self._quantities: dict[Quantity, Counter | Histogram] = {
            "model_tokens": self._counter("model_tokens", "Tokens sent to language models, and received."),
            "verdicts": self._counter("verdicts", "What the gate made of candidate facts.", "verdict"),
            "rows": self._counter("rows", "Rows that met their schema, and that did not.", "verdict"),
            "selected_terms": self._histogram("selected_terms", "Sizes of ontology subsets.", _TERMS, "kind"),
            "questions": self._counter("questions", "Questions in plain language.", "kind", "outcome"),
            "graph_queries": self._counter("graph_queries", "Queries by graph store.", "store", "kind", "outcome"),
            "graph_query_microseconds": self._counter("graph_query_microseconds", "Their time.", "store", "kind"),
            "cache_lookups": self._counter("cache_lookups", "Hits and misses.", "cache", "result"),
            "errors": self._counter("errors", "Errors that ended a stage or a request.", "where", "kind"),
        }

    def tally(self, quantity: Quantity, amount: int, labels: tuple[str, ...]) -> None:
        family = self._quantities[quantity]
        metric = family.labels(*labels) if labels else family
        if isinstance(metric, Histogram):
            metric.observe(amount)
        else:
            metric.inc(amount)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, "factloom", registry=self.registry)

    def _histogram(self, name: str, meaning: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
        return Histogram(name, meaning, labels, "factloom", registry=self.registry, buckets=buckets)
