"""factloom worker, topics and dead-letters."""

import logging
import os
import signal
from threading import Event
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli.output import count, print_json, print_records, print_rows, tell
from factloom.cli.session import Csv, Json, Session
from factloom.errors import Error, needing

if TYPE_CHECKING:
    from factloom.workers.running import Worker

app = typer.Typer()
letters_app = typer.Typer(help="List, retry and discard messages that workers gave up on.", no_args_is_help=True)
app.add_typer(letters_app, name="dead-letters")

Ids = Annotated[list[int] | None, typer.Argument(max=2**62, min=0, help="By default, all.")]


@app.command()
def worker(
    context: typer.Context,
    stages: Annotated[
        list[str],
        typer.Argument(
            help="read, extract, write, embed, vectors; translate, graphql, find, ask, sparql, cypher; or all.",
        ),
    ],
    metrics_port: Annotated[int | None, typer.Option(min=1, max=65535, metavar="N", help="Serve /metrics.")] = None,
    metrics_host: Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
) -> None:
    """Do the work that comes through Pulsar, until stopped."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("factloom").setLevel(logging.INFO)
    running, stop = _open(context), Event()
    if metrics_port:
        _serve_metrics(metrics_host, metrics_port)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    tell(f"Working on: {', '.join(running.start(stages))}.")
    stop.wait()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    tell("Finishing the messages in hand.")
    if not running.drain():
        tell("Some were not finished within drain_seconds. The broker gives them to another worker.")
        os._exit(1)


@app.command()
def topics(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """Make Pulsar's topics with their schemas, and list them."""
    broker = _open(context).broker
    from factloom.workers.routes import MESSAGES

    for kind in MESSAGES:
        broker.producer(kind)
    names = {kind.topic: broker.topic(kind) for kind in MESSAGES}
    if as_json:
        print_json(names)
    else:
        print_rows(("name", "topic"), names.items(), as_csv)


@letters_app.command("list")
def list_letters(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """List them, with their reasons."""
    database = _open(context).database
    from factloom.workers.failures import dead_letters

    print_records(dead_letters(database), as_json, as_csv, "There are no dead letters.")


@letters_app.command("retry")
def retry_letters(context: typer.Context, ids: Ids = None) -> None:
    """Send them to the workers again."""
    opened = _open(context)
    from factloom.workers.failures import dead_letters, retry

    chosen = ids or [letter.id for letter in dead_letters(opened.database)]
    for id in chosen:
        retry(opened.database, opened.broker, id)
    tell(f"Sent {count(len(chosen), 'message')} again.")


@letters_app.command("discard")
def discard_letters(context: typer.Context, ids: Ids = None) -> None:
    """Delete them."""
    database = _open(context).database
    from factloom.workers.failures import dead_letters, discard

    chosen = ids or [letter.id for letter in dead_letters(database)]
    for id in chosen:
        discard(database, id)
    tell(f"Discarded {count(len(chosen), 'message')}.")


def _open(context: typer.Context) -> "Worker":
    session: Session = context.obj
    if session.url:
        raise Error("This works on the record and the broker themselves. Leave out --url, and give their settings.")
    with needing("pulsar", "This command"):
        from factloom.workers.running import Worker

    return context.with_resource(Worker(session.home, dict(session.settings)))


def _serve_metrics(host: str, port: int) -> None:
    with needing("server", "--metrics-port"):
        from prometheus_client import start_http_server

        from factloom.server.monitoring import Monitor
    from factloom import telemetry

    telemetry.listen(monitor := Monitor())
    try:
        start_http_server(port, host, monitor.metrics.registry)
    except OSError as error:
        raise Error(f"The metrics cannot be served on {host}:{port}: {error.strerror}. Choose another.") from error
