"""Who is calling, and how often."""

import secrets
import time
from dataclasses import dataclass
from threading import Lock
from typing import get_args

from factloom.errors import Denied
from factloom.stores.record.access import Role

_BURST_SECONDS = 5


@dataclass(frozen=True)
class Caller:
    workspace: str
    role: Role
    name: str
    id: str = ""
    """The token's. The owner of the home, who needs no stored token, has none."""

    def may(self, role: Role) -> bool:
        return get_args(Role).index(self.role) >= get_args(Role).index(role)

    def require(self, role: Role) -> None:
        if not self.may(role):
            raise Denied(f"This needs the role {role}, and the token has {self.role}. Ask an admin for another token.")


def owner_token(secret: str, workspace: str) -> str:
    """A token for the owner of the home: the secret that the server leaves there, and a workspace's name.

    The one secret opens every workspace, as whoever can read the home can read them all.
    """
    return f"{secret}.{workspace.encode(errors='replace').hex()}"


def owner(secret: str, token: str) -> Caller | None:
    """The caller of an `owner_token`, or None if this is no such token."""
    given, _, workspace = token.partition(".")
    if not secrets.compare_digest(given.encode(errors="replace"), secret.encode()):
        return None
    try:
        name = bytes.fromhex(workspace).decode()
    except ValueError:
        return None
    return Caller(name, "admin", "owner") if name.isprintable() else None


class RateLimit:
    """Each token may run ahead of its rate by a few seconds' worth of requests."""

    def __init__(self) -> None:
        self._paid_until: dict[str, float] = {}
        self._lock = Lock()

    def allows(self, id: str, rate: float) -> bool:
        with self._lock:
            now = time.monotonic()
            due = max(self._paid_until.get(id, now), now)
            if allowed := due - now < _BURST_SECONDS:
                self._paid_until[id] = due + 1 / rate
            return allowed
