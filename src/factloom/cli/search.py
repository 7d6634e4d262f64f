"""factloom find and index."""

from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli.output import count, print_json, print_rows, tell
from factloom.cli.session import Csv, Json, json_object, knowledge_base

if TYPE_CHECKING:
    from factloom.search.match import Match

app = typer.Typer()

_SHOWN_ROWS = 5


@app.command()
def find(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="A value or a name, spelt roughly.")],
    schema: Annotated[str | None, typer.Option(metavar="NAME", help="Search only this table.")] = None,
    index: Annotated[
        str | None, typer.Option(metavar="NAME", help="Search only this index: its fields, or entity, or term.")
    ] = None,
    where: Annotated[
        str | None, typer.Option(metavar="JSON", help='A GraphQL filter, such as {"city": {"eq": "Oda"}}.')
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="List at most N matches.")] = 10,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Find rows, entities and terms by rough spelling or meaning."""
    conditions = json_object(where or "{}", "--where", '{"city": {"eq": "Oda"}}')
    matches = knowledge_base(context).find(text, schema, index, conditions, limit)
    if as_json:
        print_json(matches)
    elif as_csv:
        _print_csv(matches)
    elif matches:
        print_rows(["score", "in", "match", "row"], [line for match in matches for line in _lines(match)])
    if not matches:
        tell(f"Nothing is near {text!r}.")
    for match in matches:
        if match.truncated:
            tell(f"Only the first {count(len(match.rows), 'row')} with {match.text!r} were read. Raise search_rows.")


@app.command()
def index(context: typer.Context) -> None:
    """Finish indexing and embedding.

    It goes on from where it was stopped, and queries work meanwhile.
    """
    knowledge_base(context).refresh()
    tell("The indexes are up to date.")


def _print_csv(matches: "list[Match]") -> None:
    """A line for each row. The match's own columns start with _, to keep them apart from the fields."""
    fields = list(dict.fromkeys(name for match in matches for name in match.rows[0]))
    lines = (
        [match.score, match.schema, match.index_name, match.text, *map(row.get, fields)]
        for match in matches
        for row in match.rows
    )
    print_rows(["_score", "_schema", "_index", "_match", *fields], lines, as_csv=True)


def _lines(match: "Match") -> list[list[str]]:
    if match.schema is None:
        place = match.index_name
        thing = match.rows[0]
        rows = [" ".join([thing["label"], *(f"({type})" for type in thing["types"]), thing["iri"]])]
    else:
        place = f"{match.schema}.{match.index_name}"
        rows = [
            ", ".join(f"{name}: {value}" for name, value in row.items() if value is not None)
            for row in match.rows[:_SHOWN_ROWS]
        ]
        if len(match.rows) > _SHOWN_ROWS:
            rows.append(f"... and {len(match.rows) - _SHOWN_ROWS:,} more, which --csv lists")
    return [[f"{match.score:.2f}", place, match.text, rows[0]], *(["", "", "", row] for row in rows[1:])]
