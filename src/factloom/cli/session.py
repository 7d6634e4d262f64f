"""What the global options say, and the options that many commands share."""

import json
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from factloom.cli.progress import Bars
from factloom.errors import Error, did_you_mean
from factloom.files import is_file

if TYPE_CHECKING:
    from factloom.knowledge_base import KnowledgeBase
    from factloom.progress import Progress
    from factloom.settings import Settings

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]

_FILE_NAME = re.compile(r"[\w./~-]+\.(rq|sparql|graphql|gql|cypher|cql|json|txt)")


@dataclass(frozen=True)
class Session:
    home: Path
    collection: str
    settings: dict[str, str]
    workspace: str = "default"
    url: str | None = None

    def load_settings(self) -> "Settings":
        from factloom.settings import load_settings

        return load_settings(self.home.expanduser(), self.collection, self.settings)

    def exists(self) -> bool:
        return bool(self.url or (self.home.expanduser() / "record.db").is_file() or self.load_settings().record_url)


def is_typed(context: typer.Context, parameter: str) -> bool:
    """Whether it is on the command line, rather than a default or a variable."""
    source = context.get_parameter_source(parameter)
    return source is not None and source.name == "COMMANDLINE"


def pairs(written: Sequence[str] | None, place: str) -> dict[str, str]:
    """Read NAME=VALUE arguments. `place` names the option in an error."""
    parts = [pair.partition("=") for pair in written or ()]
    if not all(equals for _, equals, _ in parts):
        raise typer.BadParameter("write it as NAME=VALUE", param_hint=place)
    return {name.replace("-", "_"): value for name, _, value in parts}


def knowledge_base(context: typer.Context, create: bool = False, any_collection: bool = False) -> "KnowledgeBase":
    """Open the collection that the global options name, until the command ends.

    Only a command that adds something may `create` a home or a collection, so a mistyped one is an error.
    """
    session: Session = context.obj
    if not (create or session.exists()):
        raise Error(
            f"There is no knowledge base in {session.home}. Name yours with --home, "
            "or start one with `factloom ontology add FILE` or `factloom add TABLE`."
        )
    bars = context.with_resource(Bars())
    opened = _open(context, session, bars)
    if not (create or any_collection):
        _check_collection(session, opened.collections(), bars)
    return opened


def _check_collection(session: Session, names: Sequence[str], progress: "Progress") -> None:
    """A collection that is not there is an error. The default one is always there, but may be empty by mistake."""
    if session.collection in names:
        return
    others = f" Choose one with --collection: {', '.join(names[:10])}." if names else ""
    if session.collection != "default":
        hint = did_you_mean(session.collection, names) or others
        raise Error(f"There is no collection {session.collection!r}.{hint}")
    if others:
        progress.note(f"The default collection is empty.{others}")
    elif session.workspace != "default":
        progress.note(f"The workspace {session.workspace!r} is empty. Check its spelling.")


def scratch(context: typer.Context) -> "KnowledgeBase":
    """An empty knowledge base with the same settings, which leaves nothing behind."""
    from factloom.knowledge_base.scratch import scratch_knowledge_base

    settings = context.obj.load_settings()
    return context.with_resource(scratch_knowledge_base(dict(settings), context.with_resource(Bars())))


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
    served = Remote(server.url, session.collection, token, progress, local, home)
    return cast(KnowledgeBase, context.with_resource(served))


def query_text(argument: str) -> str:
    """A query given as itself, as the path of a file, or as - for standard input."""
    from factloom.decoding import unicode_text

    if argument == "-":
        return unicode_text(sys.stdin.buffer.read())
    if is_file(argument):
        return unicode_text(Path(argument).read_bytes())
    if _FILE_NAME.fullmatch(argument):
        raise Error(f"There is no file {argument}. Give a file's path, or its text in quotes.")
    return argument


def json_object(argument: str, option: str, example: str) -> dict[str, Any]:
    try:
        parsed = json.loads(query_text(argument))
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise typer.BadParameter(f"write a JSON object, such as '{example}'", param_hint=option)
    return parsed
