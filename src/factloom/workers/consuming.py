"""The one consumer loop. A message is acknowledged only when its work, or what became of it, has been stored."""

import logging
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from factloom.bus.broker import Broker, Received, Subscription
from factloom.bus.messages import Unreadable
from factloom.bus.requests import Request
from factloom.errors import Error, Unavailable
from factloom.models.embedder import EmbeddingFailed
from factloom.server.shelf import Shelf
from factloom.telemetry import tally
from factloom.workers.failures import Failures
from factloom.workers.routes import Route

_log = logging.getLogger("factloom")


class Consumer:
    def __init__(self, shelf: Shelf, broker: Broker, route: Route, subscription: Subscription) -> None:
        self._shelf, self._broker, self._route, self._subscription = shelf, broker, route, subscription
        self._failures = Failures(shelf, broker, route.kind)

    def run(self, stopping: Event) -> None:
        # A future keeps whatever its work raises, so no message can end the loop.
        with ThreadPoolExecutor(1) as pool:
            while not stopping.is_set():
                if not (received := self._subscription.receive(0.2)):
                    continue
                error = pool.submit(self._handle, received).exception()
                if failure := pool.submit(self._conclude, received, error).exception():
                    _log.warning("%s: a message goes back to the broker. %s", self._route.kind.topic, failure)
                    self._subscription.give_back(received)

    def _handle(self, received: Received) -> None:
        message = self._route.kind.decoded(received.body)
        self._route.handle(self._shelf.get(message.metadata.workspace, message.metadata.collection), message, received)

    def _conclude(self, received: Received, error: BaseException | None) -> None:
        if error:
            kind = self._route.kind
            tally("errors", kind.topic, type(error).__name__)
            _log.warning("%s: %s", kind.topic, error, exc_info=None if isinstance(error, Error) else error)
            if kind.delivery == "queue":
                self._deal_with(received, error)
        self._subscription.acknowledge(received)

    def _deal_with(self, received: Received, error: BaseException) -> None:
        """An outage is waited out, a user's error is reported, and a fault of ours is tried a few times."""
        faults = received.count("faults") + 1
        if issubclass(self._route.kind, Request) and isinstance(error, Error):
            self._failures.report(received, error)  # The caller is waiting, and can ask again.
        elif isinstance(error, Unavailable | EmbeddingFailed):
            self._again(received, {})
        elif isinstance(error, Unreadable):
            self._failures.bury(received, error)
        elif isinstance(error, Error):
            self._failures.report(received, error)
        elif faults >= self._shelf.settings.worker_attempts:
            self._failures.bury(received, error)
        else:
            self._again(received, {"faults": str(faults)})

    def _again(self, received: Received, more: dict[str, str]) -> None:
        tries = received.count("tries") + 1
        properties = received.properties | more | {"tries": str(tries), "order": received.order}
        delay = min(2 ** min(tries, 6), 60)
        self._broker.send_body(self._route.kind, received.body, properties, delay)
