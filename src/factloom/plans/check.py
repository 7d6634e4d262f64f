"""What is wrong with a plan, found before anything runs. Renderers take only plans with no problems."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from factloom.errors import Error, did_you_mean
from factloom.ontology.terms import Requirement
from factloom.plans.constants import read_constant
from factloom.plans.plan import (
    AGGREGATES,
    Call,
    Combination,
    Exists,
    Expression,
    Link,
    Node,
    Pattern,
    Plan,
    Query,
    Ref,
    Rows,
    Subquery,
    Value,
    has_aggregate,
)
from factloom.plans.scope import Scope
from factloom.plans.signatures import SIGNATURES, can_meet
from factloom.plans.vocabulary import Kind, Vocabulary, described

_MOST_LISTED = 15


@dataclass(frozen=True)
class Problem:
    path: str
    """Where it is in the plan's JSON, such as links[0] or where.args[1]."""
    message: str
    unknown_term: str = ""
    """The name, when the vocabulary lacks it: a wider selection of terms may have it."""

    def __str__(self) -> str:
        return f"{self.path or 'the plan'}: {self.message}"


Problems = Iterator[Problem]


def check(query: Query, vocabulary: Vocabulary) -> list[Problem]:
    """Every problem of a query, worded so that the planner who wrote it can mend it."""
    return [replace(problem, path=problem.path.lstrip(".")) for problem in _query(query, Scope(vocabulary), "")]


def _query(query: Query, around: Scope, path: str) -> Problems:
    scope = Scope(around.vocabulary)
    if isinstance(query, Combination):
        yield from _combination(query, scope, path)
        return
    yield from _pattern(query, scope, path)
    scope = scope.inside(query)
    names = [column.name for column in query.select]
    if not names or len(set(names)) < len(names):
        yield Problem(f"{path}.select", "Select at least one column, and give each a name of its own.")
    if min(query.limit or 0, query.offset) < 0 or max(query.limit or 0, query.offset) >= 2**62:
        yield Problem(path, "limit and offset must be 0 or more, and not absurdly large.")
    if any(isinstance(key, Value) for key in (*query.group_by, *(order.by for order in query.order_by))):
        yield Problem(path, "A constant cannot group or order rows. Repeat the expression that is meant.")
    for index, key in enumerate(query.group_by):
        yield from _unaggregated(key, scope, f"{path}.group_by[{index}]")
    yield from _outputs(query, scope, path)


def _combination(query: Combination, scope: Scope, path: str) -> Problems:
    if len(query.queries) < 2:
        yield Problem(f"{path}.queries", f"{query.combine} needs at least two queries.")
    first = list(scope.column_kinds(query).values())
    for index, part in enumerate(query.queries):
        yield from _query(part, scope, f"{path}.queries[{index}]")
        kinds = list(scope.column_kinds(part).values())
        if len(kinds) != len(first) or not all(map(can_meet, kinds, first)):
            yield Problem(f"{path}.queries[{index}]", f"Its columns are {kinds}, but the first query's are {first}.")


def _outputs(plan: Plan, scope: Scope, path: str) -> Problems:
    outputs = {f"{path}.select[{index}].value": column.value for index, column in enumerate(plan.select)}
    selected = list(outputs.values())
    for index, order in enumerate(plan.order_by):
        at = f"{path}.order_by[{index}].by"
        outputs[at] = order.by
        if plan.distinct and order.by not in selected:
            yield Problem(at, "A distinct plan can be ordered only by what it selects. Group it instead.")
    if plan.having:
        outputs[f"{path}.having"] = plan.having
        yield from _of_kind(plan.having, "boolean", scope, f"{path}.having")
    keys = plan.group_keys() if plan.is_grouped() else None
    for at, output in outputs.items():
        yield from _expression(output, scope, at)
        if keys is not None and not _is_grouped(output, keys):
            yield Problem(at, "This plan aggregates, so this must be in group_by or inside an aggregate.")


def _is_grouped(expression: Expression, keys: Sequence[Expression]) -> bool:
    if expression in keys or isinstance(expression, Value | Subquery):
        return True
    return isinstance(expression, Call) and (
        expression.op in AGGREGATES or all(_is_grouped(argument, keys) for argument in expression.args)
    )


