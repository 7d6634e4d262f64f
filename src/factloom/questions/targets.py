"""What a question is answered on: a collection's graph, or its tables."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Protocol

from factloom.plans.plan import Query
from factloom.plans.vocabulary import Vocabulary
from factloom.questions.matches import Row
from factloom.results import Evidence, QueryResult


@dataclass(frozen=True)
class Cited:
    evidence: list[Evidence]
    disputed: bool = False
    """A source gives another value for one of the facts, which is waiting for review."""
    failure: str = ""
    """Why there is no evidence, if it could not be found."""


class Target(Protocol):
    """One state of the graph or of the tables. It takes only plans in which `check` finds no problem."""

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

    def citations(self, query: Query, limit: int, rows: Collection[Row] = ()) -> Cited:
        """The evidence for the facts or rows that the result rests on, those that were counted included.

        It is found sooner if all the result's rows are given.
        """

    def labels(self, iris: Iterable[str]) -> dict[str, str]:
        """For those of the texts that are the IRI of an entity or term."""

    def samples(self, attribute: str, limit: int) -> list[object]:
        """The attribute's commonest values, commonest first."""


def name_of(target: Target) -> str:
    """What users and models know it as."""
    return "tables" if target.vocabulary.tables else "graph"
