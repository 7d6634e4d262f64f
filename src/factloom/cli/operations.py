"""factloom status, backup and restore"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli.output import count, harmless, print_json, tell
from factloom.cli.session import Json, knowledge_base

if TYPE_CHECKING:
    from factloom.status import Backup, IndexStatus

app = typer.Typer()

Everything = Annotated[bool, typer.Option("--all", help="Every workspace of the home, with its tokens.")]


@app.command()
def status(context: typer.Context, as_json: Json = False) -> None:
    """Show what is stored, and what waits for review or indexing."""
    found = knowledge_base(context).status()
    if as_json:
        print_json(found)
        return
    lines = {
        "Collection": f"{found.collection}, in the workspace {found.workspace} (format {found.format})",
        "Ontologies": f"{found.ontologies:,}",
        "Sources": f"{found.sources:,}{_aside(found.unfinished_sources, 'unfinished: add them again')}",
        "Facts": f"{found.facts:,}{_aside(found.held, 'more for `factloom review`')}",
        "Rows": f"{found.rows:,} in {count(found.tables, 'table')}{_aside(found.refused_rows, 'refused')}",
        "Indexes": "\n".join(filter(None, map(_lag, found.indexes))) or "up to date",
        "Models": "\n".join(f"{job}: {model}" for job, model in found.models.items()),
        "On disk": ", ".join(f"{part} {size / 1e6:,.1f} MB" for part, size in found.bytes_on_disk.items()),
    }
    if found.rows_url:
        lines["Rows"] += f"\nat {found.rows_url}{_aside(found.unlisted_rows, 'more being loaded or purged')}"
    if found.queued_sources or found.dead_letters:
        dead = _aside(found.dead_letters, "for `factloom dead-letters`")
        lines["Workers"] = f"{count(found.queued_sources, 'source')} to do{dead}"
    for title, text in lines.items():
        print(harmless(f"{title:12}{text}".replace("\n", f"\n{'':12}")))
    if any(map(_lag, found.indexes)):
        tell("`factloom index` brings the indexes up to date.")


@app.command()
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The archive to write, or - for standard output.")],
    everything: Everything = False,
) -> None:
    """Write all the workspace's collections to one archive. Writes and queries can go on meanwhile."""
    if str(file) == "-" and sys.stdout.isatty():
        raise typer.BadParameter("an archive cannot be shown on a terminal: name a file, or redirect the output")
    kb = knowledge_base(context, any_collection=True)
    to = sys.stdout.buffer if str(file) == "-" else file
    tell(f"Backed up {_listed(kb.backup_home(to) if everything else kb.backup(to))}.")


@app.command()
def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The archive, or - for standard input.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite collections with the same names.")] = False,
    source: Annotated[
        str | None, typer.Option("--from", metavar="WORKSPACE", help="Which of the archive's workspaces.")
    ] = None,
    everything: Everything = False,
) -> None:
    """Bring in a backup's collections: all of them, or none."""
    if everything and source:
        raise typer.BadParameter("--all takes every workspace", param_hint="--from")
    kb = knowledge_base(context, create=True)
    archive = sys.stdin.buffer if str(file) == "-" else file
    if everything:
        done = kb.restore_home(archive, replace=replace)
    else:
        done = kb.restore(archive, replace=replace, source=source)
    tell(f"Restored {_listed(done)}, as of {done.made}.")
    tell("Queries rebuild the indexes that they need. `factloom index` does it now, and embeds large tables too.")


def _aside(number: int, text: str) -> str:
    return f" ({number:,} {text})" if number else ""


def _lag(index: "IndexStatus") -> str:
    if not index.current:
        return f"{index.name} is behind"
    return f"{index.name} has {count(index.unembedded, 'text')} to embed" if index.unembedded else ""


def _listed(backup: "Backup") -> str:
    names = [name for collections in backup.collections.values() for name in collections]
    workspaces = f" of {len(backup.collections):,} workspaces" if len(backup.collections) > 1 else ""
    return count(len(names), "collection") + workspaces
