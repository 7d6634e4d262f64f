"""factloom cypher."""

import json
from typing import Annotated

import typer

from factloom.cli.facts import print_result
from factloom.cli.session import Csv, Json, knowledge_base, query_text

app = typer.Typer()


@app.command()
def cypher(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="The query, a file that holds it, or - for standard input.")],
    parameters: Annotated[str, typer.Option(metavar="JSON", help="Values for the query's $names.")] = "{}",
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Run a read-only Cypher query on Neo4j, Memgraph or FalkorDB."""
    try:
        values = {**json.loads(parameters)}
    except (ValueError, TypeError):
        raise typer.BadParameter('write it like {"tons": 900}', param_hint="--parameters") from None
    print_result(knowledge_base(context).cypher(query_text(query), values), as_json, as_csv)
