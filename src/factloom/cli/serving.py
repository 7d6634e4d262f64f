"""factloom serve, token, audit and configure."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from factloom.cli.output import print_json, print_records, print_rows, tell
from factloom.cli.session import Csv, Json, Session, is_typed, knowledge_base, pairs
from factloom.errors import Error, needing

if TYPE_CHECKING:
    from factloom.stores.record.access import Role

app = typer.Typer()
token_app = typer.Typer(help="Create, list and revoke the tokens of a workspace.", no_args_is_help=True)
app.add_typer(token_app, name="token")


@app.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = 8750,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    gateway: Annotated[str | None, typer.Option(metavar="URL", help="Also answer on this outbound WebSocket.")] = None,
) -> None:
    """Serve this home over HTTP, and print a link to it."""
    if is_typed(cast(typer.Context, context.parent), "url"):
        raise Error("--url names a server to use. To choose where this one listens, give --host and --port.")
    with needing("server", "Serving"):
        from factloom.server.running import serve

    session: Session = context.obj
    serve(session.home, session.settings, session.workspace, host, port, gateway)


@token_app.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="Whose it is, for the audit log.")],
    role: Annotated[str, typer.Option(metavar="NAME", help="read, write or admin.")] = "read",
    as_json: Json = False,
) -> None:
    """Create a token, and print it. It cannot be shown again."""
    token = knowledge_base(context, create=True).create_token(name, cast("Role", role))
    if as_json:
        print_json(token)
    else:
        print(token.secret)


@token_app.command("list")
def list_tokens(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """List the tokens, without their secrets."""
    tokens = knowledge_base(context, any_collection=True).tokens()
    print_records(tokens, as_json, as_csv, "There are no tokens. Make one with `factloom token create NAME`.")


@token_app.command()
def revoke(context: typer.Context, token: Annotated[str, typer.Argument(help="Its id or its name.")]) -> None:
    """Revoke a token. It stops working at once."""
    tell(f"Revoked {knowledge_base(context, any_collection=True).revoke_token(token).name}.")


@app.command()
def audit(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="List the latest N.")] = 100,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """List the requests that a server has had, and their outcomes."""
    entries = knowledge_base(context, any_collection=True).audit_log(limit)
    print_records(entries, as_json, as_csv, "There have been no requests.")


@app.command()
def configure(
    context: typer.Context,
    changes: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME=VALUE", help="NAME= takes a choice back. llm_prompt takes a file."),
    ] = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Show or choose a workspace's models, prompt and thresholds."""
    chosen = {name: value or None for name, value in pairs(changes, "NAME=VALUE").items()}
    if prompt := chosen.get("llm_prompt"):
        from factloom.extract.llm.prompt import Prompt

        chosen["llm_prompt"] = Prompt(Path(prompt).expanduser()).source
    kb = knowledge_base(context, create=bool(chosen), any_collection=True)
    found = kb.configure(chosen) if chosen else kb.configuration()
    if as_json:
        print_json(found)
        return
    rows = (
        (name, value[:60] if name == "llm_prompt" and value and not as_csv else value, name in found.chosen)
        for name, value in found.values.items()
    )
    print_rows(("setting", "value", "chosen"), rows, as_csv)
    tell(f"Endpoints: {', '.join(found.endpoints) or 'none'}.")
