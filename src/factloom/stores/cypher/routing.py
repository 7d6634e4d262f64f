"""Which store is tried first. What is known of their health and speed belongs to this process."""

import random
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from factloom.errors import Error, TimedOut
from factloom.stores.cypher.server import Unusable
from factloom.telemetry import tally

EMBEDDED = "embedded"
_LONGEST_PAUSE = 60
# One query in this many goes to the store that has waited longest, which may have become the fastest.
_EXPLORING = 20
_SMOOTHING = 0.3


@dataclass
class _Health:
    failures: int = 0
    paused_until: float = 0
    last_used: float = 0
    seconds: dict[str, float] = field(default_factory=dict)


class Router:
    def __init__(self, names: Collection[str], weights: Mapping[str, float], tell: Callable[[str], None]) -> None:
        self._health = {name: _Health() for name in (*names, EMBEDDED)}
        self._weights = weights
        self._tell = tell
        self._turn = 0

    def order(self, kind: str, current: Collection[str]) -> list[str]:
        """The stores that are not paused. Those known to be `current` come before those that must catch up."""
        now, health = time.monotonic(), self._health
        names = [name for name in health if name != EMBEDDED and health[name].paused_until <= now]
        # A store that has not been timed on this kind of query comes first, so that it will be.
        names.sort(key=lambda name: (kind in health[name].seconds, name not in current, self._seconds(name, kind)))
        self._turn += 1
        if weighted := [name for name in (*names, EMBEDDED) if self._weights.get(name)]:
            names = random.choices(weighted, [self._weights[name] for name in weighted]) + names
        elif names and self._turn % _EXPLORING == 0:
            names.insert(0, min(names, key=lambda name: health[name].last_used))
        return list(dict.fromkeys([*names, EMBEDDED]))

    @contextmanager
    def watching(self, name: str, kind: str) -> Iterator[None]:
        """The circuit breaker: a store that fails is paused, twice as long each time, until it works again."""
        health = self._health[name]
        health.last_used = time.monotonic()
        try:
            yield
        except Unusable as error:
            if not health.failures:
                self._tell(f"The Cypher store {name} cannot be used: {error}")
            health.failures += 1
            health.paused_until = time.monotonic() + min(2 ** min(health.failures - 1, 10), _LONGEST_PAUSE)
            tally("graph_queries", name, kind, "failed")
            raise
        except Error as error:
            tally("graph_queries", name, kind, "timed_out" if isinstance(error, TimedOut) else "declined")
            raise
        health.failures, health.paused_until = 0, 0
        tally("graph_queries", name, kind, "answered")

    @contextmanager
    def timing(self, name: str, kind: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        except TimedOut:
            self._took(name, kind, time.perf_counter() - started)
            raise
        self._took(name, kind, time.perf_counter() - started)

    def _seconds(self, name: str, kind: str) -> float:
        return self._health[name].seconds.get(kind, 0)

    def _took(self, name: str, kind: str, seconds: float) -> None:
        before = self._seconds(name, kind) or seconds
        self._health[name].seconds[kind] = before + _SMOOTHING * (seconds - before)
        tally("graph_query_microseconds", name, kind, amount=round(seconds * 1e6))
