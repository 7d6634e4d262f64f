"""Trying a change of ontology, to see which facts it would move."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from factloom.facts.claims import Edge, Status
from factloom.ontology.results import Preview
from factloom.pipeline.publisher import Publisher
from factloom.results import Fact
from factloom.stores.facts import DESCRIPTIVE, FactReader
from factloom.stores.record.encoding import fact_id
from factloom.stores.record.record import Record

_STANDING: dict[Status, int] = {"accepted": 2, "held": 1}


class _Verdict(NamedTuple):
    edge: Edge
    status: Status
    reason: str


_UNMAPPED = _Verdict(Edge("", "", ""), "rejected", "its row no longer maps onto the ontology in this way")
# By source and proposal, since the IRIs in a statement can change with the ontology.
_Verdicts = dict[tuple[int, str | Edge], _Verdict]


def tried(record: Record, publisher: Publisher, change: Callable[[], None], preview: Preview) -> Preview:
    """Needs the write lock, so that both of its trials start from the same state."""
    with publisher.change(keep=False):
        before = _verdicts(record)
        if not before and not record.tables.token():
            return preview
        change()
        after = _verdicts(record)
        moves = _moves(after, before)
        admitted = [edge for edge, (now, then) in moves.items() if now.status == "accepted" != then.status]
        held = [edge for edge, (now, then) in moves.items() if now.status == "held" != then.status]
        preview = replace(preview, admitted=_facts(record, admitted, "accepted"), held=_facts(record, held, "held"))
    moves = _moves(before, after)
    lost = {edge: pair for edge, pair in moves.items() if pair[1].status not in _STANDING}
    reasons = {fact_id(edge): then.reason for edge, (_, then) in lost.items()}
    with publisher.change(keep=False):
        facts = [
            fact
            for status in _STANDING
            for fact in _facts(record, [edge for edge in lost if lost[edge][0].status == status], status)
        ]
    return replace(preview, retracted=[replace(fact, status="rejected", reason=reasons[fact.id]) for fact in facts])


def _verdicts(record: Record) -> _Verdicts:
    return {
        (source, proposal or edge): _Verdict(edge, status, reason)
        for source, proposal, edge, status, reason in record.versions.verdicts()
        if edge.predicate not in DESCRIPTIVE
    }


def _moves(here: _Verdicts, there: _Verdicts) -> dict[Edge, tuple[_Verdict, _Verdict]]:
    """For each fact that stands here: its best verdict here, and the best that any of its claims has there."""
    keys = defaultdict(list)
    for key, verdict in here.items():
        if verdict.status in _STANDING:
            keys[verdict.edge].append(key)
    return {
        edge: (_best(here[key] for key in its), _best(there.get(key, _UNMAPPED) for key in its))
        for edge, its in keys.items()
    }


def _best(verdicts: Iterable[_Verdict]) -> _Verdict:
    return max(verdicts, key=lambda verdict: _STANDING.get(verdict.status, 0))


def _facts(record: Record, edges: Collection[Edge], status: Status) -> list[Fact]:
    return FactReader(record).listed((claim for edge in edges for claim in record.claims.of_edge(edge)), status)
