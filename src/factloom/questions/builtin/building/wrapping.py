"""Plans that are made round another plan."""

from dataclasses import replace

from factloom.plans.plan import Column, Exists, Order, Pattern, Plan, Ref, Rows, Subquery, all_of, call, has_aggregate


def whether(plan: Plan) -> Plan:
    found = Pattern(nodes=plan.nodes, links=plan.links, where=plan.where)
    return Plan(select=(Column("answer", Exists(Pattern(nodes=(Rows("found", plan),)) if plan.having else found)),))


def best_of_each(plan: Plan, order: Order) -> Plan:
    columns = (Column("key", plan.group_by[0]), Column("best", call("max" if order.descending else "min", order.by)))
    tests = (call("=", plan.group_by[0], Ref("each", "key")), call("=", order.by, Ref("each", "best")))
    each = Rows("each", replace(plan, select=columns, distinct=False))
    return replace(plan, nodes=(*plan.nodes, each), where=all_of(plan.where, *tests), group_by=())


def with_ties(plan: Plan, order: Order, rivals: Plan) -> Plan:
    """All that tie for first place among the rivals are the answer."""
    if has_aggregate(order.by):
        first = replace(plan, select=(Column("best", order.by),), order_by=(order,), limit=1)
        return replace(plan, having=all_of(plan.having, call("=", order.by, Subquery(first))))
    extreme = Column("best", call("max" if order.descending else "min", order.by))
    first = replace(rivals, select=(extreme,), distinct=False, group_by=(), having=None)
    return replace(plan, where=all_of(plan.where, call("=", order.by, Subquery(first))))
