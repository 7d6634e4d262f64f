"""Read-only SPARQL under limits of time, memory and rows, on worker processes that are kept between queries."""

import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from threading import Semaphore
from typing import Any, Protocol

from factloom.errors import Error, Replaced, TimedOut
from factloom.results import QueryResult, WrittenResult
from factloom.settings import Settings
from factloom.stores.graph.worker import Snapshot
from factloom.telemetry import measured

LONGEST_QUERY = 1_000_000
# A newer snapshot can replace the one that a query is about to read.
_ATTEMPTS = 3


class Workers:
    """At most `query_processes` processes, which any number of collections can share."""

    def __init__(self, settings: Settings) -> None:
        self._megabytes = settings.query_memory_mb
        self._places = Semaphore(settings.query_processes)
        self._idle: list[subprocess.Popen[bytes]] = []

    def ask(self, snapshot: Callable[[], Snapshot], seconds: float, *request: object) -> tuple[Snapshot, object]:
        with self._places:
            # A new process starts up while the snapshot is being built.
            worker, answered = self._worker(), False
            assert worker.stdin and worker.stdout
            try:
                state, started = snapshot(), time.monotonic()
                with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
                    pickle.dump((state, seconds, *request), worker.stdin)
                    worker.stdin.flush()
                    reply = pickle.load(worker.stdout)
                    answered = True
                    return state, reply
            finally:
                if answered:
                    self._idle.append(worker)
                else:
                    _stop(worker)
        if time.monotonic() - started >= seconds:
            raise TimedOut(
                f"The query was stopped at the time limit of {seconds:g} s. Narrow it, or raise query_timeout."
            )
        raise Error(
            f"The query was stopped: it needs more than {self._megabytes} MB, or is nested too deeply. "
            "Narrow it, or raise query_memory_mb."
        )

    def close(self) -> None:
        while self._idle:
            _stop(self._idle.pop())

    def _worker(self) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _stop(worker)
            return worker
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", str(self._megabytes)]
        # In a session of its own, it is spared the Ctrl-C after which a server still finishes its queries.
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
        )


class Index(Protocol):
    def current(self) -> Snapshot: ...

    def doubt(self, snapshot: Any) -> None:
        """It has turned out to lack a part."""


class Sparql:
    def __init__(self, index: Index, settings: Settings, workers: Workers) -> None:
        self._index = index
        self._settings = settings
        self._workers = workers

    def query(self, query: str, prefixes: Mapping[str, str]) -> QueryResult:
        return QueryResult(*self._ask(query, prefixes))

    def written(
        self,
        query: str,
        prefixes: Mapping[str, str],
        media_types: Sequence[str],
        default_graphs: Sequence[str],
        named_graphs: Sequence[str],
    ) -> WrittenResult:
        return WrittenResult(*self._ask(query, prefixes, list(media_types), list(default_graphs), list(named_graphs)))

    @measured("sparql")
    def _ask(self, query: str, prefixes: Mapping[str, str], *more: object) -> tuple[Any, ...]:
        if len(query) > LONGEST_QUERY:
            raise Error(f"The query has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}.")
        request = query, dict(prefixes), self._settings.query_rows, *more
        for _ in range(_ATTEMPTS):
            snapshot, reply = self._workers.ask(self._index.current, self._settings.query_timeout, *request)
            if isinstance(reply, tuple):
                return reply
            if isinstance(reply, Replaced):
                self._index.doubt(snapshot)
            elif isinstance(reply, Error):
                raise reply
            elif snapshot == self._index.current():
                break
        raise reply if isinstance(reply, Replaced) else Error(f"The query could not be run: {reply}.")


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()
