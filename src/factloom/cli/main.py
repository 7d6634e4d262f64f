"""The entry point: the global options, and how errors end the program."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from factloom.cli.commands import Commands
from factloom.cli.output import tell
from factloom.cli.session import Session, is_typed, pairs
from factloom.errors import Error

app = typer.Typer(
    cls=Commands,
    help="Turn documents into a knowledge graph that obeys your ontology and cites its sources.\n\n"
    "New here? Run `factloom demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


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
    if is_typed(context, "home") and not is_typed(context, "url"):
        url = None  # Or a command meant for this folder would go to the server in FACTLOOM_URL.
    context.obj = Session(home, collection, pairs(settings, "--set"), workspace, url)


def main() -> None:
    _set_up()
    try:
        try:
            _check_arguments()
            app()
        finally:
            print(end="", flush=True)
    except Error as error:
        tell(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            tell(f"Error: {error.filename or 'Reading or writing failed'}: {error.strerror or error}.")
        # A normal exit would try to write the rest of the output.
        os._exit(1)
    except SystemExit as exit:
        if exit.code != 130:
            raise
        tell("\nInterrupted. Nothing stored is lost, and the same command goes on from here.")
        # A normal exit would wait for the calls to the model that are under way.
        os._exit(130)


def _set_up() -> None:
    # Modules and results are not garbage, yet by default much of a run goes on looking through them.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Or NumPy's idle threads keep the other cores busy for a while after each use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    for stream in (sys.stdout, sys.stderr):
        # Redirected output would otherwise take the locale's encoding, which may lack a name's letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _check_arguments() -> None:
    for argument in sys.argv[1:]:
        if argument.encode(errors="ignore").decode() != argument and not os.path.lexists(argument):
            raise Error(f"The argument {argument!a} is not valid text. Set the terminal and the locale to UTF-8.")
