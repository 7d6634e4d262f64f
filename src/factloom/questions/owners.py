"""Whose each value is. A list of bare numbers answers "What is the tonnage of each ferry?", but tells nobody much."""

from dataclasses import replace

from factloom.errors import TimedOut
from factloom.plans.check import check
from factloom.plans.plan import Column, Node, Plan, Query, Ref
from factloom.questions.builtin.lexicon import lexicon_of
from factloom.questions.targets import Target
from factloom.results import QueryResult


def with_owners(query: Query, target: Target, result: QueryResult, most: int) -> list[tuple[object, ...]] | None:
    """The first rows, each led by the thing that it is of, if they hold nothing but several things' numbers."""
    if not isinstance(query, Plan) or query.is_grouped() or query.distinct or query.offset or len(result.rows) < 2:
        return None
    variables = {column.value.var if isinstance(column.value, Ref) else None for column in query.select}
    node = next((node for node in query.nodes if isinstance(node, Node) and {node.var} == variables), None)
    if node is None or node.iri or any(isinstance(cell, str) for row in result.rows[:most] for cell in row):
        return None
    owner = Ref(node.var)
    if target.vocabulary.tables:
        if not (names := lexicon_of(target.vocabulary).names_of(node.of or "")):
            return None
        owner = Ref(node.var, names[-1].id)
    led = replace(query, select=(Column("_owner", owner), *query.select), limit=min(most, len(result.rows)))
    try:
        return None if check(led, target.vocabulary) else target.run(led).rows
    except TimedOut:
        return None
