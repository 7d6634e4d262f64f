"""What a search returns."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Match:
    schema: str | None
    """None for an entity or a term."""
    index_name: str
    """A field, several fields sorted and joined by commas, "entity" or "term"."""
    index_value: list[str]
    """A value for each field in `index_name`, or the IRI."""
    text: str
    """The value or name that was found. What was found by its context has its label here."""
    score: float
    """From 0 to 1. Only an exact match has 1."""
    rows: list[dict[str, Any]] = field(default_factory=list)
    truncated: bool = False
    """More rows hold the value than `rows` lists."""
