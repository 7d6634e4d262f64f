"""factloom ontology ..."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli.output import count, harmless, print_json, print_records, print_rows, tell
from factloom.cli.session import Csv, Json, Session, knowledge_base

if TYPE_CHECKING:
    from factloom.knowledge_base import KnowledgeBase

app = typer.Typer(help="Add, inspect, check, export and remove ontologies.", no_args_is_help=True)

Name = Annotated[str | None, typer.Argument(help="One ontology. The default is all of them together.")]
NameOrFile = Annotated[str | None, typer.Argument(help="A stored ontology, or a file. The default is all stored ones.")]


@app.command()
def add(context: typer.Context, files: list[Path], as_json: Json = False) -> None:
    """Add ontologies, or new versions of them. Stored facts are judged again."""
    kb = knowledge_base(context, create=True)
    added = [kb.add_ontology(file) for file in files]
    for info in added:
        for note in info.notes:
            tell(note)
        if not as_json:
            terms = count(info.classes, "class", "classes"), count(info.properties, "property", "properties")
            print(harmless(f"Added {info.name}: {', '.join(terms)}, {count(info.individuals, 'individual')}."))
    if as_json:
        print_json(added)
    if documents := [source for source in kb.sources() if source.kind == "document"]:
        tell(f"{count(len(documents), 'document')} judged again. Add them again to look for facts in the new terms.")


@app.command("list")
def list_ontologies(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """List this collection's ontologies."""
    print_records(knowledge_base(context).ontologies(), as_json, as_csv, "This collection has no ontology.")


@app.command()
def show(context: typer.Context, name: Name = None, as_json: Json = False) -> None:
    """Show the class tree and the properties."""
    from factloom.ontology.describing import outline

    ontology = knowledge_base(context).ontology(name)
    if as_json:
        kinds = {"classes": ontology.classes, "properties": ontology.properties, "individuals": ontology.individuals}
        print_json({kind: list(terms.values()) for kind, terms in kinds.items()})
    else:
        print(harmless(outline(ontology)))


@app.command()
def select(context: typer.Context, text: str, as_json: Json = False, as_csv: Csv = False) -> None:
    """Show the classes and properties that a text needs, best first."""
    selection = knowledge_base(context).select(text)
    columns = ("kind", "label", "score", "iri")
    rows = [
        (kind, term.label, round(selection.scores[term.iri], 2) if term.iri in selection.scores else None, term.iri)
        for kind, terms in (("class", selection.classes), ("property", selection.properties))
        for term in terms
    ]
    if as_json:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        print_rows(columns, rows, as_csv)


@app.command()
def check(context: typer.Context, name: NameOrFile = None, as_json: Json = False, as_csv: Csv = False) -> None:
    """Report cycles, dangling terms and contradictions. Exits with 1 if any is an error."""
    problems = _holder_of(context, name).check_ontology(Path(name) if name and Path(name).is_file() else name)
    if as_json or as_csv or not problems:
        print_records(problems, as_json, as_csv, "No problems found.")
    else:
        print(harmless("\n".join(f"{problem.severity}: {problem.message}" for problem in problems)))
    if any(problem.severity == "error" for problem in problems):
        raise typer.Exit(1)


@app.command()
def export(
    context: typer.Context,
    name: NameOrFile = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file, in place of standard output.")] = None,
    format: Annotated[str | None, typer.Option(help="The default is that of the file's suffix, or turtle.")] = None,
) -> None:
    """Write an ontology as turtle, rdfxml, jsonld, ntriples, owlxml, functional or trustgraph."""
    from factloom.files import replacing

    text = _holder_of(context, name).export_ontology(
        Path(name) if name and Path(name).is_file() else name, format or (output and output.suffix) or "turtle"
    )
    if output is None:
        sys.stdout.buffer.write(text.encode())
        return
    with replacing(output) as file:
        file.write(text.encode())


@app.command()
def remove(context: typer.Context, name: str) -> None:
    """Remove an ontology. Facts that need its terms leave the graph, and come back if it does."""
    knowledge_base(context).remove_ontology(name)
    tell(f"Removed {name}.")


def _holder_of(context: typer.Context, name: str | None) -> "KnowledgeBase":
    """Working on a file needs no knowledge base, and must not leave one behind."""
    if name is not None and Path(name).is_file():
        from tempfile import TemporaryDirectory

        context.obj = Session(Path(context.with_resource(TemporaryDirectory())), "default", context.obj.settings)
        return knowledge_base(context, create=True)
    return knowledge_base(context)
