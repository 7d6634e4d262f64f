"""factloom review, examples, coverage and explain."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from factloom.cli.facts import fact_lines, print_facts, quote_line
from factloom.cli.output import count, harmless, print_json, print_records, print_rows, short, tell
from factloom.cli.session import Csv, Json, is_typed, knowledge_base

if TYPE_CHECKING:
    from factloom.results import Resource
    from factloom.review.results import ReviewItem

app = typer.Typer()
review_app = typer.Typer(help="Decide on held facts, conflicts and possible duplicates.")
examples_app = typer.Typer(help="Teach the extractors by example.", no_args_is_help=True)
app.add_typer(review_app, name="review")
app.add_typer(examples_app, name="examples")

Ids = Annotated[list[str] | None, typer.Argument(help="As `review` and `facts` show them.")]
All = Annotated[bool, typer.Option("--all", help="In place of ids: every held fact, or all that the filters leave.")]
Kind = Annotated[Literal["held", "conflict", "duplicate"] | None, typer.Option(help="Only items of this kind.")]
Property = Annotated[str | None, typer.Option(metavar="NAME", help="Only facts with this property.")]
Source = Annotated[str | None, typer.Option(metavar="NAME", help="Only items from this source or folder.")]
Low = Annotated[
    float, typer.Option("--min-confidence", min=0, max=1, metavar="X", help="Only items at least this likely.")
]
High = Annotated[
    float, typer.Option("--max-confidence", min=0, max=1, metavar="X", help="Only items at most this likely.")
]
Part = Annotated[str | None, typer.Option(metavar="TEXT", help="What it should be.")]

_COLUMNS = ("id", "kind", "subject", "predicate", "object", "confidence", "reason", "source", "page", "line", "quote")


@review_app.callback(invoke_without_command=True)
@review_app.command("list")
def list_queue(
    context: typer.Context,
    kind: Kind = None,
    property: Property = None,
    source: Source = None,
    low: Low = 0,
    high: High = 1,
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="How many to show.")] = 50,
    offset: Annotated[int, typer.Option(min=0, max=10**9, metavar="N", help="How many to pass over.")] = 0,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """List what is waiting, most useful first. This is the default."""
    if context.invoked_subcommand:
        # Ignoring a filter here would decide on more than was meant.
        if any(is_typed(context, name) for name in context.params):
            raise typer.BadParameter(f"write the options after `{context.invoked_subcommand}`")
        return
    items = knowledge_base(context).review_queue(kind, limit + 1, offset, **_filters(property, source, low, high))
    items, more = items[:limit], items[limit:]
    if as_json:
        print_json(items)
    elif as_csv:
        print_rows(_COLUMNS, map(_row, items), as_csv=True)
    elif items:
        typer.echo("\n".join(line for item in items for line in _lines(item)))
        tell("Decide with `factloom review accept ID...`, `reject ID...` or `correct ID`.")
    else:
        tell("Nothing is waiting for review.")
    if more:
        tell(f"There are more: go on with --offset {offset + limit}, or raise --limit.")


@review_app.command("accept", help="Put facts in the graph, or merge duplicates. In a conflict the last one wins.")
@review_app.command("reject", help="Keep facts out of the graph, or keep duplicates apart.")
def decide(
    context: typer.Context,
    ids: Ids = None,
    everything: All = False,
    kind: Kind = None,
    property: Property = None,
    source: Source = None,
    low: Low = 0,
    high: High = 1,
    as_json: Json = False,
) -> None:
    filters = _filters(property, source, low, high)
    is_filtered = kind or filters != _filters(None, None, 0, 1)
    if bool(ids) == bool(everything or is_filtered):
        raise typer.BadParameter("give either ids, or --all or a filter")
    kb = knowledge_base(context)
    accept = context.info_name == "accept"
    verb = "Accepted" if accept else "Rejected"
    if ids:
        facts = kb.accept(*ids) if accept else kb.reject(*ids)
        print_facts(facts, as_json, empty=f"{verb} {count(len(set(ids)), 'item')}.")
        return
    decided = kb.decide_all(accept, kind or "held", **filters)
    if as_json:
        print_json(decided)
    else:
        for line in (*decided.skipped, f"{verb} {count(decided.count, 'item')}."):
            tell(line)


@review_app.command()
def correct(
    context: typer.Context,
    id: Annotated[str, typer.Argument(help="As `review` and `facts` show it.")],
    subject: Part = None,
    predicate: Part = None,
    object: Part = None,
    as_json: Json = False,
) -> None:
    """Give a fact another subject, predicate or object."""
    print_facts([knowledge_base(context).correct(id, subject, predicate, object)], as_json)


@review_app.command()
def merge(
    context: typer.Context, entities: Annotated[list[str], typer.Argument(help="Names or IRIs.")], as_json: Json = False
) -> None:
    """Make entities one. The IRIs that go stay as aliases."""
    _print_entities([knowledge_base(context).merge(*entities)], as_json)


@review_app.command()
def unmerge(
    context: typer.Context, entity: Annotated[str, typer.Argument(help="A name or IRI.")], as_json: Json = False
) -> None:
    """Undo an entity's merges, yours or factloom's own."""
    _print_entities(knowledge_base(context).unmerge(entity), as_json)


@app.command()
def coverage(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """Count each class's entities and each property's facts."""
    print_records(knowledge_base(context).coverage(), as_json, as_csv, "There is no ontology.")


@app.command()
def explain(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A document's name or path.")],
    words: Annotated[str, typer.Argument(help="A few words of the sentence, or @ and an offset.")],
    as_json: Json = False,
) -> None:
    """Show what was proposed for a sentence, and each verdict."""
    is_offset = words.startswith("@") and words[1:].isdecimal() and len(words) < 20
    found = knowledge_base(context).explain(source, int(words[1:]) if is_offset else words)
    if as_json:
        print_json(found)
        return
    typer.echo(quote_line(found.sentence))
    for one in found.proposed:
        marks = ", ".join(filter(None, (f"{one.confidence:.2f}", one.id)))
        print(harmless(f"{one.subject} | {one.predicate} | {one.object}  ({marks})\n    {one.status}: {one.reason}"))
    if found.note:
        tell(found.note)


@examples_app.command("add")
def add_examples(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A text and its triples on each line.")],
    as_json: Json = False,
) -> None:
    """Load texts with their facts from a JSON Lines file."""
    loaded = knowledge_base(context).add_examples(file)
    if as_json:
        print_json(loaded)
        return
    for line in (*loaded.notes, f"Loaded {count(loaded.texts, 'text')} with {count(loaded.facts, 'fact')}."):
        tell(line)


@examples_app.command("list")
def list_examples(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """Count the examples from each file and each reviewed source. --json gives them all."""
    examples = knowledge_base(context).examples()
    origins = Counter((short(one.origin), "review" if one.reviewed else "file") for one in examples)
    if as_json:
        print_json(examples)
    elif origins or as_csv:
        print_rows(("name", "from", "texts"), ((*origin, number) for origin, number in origins.items()), as_csv)
    else:
        tell("There are no examples. Review some facts, or load a file with `factloom examples add FILE`.")


@examples_app.command("remove")
def remove_examples(
    context: typer.Context, name: Annotated[str, typer.Argument(help="As `examples list` shows it.")]
) -> None:
    """Forget the examples of the file with this name."""
    knowledge_base(context).remove_examples(name)
    tell(f"Removed the examples of {name}.")


def _filters(property: str | None, source: str | None, low: float, high: float) -> dict[str, Any]:
    return {"property": property, "source": source, "min_confidence": low, "max_confidence": high}


def _print_entities(entities: Sequence["Resource"], as_json: bool) -> None:
    if as_json:
        print_json(entities)
    else:
        print_rows(("entity", "iri"), ((entity.label, entity.iri) for entity in entities))


def _lines(item: "ReviewItem") -> Iterator[str]:
    if item.fact:
        yield from fact_lines(item.fact)
        return
    names = " = ".join(entity.label for entity in item.entities)
    yield typer.style(harmless(f"{names} ?"), bold=True) + typer.style(f"  ({item.id})", dim=True)
    yield typer.style(harmless(f"    duplicate: {item.reason}"), fg="yellow")
    yield from (f"    {quote_line(evidence)}" for evidence in item.evidence)


def _row(item: "ReviewItem") -> tuple[object, ...]:
    """With its first quote."""
    if fact := item.fact:
        parts: tuple[object, ...] = (fact.subject.label, fact.predicate.label, fact.object.label, fact.confidence)
    else:
        parts = (item.entities[0].label, "same as", item.entities[1].label, None)
    first = item.evidence[0] if item.evidence else None
    quote = (first.source, first.page, first.line, first.quote) if first else (None,) * 4
    return item.id, item.kind, *parts, item.reason, *quote
