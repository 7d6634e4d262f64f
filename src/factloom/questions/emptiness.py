"""Why a plan finds nothing: the condition that empties it, and stored values near the one that it asks for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from factloom.names import words
from factloom.plans.from_ontology import LABEL
from factloom.plans.plan import (
    Call,
    Column,
    Exists,
    Expression,
    Link,
    Node,
    Pattern,
    Plan,
    Query,
    Ref,
    Value,
    all_of,
    conjuncts,
)
from factloom.plans.scope import Scope
from factloom.plans.vocabulary import Attribute
from factloom.plans.walking import every
from factloom.questions.restating import Restater, with_article
from factloom.questions.targets import Target
from factloom.results import QueryResult

# The stored values of an attribute that are near a text.
Near = Callable[[Target, Attribute, str], Sequence[str]]

_MOST_CONDITIONS = 8


class Emptiness(NamedTuple):
    reason: str
    near: Sequence[str] = ()
    unknown_name: bool = False
    """The question is about something that is not stored, so even "none" or "no" would be a guess."""


def explain_emptiness(query: Query, result: QueryResult, target: Target, near: Near) -> Emptiness | None:
    """Say why a query found nothing. None if it found something, or there is nothing useful to say."""
    if not (is_nothing(result) and isinstance(query, Plan)):
        return None
    asked = query.select[0].value
    pattern = asked.exists if not query.nodes and isinstance(asked, Exists) else query
    if not pattern.nodes:
        return None
    pattern = Pattern(nodes=pattern.nodes, links=pattern.links, optional=pattern.optional, where=pattern.where)
    known = {} if query.is_grouped() or query.offset or query.limit == 0 else {pattern: _has_match(query, result)}

    def matches(tried: Pattern) -> bool:
        if tried not in known:
            known[tried] = _matches(tried, target)
        return known[tried]

    if matches(pattern):
        return Emptiness("There are matches, but none is left after grouping and cutting.") if not result.rows else None
    conditions = conjuncts(pattern.where)[:_MOST_CONDITIONS]
    for condition in conditions:
        if unknown := _unknown_value(condition, pattern, target, matches, near):
            return unknown
    if not query.nodes:
        return None
    for condition in conditions:
        others = all_of(*(other for other in conjuncts(pattern.where) if other is not condition))
        if matches(replace(pattern, where=others)):
            said = Restater(query, target).condition(query, condition)
            return Emptiness(f"There would be matches but for this condition: {said}.")
    if conditions and matches(replace(pattern, where=None)):
        return Emptiness("No one condition is the cause: several of them leave no match.")
    return Emptiness(_why_unlinked(pattern, target, matches))


def is_nothing(result: QueryResult) -> bool:
    """No rows, or one of nothing but nulls, zeros and noes."""
    return len(result.rows) <= 1 and all(cell in (None, 0) for row in result.rows for cell in row)


def _has_match(plan: Plan, result: QueryResult) -> bool:
    """Given that the result is nothing. A question of yes or no has its one row in any case."""
    return bool(plan.nodes and result.rows)


def _matches(pattern: Pattern, target: Target) -> bool:
    first = Plan(
        nodes=pattern.nodes,
        links=pattern.links,
        optional=pattern.optional,
        where=pattern.where,
        select=(Column("found", Value(1)),),
        limit=1,
    )
    return bool(target.run(first).rows)


def _why_unlinked(pattern: Pattern, target: Target, matches: Callable[[Pattern], bool]) -> str:
    terms = target.vocabulary.terms
    for node in pattern.nodes:
        if isinstance(node, Node) and node.iri and node.of and not matches(Pattern(nodes=(node,))):
            name = target.labels([node.iri]).get(node.iri, node.iri)
            return f"No stored fact says that {name} is {with_article(words(terms[node.of].label))}."
    for id in dict.fromkeys(link.relation for link in pattern.links):
        any_link = Pattern(nodes=(Node("a"), Node("b")), links=(Link("a", id, "b"),))
        if not target.vocabulary.tables and not matches(any_link):
            return f'No stored fact has the property "{terms[id].label}".'
    return "Nothing stored is linked in this way." if pattern.links else "Nothing of this kind is stored."


def _unknown_value(
    condition: Expression, pattern: Pattern, target: Target, matches: Callable[[Pattern], bool], near: Near
) -> Emptiness | None:
    """For a test of one attribute against one text, when nothing at all passes it."""
    refs = list(every(Ref, condition))
    texts = [constant.value for constant in every(Value, condition) if isinstance(constant.value, str)]
    if not (isinstance(condition, Call) and condition.op in ("=", "in", "contains") and len(refs) == len(texts) == 1):
        return None
    scope = Scope(target.vocabulary).inside(pattern)
    node, attribute = scope.variables.get(refs[0].var), scope.attribute(refs[0])
    if not (isinstance(node, Node) and attribute and attribute.kind in ("text", "any")):
        return None
    alone = Pattern(nodes=(node,), where=condition)
    if not (node.of or node.iri):
        alone = Pattern(nodes=pattern.nodes, links=pattern.links, where=condition)
    if matches(alone):
        return None
    nothing = f"No {words(target.vocabulary.classes[node.of].label)}" if node.of else "Nothing"
    values = near(target, attribute, texts[0])
    hint = f" Near values: {', '.join(map(repr, values))}." if values else ""
    is_name = attribute.id == LABEL.id or attribute.identifies or attribute.label.split()[-1:] == ["name"]
    has = "is called" if attribute.id == LABEL.id else f"has the {attribute.label}"
    return Emptiness(f"{nothing} {has} {texts[0]!r}.{hint}", values, is_name)
