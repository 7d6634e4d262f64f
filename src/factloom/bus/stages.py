"""The parts of a knowledge base that workers use. They are the local runner's own."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from factloom.bus.broker import Broker
from factloom.bus.loads import Order
from factloom.bus.messages import Metadata, WriteStep
from factloom.pipeline.runner import Options, Run
from factloom.results import Report
from factloom.stores.record.loads import Load
from factloom.stores.record.record import Record
from factloom.stores.record.tickets import Ticket
from factloom.stores.rows.store import RowStore
from factloom.stores.write_lock import write_lock
from factloom.tables.mapping import ReadOptions

if TYPE_CHECKING:
    from factloom.search.finder import Finder

NewRun = Callable[[ReadOptions, Options, Report], Run[Any]]


class OpenTicket(NamedTuple):
    ticket: Ticket
    load: Load


@dataclass(frozen=True)
class Stages:
    broker: Broker
    rows: RowStore
    finder: Callable[[], Finder]
    new_run: NewRun

    @property
    def record(self) -> Record:
        return self.rows.record

    def write_lock(self) -> AbstractContextManager[None]:
        """The collection's write lock. The wait for it is short, as other collections' messages are behind this one."""
        return write_lock(self.record, "worker", min(self.rows.settings.lock_timeout, 2), lambda text: None)

    def run(self, order: Order, report: Report) -> Run[Any]:
        return self.new_run(order.read, order.options, report)

    def open_ticket(self, id: int | None) -> OpenTicket | None:
        """A ticket with its load, or None if it has ended, or given way to a removal or a newer submission."""
        with self.record.database.reading():
            ticket = self.record.tickets.numbered(id)
            load = self.record.loads.numbered(ticket.load) if ticket and not ticket.ended else None
        return OpenTicket(ticket, load) if ticket and load else None

    def about(self, load: int | None, ticket: Ticket | None = None, chunk: int | None = None) -> Metadata:
        """The metadata for a message about a load, or about one of its sources or chunks."""
        place = Metadata(workspace=self.record.workspace, collection=self.record.collection, load=load, chunk=chunk)
        return place.model_copy(update={"id": ticket.name, "ticket": ticket.id}) if ticket else place

    def step(self, load: int | None) -> None:
        """Have a writer see what can be done next."""
        if load:
            self.broker.send(WriteStep(metadata=self.about(load)))
