"""What the sender of a load and its workers both know: what was asked for, and what became of each source."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from time import sleep
from typing import Self, TypeVar

from pydantic import TypeAdapter

from factloom.bus.messages import Metadata
from factloom.errors import Unavailable
from factloom.facts.claims import Edge
from factloom.pipeline.reporting import fill_report
from factloom.pipeline.runner import Options
from factloom.results import Failure, Report
from factloom.stores.record.loads import Load
from factloom.stores.record.record import Record
from factloom.stores.record.tickets import Ticket
from factloom.tables.mapping import ReadOptions

T = TypeVar("T")


@dataclass(frozen=True)
class Order:
    options: Options
    read: ReadOptions
    sender: Metadata | None = None
    """Another program, which is sent a report."""

    def dump(self) -> str:
        return _ORDER.dump_json(self).decode()

    @staticmethod
    def parse(request: str) -> "Order":
        return _ORDER.validate_json(request)


@dataclass(frozen=True)
class Outcome:
    """A source's lines of the report, from one stage."""

    added: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    overruled: list[Edge] = field(default_factory=list)

    @classmethod
    def of(cls, report: Report, overruled: Collection[Edge] = ()) -> Self:
        return cls(report.added, report.unchanged, report.failed, report.notes, list(overruled))

    def dump(self) -> str:
        return _OUTCOME.dump_json(self).decode()


_ORDER, _OUTCOME = TypeAdapter(Order), TypeAdapter(Outcome)


def gather_report(report: Report, record: Record, load: Load, tickets: Iterable[Ticket]) -> Report:
    """In the local runner's order, which reads every source before it writes a document."""
    overruled, stages = set(), zip(*((ticket.reading, ticket.writing) for ticket in tickets), strict=True)
    for outcome in (_OUTCOME.validate_json(text) for stage in stages for text in stage if text):
        report.added += outcome.added
        report.unchanged += outcome.unchanged
        report.failed += outcome.failed
        report.notes += outcome.notes
        overruled.update(outcome.overruled)
    report.tokens += load.tokens
    return fill_report(report, record, overruled)


def stop_load(record: Record, load: int, reason: str) -> bool:
    """Nothing more is done for it. Returns whether anything was left to do."""
    with record.database.writing():
        if left := [ticket for ticket in record.tickets.all(load) if not ticket.ended]:
            record.loads.fail(load, reason)
        for ticket in left:
            record.tickets.end(ticket.id)
    return bool(left)


def back_off(tries: int) -> float:
    return min(2.0 ** min(tries, 6), 60)


def patiently(act: Callable[[], T]) -> T:
    """For what must not be dropped while a database or the broker is away."""
    tries = count(-2)
    while True:
        with suppress(Unavailable):
            return act()
        sleep(back_off(min(next(tries), 2)))
