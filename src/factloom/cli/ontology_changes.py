"""factloom ontology ...: the commands that change one, and those that prepare a change."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli.ontologies import Format, Output, app, format_of, holder_of, name_or_file, write_out
from factloom.cli.output import count, harmless, print_json, print_records, tell
from factloom.cli.session import Csv, Json, knowledge_base

if TYPE_CHECKING:
    from factloom.ontology.results import Change, Preview

__all__ = ["app"]

_MOST_LISTED = 20

Name = Annotated[str, typer.Argument(help="As `ontology list` shows it.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show all that it would do, and change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="At a terminal, do not ask before facts leave the graph.")]


@app.command()
def add(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help="Turtle, RDF/XML, JSON-LD, OWL/XML and others.")],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The ontology that the file is a version of.")
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Add ontologies, or new versions of them. Stored facts are judged again."""
    if name is not None and len(files) > 1:
        raise typer.BadParameter("--name takes one file.")
    kb = knowledge_base(context, create=not dry_run)
    if dry_run:
        _show_only([kb.preview_ontology(file, name) for file in files], as_json)
        return
    added, changed = [], False
    for file in files:
        before = kb.ontology_versions()
        preview = kb.preview_ontology(file, name) if before or kb.sources() else None
        shown = preview is None or _confirm(preview, yes)
        added.append(info := kb.add_ontology(file, name))
        is_new = kb.ontology_versions() != before
        changed |= is_new
        for note in info.notes:
            tell(note)
        if as_json:
            continue
        terms = count(info.classes, "class", "classes"), count(info.properties, "property", "properties")
        title = f"Added {info.name}" if info.version == 1 else f"Added version {info.version} of {info.name}"
        summary = f"{title}: {', '.join(terms)}, {count(info.individuals, 'individual')}."
        print(harmless(summary if is_new else f"{info.name} is unchanged, at version {info.version}."))
        if preview and not shown:
            _print(_effects(preview, _MOST_LISTED))
    if as_json:
        print_json(added)
    if changed and (documents := [source for source in kb.sources() if source.kind == "document"]):
        tell(f"{count(len(documents), 'document')} judged again. Add them again to look for facts in the new terms.")


@app.command()
def remove(
    context: typer.Context, name: Name, dry_run: DryRun = False, yes: Yes = False, as_json: Json = False
) -> None:
    """Remove an ontology. Facts that need its terms leave the graph, and come back if it does."""
    kb = knowledge_base(context)
    preview = kb.preview_ontology_removal(name)
    if dry_run:
        _show_only([preview], as_json)
        return
    shown = _confirm(preview, yes)
    kb.remove_ontology(name)
    tell(f"Removed {name}. `factloom ontology rollback {name}` brings it back.")
    _report(preview, shown, as_json)


