"""Runs a planner's query, and makes an answer of its rows alone."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, time
from decimal import Decimal
from typing import NamedTuple

from factloom.errors import TimedOut
from factloom.plans.check import check
from factloom.plans.plan import Node, Order, Plan, Query, Ref, Value
from factloom.plans.walking import every
from factloom.questions.answers import Answer
from factloom.questions.attempts import Attempt
from factloom.questions.emptiness import Emptiness, Near, explain_emptiness
from factloom.questions.graph.cypher_target import StoreResult
from factloom.questions.graph.target import GraphTarget
from factloom.questions.owners import with_owners
from factloom.questions.restating import Restater
from factloom.questions.targets import Cited
from factloom.results import QueryResult

MOST_CITATIONS = 50
ROWS_IN_TEXT = 20
_MOST_LABELLED_ROWS = 1000


class Outcome(NamedTuple):
    attempt: Attempt
    result: QueryResult
    emptiness: Emptiness | None = None
    notes: tuple[str, ...] = ()


def run(attempt: Attempt, near: Near) -> Outcome:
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
    (target, query, confidence, planner), result, emptiness, _ = outcome
    labels = target.labels(cell for row in result.rows[:_MOST_LABELLED_ROWS] for cell in row if isinstance(cell, str))
    cited, notes = _cite(outcome), list(outcome.notes)
    unknown = bool(emptiness and emptiness.unknown_name)
    rows = [] if unknown else result.rows
    if labels and len(rows) <= _MOST_LABELLED_ROWS and not (isinstance(query, str) or any(every(Order, query))):
        rows = sorted(rows, key=lambda row: [cell_text(cell, labels) for cell in row])
    text = _text_with_owners(outcome) or plain_text(result.columns, rows, labels)
    notes += [emptiness.reason] if emptiness else []
    notes += ["That is, no stored fact says so."] * (text == "No." and not target.vocabulary.tables)
    notes += ["A source disputes a fact that this rests on: see `factloom review`."] * cited.disputed
    notes += [f"The result was cut off at {len(rows):,} rows."] * result.truncated
    return Answer(
        answered=not unknown,
        text=text,
        columns=result.columns,
        rows=rows,
        labels=labels,
        query=result.query if isinstance(result, StoreResult) else _text_of(outcome.attempt),
        language="cypher" if isinstance(result, StoreResult) else target.language,
        reading="The model wrote this query itself." if isinstance(query, str) else _restated(query, outcome),
        confidence=0 if unknown else round(confidence, 2),
        citations=cited.evidence,
        notes=notes,
        disputed=cited.disputed,
        truncated=result.truncated,
        planner=planner,
    )


def plain_text(columns: list[str], rows: list[tuple[object, ...]], labels: Mapping[str, str]) -> str:
    if not rows:
        return "Nothing was found."
    if len(rows) == len(columns) == 1 and isinstance(rows[0][0], bool):
        return "Yes." if rows[0][0] else "No."
    cells = [[cell_text(cell, labels) for cell in row] for row in rows[:ROWS_IN_TEXT]]
    more = [f"and {len(rows) - ROWS_IN_TEXT:,} more"] * (len(rows) > ROWS_IN_TEXT)
    if len(columns) == 1:
        return ("; " if any("," in cell for (cell,) in cells) else ", ").join([*(cell for (cell,) in cells), *more])
    return "\n".join([*("; ".join(map("{}: {}".format, columns, row)) for row in cells), *more])


def cell_text(cell: object, labels: Mapping[str, str]) -> str:
    if cell is None:
        return "(no value)"
    if isinstance(cell, float | Decimal):
        # A quotient has far more digits than anyone asked for. `rows` keeps them.
        return str(cell).removesuffix(".0") if len(str(cell).partition(".")[2]) <= 8 else _rounded(float(cell))
    return cell.isoformat() if isinstance(cell, date | time) else labels.get(str(cell), str(cell))


def _text_with_owners(outcome: Outcome) -> str | None:
    (target, query, *_), result = outcome[:2]
    if isinstance(query, str) or not (rows := with_owners(query, target, result, ROWS_IN_TEXT)):
        return None
    labels = target.labels(row[0] for row in rows if isinstance(row[0], str))
    lines = [f"{cell_text(owner, labels)}: {plain_text(result.columns, [tuple(row)], labels)}" for owner, *row in rows]
    more = len(result.rows) - len(rows)
    return "\n".join([*(lines if any(every(Order, query)) else sorted(lines)), *[f"and {more:,} more"] * bool(more)])


def _text_of(attempt: Attempt) -> str:
    return attempt.query if isinstance(attempt.query, str) else attempt.target.render(attempt.query)


def _rounded(number: float) -> str:
    return f"{number:.4f}".rstrip("0").rstrip(".") if abs(number) >= 1 else f"{number:.4g}"


def _restated(query: Query, outcome: Outcome) -> str:
    target = outcome.attempt.target
    texts = [*(node.iri for node in every(Node, query)), *(value.value for value in every(Value, query))]
    return Restater(query, target.vocabulary, target.labels(text for text in texts if isinstance(text, str))).sentence()


def _cite(outcome: Outcome) -> Cited:
    target, query = outcome.attempt[:2]
    try:
        if isinstance(query, str):
            assert isinstance(target, GraphTarget)
            return target.text_citations(query, MOST_CITATIONS)
        return target.citations(query, MOST_CITATIONS)
    except TimedOut:
        return Cited([], truncated=True)


def _without_optional_parts(query: Query) -> Plan | None:
    """Only columns are given up. A plan that groups, filters or orders by an optional part would change its meaning."""
    if not isinstance(query, Plan) or not query.optional or query.is_grouped():
        return None
    optional = {node.var for part in query.optional for node in part.nodes}
    kept = tuple(column for column in query.select if optional.isdisjoint(ref.var for ref in every(Ref, column)))
    return replace(query, optional=(), select=kept)
