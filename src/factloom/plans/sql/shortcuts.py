"""What a plan over tables allows to be done sooner: look-ups in an index, and counts that need no DISTINCT."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from factloom.plans.constants import Constant, read_constant
from factloom.plans.plan import Call, Expression, Node, Pattern, Plan, Ref, Value, call, conjuncts
from factloom.plans.scope import Scope
from factloom.plans.vocabulary import Attribute


def with_plain_counts(plan: Plan) -> Plan:
    """The same plan, with count for count_distinct where no row can come twice. DISTINCT would be most of the work.

    A row comes once in a group if the plan is grouped by all its other variables.
    """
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
    """The conditions that equate one of the node's attributes with constants, each with that attribute."""
    for test in conditions:
        if isinstance(test, Call) and test.op in ("=", "in") and isinstance(ref := test.args[0], Ref):
            attribute = scope.attribute(ref) if ref.var == node.var else None
            if attribute and all(isinstance(argument, Value) for argument in test.args[1:]):
                yield attribute, test


def pinned_values(node: Node, pattern: Pattern, scope: Scope) -> dict[str, list[Constant]]:
    """For some of the node's fields, the values of which a row must have one to match."""
    return {
        attribute.field: [read_constant(value, attribute.kind) for value in test.args if isinstance(value, Value)]
        for attribute, test in constant_tests(node, conjuncts(pattern.where), scope)
        if not attribute.built_in
    }
