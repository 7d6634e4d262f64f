"""The `write` stage. It takes a load's sources in the local runner's order, so that the result is the same."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from factloom.bus.loads import Order, Outcome, gather_report
from factloom.bus.messages import (
    Chunk,
    EmbedStep,
    ExtractedRows,
    Fault,
    LoadReport,
    ReadStep,
    Triples,
    Verdict,
    WriteStep,
)
from factloom.bus.stages import Stages
from factloom.pipeline.extraction import Work
from factloom.pipeline.fact_run import FactRun
from factloom.pipeline.inputs import TableInput, plain_name, text_input
from factloom.pipeline.publisher import Publisher
from factloom.pipeline.reporting import failing
from factloom.pipeline.row_run import RowRun
from factloom.pipeline.table_loading import Loading
from factloom.progress import Progress
from factloom.results import LISTED_REFUSALS, Failure, RefusedRow, Rejection, Report
from factloom.stores.record.loads import Load
from factloom.stores.record.tickets import Ticket
from factloom.workers.contents import candidates_of, chunk_of, rows_of
from factloom.workers.receiving import READING, Unsent, ask_for, check_digest, input_of, pieces_of, receive_whole


def take_triples(stages: Stages, message: Triples, sent: str) -> None:
    if message.metadata.load:
        _take(stages, message, FactRun.encoding.dump(candidates_of(message)))
    else:
        receive_whole(stages, message, "triples", None, sent)


def take_rows(stages: Stages, message: ExtractedRows, sent: str) -> None:
    if message.metadata.load:
        _take(stages, message, RowRun.encoding.dump(rows_of(message)))
    else:
        receive_whole(stages, message, "rows", message.schema_name, sent)


def advance(stages: Stages, message: WriteStep, sent: str) -> None:
    """Do all that can be done for a load. Under the write lock, no removal can come between a look and a write."""
    record = stages.record
    with stages.write_lock():
        with record.database.reading():
            load = record.loads.numbered(message.metadata.load)
            data = record.tickets.open_data(load.id) if load else []
        if load is None or load.state != "open" or not _load_data(stages, Order.parse(load.request), data):
            return None
        _start_reading(stages, load)
        while True:
            with record.database.reading():
                ticket = record.tickets.first_open(load.id)
            if ticket is None:
                return _close(stages, load.id)
            if ticket.waiting or ticket.state not in ("split", "extracting"):
                return None
            _publish(stages, Order.parse(load.request), ticket)


def _take(stages: Stages, message: Triples | ExtractedRows, found: str) -> None:
    """Store what was found in a chunk. With a document's last chunk, the load's writer is prompted."""
    about = message.metadata
    with stages.record.database.writing():
        if before := stages.open_ticket(about.ticket):
            stages.record.tickets.settle_chunk(before.ticket.id, about.chunk, message.key, found)
        after = stages.open_ticket(about.ticket)
    if not (after and after.ticket.waiting):
        stages.step(about.load)


def _load_data(stages: Stages, order: Order, tickets: Sequence[Ticket]) -> bool:
    """Load the tables and RDF, which come first as extractors use their individuals. Returns whether all are in."""
    if any(ticket.state == "wanted" for ticket in tickets):
        return False
    tables = [ticket for ticket in tickets if ticket.kind == "table"]
    if tables and not _load_tables(stages, order, tables):
        return False
    for ticket in (ticket for ticket in tickets if ticket.kind != "table"):
        report = Report()
        run = stages.run(order, report)
        try:
            if ticket.kind == "rdf":
                for input in run.readable([input_of(stages, ticket)]):
                    run.load(input)
            elif isinstance(run, RowRun):
                rows = ExtractedRows.decoded(b"".join(pieces_of(stages, ticket)))
                run.judge(ticket.name, rows.source_span, rows_of(rows))
            elif isinstance(run, FactRun):
                triples = Triples.decoded(b"".join(pieces_of(stages, ticket)))
                text = text_input(triples.text, ticket.name, stages.rows.settings.max_file_mb)
                run.judge(text, candidates_of(triples))
        except Unsent:
            ask_for(stages, ticket)
            return False
        with stages.record.database.writing():
            stages.record.tickets.end(ticket.id, Outcome.of(report, run.overruled).dump())
    return True


def _load_tables(stages: Stages, order: Order, tickets: Sequence[Ticket]) -> bool:
    """Load the tables together, as references between new ones are looked for at the end. Returns whether it could."""
    report = Report()
    loading = Loading(stages.rows, order.read, order.options, Progress(), report)
    with TemporaryDirectory(prefix="factloom-") as folder:
        inputs = {t: TableInput(t.name, Path(folder, str(t.id), plain_name(t.file_name)), t.digest) for t in tickets}
        # With `replace`, one that is current now may lose rows to an earlier one.
        may_lose = order.options.replace and any(ticket.pieces for ticket in tickets)
        unsent = [
            t for t in tickets if not t.pieces and (may_lose or not loading.is_current(loading.edition(inputs[t])))
        ]
        for ticket in unsent:
            ask_for(stages, ticket)
        if unsent:
            return False
        report.unchanged.clear()
        for ticket, input in inputs.items():
            with failing(report, ticket.name), suppress(Unsent):
                _save(stages, ticket, input.path)
        failed = {failure.source for failure in report.failed}
        loading.files([input for input in inputs.values() if input.name not in failed])
    with stages.record.database.writing():
        for ticket, outcome in _shared_out(report, inputs).items():
            stages.record.tickets.end(ticket.id, outcome.dump())
    return True


def _save(stages: Stages, ticket: Ticket, path: Path) -> None:
    path.parent.mkdir()
    content = sha256()
    for piece in pieces_of(stages, ticket):
        with path.open("ab") as file:
            file.write(piece)
        content.update(piece)
    check_digest(ticket, content.hexdigest())


def _shared_out(report: Report, inputs: dict[Ticket, TableInput]) -> dict[Ticket, Outcome]:
    """Split a report by source, so that a source's lines go when it is removed. The last gets the other notes."""
    outcomes = {}
    notes = deque(report.notes)
    added, unchanged = set(report.added), set(report.unchanged)
    failed = {failure.source: failure for failure in report.failed}
    for ticket, input in inputs.items():
        name = input.name
        outcome = outcomes[ticket] = Outcome(
            added=[name] if name in added else [], unchanged=[name] if name in unchanged else []
        )
        if failure := failed.get(name):
            outcome.failed.append(replace(failure, reason=failure.reason.replace(str(input.path), name)))
        while notes and (notes[0].startswith(f"{name}: ") or len(outcomes) == len(inputs)):
            outcome.notes.append(notes.popleft())
    return outcomes