@app.command()
def rollback(
    context: typer.Context,
    name: Name,
    version: Annotated[int | None, typer.Argument(help="The default is the one before the current one.")] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Go back to an earlier version, or bring back a removed one."""
    kb = knowledge_base(context)
    preview = kb.preview_roll_back(name, version)
    if dry_run:
        _show_only([preview], as_json)
        return
    shown = _confirm(preview, yes)
    info = kb.roll_back_ontology(name, version)
    tell(f"{info.name} is at version {info.version}: {kb.ontology_versions(info.name)[-1].note or 'unchanged'}.")
    _report(preview, shown, as_json)


@app.command()
def versions(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="One ontology. The default is all.")] = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """List versions, which other commands name as NAME@2."""
    print_records(knowledge_base(context).ontology_versions(name), as_json, as_csv, "This collection has no ontology.")


@app.command()
def diff(
    context: typer.Context,
    old: Annotated[str, typer.Argument(help="A stored ontology, a version such as NAME@2, or a file.")],
    new: Annotated[str | None, typer.Argument(help="Without it, OLD is compared with what is stored.")] = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Compare two ontologies, and say what can retract facts."""
    given = [name_or_file(each) for each in (old, new) if each is not None]
    changes = (holder_of(context, *given) if new else knowledge_base(context)).diff_ontology(*given)
    if as_json or as_csv or not changes:
        print_records(changes, as_json, as_csv, "No differences.")
    else:
        _print([_told(change) for change in changes])


@app.command()
def merge(
    context: typer.Context,
    ontologies: Annotated[list[str], typer.Argument(help="Stored ontologies, versions or files.")],
    prefer: Annotated[str | None, typer.Option(metavar="NAME", help="The one that wins a conflict.")] = None,
    output: Output = None,
    format: Format = None,
    as_json: Json = False,
) -> None:
    """Write several ontologies as one. Exits with 1 if they conflict and none is preferred."""
    given = [name_or_file(each) for each in ontologies]
    winner = ontologies.index(prefer) if prefer and prefer in ontologies else prefer
    merged = holder_of(context, *given).merge_ontologies(given, winner, format_of(format, output))
    if as_json:
        print_json(merged)
    else:
        for conflict in merged.conflicts:
            tell(f"conflict: {conflict.message}.")
            if conflict.settlement:
                tell(f"  settled: {conflict.settlement}")
    if merged.text is None:
        tell("Nothing was written. Edit the ontologies, or say which one wins with --prefer.")
        raise typer.Exit(1)
    if output or not as_json:
        write_out(merged.text, output)


@app.command()
def suggest(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(help="For --draft: documents, tables or folders.")] = None,
    draft: Annotated[bool, typer.Option("--draft", help="Draft a first ontology, from PATHS or the sources.")] = False,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The ontology to extend, if there are several.")
    ] = None,
    min_count: Annotated[int, typer.Option(min=1, metavar="N", help="How often a term must have been needed.")] = 2,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Propose terms, or draft a first ontology, as Turtle.

    Terms come from what the gate keeps refusing.
    """
    if draft or paths:
        found = holder_of(context, *paths or ()).draft_ontology(paths or [], min_count)
    else:
        found = knowledge_base(context).suggest_ontology(name, min_count)
    if as_json:
        print_json(found)
    if found.turtle and (output or not as_json):
        write_out(found.turtle, output)
    if output and found.items:
        for line in _few([f"  {item.message} ({item.count}×)" for item in found.items], _MOST_LISTED):
            tell(line)
        tell(f"Wrote {output}, with quotes for each term. Edit it, then run `factloom ontology add {output}`.")
    for note in found.notes:
        tell(note)


def _confirm(preview: "Preview", yes: bool) -> bool:
    """Asks at a terminal, if facts would leave the graph. Returns whether the preview was shown."""
    if yes or not (preview.retracted or preview.held) or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    tell("\n".join(_effects(preview, _MOST_LISTED, "Would be ")))
    if not typer.confirm("Go on?", err=True):
        tell("Nothing was changed.")
        raise typer.Exit(1)
    return True


def _report(preview: "Preview", shown: bool, as_json: bool) -> None:
    if as_json:
        print_json(preview)
    elif not shown:
        _print(_effects(preview, _MOST_LISTED))


def _show_only(previews: list["Preview"], as_json: bool) -> None:
    if as_json:
        print_json(previews)
        return
    for preview in previews:
        outcome = f"be at version {preview.version}" if preview.version else "be removed"
        unmoved = [] if preview.retracted or preview.held or preview.admitted else ["No stored fact would change."]
        _print([f"{preview.name} would {outcome}.", *_effects(preview, None, "Would be "), *unmoved])


def _effects(preview: "Preview", most: int | None, mood: str = "") -> list[str]:
    sections = {
        "changes": [_told(change) for change in preview.changes],
        f"{mood}retracted": [f"{fact}: {fact.reason}" for fact in preview.retracted],
        f"{mood}held for review": [f"{fact}: {fact.reason}" for fact in preview.held],
        f"{mood}admitted": [str(fact) for fact in preview.admitted],
    }
    lines = []
    for title, items in sections.items():
        if items:
            lines += [f"{title.capitalize()} ({len(items):,}):", *_few([f"  {item}" for item in items], most)]
    return lines


def _told(change: "Change") -> str:
    return change.message + (" (can retract facts)" if change.can_retract else "")


def _few(lines: list[str], most: int | None) -> list[str]:
    return lines if most is None or len(lines) <= most else [*lines[:most], f"  and {len(lines) - most:,} more"]


def _print(lines: list[str]) -> None:
    for line in lines:
        print(harmless(line))
