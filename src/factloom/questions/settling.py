"""Breaks ties wherever a plan cuts its rows, so that it always gives the same ones, and those are the ones cited."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from factloom.plans.plan import Order, Plan, Query, Ref, Value, parts


def settled(query: Query) -> Query:
    found: Query = _settled(query)
    return found


def _settled(part: Any) -> Any:
    if isinstance(part, tuple):
        return tuple(map(_settled, part))
    if not is_dataclass(part) or isinstance(part, type):
        return part
    part = replace(part, **{field.name: _settled(getattr(part, field.name)) for field in fields(part)})
    return _with_ties_broken(part) if isinstance(part, Plan) else part


def _with_ties_broken(plan: Plan) -> Plan:
    if (plan.limit is None and not plan.offset) or (plan.is_grouped() and not plan.group_by):
        return plan
    ordered = {order.by for order in plan.order_by}
    varying = (c.value for c in plan.select if plan.is_grouped() or any(isinstance(p, Ref) for p in parts(c.value)))
    keys = [key for key in dict.fromkeys(varying) if key not in ordered and not isinstance(key, Value)]
    return replace(plan, order_by=(*plan.order_by, *map(Order, keys)))
