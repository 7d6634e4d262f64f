"""What `status`, `backup` and `restore` return."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class IndexStatus:
    """How far an index has followed the record."""

    name: str
    current: bool
    """If not, the next query that needs it brings it up to date first."""
    unembedded: int | None
    """How many of its texts only their spelling finds. None for an index with no vectors, or one not yet built."""


@dataclass(frozen=True, slots=True)
class Totals:
    """How much a collection holds."""

    ontologies: int
    sources: int
    unfinished_sources: int
    """Those whose `add` was stopped, or had a chunk fail."""
    facts: int
    held: int
    """Statements that wait for review."""
    tables: int
    rows: int
    refused_rows: int


@dataclass(frozen=True, slots=True)
class Status(Totals):
    """What a collection holds, what waits, and what it runs on."""

    workspace: str
    collection: str
    format: int
    indexes: list[IndexStatus]
    models: dict[str, str]
    """By the job that each does."""
    bytes_on_disk: dict[str, int]
    """The record is one file for the whole home, so it is left out where another workspace shares it."""
    rows_url: str | None
    unlisted_rows: int
    """Those on Cassandra that no table lists: they are being loaded, or wait to be purged."""
    queued_sources: int
    """Those that workers have yet to finish."""
    dead_letters: int


@dataclass(frozen=True, slots=True)
class Backup:
    """An archive that was written or restored."""

    made: str
    format: int
    collections: dict[str, list[str]]
    """By workspace."""
