"""factloom add, sources, refused and remove."""

import dataclasses
import shlex
import sys
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli import schemas as reading
from factloom.cli.facts import print_facts
from factloom.cli.output import count, harmless, print_json, print_records, print_rows, short, tell
from factloom.cli.session import Csv, Json, knowledge_base
from factloom.errors import Error, NotFound
from factloom.namespaces import local_name

if TYPE_CHECKING:
    from factloom.results import RefusedRow, Rejection, Report

app = typer.Typer()

_EXAMPLES = 5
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

    What has not changed costs nothing."""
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
            _print_sample(report)
        print_summary(report)
    if report.failed or _refused_rows(report):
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
    kb, removed, failed = knowledge_base(context), [], False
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


def print_summary(report: "Report") -> None:
    from factloom.results import Rejection

    failed = len({failure.source for failure in report.failed})
    states = (("added", report.added), ("unchanged", report.unchanged), ("removed", report.removed))
    parts = [f"{len(names):,} {state}" for state, names in states if names] + [f"{failed:,} failed"] * bool(failed)
    lines = [f"Sources: {', '.join(parts)}."] if parts else []
    for table in report.tables:
        lines.append(f"Rows of {table.schema}: {table.accepted:,} accepted, {table.refused:,} refused.")
    refused, rejected = _refused_rows(report), [item for item in report.rejected if isinstance(item, Rejection)]
    accepted = report.accepted - sum(table.accepted for table in report.tables) or len(report.sample)
    facts = [f"{accepted:,} accepted", f"{len(report.held):,} held for review", f"{len(rejected):,} rejected"]
    facts += [f"{report.unchecked:,} unchecked"] * bool(report.unchecked)
    has_facts = accepted or report.held or rejected or report.unchecked
    if has_facts or not (report.tables or report.sample_rows or refused or failed):
        lines.append(f"Facts: {', '.join(facts)}.")
    if report.tokens:
        lines.append(f"Tokens: {report.tokens:,}.")
    examples = [f"{short(row.source)}, line {row.line}: {row.reason}" for row in refused]
    total = sum(table.refused for table in report.tables)
    lines += _some("Refused", examples, "`factloom refused SOURCE`" if total else "--json", total)
    lines += _some("Rejected", list(map(_rejected, rejected)), "--json")
    lines += _some("Against the ontology, but kept", [v.reason for v in report.violations], "`factloom violations`")
    print(harmless("\n".join(lines)))
    if total:
        tell(
            f"To mend them: `factloom refused {shlex.quote(short(refused[0].source))} --csv > mend.csv`, then add that."
        )
    elif report.added and (accepted or report.held):
        tell("Next: `factloom facts`" + (", or `factloom review` for the held ones." if report.held else "."))
    elif report.added and report.tables:
        tell("Next: `factloom find TEXT`, `factloom graphql QUERY` or `factloom schema show NAME`.")


def _refused_rows(report: "Report") -> list["RefusedRow"]:
    from factloom.results import RefusedRow

    return [item for item in report.rejected if isinstance(item, RefusedRow)]


def _rejected(item: "Rejection") -> str:
    predicate = local_name(item.predicate) if "://" in item.predicate else item.predicate
    return f"{item.subject} | {predicate} | {item.object}: {item.reason}"


def _print_sample(report: "Report") -> None:
    if report.sample or report.held or not report.sample_rows:
        print_facts([*report.sample, *report.held])
    for (schema, *columns), rows in groupby(report.sample_rows, lambda row: (row.schema, *row.values)):
        tell(f"Rows for {schema}:")
        print_rows(("line", *columns), ((row.line, *row.values.values()) for row in rows))


def _some(title: str, items: Sequence[str], the_rest: str, total: int = 0) -> list[str]:
    more = (total or len(items)) - _EXAMPLES
    last = [f"  ... and {more:,} more, which {the_rest} lists."] if more > 0 else []
    return [f"{title}:", *(f"  {item}" for item in items[:_EXAMPLES]), *last] if items else []
