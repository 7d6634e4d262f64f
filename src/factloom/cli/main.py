"""The entry point: the global options, the list of commands, and how errors end the program."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from factloom.cli import (
    collections,
    cypher,
    demo,
    evaluation,
    facts,
    graphql,
    mcp,
    ontology_changes,
    operations,
    questions,
    review,
    schemas,
    search,
    serving,
    sources,
    worker,
)
from factloom.cli.session import Session, pairs
from factloom.errors import Error

app = typer.Typer(
    help="Turn documents into a knowledge graph that obeys your ontology and cites its sources.\n\n"
    "New here? Run `factloom demo`.",
    no_args_is_help=True,
    add_completion=False,
    # Rich's help pages take longer to import than all the rest.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.add_typer(demo.app)
app.add_typer(ontology_changes.app, name="ontology")
app.add_typer(schemas.app, name="schema")
app.add_typer(sources.app)
app.add_typer(questions.app)
app.add_typer(facts.app)
app.add_typer(cypher.app)
app.add_typer(graphql.app)
app.add_typer(search.app)
app.add_typer(review.review_app, name="review")
app.add_typer(review.examples_app, name="examples")
app.add_typer(review.app)
app.add_typer(collections.app, name="collection")
app.add_typer(evaluation.app)
app.add_typer(serving.app)
app.add_typer(serving.token_app, name="token")
app.add_typer(operations.app)
app.add_typer(mcp.app)
app.add_typer(worker.app)
app.add_typer(worker.letters_app, name="dead-letters")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"factloom {version('factloom')}")
        raise typer.Exit


@app.callback()
def _start(
    context: typer.Context,
    home: Annotated[Path, typer.Option(envvar="FACTLOOM_HOME", metavar="DIR", help="Where it is stored.")] = Path(
        ".factloom"
    ),
    collection: Annotated[
        str, typer.Option(envvar="FACTLOOM_COLLECTION", metavar="NAME", help="Which collection.")
    ] = "default",
    workspace: Annotated[
        str, typer.Option(envvar="FACTLOOM_WORKSPACE", metavar="NAME", help="Which workspace of the home.")
    ] = "default",
    url: Annotated[
        str | None,
        typer.Option("--url", envvar="FACTLOOM_URL", metavar="URL", help="A server, with a token in FACTLOOM_TOKEN."),
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting, for this run.")
    ] = None,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    context.obj = Session(home, collection, pairs(settings, "--set"), workspace, url)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Redirected output would otherwise take the locale's encoding, which may lack a name's letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except Error as error:
        from factloom.cli.output import tell

        tell(f"Error: {error}")
        sys.exit(1)
    except SystemExit as exit:
        if exit.code != 130:
            raise
        print(
            "\nInterrupted. Nothing stored is lost, and the same command goes on from here.",
            file=sys.stderr,
            flush=True,
        )
        # A normal exit would wait for the calls to the model that are under way.
        os._exit(130)
