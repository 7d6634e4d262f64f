"""What `ask` and `translate` return."""

from dataclasses import dataclass, field
from typing import Any

from factloom.results import Evidence


@dataclass(frozen=True)
class Answer:
    answered: bool
    text: str
    """The answer in words, with labels; or else why there is none."""
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """For the IRIs in `rows`."""
    query: str = ""
    language: str = ""
    reading: str = ""
    """How the question was understood, in plain words."""
    confidence: float = 0.0
    citations: list[Evidence] = field(default_factory=list)
    """What the answer rests on. With no answer, the passages nearest the question."""
    readings: list[str] = field(default_factory=list)
    """The ways to read an ambiguous question."""
    notes: list[str] = field(default_factory=list)
    """What to know before relying on it. `text` ends with these."""
    disputed: bool = False
    truncated: bool = False
    planner: str = ""
    model_calls: int = 0
    tokens: int = 0


@dataclass(frozen=True)
class Translation:
    query: str
    variables: dict[str, Any]
    language: str
    schemas: list[str]
    """The schemas, or the classes, that it reads."""
    confidence: float
