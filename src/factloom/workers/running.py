"""A worker: a thread for each kind of message that its stages take."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any, Self

from factloom.bus.broker import Broker
from factloom.bus.messages import Chunk, Presence
from factloom.bus.requests import Request
from factloom.errors import Error, did_you_mean
from factloom.server.shelf import Shelf
from factloom.workers.consuming import Consumer
from factloom.workers.routes import FOR_EVERY_WORKER, STAGES, Route


class Worker:
    """It keeps no state, so any number can run. As a context manager, it works until the block ends."""

    def __init__(self, home: Path, settings: dict[str, Any]) -> None:
        self._shelf = Shelf(home.expanduser().resolve(), settings)
        self.database = self._shelf.engines.database
        if self._shelf.engines.broker is None:
            self._shelf.close()
            raise Error("Workers need a broker. Name one in the setting pulsar_url, such as pulsar://localhost:6650.")
        self.broker: Broker = self._shelf.engines.broker
        self._stopping = Event()
        self._threads: list[Thread] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.drain()
        self._shelf.close()

    def start(self, stages: Sequence[str]) -> list[str]:
        """Returns the stages that it has started. "all" stands for them all."""
        names = list(STAGES if "all" in stages else dict.fromkeys(stages))
        if unknown := [name for name in stages if name not in (*STAGES, "all")]:
            hint = did_you_mean(unknown[0], STAGES) or f" The stages are: {', '.join(STAGES)}, all."
            raise Error(f"{unknown[0]!r} is not a stage.{hint}")
        for route in (FOR_EVERY_WORKER, *(route for name in names for route in STAGES[name])):
            consumer = Consumer(self._shelf, self.broker, route, self.broker.subscribe(route.kind))
            for _ in range(self._at_once(route)):
                self._spawn(Thread(target=consumer.run, args=[self._stopping], daemon=True))
        self._spawn(Thread(target=self._announce, args=[names], daemon=True))
        return names

    def drain(self) -> bool:
        """Finish the messages in hand, within drain_seconds. The broker gives any others to another worker."""
        deadline = time.monotonic() + self._shelf.settings.drain_seconds
        self._stopping.set()
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in self._threads)

    def _at_once(self, route: Route) -> int:
        settings = self._shelf.settings
        if route.kind is Chunk and (settings.endpoints or (settings.llm_model and settings.extractor != "builtin")):
            return settings.llm_concurrency
        return settings.query_processes if issubclass(route.kind, Request) else 1

    def _spawn(self, thread: Thread) -> None:
        thread.start()
        self._threads.append(thread)

    def _announce(self, stages: list[str]) -> None:
        while True:
            with suppress(Error):
                self.broker.send(Presence(stages=stages))
            if self._stopping.wait(1):
                return
