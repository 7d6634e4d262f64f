"""What the global options say, and the options that many commands share."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.errors import Error, did_you_mean

if TYPE_CHECKING:
    from factloom.knowledge_base import KnowledgeBase

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]


@dataclass(frozen=True)
class Session:
    home: Path
    collection: str
    settings: dict[str, str]


def knowledge_base(context: typer.Context, create: bool = False, any_collection: bool = False) -> "KnowledgeBase":
    """Only a command that adds something makes a home or a collection, so a mistyped one is an error."""
    from factloom.cli.progress import Bars
    from factloom.knowledge_base import KnowledgeBase

    session: Session = context.obj
    if not create and not (session.home.expanduser() / "record.db").is_file():
        raise Error(f"There is no knowledge base in {session.home}. Start one with `factloom ontology add FILE`.")
    bars = context.with_resource(Bars())
    opened = context.with_resource(KnowledgeBase(session.home, session.collection, bars, dict(session.settings)))
    if create or any_collection or session.collection in (names := opened.collections()):
        return opened
    others = f" Choose one with --collection: {', '.join(names[:10])}." if names else ""
    if session.collection != "default":
        raise Error(
            f"There is no collection {session.collection!r}.{did_you_mean(session.collection, names) or others}"
        )
    if others:
        bars.note(f"The default collection is empty.{others}")
    return opened


def query_text(argument: str) -> str:
    """A query given as itself, as the path of a file, or as - for standard input."""
    if argument == "-":
        return sys.stdin.read()
    if len(argument) < 250 and "{" not in argument and Path(argument).is_file():
        return Path(argument).read_text(encoding="utf-8-sig", errors="replace")
    return argument
