"""Read-only SPARQL under limits of time, memory and rows, on worker processes that are kept between queries."""

import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from factloom.errors import Error, TimedOut
from factloom.results import QueryResult
from factloom.settings import Settings

LONGEST_QUERY = 1_000_000
# A newer snapshot can replace the one that a query is about to read.
_ATTEMPTS = 3


class Sparql:
    def __init__(self, snapshot: Callable[[], Path], settings: Settings) -> None:
        self._snapshot = snapshot
        self._settings = settings
        self._idle: list[subprocess.Popen[bytes]] = []

    def query(self, query: str, prefixes: Mapping[str, str]) -> QueryResult:
        if len(query) > LONGEST_QUERY:
            raise Error(f"The query has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}.")
        limit = self._settings.query_rows
        for _ in range(_ATTEMPTS):
            snapshot, reply = self._ask(query, dict(prefixes), limit + 1)
            if isinstance(reply, Error):
                raise reply
            if isinstance(reply, tuple):
                columns, rows = reply
                return QueryResult(columns, rows[:limit], truncated=len(rows) > limit)
            if snapshot == self._snapshot():
                break
        raise Error(f"The query could not be run: {reply}.")

    def close(self) -> None:
        while self._idle:
            _stop(self._idle.pop())

    def _ask(self, query: str, prefixes: dict[str, str], rows: int) -> tuple[Path, object]:
        worker = self._worker()
        assert worker.stdin and worker.stdout
        seconds = self._settings.query_timeout
        answered = False
        try:
            snapshot = self._snapshot()
            started = time.monotonic()
            with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
                pickle.dump((str(snapshot), query, prefixes, rows, seconds), worker.stdin)
                worker.stdin.flush()
                reply = pickle.load(worker.stdout)
                answered = True
                return snapshot, reply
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
            f"The query was stopped: it needs more than {self._settings.query_memory_mb} MB, or is nested too deeply. "
            "Narrow it, or raise query_memory_mb."
        )

    def _worker(self) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _stop(worker)
            return worker
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", str(self._settings.query_memory_mb)]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()
