"""What a query reads, without what it computes. Terms are still as the query spells them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple


class Steps(NamedTuple):
    paths: list[Path]


class Either(NamedTuple):
    paths: list[Path]


class Inverse(NamedTuple):
    path: Path


class Repeat(NamedTuple):
    path: Path
    modifier: str


# A string is a variable or an IRI, and None is any predicate.
Path = str | Steps | Either | Inverse | Repeat | None


class Pattern(NamedTuple):
    subject: str
    path: Path
    object: str


class Values(NamedTuple):
    terms: dict[str, list[str]]


class Union(NamedTuple):
    branches: list[Group | Select]


class InGraph(NamedTuple):
    name: str
    group: Group | Select


class Dependent(NamedTuple):
    """OPTIONAL, MINUS, or an EXISTS in a BIND: it is tried for each solution of what comes before it."""

    group: Group | Select


@dataclass
class Group:
    parts: list[Pattern | Values | Union | InGraph | Dependent] = field(default_factory=list)
    demands: list[Values] = field(default_factory=list)
    """What its filters require of single variables."""
    tests: list[Group | Select] = field(default_factory=list)
    """The EXISTS of its filters."""


@dataclass
class Select:
    where: Group | Select = field(default_factory=Group)
    shown: set[str] | None = None
    """The variables that pass through it unchanged. None is all."""
    demands: list[Values] = field(default_factory=list)
    tests: list[Group | Select] = field(default_factory=list)
    sliced: bool = False
    limit: int | None = None
    probe: str | None = None
    """It as a query of its own, if any solution found in a part of the graph is one in the whole."""


class Outline(NamedTuple):
    form: str
    select: Select
    prologue: str
    default_graphs: list[str] | None
    described: list[str] | None
    """The terms and variables of a DESCRIBE. None is *."""
    constants: list[str]


def is_variable(term: str) -> bool:
    return term.startswith(("?", "_:"))
