"""A question on its way to an answer."""

from collections.abc import Sequence
from typing import NamedTuple

from factloom.plans.plan import Query
from factloom.questions.linking import LinkedName
from factloom.questions.targets import Target


class Linked(NamedTuple):
    """A target, and what the question's names may mean there."""

    target: Target
    names: Sequence[LinkedName]


class Attempt(NamedTuple):
    target: Target
    query: Query | str
    """A checked plan, or a model's own SPARQL."""
    confidence: float
    planner: str
