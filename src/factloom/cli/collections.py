"""factloom collection ..."""

from typing import Annotated

import typer

from factloom.cli.output import print_json, print_rows, tell
from factloom.cli.session import Csv, Json, knowledge_base

app = typer.Typer(name="collection", help="List and remove collections.", no_args_is_help=True)


@app.command("list")
def list_collections(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """List the collections in this home."""
    names = knowledge_base(context, any_collection=True).collections()
    if as_json:
        print_json(names)
    else:
        print_rows(["collection"], ([name] for name in names), as_csv)


@app.command()
def remove(context: typer.Context, name: Annotated[str, typer.Argument(help="As `collection list` shows it.")]) -> None:
    """Purge a collection and all that is in it."""
    knowledge_base(context, any_collection=True).remove_collection(name)
    tell(f"Removed {name}.")
