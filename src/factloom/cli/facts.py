"""factloom facts, violations and export, and how any command prints a fact."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli.output import count, harmless, print_json, print_rows, short, tell
from factloom.cli.session import Csv, Json, knowledge_base
from factloom.errors import Error

if TYPE_CHECKING:
    from factloom.results import Evidence, Fact

app = typer.Typer()

_COLUMNS = ("id", "subject", "predicate", "object", "confidence", "reason", "source", "page", "line", "quote")
_QUOTES_SHOWN = 3


@app.command()
def facts(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Only those about this entity, or from this source.")] = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """List the accepted facts, with their quotes."""
    kb = knowledge_base(context)
    found = kb.facts(about=name)
    empty = "There are no accepted facts."
    if name and not found:
        try:
            found = kb.facts(name)
        except Error as error:
            empty = f"No accepted fact is about {name!r}. {error}"
    print_facts(found, as_json, as_csv, empty)


@app.command()
def violations(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """List missing values, and data that breaks the ontology."""
    found = knowledge_base(context).violations()
    if as_json:
        print_json(found)
    elif found or as_csv:
        print_rows(("reason", "entity"), ((one.reason, one.subject.iri) for one in found), as_csv)
    else:
        tell("There are no violations.")


@app.command()
def export(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="The default is standard output.")] = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="turtle, rdfxml, jsonld, ntriples, nquads or trig.")
    ] = None,
    provenance: Annotated[bool, typer.Option("--provenance", help="Include the evidence, as PROV-O.")] = False,
    ontology: Annotated[bool, typer.Option("--ontology", help="Include the ontologies.")] = False,
) -> None:
    """Write the graph as RDF."""
    to = sys.stdout.buffer if file is None or str(file) == "-" else file
    knowledge_base(context).export(to, format, provenance=provenance, ontology=ontology)


def print_facts(facts: Sequence["Fact"], as_json: bool = False, as_csv: bool = False, empty: str = "") -> None:
    if as_json:
        print_json(facts)
    elif as_csv:
        print_rows(_COLUMNS, (_row(fact, evidence) for fact in facts for evidence in fact.evidence), as_csv=True)
    elif facts:
        typer.echo("\n".join(line for fact in facts for line in fact_lines(fact)))
    elif empty:
        tell(empty)


def quote_line(evidence: "Evidence") -> str:
    quote = " ".join(evidence.quote.split())
    place = f"page {evidence.page}" if evidence.page else f"line {evidence.line}"
    return harmless(f'"{quote}"  ') + typer.style(harmless(f"{short(evidence.source)}, {place}"), dim=True)


def _row(fact: "Fact", evidence: "Evidence") -> tuple[object, ...]:
    labels = (fact.subject.label, fact.predicate.label, fact.object.label)
    place = (evidence.source, evidence.page, evidence.line)
    return fact.id, *labels, round(fact.confidence, 3), fact.reason, *place, evidence.quote


def fact_lines(fact: "Fact", indent: str = "") -> Iterator[str]:
    marks = [f"{fact.confidence:.2f}", fact.id, *["disputed"] * fact.disputed, *["repaired"] * fact.repaired]
    yield indent + typer.style(harmless(str(fact)), bold=True) + typer.style(f"  ({', '.join(marks)})", dim=True)
    if fact.status != "accepted":
        yield typer.style(harmless(f"{indent}    {fact.status}: {fact.reason}"), fg="yellow")
    for evidence in fact.evidence[:_QUOTES_SHOWN]:
        yield f"{indent}    {quote_line(evidence)}"
    if len(fact.evidence) > _QUOTES_SHOWN:
        yield f"{indent}    ... and {count(len(fact.evidence) - _QUOTES_SHOWN, 'more quote')}"
    for rival in fact.rivals:
        yield from fact_lines(rival, indent + "    ")
