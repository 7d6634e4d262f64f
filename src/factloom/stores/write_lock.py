"""One writer a collection. The system frees the lock when its holder dies, however it dies."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from factloom.errors import Error


@contextmanager
def write_lock(path: Path, task: str, patience: float, tell: Callable[[str], None]) -> Iterator[None]:
    lock, holder = FileLock(path), path.with_suffix(".holder")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        tell(f"Waiting for {_who(holder)}.")
        try:
            lock.acquire(timeout=patience)
        except Timeout:
            raise Error(
                f"This collection is being written by {_who(holder)}. Try again when that is done, "
                "or raise lock_timeout to wait longer. Queries work meanwhile."
            ) from None
    try:
        # The note is a courtesy: a full disk must not stop the removal that would make room.
        with suppress(OSError):
            program = Path(sys.argv[0]).name or "python"
            holder.write_text(f"process {os.getpid()} ({program} {task}, since {time.strftime('%H:%M:%S')})", "utf-8")
        yield
    finally:
        holder.unlink(missing_ok=True)
        lock.release()


def _who(holder: Path) -> str:
    with suppress(OSError):
        return holder.read_text("utf-8") or "another process"
    return "another process"
