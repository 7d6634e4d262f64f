"""Sends a backup to a server, a piece at a time."""

from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from factloom.knowledge_base.backups import opened_backup
from factloom.knowledge_base.core import PathLike
from factloom.remote.connection import Connection
from factloom.status import Backup


def send_backup(connection: Connection, file: PathLike | BinaryIO, replace: bool, source: str | None) -> Backup:
    with opened_backup(file) as archive:

        def pieces() -> Iterator[bytes]:
            archive.seek(0)
            return iter(partial(archive.read, 1 << 20), b"")

        options = {"replace": str(replace).lower(), "source": source or ""}
        with connection.request("PUT", "/v1/restore", pieces, {"Content-Type": "application/zip"}, **options) as reply:
            restored: Backup = connection.read(reply.read())
            return restored
