"""What every extractor takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from typing import Generic, Protocol

from typing_extensions import TypeVar

from factloom.documents.chunks import Chunk
from factloom.errors import Error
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

    def __post_init__(self) -> None:
        if not (isinstance(self.subject, str) and isinstance(self.predicate, str)):
            raise Error(f"The subject and predicate of {self!r} must be text.")
        if not isinstance(self.object, str | int | float | Decimal | date | time):
            raise Error(f"The object of {self!r} must be text, a number, a date or a time. Give one Candidate a value.")
        if not all(isinstance(text, str | None) for text in (self.subject_type, self.object_type, self.quote)):
            raise Error(f"The types and the quote of {self!r} must be text, or None.")
        if not (isinstance(self.confidence, int | float) and 0 <= self.confidence <= 1):
            raise Error(f"The confidence of {self!r} must be a number from 0 to 1.")


Found = TypeVar("Found", covariant=True, default=Candidate)
"""What an extractor proposes: facts, or the rows of a schema."""


@dataclass(frozen=True)
class Extraction(Generic[Found]):
    candidates: Sequence[Found]
    tokens: int = 0


@dataclass(frozen=True)
class Job(Generic[Found]):
    """The work on one chunk, prepared but not yet paid for."""

    key: str
    """Equal for jobs that would give the same candidates, which are stored under it."""
    run: Callable[[], Extraction[Found]]
    """Raises ChunkFailed when this chunk cannot be done, and a plain Error when no chunk can."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    tokens: int


class Extractor(Protocol[Found]):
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

    def prepare(self, chunk: Chunk, individuals: Sequence[Individual]) -> Job[Found]:
        """`individuals` are the declared ones whose names occur in the chunk. Called from one thread."""
