"""Progress on standard error: bars on a terminal, and a line now and then anywhere else."""

import sys
import time
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Self

from factloom.cli.output import count, harmless, tell
from factloom.progress import Progress

if TYPE_CHECKING:
    import rich.progress

_SECONDS_BETWEEN_LINES = 15


class Bars(Progress):
    def __init__(self) -> None:
        self._task: rich.progress.TaskID | None = None
        self._stage = ""
        self._done = self._total = 0
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def started(self, stage: str, steps: int) -> None:
        self._stop()
        self._stage = stage
        self._show(stage, 0, steps)

    def estimated(self, chunks: int, seconds: float, tokens: int) -> None:
        cost = _duration(seconds) + (f" and {tokens:,} tokens" if tokens else "")
        tell(f"Extracting from {count(chunks, 'chunk')}: about {cost}.")

    def advanced(self, source: str, steps: int = 1) -> None:
        self._show(f"{self._stage} {PurePath(source).name[:40]}".strip(), self._done + steps, self._total)

    def note(self, text: str) -> None:
        tell(text)

    def _show(self, label: str, done: int, total: int) -> None:
        self._done, self._total = done, total
        if done >= total:
            self._stop()
        elif sys.stderr.isatty():
            if self._task is None:
                self._bars.start()
                self._task = self._bars.add_task("")
            self._bars.update(self._task, description=harmless(label), completed=done, total=total)
        elif time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            tell(f"{label}: {done:,} of {total:,}")

    def _stop(self) -> None:
        if self._task is not None:
            self._bars.remove_task(self._task)
            self._bars.stop()
            self._task = None

    @cached_property
    def _bars(self) -> "rich.progress.Progress":
        from rich import progress
        from rich.console import Console

        label = progress.TextColumn("{task.description}", markup=False)
        columns = label, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
        return progress.Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, speed_estimate_period=300
        )


def _duration(seconds: float) -> str:
    if seconds > 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{max(seconds, 1):.0f} s"
