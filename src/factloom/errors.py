"""The errors that users meet."""

from collections.abc import Iterable
from difflib import get_close_matches


class Error(Exception):
    """Something a user can put right. The message says what is wrong, where, and what to do next."""


class TimedOut(Error):
    """A query was stopped at the time limit."""


class ChunkFailed(Error):
    """One chunk could not be extracted. The others go on, and the next run tries this one again."""

    def __init__(self, reason: str, tokens: int = 0) -> None:
        super().__init__(reason)
        self.tokens = tokens


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no known name is close."""
    close = get_close_matches(name, list(known), n=1, cutoff=0.75)
    return f" Did you mean {close[0]!r}?" if close else ""
