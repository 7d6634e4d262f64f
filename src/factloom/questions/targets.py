"""What a question is answered on: a collection's graph, or its tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from factloom.plans.plan import Query
from factloom.plans.vocabulary import Vocabulary
from factloom.results import Evidence, QueryResult


@dataclass(frozen=True)
class Cited:
    evidence: list[Evidence]
    disputed: bool = False
    """A source gives another value for one of the facts, which is waiting for review."""
    truncated: bool = False
    """The result rests on more than is listed."""


class Target(Protocol):
    """It takes only plans in which `check` finds no problem."""

    @property
    def language(self) -> str:
        """The language that it runs: "sparql" or "sql"."""

    @property
    def languages(self) -> tuple[str, ...]:
        """Those that `render` can write."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def version(self) -> str:
        """Changes with any write that could change an answer."""

    def render(self, query: Query, language: str | None = None) -> str:
        """By default, the query that `run` runs. Raises Error if the language cannot say it."""

    def run(self, query: Query) -> QueryResult:
        """Plain values, with an entity as its IRI. Raises TimedOut past query_timeout."""

    def citations(self, query: Query, limit: int) -> Cited:
        """The evidence for the facts or rows that the result rests on, those that were counted included."""

    def labels(self, iris: Iterable[str]) -> dict[str, str]:
        """For those of the texts that are the IRI of an entity or term."""

    def samples(self, attribute: str, limit: int) -> list[object]:
        """The attribute's commonest values, commonest first."""
