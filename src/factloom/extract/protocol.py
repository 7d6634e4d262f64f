"""What every extractor takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Generic, Protocol

from typing_extensions import TypeVar

from factloom.documents.chunks import Chunk
from factloom.facts.candidates import Candidate
from factloom.facts.examples import Examples
from factloom.ontology.terms import Individual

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


class FactExtractor(Extractor[Candidate], Protocol):
    def taught(self, examples: Examples) -> Extractor[Candidate]:
        """One that uses these examples. Only the loaded ones count in its fingerprint and in its jobs' keys."""


def digest(*parts: object) -> str:
    """For a fingerprint, or a job's key."""
    return sha256(ascii(parts).encode()).hexdigest()