def _start_reading(stages: Stages, load: Load) -> None:
    with stages.record.database.reading():
        arrived = stages.record.tickets.open_in(load.id, "arrived")
    for ticket in arrived:
        stages.broker.send(ReadStep(metadata=stages.about(load.id, ticket)))
    if arrived:
        with Publisher(stages.rows).change():  # Changed settings take effect even when no file has changed.
            for ticket in arrived:
                stages.record.tickets.move(ticket, "queued")


def _publish(stages: Stages, order: Order, ticket: Ticket) -> None:
    record, report = stages.record, Report()
    run = stages.run(order, report)
    with record.database.reading():
        if not (opened := stages.open_ticket(ticket.id)):
            return
        reading = READING.validate_json(record.tickets.document(ticket.id))
        chunks = record.tickets.chunks(ticket.id)
    work = Work[object](*reading, {chunk.number: chunk_of(Chunk.decoded(chunk.chunk)) for chunk in chunks})
    for chunk in chunks:
        if chunk.key is not None and chunk.found is not None:
            work.results[chunk.number] = run.encoding.load(chunk.found)
            work.keys.add(chunk.key)
        # The token cap stops many chunks, and is reported once.
        elif chunk.failure != opened.load.capped or all(earlier.reason != chunk.failure for earlier in work.failed):
            work.failed.append(Failure(ticket.name, chunk.failure or "", chunk.number))
    report.failed += work.failed
    run.publish(work)
    with record.database.writing():
        record.tickets.end(ticket.id, writing=Outcome.of(report, run.overruled).dump())


def _close(stages: Stages, id: int) -> None:
    """End a load: report to the program that sent it, if that is not ours, and have its texts embedded."""
    record = stages.record
    with record.database.reading():
        load = record.loads.numbered(id)
        sender = Order.parse(load.request).sender if load else None
        report = gather_report(Report(), record, load, record.tickets.all(id)) if load and sender else None
    if load and sender and report:
        stages.broker.send(
            LoadReport(
                metadata=sender,
                accepted=report.accepted,
                held=[Verdict(item=str(fact), reason=fact.reason) for fact in report.held[:LISTED_REFUSALS]],
                rejected=[Verdict(item=_shown(item), reason=item.reason) for item in report.rejected[:LISTED_REFUSALS]],
                failed=[Verdict(item=item.source, reason=item.reason) for item in report.failed[:LISTED_REFUSALS]],
                error=Fault(type="Error", message=load.error) if load.error else None,
            )
        )
    if stages.rows.settings.search_embeddings:
        stages.broker.send(EmbedStep(metadata=stages.about(id)))
    with record.database.writing():
        record.loads.move(id, "open", "closed")


def _shown(item: Rejection | RefusedRow) -> str:
    parts = item.cells if isinstance(item, RefusedRow) else (item.subject, item.predicate, item.object)
    return " | ".join(part or "" for part in parts)[:500]
