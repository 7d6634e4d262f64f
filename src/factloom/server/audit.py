"""The audit log. Entries are written in batches, so that no request waits for the disk or for a writer."""

import logging
from collections import deque
from threading import Event, Thread

from factloom.errors import Error
from factloom.stores.record.access import AuditEntry, append_audit
from factloom.stores.record.database import Database

_SECONDS_BETWEEN_WRITES = 0.5
_MOST_WAITING = 500_000


class AuditLog:
    def __init__(self, database: Database, keep_days: float) -> None:
        self._database, self._keep_days = database, keep_days
        self._waiting: deque[AuditEntry] = deque(maxlen=_MOST_WAITING)
        self._closing = Event()
        self._writer = Thread(target=self._keep_writing, name="audit", daemon=True)
        self._writer.start()

    def add(self, entry: AuditEntry) -> None:
        self._waiting.append(entry)

    def close(self) -> None:
        self._closing.set()
        self._writer.join()

    def _keep_writing(self) -> None:
        while not self._closing.wait(_SECONDS_BETWEEN_WRITES):
            self._write()
        self._write()

    def _write(self) -> None:
        if entries := [self._waiting.popleft() for _ in range(len(self._waiting))]:
            try:
                append_audit(self._database, entries, self._keep_days)
            except Error as error:
                self._waiting.extendleft(reversed(entries))
                logging.getLogger("factloom").warning("The audit log could not be written yet. %s", error)
