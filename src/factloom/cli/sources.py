"""factloom add, sources and remove."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli.facts import print_facts
from factloom.cli.output import count, harmless, print_json, print_records, short, tell
from factloom.cli.session import Csv, Json, knowledge_base

if TYPE_CHECKING:
    from factloom.results import Report

app = typer.Typer()

_EXAMPLES = 5


@app.command()
def add(
    context: typer.Context,
    paths: Annotated[list[str], typer.Argument(help="Files and folders; - is standard input.")],
    name: Annotated[str | None, typer.Option(help="The source name for standard input.")] = None,
    sync: Annotated[bool, typer.Option("--sync", help="Follow moves and deletions in the folders.")] = False,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="Try N chunks, and store nothing.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop, resumably, at N tokens.")] = None,
    unchecked: Annotated[bool, typer.Option("--unchecked", help="Extract with no ontology.")] = False,
    as_json: Json = False,
) -> None:
    """Add documents and RDF data. What has not changed costs nothing."""
    kb = knowledge_base(context, create=True)
    inputs = [sys.stdin.buffer if path == "-" else path for path in paths]
    report = kb.add(*inputs, name=name, sync=sync, sample=sample, max_tokens=max_tokens, unchecked=unchecked)
    if report.added or report.removed:
        kb.refresh()
    for note in report.notes:
        tell(note)
    for failure in report.failed:
        tell(f"Failed: {short(failure.source)}: {failure.reason.removeprefix(failure.source).lstrip(',: ')}")
    if as_json:
        print_json(report)
    else:
        if sample:
            print_facts([*report.sample, *report.held])
        print_summary(report)
    if report.failed:
        raise typer.Exit(1)


@app.command()
def sources(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """List the sources, with how many facts each gives."""
    found = knowledge_base(context).sources()
    shown = found if as_json or as_csv else [replace(source, name=short(source.name)) for source in found]
    print_records(shown, as_json, as_csv, "There are no sources. Add some with `factloom add PATH`.")


@app.command()
def remove(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Names, files or folders.")],
    as_json: Json = False,
) -> None:
    """Retract sources, and purge all that came from them."""
    kb = knowledge_base(context)
    removed = [source for name in names for source in kb.remove(name)]
    if as_json:
        print_json(removed)
    else:
        print(f"Removed {count(len(removed), 'source')}.")


def print_summary(report: "Report") -> None:
    failed = len({failure.source for failure in report.failed})
    states = (("added", report.added), ("unchanged", report.unchanged), ("removed", report.removed))
    parts = [f"{len(names):,} {state}" for state, names in states if names] + [f"{failed:,} failed"] * bool(failed)
    lines = [f"Sources: {', '.join(parts)}."] if parts else []
    facts = [f"{report.accepted or len(report.sample):,} accepted", f"{len(report.held):,} held for review"]
    facts += [f"{len(report.rejected):,} rejected"] + [f"{report.unchecked:,} unchecked"] * bool(report.unchecked)
    lines.append(f"Facts: {', '.join(facts)}.")
    if report.tokens:
        lines.append(f"Tokens: {report.tokens:,}.")
    lines += _some(
        "Rejected", [f"{r.subject} | {r.predicate} | {r.object}: {r.reason}" for r in report.rejected], "--json"
    )
    lines += _some("Against the ontology, but kept", [v.reason for v in report.violations], "`factloom violations`")
    print(harmless("\n".join(lines)))
    if report.added and (report.accepted or report.held):
        tell("Next: `factloom facts`" + (", or `factloom review` for the held ones." if report.held else "."))


def _some(title: str, items: Sequence[str], the_rest: str) -> list[str]:
    more = [f"  ... and {len(items) - _EXAMPLES:,} more, which {the_rest} lists."] if len(items) > _EXAMPLES else []
    return [f"{title}:", *(f"  {item}" for item in items[:_EXAMPLES]), *more] if items else []
