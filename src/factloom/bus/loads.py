"""What the sender of a load and its workers both know: what was asked for, and what became of each source."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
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
    """What a load was asked to do."""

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


def gather_report(report: Report, record: Record, load: Load, tickets: Sequence[Ticket]) -> Report:
    """Fill a report from a load's tickets, in the local runner's order: all the reading, then all the writing."""
    overruled = set()
    texts = [ticket.reading for ticket in tickets] + [ticket.writing for ticket in tickets]
    for outcome in (_OUTCOME.validate_json(text) for text in texts if text):
        report.added += outcome.added
        report.unchanged += outcome.unchanged
        report.failed += outcome.failed
        report.notes += outcome.notes
        overruled.update(outcome.overruled)
    report.tokens += load.tokens
    return fill_report(report, record, overruled)


def stop_load(record: Record, load: int, reason: str) -> bool:
    """End all of a load's tickets, so that no more is done for it. Returns whether anything was left to do."""
    with record.database.writing():
        if left := [ticket for ticket in record.tickets.all(load) if not ticket.ended]:
            record.loads.fail(load, reason)
        for ticket in left:
            record.tickets.end(ticket.id)
    return bool(left)


def patiently(act: Callable[[], T]) -> T:
    """Try until it works, for what must not be dropped while a database or the broker is away."""
    pause = 0.25
    while True:
        with suppress(Unavailable):
            return act()
        sleep(pause)
        pause = min(pause * 2, 4)
