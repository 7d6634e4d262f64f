"""How servers that share a record know which of them are alive: each holds a lock until it ends."""

import secrets
from collections.abc import Callable
from threading import Event, Thread

from factloom.errors import Error
from factloom.stores.record.database import Database, Locked

_SECONDS_BETWEEN_ROUNDS = 1


class Presence:
    """Holds this server's lock in a thread, which also calls `each_round` every second.

    `each_round` must use the record: its failure is how a lock that was lost with its connection is noticed, and taken
    again.
    """

    def __init__(self, database: Database, each_round: Callable[[], None]) -> None:
        self.id = secrets.token_hex(4)
        self._database, self._each_round = database, each_round
        self._present, self._leaving = Event(), Event()
        self._thread = Thread(target=self._stay, name="presence", daemon=True)
        self._thread.start()
        self._present.wait()

    def is_alive(self, server: str) -> bool:
        try:
            with self._database.lock(f"server-{server}", patience=0.1):
                return False
        except Locked:
            return True

    def leave(self) -> None:
        self._leaving.set()
        self._thread.join()

    def _stay(self) -> None:
        while not self._leaving.is_set():
            try:
                with self._database.lock(f"server-{self.id}"):
                    self._present.set()
                    while not self._leaving.wait(_SECONDS_BETWEEN_ROUNDS):
                        self._each_round()
            except (Error, OSError):
                self._present.set()
                self._leaving.wait(_SECONDS_BETWEEN_ROUNDS)
