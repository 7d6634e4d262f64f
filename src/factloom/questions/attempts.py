"""A question on its way to an answer."""

from collections.abc import Sequence
from typing import NamedTuple

from factloom.plans.plan import Plan, Query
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

    @property
    def kind(self) -> str:
        """What sort of question it is, for the metrics."""
        plan = self.query
        if not isinstance(plan, Plan):
            return "sparql" if isinstance(plan, str) else "combination"
        if plan.order_by and plan.limit:
            return "ranking"
        return "aggregate" if plan.is_grouped() else "look_up" if plan.nodes else "yes_no"
