"""What the methods for review and examples return."""

from dataclasses import dataclass
from typing import Literal

from factloom.results import Evidence, Fact, Resource

Kind = Literal["held", "conflict", "duplicate"]


@dataclass(frozen=True, slots=True)
class ReviewItem:
    """Accepting a duplicate merges its entities, and rejecting it keeps them apart."""

    id: str
    kind: Kind
    reason: str
    priority: float
    """The greater comes first."""
    fact: Fact | None
    """None for a duplicate. In a conflict, its `rivals` are the values that the graph has."""
    entities: list[Resource]
    """The two that may be one, or those that the fact is about."""
    evidence: list[Evidence]


@dataclass(frozen=True, slots=True)
class Decided:
    count: int
    skipped: list[str]
    """Why each of the others could not be accepted."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """How much the graph has of a term: entities of a class and its subclasses, or facts with a property."""

    kind: Literal["class", "property"]
    label: str
    accepted: int
    held: int
    filled: float | None
    """For a property with a domain: the share of that domain's entities which have a value."""
    iri: str


@dataclass(frozen=True, slots=True)
class Proposed:
    """A candidate as its extractor wrote it, and what became of it."""

    subject: str
    predicate: str
    object: str
    confidence: float
    status: Literal["accepted", "held", "rejected", "unchecked"]
    reason: str
    id: str | None
    """That of the fact, unless the gate refused to make one."""


@dataclass(frozen=True, slots=True)
class Explanation:
    sentence: Evidence
    extractor: str
    proposed: list[Proposed]
    note: str
    """Why nothing was proposed, if so."""


@dataclass(frozen=True, slots=True)
class ExampleSet:
    """A file of examples that has been loaded."""

    name: str
    texts: int
    facts: int
    notes: list[str]
