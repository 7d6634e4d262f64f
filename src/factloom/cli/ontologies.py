"""factloom ontology ...: the commands that only look."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli.output import harmless, print_json, print_records, print_rows, tell, write_data
from factloom.cli.session import Csv, Json, knowledge_base, scratch
from factloom.files import is_file, replacing

if TYPE_CHECKING:
    from factloom.knowledge_base import KnowledgeBase

app = typer.Typer(name="ontology", help="Add, inspect, compare, merge and suggest ontologies.", no_args_is_help=True)

NameOrFile = Annotated[
    str | None, typer.Argument(help="A stored ontology, a version such as NAME@2, or a file. The default is all.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="A file, in place of standard output.")
]
Format = Annotated[
    str | None, typer.Option(metavar="NAME", help="The default is that of the file's suffix, or turtle.")
]


@app.command("list")
def list_ontologies(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """List this collection's ontologies."""
    print_records(knowledge_base(context).ontologies(), as_json, as_csv, "This collection has no ontology.")


@app.command()
def show(context: typer.Context, name: NameOrFile = None, as_json: Json = False) -> None:
    """Show the class tree and the properties."""
    from factloom.ontology.describing import outline

    given = name and name_or_file(name)
    terms = holder_of(context, given).ontology_terms(given)
    if as_json:
        print_json(terms)
    elif text := outline(terms.as_ontology()).strip():
        print(harmless(text))
    else:
        tell("There are no terms. Add an ontology with `factloom ontology add FILE`.")


@app.command()
def select(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="A sentence or a few.")],
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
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
    given = name and name_or_file(name)
    problems = holder_of(context, given).check_ontology(given)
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
    output: Output = None,
    format: Format = None,
) -> None:
    """Write an ontology in another format.

    The formats are turtle, rdfxml, jsonld, ntriples, owlxml, functional and trustgraph.
    """
    given = name and name_or_file(name)
    write_out(holder_of(context, given).export_ontology(given, format_of(format, output)), output)


def format_of(chosen: str | None, output: Path | None) -> str:
    return chosen or (output and output.suffix) or "turtle"


def name_or_file(argument: str) -> str | Path:
    return Path(argument) if is_file(argument) else argument


def holder_of(context: typer.Context, *given: str | Path | None) -> "KnowledgeBase":
    """The knowledge base to work in: a scratch one if only files are given, so that none is left behind."""
    only_files = given and all(isinstance(each, Path) for each in given)
    return scratch(context) if only_files else knowledge_base(context)


def write_out(text: str, output: Path | None) -> None:
    if output is None:
        write_data(text)
        return
    with replacing(output) as file:
        file.write(text.encode())