def _pattern(pattern: Pattern, around: Scope, path: str) -> Problems:
    declared = set(around.variables)
    linked = {var for link in pattern.links for var in (link.subject, link.object)}
    for index, node in enumerate(pattern.nodes):
        at = f"{path}.nodes[{index}]"
        if node.var in declared:
            yield Problem(at, f"There is already a variable {node.var!r}. Use it as it is, or name this one otherwise.")
        declared.add(node.var)
        if isinstance(node, Rows):
            yield from _query(node.query, around, f"{at}.query")
        else:
            yield from _node(node, node.var in linked, around.vocabulary, at)
    scope = around.inside(Pattern(nodes=pattern.nodes))
    for index, link in enumerate(pattern.links):
        yield from _link(link, scope, f"{path}.links[{index}]")
    for index, part in enumerate(pattern.optional):
        if part.optional or not part.nodes:
            yield Problem(f"{path}.optional[{index}]", "It needs a variable of its own, and no optional parts.")
        yield from _pattern(part, scope, f"{path}.optional[{index}]")
        scope = scope.inside(part)
    if pattern.where:
        yield from _unaggregated(pattern.where, scope, f"{path}.where")
        yield from _of_kind(pattern.where, "boolean", scope, f"{path}.where")


def _node(node: Node, linked: bool, vocabulary: Vocabulary, path: str) -> Problems:
    if node.of is not None and node.of not in vocabulary.classes:
        yield Problem(path, f"There is no class {node.of!r}.{_hint(node.of, vocabulary.classes)}", node.of)
    if vocabulary.tables and node.iri is not None:
        yield Problem(path, "Rows have no IRIs. Test one of the row's attributes in `where`.")
    elif node.of is None and (vocabulary.tables or not (linked or node.iri)):
        yield Problem(path, f"Say in `of` which class {node.var!r} belongs to.")


def _link(link: Link, scope: Scope, path: str) -> Problems:
    vocabulary = scope.vocabulary
    ends = [scope.variables.get(var) for var in (link.subject, link.object)]
    for var, end in zip((link.subject, link.object), ends, strict=True):
        if end is None:
            yield _no_variable(var, scope, path)
        elif isinstance(end, Rows):
            yield Problem(path, f"{var!r} stands for a query's rows. Link a node, and equate it with a column.")
    subject, object = (end.of if isinstance(end, Node) else None for end in ends)
    if (relation := vocabulary.relations.get(link.relation)) is None:
        near = (id for id, term in vocabulary.relations.items() if _fits(subject, term.domain, vocabulary))
        hint = " It is an attribute." if link.relation in vocabulary.attributes else _hint(link.relation, near)
        yield Problem(path, f"There is no relation {link.relation!r}.{hint}", link.relation)
    elif not (_fits(subject, relation.domain, vocabulary) and _fits(object, relation.range, vocabulary)):
        turned = _fits(object, relation.domain, vocabulary) and _fits(subject, relation.range, vocabulary)
        yield Problem(
            path,
            f"{relation.id} goes from {described(relation.domain)} to {described(relation.range)}, not from "
            f"{subject or 'anything'} to {object or 'anything'}.{' Swap subject and object.' if turned else ''}",
        )


def _unaggregated(expression: Expression, scope: Scope, path: str) -> Problems:
    if has_aggregate(expression):
        yield Problem(path, "An aggregate cannot be used here. Use `having`, or a query of its own.")
    yield from _expression(expression, scope, path)


def _expression(expression: Expression, scope: Scope, path: str, in_list: bool = False) -> Problems:
    if isinstance(expression, Ref):
        yield from _ref(expression, scope, path)
    elif isinstance(expression, Call):
        yield from _call(expression, scope, path)
    elif isinstance(expression, Exists):
        yield from _pattern(expression.exists, scope, f"{path}.exists")
    elif isinstance(expression, Subquery):
        query = expression.query
        yield from _query(query, scope, f"{path}.query")
        if len(scope.column_kinds(query)) != 1:
            yield Problem(path, "A query that is used as a value must select one column.")
        one_row = isinstance(query, Plan) and (query.limit == 1 or (query.is_grouped() and not query.group_by))
        if not (in_list or one_row):
            yield Problem(path, "This query may have several rows. Use `in`, an aggregate, or limit 1.")
    else:
        yield from _of_kind(expression, "any", scope, path)


