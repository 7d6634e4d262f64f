"""Progress for knowledge bases that many callers share."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from factloom.progress import Progress

_listener: ContextVar[Progress] = ContextVar("listener", default=Progress())  # noqa: B039  # It has no state.


@contextmanager
def listening(progress: Progress) -> Iterator[None]:
    """Send the progress of this thread's or task's work, on any knowledge base with a `Relay`, to `progress`."""
    earlier = _listener.set(progress)
    try:
        yield
    finally:
        _listener.reset(earlier)


class Relay(Progress):
    """Tells only the caller whose work it is."""

    def started(self, stage: str, steps: int) -> None:
        _listener.get().started(stage, steps)

    def advanced(self, source: str, steps: int = 1) -> None:
        _listener.get().advanced(source, steps)

    def estimated(self, chunks: int, seconds: float, tokens: int) -> None:
        _listener.get().estimated(chunks, seconds, tokens)

    def note(self, text: str) -> None:
        _listener.get().note(text)
