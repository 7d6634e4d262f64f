"""What every route, socket and adapter goes through: who may do what, on which knowledge base, and the record of it."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from factloom.errors import Denied
from factloom.knowledge_base import KnowledgeBase
from factloom.server.audit import AuditLog
from factloom.server.callers import Caller, RateLimit, owner
from factloom.server.jobs import Jobs
from factloom.server.shelf import Shelf
from factloom.server.turns import Turns
from factloom.settings import Settings
from factloom.stores.record.access import AuditEntry, Role, Tokens, new_secret, timestamp
from factloom.telemetry import tally

__all__ = ["Caller", "Denied", "Role", "Service"]

_LONGEST_NAME = 200


class Service:
    def __init__(self, home: Path, settings: dict[str, Any] | None = None) -> None:
        self.home = home.expanduser().resolve()
        self.secret = new_secret()
        """For the owner of the home. It is good until this server stops."""
        self.leaving = False
        """It still serves, but tells a load balancer to send no more."""
        self._shelf = Shelf(self.home, settings or {})
        self.database = self._shelf.engines.database
        self.tokens = Tokens(self.database)
        self.jobs = Jobs(self)
        self.turns = Turns()
        self._audit = AuditLog(self.database, self.settings.audit_days)
        self._rate_limit = RateLimit()
        self._logged_denials = RateLimit()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def settings(self) -> Settings:
        return self._shelf.settings

    def caller(self, token: str | None) -> Caller:
        """Whose token this is. Each call counts against its rate limit. Raises Denied if it may not be used."""
        if token and (caller := owner(self.secret, token)):
            return caller
        if not (found := token and self.tokens.with_secret(token)):
            problem = "This token is not known here" if token else "This needs a token"
            raise Denied(f"{problem}. `factloom token create` makes one; send it as a Bearer token.", 401)
        caller = Caller(found.workspace, found.role, found.name, found.id)
        rate = self.settings.rate_limit
        if found.revoked:
            denial = Denied("This token has been revoked. Ask an admin for another.", 401)
        elif not self._rate_limit.allows(caller.id, rate):
            denial = Denied(f"This token may make {rate:g} requests a second. Slow down, or raise rate_limit.", 429)
        else:
            return caller
        if self._logged_denials.allows(caller.id, 1):  # A flood must not fill the disk.
            self._log(caller, "request", "", denial, 0)
        raise denial

    def knowledge_base(self, caller: Caller, collection: str, role: Role) -> KnowledgeBase:
        caller.require(role)
        if len(collection) > _LONGEST_NAME:
            raise Denied(f"A collection's name may have {_LONGEST_NAME} characters.", 400)
        return self._shelf.get(caller.workspace, collection)

    @contextmanager
    def audited(self, caller: Caller, operation: str, collection: str) -> Iterator[None]:
        """Put the block's operation in the audit log, with its outcome and its time."""
        started, failed = time.perf_counter(), True
        try:
            yield
            failed = False
        finally:
            self._log(caller, operation, collection, sys.exception() if failed else None, time.perf_counter() - started)

    def close(self) -> None:
        self.jobs.drain(self.settings.drain_seconds)
        self._audit.close()
        self._shelf.close()

    def _log(
        self, caller: Caller, operation: str, collection: str, error: BaseException | None, seconds: float
    ) -> None:
        outcome = "ok"
        if error:
            outcome = f"Denied {error.status}" if isinstance(error, Denied) else type(error).__name__
            tally("errors", "request", outcome)
        who, what = (caller.workspace, caller.id, caller.name), (_printable(operation), _printable(collection))
        self._audit.add(AuditEntry(timestamp(), *who, *what, outcome, round(seconds * 1000, 1)))


def _printable(name: str) -> str:
    return (name if name.isprintable() else ascii(name))[:_LONGEST_NAME]
