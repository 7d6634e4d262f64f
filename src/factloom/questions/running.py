"""Runs a planner's query, and makes an answer of its rows alone."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from factloom.errors import Error, TimedOut
from factloom.plans.check import check
from factloom.plans.plan import Column, Plan, Query, Ref
from factloom.plans.walking import every
from factloom.questions.answers import Answer
from factloom.questions.attempts import Attempt
from factloom.questions.emptiness import Emptiness, Near, explain_emptiness, is_nothing
from factloom.questions.graph.cypher_target import StoreResult
from factloom.questions.graph.target import GraphTarget
from factloom.questions.matches import Row
from factloom.questions.owners import with_owners
from factloom.questions.plain_text import NO_ROWS, NO_VALUE, ROWS_IN_TEXT, cell_text, plain_text, row_text
from factloom.questions.restating import Restater
from factloom.questions.targets import Cited, Target
from factloom.results import QueryResult

MOST_CITATIONS = 50
_MOST_LABELLED_ROWS = 1000


class Outcome(NamedTuple):
    attempt: Attempt
    result: QueryResult
    emptiness: Emptiness | None = None
    notes: tuple[str, ...] = ()


def run(attempt: Attempt, near: Near) -> Outcome:
    """Run the query, and explain an empty result. After a time-out, it is tried without its optional columns."""
    target, query = attempt.target, attempt.query
    if isinstance(query, str):
        assert isinstance(target, GraphTarget)
        return Outcome(attempt, target.run_text(query))
    try:
        result = target.run(query)
    except TimedOut:
        if (simpler := _without_optional_parts(query)) is None or check(simpler, target.vocabulary):
            raise
        note = "The full query took too long, so its optional columns were left out."
        return Outcome(attempt._replace(query=simpler), target.run(simpler), notes=(note,))
    try:
        return Outcome(attempt, result, explain_emptiness(query, result, target, near))
    except TimedOut:
        return Outcome(attempt, result)


def answer_from(outcome: Outcome) -> Answer:
    """The rows in words, with their query, their sources and what the user should know of them."""
    target, query, confidence, planner = outcome.attempt
    result, emptiness = outcome.result, outcome.emptiness
    labels = target.labels(cell for row in result.rows[:_MOST_LABELLED_ROWS] for cell in row if isinstance(cell, str))
    unknown = bool(emptiness and emptiness.unknown_name)
    rows = [] if unknown else _in_order(outcome, labels)
    text = _text_with_owners(outcome) or plain_text(result.columns, rows, labels)
    # With no match, or no value, there is nothing that a source could have said.
    cited = Cited([]) if emptiness or text in (NO_ROWS, NO_VALUE) else _cite(outcome)
    return Answer(
        answered=not unknown,
        text=text,
        columns=result.columns,
        rows=rows,
        labels=labels,
        query=result.query if isinstance(result, StoreResult) else _text_of(outcome.attempt),
        language="cypher" if isinstance(result, StoreResult) else target.language,
        reading="The model wrote this query itself." if isinstance(query, str) else Restater(query, target).sentence(),
        confidence=0 if unknown else round(confidence, 2),
        citations=cited.evidence,
        notes=list(_notes(outcome, cited)),
        disputed=cited.disputed,
        truncated=result.truncated,
        planner=planner,
    )


def _notes(outcome: Outcome, cited: Cited) -> Iterator[str]:
    target, query, result = outcome.attempt.target, outcome.attempt.query, outcome.result
    yield from outcome.notes
    if outcome.emptiness:
        yield outcome.emptiness.reason
    if isinstance(target, GraphTarget) and is_nothing(result):
        if len(result.columns) == 1 and result.rows and result.rows[0][0] is False:
            yield "That is, no stored fact says so."
        if not isinstance(query, str) and target.held(query):
            yield "A fact that may bear on this is held for review: see `factloom review`."
    if isinstance(query, Plan) and _cuts_a_tie(query, len(result.rows), target):
        yield "At least one more ties for the last place, and is left out."
    if cited.disputed:
        yield "A source disputes a fact that this rests on: see `factloom review`."
    if cited.failure:
        yield cited.failure
    if result.truncated:
        yield f"The result was cut off at {len(result.rows):,} rows."


def _cuts_a_tie(plan: Plan, kept: int, target: Target) -> bool:
    """Whether the first row that the limit leaves out has as good a place as the last that it keeps."""
    if not (plan.order_by and plan.limit and kept == plan.limit):
        return False
    keys = (Column(f"_key {index}", order.by) for index, order in enumerate(plan.order_by))
    try:
        rows = target.run(replace(plan, select=(*plan.select, *keys), limit=kept + 1)).rows
    except TimedOut:
        return False
    return len(rows) > kept and rows[-2][len(plan.select) :] == rows[-1][len(plan.select) :]


def _text_with_owners(outcome: Outcome) -> str | None:
    target, query, result = outcome.attempt.target, outcome.attempt.query, outcome.result
    if isinstance(query, str) or not (rows := with_owners(query, target, result, ROWS_IN_TEXT)):
        return None
    labels = target.labels(row[0] for row in rows if isinstance(row[0], str))
    lines = [f"{cell_text(owner, labels)}: {row_text(result.columns, row, labels)}" for owner, *row in rows]
    if not _is_ordered(query):
        lines.sort()
    if more := len(result.rows) - len(rows):
        lines.append(f"and {more:,} more")
    return "\n".join(lines)


def _text_of(attempt: Attempt) -> str:
    return attempt.query if isinstance(attempt.query, str) else attempt.target.render(attempt.query)


def _in_order(outcome: Outcome, labels: Mapping[str, str]) -> list[Row]:
    """The rows, sorted by name if they are a graph's, which come in no order unless the question asks for one."""
    target, query, rows = outcome.attempt.target, outcome.attempt.query, outcome.result.rows
    if target.vocabulary.tables or isinstance(query, str) or _is_ordered(query) or len(rows) > _MOST_LABELLED_ROWS:
        return rows
    return sorted(rows, key=lambda row: [labels.get(cell, cell) for cell in row if isinstance(cell, str)])


def _is_ordered(query: Query) -> bool:
    return isinstance(query, Plan) and bool(query.order_by)


def _cite(outcome: Outcome) -> Cited:
    target, query, result = outcome.attempt.target, outcome.attempt.query, outcome.result
    try:
        if isinstance(query, str):
            assert isinstance(target, GraphTarget)
            return target.text_citations(query, MOST_CITATIONS)
        return target.citations(query, MOST_CITATIONS, () if result.truncated else result.rows)
    except Error as error:
        return Cited([], failure=f"Its sources could not be listed. {error}")


def _without_optional_parts(query: Query) -> Plan | None:
    """Only columns are given up. A plan that groups, filters or orders by an optional part would change its meaning."""
    if not isinstance(query, Plan) or not query.optional or query.is_grouped():
        return None
    optional = {node.var for part in query.optional for node in part.nodes}
    kept = tuple(column for column in query.select if optional.isdisjoint(ref.var for ref in every(Ref, column)))
    return replace(query, optional=(), select=kept)
