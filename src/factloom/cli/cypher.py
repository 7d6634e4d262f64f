"""factloom cypher."""

from typing import Annotated

import typer

from factloom.cli.facts import print_result
from factloom.cli.session import Csv, Json, Query, json_object, knowledge_base, query_text

app = typer.Typer()


@app.command()
def cypher(
    context: typer.Context,
    query: Query,
    parameters: Annotated[str, typer.Option(metavar="JSON", help="Values for the query's $names.")] = "{}",
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Run a read-only Cypher query on Neo4j, Memgraph or FalkorDB."""
    values = json_object(parameters, "--parameters", '{"tons": 900}')
    print_result(knowledge_base(context).cypher(query_text(query), values), as_json, as_csv)
