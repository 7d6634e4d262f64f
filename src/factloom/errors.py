"""The errors that users meet."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class Error(Exception):
    """Something a user can put right. The message says what is wrong, where, and what to do next."""


class TimedOut(Error):
    """A query was stopped at the time limit."""


class NotFound(Error):
    """Nothing has that name: no source, ontology, job or token."""


class NotAcceptable(Error):
    """A result cannot be written in any of the formats asked for."""


class Denied(Error):
    """A server refuses a request. `status` is HTTP's code for the reason."""

    def __init__(self, message: str, status: int = 403) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(Error):
    """A database or broker cannot be reached just now. The same call may work later."""


class Replaced(Unavailable):
    """A newer state of an index has taken the place of the one that was being read."""


class ChunkFailed(Error):
    """One chunk could not be extracted. The others go on, and the next run tries this one again."""

    def __init__(self, reason: str, tokens: int = 0) -> None:
        super().__init__(reason)
        self.tokens = tokens


@contextmanager
def needing(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import in this block into an Error that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Error(f"{purpose} needs {error.name}. Install factloom with its extra: factloom[{extra}].") from error


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no known name is close."""
    close = get_close_matches(name, list(known), n=1, cutoff=0.75)
    return f" Did you mean {close[0]!r}?" if close else ""
