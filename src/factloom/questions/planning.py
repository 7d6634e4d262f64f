"""What a planner makes of a question."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from factloom.plans.plan import Query


@dataclass(frozen=True)
class Planned:
    query: "Query"
    confidence: float
    notes: tuple[str, ...] = ()
    """What the planner took for granted, and the user should know."""


@dataclass(frozen=True)
class Unplanned:
    reason: str
    """A sentence for the user, such as which words could not be placed."""
    readings: list[str] = field(default_factory=list)
    """The ways to read the question, or a name in it, when none is clearly the best."""
