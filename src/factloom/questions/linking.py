"""The names in a question, linked to what is stored."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LinkedName:
    """One reading of the question's characters from `start` to `end`."""

    start: int
    end: int
    score: float
    value: str
    """As stored: the cell's text, the literal, or the entity's label."""
    attribute: str | None = None
    """The id of the attribute that holds the value."""
    iri: str | None = None
    """The entity's, when it is one."""
    classes: frozenset[str] = frozenset()
    """The ids of the entity's classes, or of those of the things that have the value."""
