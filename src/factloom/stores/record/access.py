"""Who may use a workspace, and what they did."""

import secrets
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Literal

from factloom.stores.record.database import Database

Role = Literal["read", "write", "admin"]
"""Each may do all that those before it may."""

_TOKEN = "id, workspace, name, role, created, revoked"


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    workspace: str
    name: str
    role: Role
    created: str
    revoked: str | None = None


@dataclass(frozen=True, slots=True)
class NewToken:
    id: str
    secret: str
    """Only its hash is kept, so this is the one time that it is shown."""


@dataclass(frozen=True, slots=True)
class AuditEntry:
    time: str
    workspace: str
    token_id: str
    token_name: str
    operation: str
    collection: str
    outcome: str
    """Either "ok" or the type of the error."""
    milliseconds: float


def timestamp(days_ago: float = 0) -> str:
    return (datetime.now(UTC) - timedelta(days_ago)).isoformat(timespec="microseconds")


def new_secret() -> str:
    return f"fl_{secrets.token_urlsafe(32)}"


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, workspace: str, name: str, role: Role) -> NewToken:
        token = NewToken(secrets.token_hex(6), new_secret())
        row = [token.id, _digest(token.secret), workspace, name, role, timestamp()]
        with self._database.writing():
            self._database.run("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, NULL)", row)
        return token

    def with_secret(self, secret: str) -> Token | None:
        row = self._database.run(f"SELECT {_TOKEN} FROM tokens WHERE digest = ?", [_digest(secret)]).fetchone()
        return Token(*row) if row else None

    def of(self, workspace: str) -> list[Token]:
        with self._database.reading():
            rows = self._database.run(f"SELECT {_TOKEN} FROM tokens WHERE workspace = ? ORDER BY created", [workspace])
            return [Token(*row) for row in rows]

    def revoke(self, id: str) -> None:
        with self._database.writing():
            self._database.run("UPDATE tokens SET revoked = ? WHERE id = ? AND revoked IS NULL", [timestamp(), id])


def append_audit(database: Database, entries: Iterable[AuditEntry], keep_days: float) -> None:
    with database.writing():
        database.run_many("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(astuple, entries))
        database.run("DELETE FROM audit WHERE time < ?", [timestamp(keep_days)])


def latest_audit(database: Database, workspace: str, limit: int) -> list[AuditEntry]:
    with database.reading():
        rows = database.run("SELECT * FROM audit WHERE workspace = ? ORDER BY time DESC LIMIT ?", [workspace, limit])
        return [AuditEntry(*row) for row in rows]


def _digest(secret: str) -> str:
    """A secret is random and long, so a slow hash would add nothing."""
    return sha256(secret.encode(errors="replace")).hexdigest()
