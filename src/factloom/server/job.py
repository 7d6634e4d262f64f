"""Work that goes on in the background, as clients see it. Stored jobs name these classes, so they must not move."""

from dataclasses import dataclass, field
from typing import Literal

from factloom.results import Report


@dataclass(frozen=True)
class Fault:
    type: str
    message: str


@dataclass
class Job:
    id: str
    title: str
    collection: str
    created: str
    state: Literal["queued", "running", "done", "failed"] = "queued"
    stage: str = ""
    source: str = ""
    """The one that was last worked on."""
    done: int = 0
    total: int = 0
    estimate: tuple[int, float, int] | None = None
    """The chunks, seconds and tokens that extraction takes at most."""
    notes: list[str] = field(default_factory=list)
    report: Report | None = None
    error: Fault | None = None

    @property
    def ended(self) -> bool:
        return self.state in ("done", "failed")


@dataclass(frozen=True)
class Sent:
    """One file of an upload."""

    name: str
    """The source's name."""
    table: bool | None = None
    file_name: str | None = None
    digest: str | None = None
    """With this, the file is not sent. It fails unless it is stored already, and needs no reading again."""


@dataclass(frozen=True)
class Manifest:
    """What a client that has looked through its own folders knows. The files are sent in this order."""

    files: list[Sent]
    gone: list[str] = field(default_factory=list)
    """Sources to remove, or to rename if one of the files has their content."""
