"""The memory of a process and its children, in megabytes, as Linux counts it."""

import re
from contextlib import suppress
from pathlib import Path


class Resident:
    def __init__(self, pid: int) -> None:
        self.pid = pid

    def now(self) -> float:
        return self._total("VmRSS")

    def peak(self) -> float:
        return self._total("VmHWM")

    def forget_peak(self) -> None:
        for process in family(self.pid):
            (process / "clear_refs").write_text("5")

    def _total(self, figure: str) -> float:
        statuses = "".join((process / "status").read_text() for process in family(self.pid))
        return sum(map(int, re.findall(rf"{figure}:\s+(\d+)", statuses))) / 1024


def family(pid: int) -> list[Path]:
    process, children = Path(f"/proc/{pid}"), []
    for thread in (process / "task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # Threads come and go.
            children += (thread / "children").read_text().split()
    return [process, *(member for child in children for member in family(int(child)))]
