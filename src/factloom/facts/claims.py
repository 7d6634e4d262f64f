"""What the gate makes of a candidate: a claim about mentions, which later become entities."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple

from factloom.facts.candidates import Candidate
from factloom.namespaces import RDF
from factloom.values.literals import Value

TYPE = RDF + "type"

Status = Literal["accepted", "held", "rejected", "unchecked"]


class Origin(IntEnum):
    """Where a claim comes from. In a conflict the greater wins."""

    EXTRACTED = 0
    ROW = 1
    RDF = 2
    """The user's own statement: it is stored whole, whatever rules it breaks."""


class Proposal(NamedTuple):
    """A candidate, and the part of the source that its extractor saw."""

    candidate: Candidate
    window: tuple[int, int] | None = None


class Mention(NamedTuple):
    """A thing as one source names it."""

    name: str
    types: tuple[str, ...] = ()
    assumed: bool = False
    """The types come from a domain or range, not from the extractor."""
    identity: tuple[tuple[str, str], ...] = ()
    """The identifying properties and values that the source gives it."""
    iri: str | None = None
    """The declared individual, where the candidate named one by its IRI."""


class Edge(NamedTuple):
    """A statement about entities. `datatype` is empty for a resource, and "@" and a tag for text in a language."""

    subject: str
    predicate: str
    object: str
    datatype: str = ""

    @property
    def nodes(self) -> tuple[str, ...]:
        """The things that it is about. The class in a type statement is not one."""
        return (self.subject,) if self.datatype or self.predicate == TYPE else (self.subject, self.object)

    @property
    def value(self) -> Value | None:
        if not self.datatype:
            return None
        return Value(self.object, RDF + "langString" if self.datatype.startswith("@") else self.datatype)


def nodes_of(edges: Collection[Edge]) -> set[str]:
    objects = {object for _, predicate, object, datatype in edges if not datatype and predicate != TYPE}
    return objects.union([edge.subject for edge in edges])


# A loaded statement, and where it starts and ends in its source's stored text.
Placed = tuple[Edge, int, int]
# An individual's IRI, and the names that a source gives it, the label first.
Declared = tuple[str, tuple[str, ...]]


class Assertion(NamedTuple):
    """A candidate with its terms resolved. The object of a type statement is the IRI of the class."""

    subject: Mention
    predicate: str
    object: Mention | Value | str
    repaired: bool = False


class Decision(NamedTuple):
    """A reviewer's word on a claim. Of two that conflict, the one with the higher sequence number stands."""

    accept: bool
    sequence: int
    teaches: bool = True
    """False for one of many that a filter chose."""


@dataclass(slots=True)
class Claim:
    """A proposal with the verdict that its own source allows. Other sources can still put it on hold."""

    proposal: Proposal
    verdict: Status
    reason: str
    confidence: float
    assertion: Assertion | None = None
    start: int = 0
    end: int = 0
    decided: int = 0
    """The sequence number of the decision that accepted it."""
    reviewed: float | None = None
    """Where a reviewer has looked at it: the confidence that it would otherwise have."""

    @property
    def mentions(self) -> tuple[Mention, ...]:
        if not self.assertion:
            return ()
        subject, _, object, _ = self.assertion
        return (subject, object) if isinstance(object, Mention) else (subject,)
