"""Recognises a plan that keeps all that tie for first place, which it says by comparing with a copy of itself."""

from dataclasses import replace
from typing import NamedTuple

from factloom.plans.plan import Call, Column, Expression, Order, Plan, Subquery, all_of, call, conjuncts


class Ranking(NamedTuple):
    rest: Plan
    """The plan without that comparison."""
    order: Order
    best: Plan
    """The copy, which finds the best value."""

    def among(self, *conditions: Expression) -> Plan:
        """The whole plan, in which only the matches that meet the conditions compete."""
        rest, best = (replace(plan, where=all_of(plan.where, *conditions)) for plan in (self.rest, self.best))
        is_best = call("=", self.order.by, Subquery(best))
        if rest.group_by:
            return replace(rest, having=all_of(rest.having, is_best))
        return replace(rest, where=all_of(rest.where, is_best))


def ranking_of(plan: Plan) -> Ranking | None:
    """The ranking that a plan makes, if one of its conditions is that a measure equals the best of them all."""
    conditions = conjuncts(plan.having if plan.group_by else plan.where)
    for condition in conditions:
        match condition:
            case Call("=", (measure, Subquery(Plan() as best))) if (order := _order(best)) and order.by == measure:
                others = all_of(*(other for other in conditions if other is not condition))
                rest = replace(plan, having=others) if plan.group_by else replace(plan, where=others)
                if _competitors(rest) == _competitors(best):
                    return Ranking(rest, order, best)
    return None


def _order(best: Plan) -> Order | None:
    """The order whose first value this plan selects, if that is what it does."""
    match best:
        case Plan(select=(Column(value=Call("max" | "min" as op, (measure,))),), group_by=()):
            return Order(measure, descending=op == "max")
        case Plan(select=(column,), order_by=(order, *_), limit=1, offset=0) if order.by == column.value:
            return order
    return None


def _competitors(plan: Plan) -> object:
    return plan.nodes, plan.links, plan.optional, conjuncts(plan.where), plan.group_by, conjuncts(plan.having)
