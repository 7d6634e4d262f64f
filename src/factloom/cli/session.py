"""What the global options say, and the options that many commands share."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from factloom.errors import Error, did_you_mean

if TYPE_CHECKING:
    from factloom.knowledge_base import KnowledgeBase
    from factloom.progress import Progress

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]


@dataclass(frozen=True)
class Session:
    home: Path
    collection: str
    settings: dict[str, str]
    workspace: str = "default"
    url: str | None = None


def pairs(written: Sequence[str] | None, place: str) -> dict[str, str]:
    parts = [pair.partition("=") for pair in written or ()]
    if not all(equals for _, equals, _ in parts):
        raise typer.BadParameter("write it as NAME=VALUE", param_hint=place)
    return {name.replace("-", "_"): value for name, _, value in parts}


def knowledge_base(context: typer.Context, create: bool = False, any_collection: bool = False) -> "KnowledgeBase":
    """Only a command that adds something makes a home or a collection, so a mistyped one is an error."""
    from factloom.cli.progress import Bars

    session: Session = context.obj
    if not (create or session.url or _has_record(session)):
        raise Error(f"There is no knowledge base in {session.home}. Start one with `factloom ontology add FILE`.")
    bars = context.with_resource(Bars())
    opened = _open(context, session, bars)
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


def _has_record(session: Session) -> bool:
    from factloom.settings import load_settings

    home = session.home.expanduser()
    return (home / "record.db").is_file() or bool(load_settings(home, session.collection, session.settings).record_url)


def _open(context: typer.Context, session: Session, progress: "Progress") -> "KnowledgeBase":
    """On the server that is named; or on the one that holds the home, if it has the same settings; or else here."""
    from factloom.knowledge_base import KnowledgeBase
    from factloom.opening import open
    from factloom.server.address import find_server, settings_digest
    from factloom.server.callers import owner_token
    from factloom.settings import variable_settings

    if session.url:
        if not session.url.lower().startswith(("http://", "https://")):
            raise Error("A server's URL starts with http:// or https://. Check --url and FACTLOOM_URL.")
        if session.settings:
            raise Error("A server has its own settings, so --set cannot be used. See `factloom configure`.")
        if unused := [f"FACTLOOM_{name.upper()}" for name in variable_settings()]:
            progress.note(f"The server has its own settings, so these are not used: {', '.join(unused)}.")
        remote = open(session.url, session.collection, workspace=session.workspace, progress=progress)
        return context.with_resource(remote)

    @cache
    def local() -> KnowledgeBase:
        opened = KnowledgeBase(session.home, session.collection, progress, dict(session.settings), session.workspace)
        return context.with_resource(opened)

    home = session.home.expanduser().resolve()
    server = find_server(home)
    if server is None or session.settings or server.settings != settings_digest({}):
        return local()

    from factloom.remote.client import Remote

    token = owner_token(server.secret, session.workspace)
    return cast(
        KnowledgeBase, context.with_resource(Remote(server.url, session.collection, token, progress, local, home))
    )


def query_text(argument: str) -> str:
    """A query given as itself, as the path of a file, or as - for standard input."""
    if argument == "-":
        return sys.stdin.read()
    if len(argument) < 250 and "{" not in argument and Path(argument).is_file():
        return Path(argument).read_text(encoding="utf-8-sig", errors="replace")
    return argument
