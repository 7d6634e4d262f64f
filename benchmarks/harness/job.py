"""A scenario at one size: its files, and the clock that times its steps."""

import json
import os
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks.harness.memory import Resident

SECONDS_A_STEP, FEWEST_TURNS, MOST_TURNS = 1.0, 3, 100


@dataclass
class Job:
    inputs: Path
    size: int
    services: dict[str, str]
    """Where the model, the embedder's files and Cassandra are."""
    warming: bool = False
    """A first run, on other inputs, pays for imports and loads the models. It is not reported."""
    scratch: Path = field(init=False)
    """A folder of the contender's own."""
    memory: Resident = field(default_factory=lambda: Resident(os.getpid()))

    def chance(self) -> random.Random:
        """The same for each contender, and another for each size, so that no cache holds an answer."""
        return random.Random(self.inputs.name)

    def once(self, step: str, work: Callable[[], object]) -> None:
        self._time(step, lambda _: work(), 1)

    def often(self, step: str, work: Callable[[int], object]) -> None:
        """The median of several turns. `work` is given the turn's number, with which to make its query a new one."""
        self._time(step, work, MOST_TURNS)

    def _time(self, step: str, work: Callable[[int], object], most: int) -> None:
        if self.warming:
            work(0)
            return
        self.memory.forget_peak()
        times, results = [], []
        while len(times) < most and (len(times) < FEWEST_TURNS or sum(times) < SECONDS_A_STEP):
            started = time.perf_counter()
            result = work(len(times))
            times.append(time.perf_counter() - started)
            results = results or [result]
        figure = {"seconds": median(times), "megabytes": self.memory.peak(), "found": count(results[0])}
        print(json.dumps({"step": step, "size": self.size, **figure}), flush=True)


def count(result) -> int | None:
    """How much a step found or stored, by which contenders are seen to do the same work."""
    if isinstance(result, dict):  # GraphQL, or the command line's JSON
        assert not (result.get("errors") or result.get("failed")) and result.get("answered", True), result
        return len(next(iter(result["data"].values()))) if "data" in result else None
    assert getattr(result, "answered", True) and not getattr(result, "failed", None), result
    result = getattr(result, "rows", getattr(result, "accepted", result))
    return len(result) if isinstance(result, list | set) else result if type(result) is int else None
