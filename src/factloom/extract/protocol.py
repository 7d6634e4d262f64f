"""What every extractor takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from typing import Protocol

from factloom.documents.chunks import Chunk
from factloom.ontology.terms import Individual


@dataclass(frozen=True)
class Candidate:
    """A proposed fact. Terms are named by label, local name or IRI; things by their name in the text.

    The predicate "rdf:type", with a class as the object, says only what kind of thing the subject is.
    """

    subject: str
    predicate: str
    object: str | int | float | bool | Decimal | date | time
    subject_type: str | None = None
    object_type: str | None = None
    quote: str | None = None
    confidence: float = 1.0


@dataclass(frozen=True)
class Extraction:
    candidates: Sequence[Candidate]
    tokens: int = 0


@dataclass(frozen=True)
class Job:
    """The work on one chunk, prepared but not yet paid for."""

    key: str
    """Equal for jobs that would give the same candidates, which are stored under it."""
    run: Callable[[], Extraction]
    """Raises ChunkFailed when this chunk cannot be done, and a plain Error when no chunk can."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    tokens: int


class Extractor(Protocol):
    @property
    def name(self) -> str:
        """How provenance names it."""

    @property
    def fingerprint(self) -> str:
        """Changes when the same text and ontology would give other candidates. Reading it loads no model."""

    @property
    def concurrency(self) -> int:
        """How many jobs may run at once, each on its own thread."""

    def refusal(self, text: str) -> str | None:
        """Why this extractor cannot read a document, if it cannot."""

    def estimate(self, chunk: Chunk) -> Cost:
        """A quick guess that loads no model."""

    def prepare(self, chunk: Chunk, individuals: Sequence[Individual]) -> Job:
        """`individuals` are the declared ones whose names occur in the chunk. Called from one thread."""
