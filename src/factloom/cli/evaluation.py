"""factloom eval."""

from pathlib import Path
from typing import Annotated

import typer

from factloom.cli.output import print_records
from factloom.cli.progress import Bars
from factloom.cli.session import Csv, Json, Session

app = typer.Typer()


@app.command("eval")
def evaluate(
    context: typer.Context,
    folders: Annotated[list[Path], typer.Argument(help="Gold folders, all of one kind.")],
    extractors: Annotated[
        list[str] | None,
        typer.Option(
            "--extractor", "--planner", metavar="NAME", help="builtin, llm or llm:MODEL. Repeat it to compare."
        ),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Take N cases, evenly spread, a folder.")
    ] = None,
    examples: Annotated[bool, typer.Option("--examples", help="First load each folder's train.jsonl.")] = False,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Score factloom on a gold set, and compare models."""
    from factloom.evaluation.folders import evaluate_folders

    session: Session = context.obj
    settings = session.load_settings()
    with Bars() as bars:
        scores = evaluate_folders(folders, extractors or [], settings, limit, bars, examples)
    print_records(scores, as_json, as_csv, "There is nothing to score.")
    if any(getattr(score, "failed", 0) for score in scores):
        raise typer.Exit(1)
