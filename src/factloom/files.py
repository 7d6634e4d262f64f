"""Writing a user's file, and which of this machine's files a user can name."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from threading import Event
from typing import BinaryIO

from factloom.errors import Error

SERVING = Event()
"""Set in a server, where paths come from other people, and may lead only to the files that were sent with them."""

_received: ContextVar[Path | None] = ContextVar("received", default=None)


@contextmanager
def receiving(folder: Path) -> Iterator[None]:
    """Mark the folder that holds the current request's files, laid out as they were on their sender's machine."""
    earlier = _received.set(folder)
    try:
        yield
    finally:
        _received.reset(earlier)


def within_reach(path: str | os.PathLike[str]) -> bool:
    """Whether the user may read this path: on a server, only if it came with the request."""
    if not SERVING.is_set():
        return True
    folder = _received.get()
    return folder is not None and Path(os.path.normpath(path)).is_relative_to(folder)


def is_file(path: str | os.PathLike[str]) -> bool:
    # Unlike Path.is_file, this is false for a folder that may not be read and for a name that is too long.
    return within_reach(path) and os.path.isfile(path)  # noqa: PTH113


def known_as(path: Path) -> str:
    """A file's path as its owner knows it: on a server, the path that it had on the client."""
    folder = _received.get()
    return str(Path("/", path.relative_to(folder)) if folder and path.is_relative_to(folder) else path)


def own_path(name: str) -> Path | None:
    """The path that a source would be stored under. A server cannot know what a relative one stands for."""
    if not SERVING.is_set():
        return Path(name).expanduser().resolve()
    return Path(name) if Path(name).is_absolute() else None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` only once it is whole. A device or a pipe is written directly."""
    special = path.exists() and not path.is_file()
    draft = path if special else path.resolve().with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            yield file
        if not special:
            draft.replace(path.resolve())
    except OSError as error:
        raise Error(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        if not special:
            draft.unlink(missing_ok=True)


def output_file(to: str | os.PathLike[str] | BinaryIO) -> AbstractContextManager[BinaryIO]:
    """Open what a user gave to write to: a path, which is replaced whole, or a stream, which is left open."""
    return replacing(Path(to).expanduser()) if isinstance(to, str | os.PathLike) else nullcontext(to)
