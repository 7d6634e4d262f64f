"""One writer a collection. A second one is told who the first is."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from factloom.errors import Unavailable
from factloom.stores.record.database import Locked
from factloom.stores.record.record import Record


@contextmanager
def write_lock(record: Record, task: str, patience: float, tell: Callable[[str], None]) -> Iterator[None]:
    program = Path(sys.argv[0]).name or "python"
    holder = f"process {os.getpid()} ({program} {task}, since {time.strftime('%H:%M:%S')})"
    with ExitStack() as held:
        try:
            held.enter_context(record.database.lock(record.folder_name, 0, holder))
        except Locked as first:
            tell(f"Waiting for {str(first) or 'another process'}.")
            try:
                held.enter_context(record.database.lock(record.folder_name, patience, holder))
            except Locked as still:
                raise Unavailable(
                    f"This collection is being written by {str(still) or 'another process'}. Try again when that is "
                    "done, or raise lock_timeout to wait longer. Queries work meanwhile."
                ) from None
        yield