def _ref(ref: Ref, scope: Scope, path: str) -> Problems:
    vocabulary, name = scope.vocabulary, ref.attribute
    node = scope.variables.get(ref.var)
    if node is None:
        yield _no_variable(ref.var, scope, path)
    elif isinstance(node, Rows):
        if name not in (columns := scope.column_kinds(node.query)):
            yield Problem(path, f"The attribute must be one of the columns of {ref.var!r}.{_hint(name or '', columns)}")
    elif name is not None:
        attribute = scope.attribute(ref)
        if attribute and _fits(node.of, attribute.domain, vocabulary):
            return
        fitting = (id for id, term in vocabulary.attributes.items() if _fits(node.of, term.domain, vocabulary))
        hint = " It is a relation: use a link." if name in vocabulary.relations else _hint(name, fitting)
        if attribute:
            yield Problem(path, f"{name} belongs to {described(attribute.domain)}, not to {node.of}.{hint}")
        else:
            yield Problem(path, f"There is no attribute {name!r}.{hint}", name)


def _call(call: Call, scope: Scope, path: str) -> Problems:
    signature, args = SIGNATURES[call.op], call.args
    if not signature.fewest <= len(args) <= signature.most:
        wanted = f"at least {signature.fewest}" if len(args) < signature.fewest else f"at most {signature.most}"
        yield Problem(path, f"{call.op} takes {wanted} arguments, not {len(args)}.")
        return
    if call.op in AGGREGATES and any(map(has_aggregate, args)):
        yield Problem(path, "Aggregates cannot be nested. Aggregate the rows of a query that works out the inner one.")
    if call.op == "in" and not (call.listed_query() or all(isinstance(listed, Value) for listed in args[1:])):
        yield Problem(path, "After its first argument, `in` takes constants or one query.")
    if call.op == "round" and not all(isinstance(a, Value) and a.value in range(-30, 31) for a in args[1:]):
        yield Problem(path, "The number of digits must be a small whole number.")
    kind = scope.operand_kind(call)
    for index, argument in enumerate(args):
        at = f"{path}.args[{index}]"
        wanted_kind = "boolean" if call.op == "if" and index == 0 else kind
        problems = list(_expression(argument, scope, at, in_list=call.op == "in" and index > 0))
        yield from problems or _of_kind(argument, wanted_kind, scope, at)


def _of_kind(expression: Expression, wanted: Kind, scope: Scope, path: str) -> Problems:
    if not isinstance(expression, Value):
        if not can_meet(kind := scope.kind(expression), wanted):
            hint = {"text": " number() converts text.", "entity": " Use one of its attributes."}.get(kind, "")
            yield Problem(path, f"This is of kind {kind}, where {wanted} is needed.{hint}")
    elif wanted == "entity" and scope.vocabulary.tables:
        yield Problem(path, "A row cannot be compared with a constant. Use one of its attributes.")
    else:
        try:
            read_constant(expression, wanted)
        except Error as error:
            yield Problem(path, str(error))


def _no_variable(var: str, scope: Scope, path: str) -> Problem:
    hint = _hint(var, scope.variables) or " A query inside another cannot use the variables around it."
    return Problem(path, f"There is no variable {var!r} here. Declare it in `nodes`.{hint}")


def _fits(class_id: str | None, requirement: Requirement, vocabulary: Vocabulary) -> bool:
    return class_id is None or class_id not in vocabulary.classes or vocabulary.may_meet(class_id, requirement)


def _hint(name: str, known: Iterable[str]) -> str:
    names = list(known)
    same = [id for id in names if name.casefold() in (id.casefold(), id.casefold().partition(".")[2])]
    if same:
        return f" Did you mean {same[0]!r}?"
    more = ", ..." if len(names) > _MOST_LISTED else "."
    return did_you_mean(name, names) or (f" There are: {', '.join(names[:_MOST_LISTED])}{more}" if names else "")
