"""A file of the home that cannot be written, in the user's terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from errno import EACCES, EPERM, EROFS
from pathlib import Path

from factloom.errors import Error

NO_ROOM = "Nothing stored is lost. Free some disk space, then run the same command again."
READ_ONLY = "Even a query writes in the home. Check that you may write there, or copy the home to where you may."


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = READ_ONLY if error.errno in (EACCES, EPERM, EROFS) else NO_ROOM
        raise Error(f"{folder} cannot be written: {error.strerror or error}. {advice}") from error
