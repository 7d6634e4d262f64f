"""Where the product says what it is doing. Until a server listens, that costs next to nothing."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal, Protocol

Stage = Literal[
    "load", "load_table", "extract", "gate", "select", "embed", "index", "search", "language_model", "reader_model",
    "ask", "plan", "sparql", "graphql", "sql", "cypher", "backup", "restore", "cassandra_read", "cassandra_write",
]  # fmt: skip
Quantity = Literal[
    "model_tokens", "verdicts", "rows", "selected_terms", "questions", "cache_lookups", "errors",
    "graph_queries", "graph_query_microseconds",
]  # fmt: skip


class Listener(Protocol):
    def stage(self, stage: Stage) -> AbstractContextManager[None]: ...

    def tally(self, quantity: Quantity, amount: int, labels: tuple[str, ...]) -> None: ...


_listener: Listener | None = None


def listen(listener: Listener | None) -> None:
    global _listener
    _listener = listener


@contextmanager
def measured(stage: Stage) -> Iterator[None]:
    """Time a block, or as a decorator a function, and give it a span in the trace."""
    if _listener is None:
        yield
    else:
        with _listener.stage(stage):
            yield


def tally(quantity: Quantity, *labels: str, amount: int = 1) -> None:
    """Labels are the product's own words, from a short list. They are never a user's."""
    if _listener is not None:
        _listener.tally(quantity, amount, labels)


def tally_cache(cache: str, hits: int, of: int = 1) -> None:
    tally("cache_lookups", cache, "hit", amount=hits)
    tally("cache_lookups", cache, "miss", amount=of - hits)
