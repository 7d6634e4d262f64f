"""Read-only SPARQL under limits of time, memory and rows, on worker processes that are kept between queries."""

import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from threading import Semaphore
from typing import Any, Protocol, TypeVar

from factloom.errors import Error, Replaced, TimedOut
from factloom.results import QueryResult, WrittenResult
from factloom.settings import Settings
from factloom.stores.graph.guard import may_name_graph
from factloom.stores.graph.worker import NamesGraph, Request, Snapshot
from factloom.telemetry import measured

LONGEST_QUERY = 1_000_000
# A newer snapshot can replace the one that a query is about to read.
_ATTEMPTS = 3

R = TypeVar("R", Request, NamesGraph)


class Workers:
    """At most `query_processes` processes, which any number of collections can share."""

    def __init__(self, settings: Settings) -> None:
        self._megabytes = settings.query_memory_mb
        self._places = Semaphore(settings.query_processes)
        self._idle: list[subprocess.Popen[bytes]] = []

    def ask(self, prepare: Callable[[], R]) -> tuple[R, object]:
        """The request that `prepare` makes, and the reply to it."""
        with self._places:
            # A new process starts up while the snapshot is being built.
            worker, answered = self._worker(), False
            assert worker.stdin and worker.stdout
            try:
                request, started = prepare(), time.monotonic()
                with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
                    pickle.dump(request, worker.stdin)
                    worker.stdin.flush()
                    reply = pickle.load(worker.stdout)
                    answered = True
                    return request, reply
            finally:
                if answered:
                    self._idle.append(worker)
                else:
                    _stop(worker)
        if time.monotonic() - started >= request.seconds:
            raise TimedOut(
                f"The query was stopped at the time limit of {request.seconds:g} s. Narrow it, or raise query_timeout."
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
        command = [sys.executable, "-P", "-c", f"from {__package__}.worker import serve; serve({self._megabytes:d})"]
        # In a session of its own, it is spared the Ctrl-C after which a server still finishes its queries.
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
        )


class Index(Protocol):
    def current(self) -> Snapshot: ...

    def doubt(self, snapshot: Any) -> None:
        """It has turned out to lack a part."""


class Sparql:
    def __init__(self, default_graph: Index, all_graphs: Index, settings: Settings, workers: Workers) -> None:
        """`all_graphs` is used only for a query that names a graph. The two may be one index."""
        self._default_graph = default_graph
        self._all_graphs = all_graphs
        self._settings = settings
        self._workers = workers

    def query(self, query: str, prefixes: Mapping[str, str]) -> QueryResult:
        return QueryResult(*self._ask(query, dict(prefixes)))

    def written(
        self,
        query: str,
        prefixes: Mapping[str, str],
        media_types: Sequence[str],
        default_graphs: Sequence[str],
        named_graphs: Sequence[str],
    ) -> WrittenResult:
        return WrittenResult(*self._ask(query, dict(prefixes), [*media_types], [*default_graphs], [*named_graphs]))

    @measured("sparql")
    def _ask(
        self,
        query: str,
        prefixes: dict[str, str],
        media_types: Sequence[str] | None = None,
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
    ) -> tuple[Any, ...]:
        if len(query) > LONGEST_QUERY:
            raise Error(f"The query has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}.")
        index = self._all_graphs if default_graphs or named_graphs else self._index_for(query, prefixes)

        def prepare() -> Request:
            seconds, rows = self._settings.query_timeout, self._settings.query_rows
            return Request(index.current(), seconds, query, prefixes, rows, media_types, default_graphs, named_graphs)

        for _ in range(_ATTEMPTS):
            request, reply = self._workers.ask(prepare)
            if isinstance(reply, tuple):
                return reply
            if isinstance(reply, Replaced):
                index.doubt(request.snapshot)
            elif isinstance(reply, Error):
                raise reply
            elif request.snapshot == index.current():
                break
        raise reply if isinstance(reply, Replaced) else Error(f"The query could not be run: {reply}.")

    def _index_for(self, query: str, prefixes: dict[str, str]) -> Index:
        if self._all_graphs is self._default_graph or not may_name_graph(query):
            return self._default_graph
        _, reply = self._workers.ask(lambda: NamesGraph(self._settings.query_timeout, query, prefixes))
        return self._default_graph if reply is False else self._all_graphs


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()
