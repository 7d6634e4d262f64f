"""factloom sparql and cypher."""

from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli.output import count, print_json, print_rows, tell
from factloom.cli.session import Csv, Json, json_object, knowledge_base, query_text

if TYPE_CHECKING:
    from factloom.results import QueryResult

app = typer.Typer()

Query = Annotated[str, typer.Argument(help="The query, a file that holds it, or - for standard input.")]


@app.command()
def sparql(context: typer.Context, query: Query, as_json: Json = False, as_csv: Csv = False) -> None:
    """Run a read-only SPARQL 1.1 query."""
    print_result(knowledge_base(context).sparql(query_text(query)), as_json, as_csv)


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


def print_result(result: "QueryResult", as_json: bool = False, as_csv: bool = False) -> None:
    if as_json:
        print_json(result)
    else:
        print_rows(result.columns, result.rows, as_csv)
    if result.truncated:
        tell(f"Cut off at {count(len(result.rows), 'row')}. Use LIMIT and OFFSET, or raise query_rows.")
