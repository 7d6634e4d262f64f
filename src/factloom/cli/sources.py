"""factloom add, sources, refused and remove."""

import dataclasses
import sys
from typing import Annotated

import typer

from factloom.cli import reading
from factloom.cli.output import count, print_json, print_records, print_rows, short, tell
from factloom.cli.session import Csv, Json, knowledge_base
from factloom.errors import Error, NotFound

app = typer.Typer()

# About half a minute's work. More is left to `factloom index`, so that a large table is ready to query at once.
_EMBEDDED_AFTER_ADD = 5_000


@app.command()
def add(
    context: typer.Context,
    paths: Annotated[list[str], typer.Argument(help="Files and folders; - is standard input.")],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The source name for standard input.")
    ] = None,
    schema: Annotated[
        str | None, typer.Option(metavar="NAME", help="The schema of the rows, from documents too.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace other sources' rows that have these keys.")
    ] = False,
    sync: Annotated[bool, typer.Option("--sync", help="Follow moves and deletions in the folders.")] = False,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Try N chunks or rows, and store nothing.")
    ] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop, resumably, at N tokens.")] = None,
    unchecked: Annotated[bool, typer.Option("--unchecked", help="Extract with no ontology.")] = False,
    mapping: reading.Mapping = None,
    format: reading.Format = None,
    delimiter: reading.Delimiter = None,
    header: reading.Header = None,
    encoding: reading.Encoding = None,
    sheet: reading.Sheet = None,
    record_path: reading.RecordPath = None,
    date_format: reading.DateFormat = None,
    decimal_mark: reading.DecimalMark = None,
    as_json: Json = False,
) -> None:
    """Add documents, tables and RDF data.

    A file that is unchanged since it was added is skipped.
    """
    from factloom.cli.reports import print_sample, print_summary, refused_rows

    if paths.count("-") > 1:
        raise typer.BadParameter("standard input can be given only once")
    if name is not None and "-" not in paths:
        tell("--name is only for standard input. A file's name is its path.")
    kb = knowledge_base(context, create=True)
    inputs = [sys.stdin.buffer if path == "-" else path for path in paths]
    report = kb.add(
        *inputs,
        name=name,
        schema=schema,
        replace=replace,
        sync=sync,
        sample=sample,
        max_tokens=max_tokens,
        unchecked=unchecked,
        **reading.read_options(context),
    )
    if not sample:
        kb.refresh(_EMBEDDED_AFTER_ADD)
    for note in report.notes:
        tell(note)
    for failure in report.failed:
        tell(f"Failed: {short(failure.source)}: {failure.reason.removeprefix(failure.source).lstrip(',: ')}")
    if as_json:
        print_json(report)
    else:
        if sample:
            print_sample(report)
        print_summary(report)
    if report.failed or refused_rows(report):
        raise typer.Exit(1)


@app.command()
def sources(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """List the sources, with how many facts or rows each gives."""
    found = knowledge_base(context).sources()
    shown = found if as_json or as_csv else [dataclasses.replace(source, name=short(source.name)) for source in found]
    print_records(shown, as_json, as_csv, "There are no sources. Add some with `factloom add PATH`.")


@app.command()
def refused(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A name, a file or a folder.")],
    schema: Annotated[str | None, typer.Option(metavar="NAME", help="Only the rows meant for this schema.")] = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """List the rows of a source that were refused, and why.

    With --csv, mend the file and add it as it is.
    """
    from factloom.tables.mending import OWN_COLUMNS

    kb = knowledge_base(context)
    wanted = schema and kb.schema(schema).name
    rows = [row for row in kb.refused(source) if wanted in (None, row.schema)]
    if as_json:
        print_json(rows)
    elif not rows:
        tell("No row was refused.")
    elif not as_csv:
        lines = ((short(row.source), row.line, row.reason, " | ".join(c or "" for c in row.cells)) for row in rows)
        print_rows(("source", "line", "reason", "row"), lines)
    elif len({row.columns for row in rows}) > 1:
        names = ", ".join(dict.fromkeys(row.schema for row in rows))
        raise Error(f"These rows have different columns. Name one source, or one of these with --schema: {names}.")
    else:
        print_rows((*OWN_COLUMNS, *rows[0].columns), ((row.line, row.reason, *row.cells) for row in rows), as_csv)


@app.command()
def remove(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="sources", help="Names, files or folders.")],
    as_json: Json = False,
) -> None:
    """Retract sources, and purge all that came from them."""
    kb = knowledge_base(context)
    removed = []
    failed = False
    for name in names:
        try:
            removed += kb.remove(name)
        except NotFound as error:
            tell(f"Failed: {error}")
            failed = True
    if as_json:
        print_json(removed)
    else:
        print(f"Removed {count(len(removed), 'source')}.")
    if failed:
        raise typer.Exit(1)
