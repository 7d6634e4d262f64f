"""`add` through the broker: send the files in pieces, then follow the workers' progress in the record."""

import math
import os
import time
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

from factloom.bus.broker import Broker, Subscription
from factloom.bus.loads import Order, Outcome, gather_report, stop_load
from factloom.bus.messages import DataSubmission, Metadata, Presence, Unreadable, WriteStep
from factloom.errors import Error, Unavailable
from factloom.pipeline.inputs import Input, TableInput, digest
from factloom.progress import Progress
from factloom.results import Failure, Report
from factloom.stores.record.encoding import dump
from factloom.stores.record.loads import moment
from factloom.stores.record.record import Record
from factloom.stores.record.tickets import Entry, Kind, Tally, Ticket

PIECE_BYTES = 1 << 20
# Workers announce themselves every second. One that has been heard may be slow, rather than gone.
_SECONDS_TO_ANSWER = 3
_SECONDS_TO_BE_MISSED = 15


class _File(NamedTuple):
    entry: Entry
    open: Callable[[], BinaryIO]


class Submission:
    def __init__(self, broker: Broker, record: Record, progress: Progress, order: Order, report: Report) -> None:
        self._broker, self._record, self._progress, self._order, self._report = broker, record, progress, order, report
        self._files: dict[str, _File] = {}
        self._sent: set[int] = set()
        self._stage, self._steps_shown = "", 0
        self._told: set[str] = set()

    def run(self, inputs: Sequence[Input | TableInput]) -> Report:
        """After Ctrl-C the workers go on, and the same call follows them again."""
        with ExitStack() as stack:
            self._look_at(inputs, Path(stack.enter_context(TemporaryDirectory(prefix="factloom-"))))
            if not self._files:
                return self._report
            self._broker.producer(DataSubmission)  # A broker that is down is reported before anything is promised.
            load = self._register()
            try:
                self._follow(load, _RollCall(self._broker, stack))
            except KeyboardInterrupt:
                raise
            except BaseException:  # Such as a server's job being cancelled.
                stop_load(self._record, load, "The program that sent this has stopped it.")
                with suppress(Error):
                    self._broker.send(WriteStep(metadata=self._about(load)))
                raise
        return self._collect(load)

    def _look_at(self, inputs: Sequence[Input | TableInput], spool: Path) -> None:
        with self._record.database.reading():
            stored = {input.name: self._record.sources.named(input.name) for input in inputs}
        for number, input in enumerate(inputs):
            known = source.edition.digest if (source := stored[input.name]) else None
            try:
                self._files[input.name] = self._file(input, known, spool / str(number))
            except Error as error:
                self._report.failed.append(Failure(input.name, str(error)))

    def _file(self, input: Input | TableInput, known: str | None, copy: Path) -> _File:
        """An input's entry, and how to open it. If its digest is `known`, it is sent only when a worker asks for it."""
        if isinstance(input, TableInput):
            content = input.digest()
            file_name = os.fsencode(input.path.name).decode(errors="replace")
            entry = Entry(input.name, "table", file_name, content, "arrived" if content == known else "wanted")
            return _File(entry, lambda: input.path.open("rb"))
        kind = _kind_of(input)
        data = b"" if input.claimed else input.read()
        content = input.claimed or digest(data)
        if input.claimed or content == known:
            return _File(Entry(input.name, kind, "", content, "arrived"), lambda: BytesIO(input.read()))
        copy.write_bytes(data)  # A pipe can be read only once.
        return _File(Entry(input.name, kind, "", content), lambda: copy.open("rb"))

    def _register(self) -> int:
        """Start a load, or find the unfinished one that the same call started. Returns its id."""
        record, request = self._record, self._order.dump()
        entries = [file.entry for file in self._files.values()]
        key = digest(dump([request, [(entry.name, entry.kind, entry.digest) for entry in entries]]).encode())
        with record.database.writing():
            if earlier := record.loads.latest(key):
                tally = record.tickets.tally(earlier.id)
                if tally.ended < tally.sources == len(entries):
                    return earlier.id
            record.create()
            record.loads.overtake(self._files, moment())
            load = record.loads.start(key, request)
            record.tickets.issue(load, entries)
        return load

    def _follow(self, load: int, roll_call: "_RollCall") -> None:
        """Send each file that the workers want, and show their progress, until every ticket has ended."""
        tickets = self._record.tickets
        started = time.monotonic()
        announced = None
        while True:
            try:
                with self._record.database.reading():
                    tally, wanted = tickets.tally(load), tickets.open_in(load, "wanted")
                self._show(tally)
                unsent = [ticket for ticket in wanted if ticket.id not in self._sent]
                self._send_all(unsent)
                # A source that has given way may have been holding up the others.
                if unsent or announced != tally.sources:
                    self._broker.send(WriteStep(metadata=self._about(load)))
                    announced = tally.sources
                if tally.ended == tally.sources:
                    return
                if time.monotonic() - started > 1:
                    needed = ("read", "write", "extract") if tally.waiting else ("read", "write")
                    self._tell_of(roll_call.absent(*needed))
            except Unavailable as error:
                announced = None
                self._tell(f"Waiting. {error}")
            time.sleep(min(0.01 + (time.monotonic() - started) / 200, 1))

    def _send_all(self, tickets: Sequence[Ticket]) -> None:
        for ticket in tickets:
            try:
                self._send(ticket)
            except Unavailable:
                raise
            except (Error, OSError) as error:
                reason = f"It cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error)
                with self._record.database.writing():
                    self._record.tickets.end(ticket.id, Outcome(failed=[Failure(ticket.name, reason)]).dump())
            self._sent.add(ticket.id)

    def _send(self, ticket: Ticket) -> None:
        metadata = self._about(ticket.load).model_copy(update={"id": ticket.name, "ticket": ticket.id})
        with self._files[ticket.name].open() as file:
            pieces = max(1, math.ceil(file.seek(0, os.SEEK_END) / PIECE_BYTES))
            file.seek(0)
            for piece in range(1, pieces + 1):
                self._broker.send(
                    DataSubmission(
                        metadata=metadata,
                        format=self._order.read.format,
                        schema_name=self._order.read.schema,
                        data=b64encode(file.read(PIECE_BYTES)).decode(),
                        piece=piece,
                        pieces=pieces,
                    )
                )
                self._progress.advanced(ticket.name, 0)

    def _show(self, tally: Tally) -> None:
        is_extracting = tally.read == tally.sources and tally.chunks > 0
        stage, done = ("Extracting", tally.chunks - tally.waiting) if is_extracting else ("Reading", tally.read)
        if stage != self._stage:
            if is_extracting:
                self._progress.estimated(tally.chunks, tally.seconds, tally.tokens)
            self._progress.started(stage, tally.chunks if is_extracting else tally.sources)
            self._stage, self._steps_shown = stage, 0
        self._progress.advanced("", done - self._steps_shown)
        self._steps_shown = done

    def _tell_of(self, absent: Sequence[str]) -> None:
        if absent:
            self._tell(
                f"No worker is listening for: {', '.join(absent)}. This waits until one is. "
                f"Start one with `factloom worker {' '.join(absent)}`."
            )

    def _tell(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self._progress.note(text)

    def _collect(self, id: int) -> Report:
        with self._record.database.reading():
            load, tickets = self._record.loads.numbered(id), self._record.tickets.all(id)
            if load is None:
                raise Error("The collection was removed while this was being added.")
            if load.error:
                raise Error(load.error)
            gather_report(self._report, self._record, load, tickets)
        for name in sorted(self._files.keys() - {ticket.name for ticket in tickets}):
            self._report.notes.append(f"{name} was removed, or added again, while this was being added.")
        return self._report

    def _about(self, load: int) -> Metadata:
        return Metadata(collection=self._record.collection, workspace=self._record.workspace, load=load)


def _kind_of(input: Input) -> Kind:
    if input.verbatim:
        return "text"
    return "rdf" if input.is_rdf else "document"


class _RollCall:
    """Tells which stages have no worker. It starts to listen for them when it is first asked."""

    def __init__(self, broker: Broker, stack: ExitStack) -> None:
        self._broker, self._stack = broker, stack
        self._subscription: Subscription | None = None
        self._since = 0.0
        self._heard: dict[str, float] = {}

    def absent(self, *stages: str) -> list[str]:
        if self._subscription is None:
            self._subscription = self._stack.enter_context(closing(self._broker.subscribe(Presence)))
        if not (self._since and self._subscription.is_connected()):
            self._since = time.monotonic()
        while received := self._subscription.receive(0.001):
            with suppress(Unreadable):
                self._heard |= dict.fromkeys(Presence.decoded(received.body).stages, time.monotonic())
        now = time.monotonic()
        silent = [stage for stage in stages if now - self._heard.get(stage, -math.inf) > _SECONDS_TO_BE_MISSED]
        return silent if now - self._since > _SECONDS_TO_ANSWER else []
