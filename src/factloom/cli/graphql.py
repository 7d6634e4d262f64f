"""factloom graphql."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from factloom.cli.output import harmless, print_json, print_rows, tell
from factloom.cli.session import Csv, Json, json_object, knowledge_base, query_text
from factloom.errors import Error

app = typer.Typer()


@app.command()
def graphql(
    context: typer.Context,
    query: Annotated[
        str | None, typer.Argument(help="The query, a file that holds it, or - for standard input.")
    ] = None,
    variables: Annotated[str, typer.Option(metavar="JSON", help="A JSON object, or a file that holds one.")] = "{}",
    operation: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which operation, if there are several.")
    ] = None,
    sdl: Annotated[bool, typer.Option("--sdl", help="Print the GraphQL schema.")] = False,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Query the tables with GraphQL. The answer is JSON unless you ask for CSV."""
    if sdl == (query is not None):
        raise typer.BadParameter("give either a query or --sdl")
    if query is None:
        print(harmless(knowledge_base(context).graphql_schema()))
        return
    values = json_object(variables, "--variables", '{"name": "Oda"}')
    answer = knowledge_base(context).graphql(query_text(query), values, operation)
    if as_json or not as_csv:
        print_json(answer)
    elif answer["data"]:
        _print_csv(answer["data"])
    for note in answer.get("extensions", {}).get("truncated", ()):
        tell(f"{'.'.join(note['path'])} is cut off. {note['message']}")
    for failure in answer.get("errors", ()):
        places = "".join(f" (line {at['line']}, column {at['column']})" for at in failure.get("locations", ())[:1])
        tell(f"Error: {failure['message']}{places}")
    if "errors" in answer:
        raise typer.Exit(1)


def _print_csv(data: dict[str, Any]) -> None:
    if len(data) > 1:
        raise Error("CSV holds one table, and this query asks for several. Ask for one, or leave out --csv.")
    rows = list(_flattened(next(iter(data.values())), ""))
    names = dict.fromkeys(name for row in rows for name in row)
    # A reference that is null in some rows leaves its own name beside those of its fields.
    columns = [name for name in names if not any(other.startswith(f"{name}.") for other in names)]
    if columns:
        print_rows(columns, ([row.get(name) for name in columns] for row in rows), as_csv=True)


def _flattened(value: object, name: str) -> Iterator[dict[str, object]]:
    """A nested field is a column named by its path, and a nested list repeats its parent for each of its rows."""
    if isinstance(value, list):
        yield from (row for item in value for row in _flattened(item, name))
    elif isinstance(value, dict) and {list, dict}.isdisjoint(map(type, value.values())):
        yield {f"{name}.{key}": item for key, item in value.items()} if name else value
    elif isinstance(value, dict):
        parts = [list(_flattened(item, f"{name}.{key}".lstrip("."))) or [{}] for key, item in value.items()]
        if sum(len(part) > 1 for part in parts) > 1:
            raise Error("CSV cannot hold two lists side by side. Ask for one, or leave out --csv.")
        for index in range(max(map(len, parts), default=0)):
            yield {key: cell for part in parts for key, cell in part[index % len(part)].items()}
    else:
        yield {name: value}
