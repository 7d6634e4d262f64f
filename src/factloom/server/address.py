"""How the command line finds the server that holds its home."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from factloom.errors import Error
from factloom.settings import variable_settings

_FILE, _LOCK = "server.json", "server.lock"


@dataclass(frozen=True)
class Address:
    url: str
    secret: str
    settings: str
    """A digest of the settings that it has from elsewhere than the home."""


def settings_digest(arguments: Mapping[str, str]) -> str:
    return sha256(json.dumps([variable_settings(), arguments], sort_keys=True).encode()).hexdigest()


@contextmanager
def holding(home: Path) -> Iterator[None]:
    """Hold the lock that allows one server a home. The system frees it when the server dies, however it dies."""
    lock = FileLock(home / _LOCK, timeout=1)
    try:
        lock.acquire()
    except Timeout:
        place = f", at {address.url}" if (address := find_server(home)) else ""
        raise Error(f"Another server holds {home}{place}. Use that one, or stop it first.") from None
    try:
        withdraw(home)  # A server that was killed has left its address.
        yield
    finally:
        lock.release()


@contextmanager
def announcing(home: Path, address: Address) -> Iterator[None]:
    """Leave the server's address in the home, in a file that only this user can read."""
    with open(home / _FILE, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        json.dump(asdict(address), file)
    try:
        yield
    finally:
        withdraw(home)


def withdraw(home: Path) -> None:
    (home / _FILE).unlink(missing_ok=True)


def find_server(home: Path) -> Address | None:
    """The address of the server that is running on a home, if any.

    Its file counts only if it is this user's own and the lock is held: another program may have the port by now.
    """
    try:
        status = (home / _FILE).stat()
        address = Address(**json.loads((home / _FILE).read_bytes()))
        if os.name == "posix" and (status.st_uid != os.getuid() or status.st_mode & 0o077):
            return None
        with FileLock(home / _LOCK, timeout=0):
            return None
    except Timeout:
        return address
    except (OSError, ValueError, TypeError):
        return None
