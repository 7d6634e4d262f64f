"""What a plan over tables allows to be done sooner: look-ups in an index, and counts that need no DISTINCT."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from factloom.plans.constants import Constant, read_constant
from factloom.plans.plan import Call, Expression, Node, Pattern, Plan, Ref, Value, call, conjuncts
from factloom.plans.scope import Scope
from factloom.plans.vocabulary import Attribute


def with_plain_counts(plan: Plan) -> Plan:
    """A row comes once in a group if all the other rows are the group's own. DISTINCT would be most of the work."""
    free = [node.var for part in (plan, *plan.optional) for node in part.nodes if Ref(node.var) not in plan.group_by]
    if len(free) != 1:
        return plan

    def plain(part: Expression) -> Expression:
        if part == call("count_distinct", Ref(free[0])):
            return call("count", Ref(free[0]))
        return Call(part.op, tuple(map(plain, part.args))) if isinstance(part, Call) else part

    return replace(
        plan,
        select=tuple(replace(column, value=plain(column.value)) for column in plan.select),
        having=plan.having and plain(plan.having),
        order_by=tuple(replace(order, by=plain(order.by)) for order in plan.order_by),
    )


def constant_tests(node: Node, conditions: Sequence[Expression], scope: Scope) -> Iterator[tuple[Attribute, Call]]:
    for test in conditions:
        if isinstance(test, Call) and test.op in ("=", "in") and isinstance(ref := test.args[0], Ref):
            attribute = scope.attribute(ref) if ref.var == node.var else None
            if attribute and all(isinstance(argument, Value) for argument in test.args[1:]):
                yield attribute, test


def pinned_values(node: Node, pattern: Pattern, scope: Scope) -> dict[str, list[Constant]]:
    return {
        attribute.field: [read_constant(value, attribute.kind) for value in test.args if isinstance(value, Value)]
        for attribute, test in constant_tests(node, conjuncts(pattern.where), scope)
        if not attribute.built_in
    }
