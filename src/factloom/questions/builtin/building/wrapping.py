"""Plans that are made round another plan."""

from dataclasses import replace

from factloom.plans.plan import (
    Column,
    Exists,
    Order,
    Pattern,
    Plan,
    Ref,
    Rows,
    Subquery,
    Value,
    all_of,
    call,
    has_aggregate,
)
from factloom.questions.targets import Target


def whether(plan: Plan) -> Plan:
    found = Pattern(nodes=plan.nodes, links=plan.links, where=plan.where)
    return Plan(select=(Column("answer", Exists(Pattern(nodes=(Rows("found", plan),)) if plan.having else found)),))


def has_match(plan: Plan, target: Target) -> bool:
    return bool(target.run(whether(plan)).rows[0][0])


def percentage(part: Plan, whole: Plan) -> Plan:
    """Of two counts."""
    return Plan(select=(Column("percentage", call("/", call("*", Value(100), Subquery(part)), Subquery(whole))),))


def best_of_each(plan: Plan, order: Order) -> Plan:
    """The matches that are first in their group."""
    columns = (Column("key", plan.group_by[0]), Column("best", call("max" if order.descending else "min", order.by)))
    tests = (call("=", plan.group_by[0], Ref("each", "key")), call("=", order.by, Ref("each", "best")))
    each = Rows("each", replace(plan, select=columns, distinct=False))
    return replace(plan, nodes=(*plan.nodes, each), where=all_of(plan.where, *tests), group_by=())


def with_ties(plan: Plan, order: Order, rivals: Plan, place: int) -> Plan:
    """All that tie for this place among the rivals are the answer. Those that tie take up one place."""
    column = Column("best", order.by)
    placed = replace(rivals, select=(column,), distinct=place > 1, order_by=(order,), limit=1, offset=place - 1)
    if has_aggregate(order.by):
        return replace(plan, having=all_of(plan.having, call("=", order.by, Subquery(placed))))
    extreme = Column("best", call("max" if order.descending else "min", order.by))
    best = placed if place > 1 else replace(rivals, select=(extreme,), distinct=False)
    return replace(
        plan, where=all_of(plan.where, call("=", order.by, Subquery(replace(best, group_by=(), having=None))))
    )
