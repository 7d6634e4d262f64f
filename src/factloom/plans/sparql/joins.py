"""What a pattern's conditions allow: look-ups in an index, and joins in place of a test of every match."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from factloom.plans.constants import read_constant
from factloom.plans.plan import (
    Call,
    Column,
    Exists,
    Expression,
    Node,
    Pattern,
    Plan,
    Query,
    Ref,
    Rows,
    Subquery,
    Value,
    all_of,
    call,
    column_names,
    conjuncts,
    parts,
)
from factloom.plans.scope import Scope
from factloom.plans.sparql.layout import HOLE, Form, Layout
from factloom.plans.sparql.terms import DATATYPES, NUMBERS, constant
from factloom.plans.vocabulary import unique_name
from factloom.plans.walking import every

# A null argument need not make these null.
_TOLERANT = ("is_null", "and", "or", "if", "coalesce", "in")


class _Join(NamedTuple):
    """A condition that holds where these Refs equal the columns of a row of this query."""

    refs: list[Ref]
    query: Query


def needed(condition: Expression) -> set[Ref]:
    """The Refs that cannot be null if the condition is true."""
    match condition:
        case Call("not", (Call("is_null", (tested,)),)) | Call("in", (tested, *_)):
            return _nulling(tested)
    return _nulling(condition)


def stored_form(ref: Ref, scope: Scope, layout: Layout) -> Form | None:
    """The form of a node's Ref, if it has one value and that is stored as it is read."""
    if ref.attribute is None:
        return "entity"
    stored = layout.properties[ref.attribute]
    return stored.form if stored.reading == HOLE and not scope.is_many_valued(ref) else None


def sought(condition: Expression, scope: Scope, layout: Layout) -> tuple[Ref, list[str]] | None:
    """The Ref that the condition equates with constants, and all the RDF terms that those can be stored as."""
    if not (isinstance(condition, Call) and condition.op in ("=", "in")):
        return None
    ref, *values = sorted(condition.args, key=lambda argument: isinstance(argument, Value))
    if not (isinstance(ref, Ref) and all(isinstance(value, Value) for value in values)):
        return None
    if isinstance(scope.variables[ref.var], Rows) or (condition.op == "in" and ref is not condition.args[0]):
        return None
    read = (read_constant(value, scope.kind(ref)) for value in values if isinstance(value, Value))
    terms = [constant(value, entity=ref.attribute is None) for value in read if value is not None]
    if ref.attribute is None:
        return (ref, list(dict.fromkeys(term.text for term in terms))) if terms else None
    stored = layout.properties[ref.attribute]
    literals = []
    for term in terms:
        if term.form != stored.form and not (term.form in NUMBERS and stored.form in NUMBERS):
            return None
        quoted = term.text[: term.text.rindex('"') + 1] if term.text.startswith('"') else f'"{term.text}"'
        its_suffix = f"^^{DATATYPES[term.form]}" if term.form in DATATYPES else ""
        literals += [term.text if suffix == its_suffix else quoted + suffix for suffix in stored.suffixes]
    return (ref, list(dict.fromkeys(literals))) if literals else None


def from_the_extreme(plan: Plan, scope: Scope, layout: Layout) -> Plan:
    """The same plan. If it takes the first of a large class, it finds the extreme values and looks those up."""
    if not plan.limit or plan.offset or not plan.order_by or plan.is_grouped() or _has_constant(plan, scope, layout):
        return plan
    if any(every(Plan, (plan.nodes, plan.optional, plan.where))):
        return plan  # Each level of a nested plan would double the one inside it.
    key, descending = plan.order_by[0].by, plan.order_by[0].descending
    if not (isinstance(key, Ref) and key.attribute and isinstance(node := scope.variables[key.var], Node)):
        return plan
    stored = layout.properties[key.attribute]
    never_null = node in plan.nodes and node.of in stored.complete
    if not (never_null and node.of in stored.implied) or stored_form(key, scope, layout) in (None, "any"):
        return plan
    if plan.limit > 1:
        query = replace(
            plan, select=(Column("extreme", key),), distinct=False, group_by=(key,), order_by=plan.order_by[:1]
        )
        return replace(plan, where=all_of(plan.where, call("in", key, Subquery(query))))
    extreme = Column("extreme", call("max" if descending else "min", key))
    query = replace(plan, select=(extreme,), distinct=False, order_by=(), limit=None)
    return replace(plan, where=all_of(plan.where, call("=", key, Subquery(query))))


def with_semi_joins(plan: Plan, scope: Scope, layout: Layout, form_of: Callable[[Query], Form]) -> Plan:
    """The same plan, with joins for tests against a query, and for an Exists that has a constant to start from."""
    free = {node.var for node in plan.nodes if isinstance(node, Node) and node.iri is None}
    needs_a_start = not _has_constant(plan, scope, layout)
    taken = set(scope.variables)
    nodes, conditions = list(plan.nodes), []
    for condition in conjuncts(plan.where):
        join = None
        match condition:
            case Call("in" | "=" as op, (Ref(var) as ref, Subquery(query))) if var in free:
                if form_of(query) != "any" and form_of(query) == stored_form(ref, scope, layout):
                    join = _Join([ref], query if op == "=" else _distinct(query))
            case Exists(pattern) if needs_a_start:
                join = _exists_as_join(pattern, free, scope, layout)
        if join is None:
            conditions.append(condition)
            continue
        rows = Rows(unique_name(" found", taken), join.query)
        nodes.append(rows)
        columns = (Ref(rows.var, name) for name in column_names(join.query))
        conditions += [call("=", ref, column) for ref, column in zip(join.refs, columns, strict=True)]
    return replace(plan, nodes=tuple(nodes), where=all_of(*conditions))


def _distinct(query: Query) -> Plan:
    """The distinct values of a query with one column."""
    if isinstance(query, Plan) and query.limit is None and not (query.offset or query.order_by):
        return replace(query, distinct=True)
    name = column_names(query)[0]
    return Plan(nodes=(Rows("listed", query),), select=(Column(name, Ref("listed", name)),), distinct=True)


def _exists_as_join(pattern: Pattern, free: set[str], scope: Scope, layout: Layout) -> _Join | None:
    """It can be one if it has a constant, and only its links lead outside it, to variables that are `free`."""
    inner = {node.var for node in pattern.nodes}
    shared = sorted({var for link in pattern.links for var in (link.subject, link.object)} - inner)
    if pattern.optional or not shared or not free.issuperset(shared):
        return None
    for part in parts(pattern.where) if pattern.where else ():
        if isinstance(part, Exists) or (isinstance(part, Ref) and part.var not in inner):
            return None
    if not _has_constant(pattern, scope.inside(pattern), layout):
        return None
    select = tuple(Column(var, Ref(var)) for var in shared)
    nodes = (*map(Node, shared), *pattern.nodes)
    query = Plan(nodes=nodes, links=pattern.links, where=pattern.where, select=select, distinct=True)
    return _Join(list(map(Ref, shared)), query)


def _has_constant(pattern: Pattern, scope: Scope, layout: Layout) -> bool:
    fixed = any(isinstance(node, Node) and node.iri for node in pattern.nodes)
    return fixed or any(sought(condition, scope, layout) for condition in conjuncts(pattern.where))


def _nulling(expression: Expression) -> set[Ref]:
    """The Refs that make the expression null when they are."""
    if isinstance(expression, Call) and expression.op not in _TOLERANT:
        return {ref for argument in expression.args for ref in _nulling(argument)}
    return {expression} if isinstance(expression, Ref) else set()
