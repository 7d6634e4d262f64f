"""factloom schema ..."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli import reading
from factloom.cli.output import count, harmless, print_json, print_rows, tell
from factloom.cli.session import Csv, Json, knowledge_base, scratch

if TYPE_CHECKING:
    from factloom.tables.schema import Field, Schema

app = typer.Typer(name="schema", help="Add, infer, list, show and remove the schemas of tables.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The schema's name.")]


@app.command()
def add(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="Schemas, as JSON.")],
    as_json: Json = False,
) -> None:
    """Add schemas, or new versions of them. Stored rows stay, and must meet them."""
    from factloom.tables.schema import schema_json

    kb = knowledge_base(context, create=True)
    added = [kb.add_schema(path) for path in paths]
    if as_json:
        print_json([schema_json(schema) for schema in added])
        return
    for schema in added:
        print(harmless(f"{schema.name}: version {schema.version}, {count(len(schema.fields), 'field')}."))


@app.command()
def infer(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="A table.")],
    mapping: reading.Mapping = None,
    format: reading.Format = None,
    delimiter: reading.Delimiter = None,
    header: reading.Header = None,
    encoding: reading.Encoding = None,
    sheet: reading.Sheet = None,
    record_path: reading.RecordPath = None,
    date_format: reading.DateFormat = None,
    decimal_mark: reading.DecimalMark = None,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """Print a schema for a table, to edit and add. Nothing is stored."""
    from factloom.tables.schema import schema_json

    kb = knowledge_base(context, any_collection=True) if context.obj.exists() else scratch(context)
    print_json(schema_json(kb.infer_schema(path, **reading.read_options(context))))


@app.command("list")
def list_schemas(context: typer.Context, as_json: Json = False, as_csv: Csv = False) -> None:
    """List the schemas, with how many rows each has."""
    kb = knowledge_base(context)
    counts = kb.row_counts()
    columns = "name", "version", "fields", "rows", "inferred", "description"
    rows = [(s.name, s.version, len(s.fields), counts.get(s.name, 0), s.inferred, s.description) for s in kb.schemas()]
    if as_json:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    elif rows:
        print_rows(columns, rows, as_csv)
    else:
        tell("There are no schemas. `factloom add TABLE` infers one, and `factloom schema add FILE` takes yours.")


@app.command()
def show(
    context: typer.Context,
    name: Name,
    version: Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="An earlier version.")] = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Show a schema's fields. With --json, it can be edited and added again."""
    from factloom.tables.schema import schema_json

    schema = knowledge_base(context).schema(name, version)
    if as_json:
        print_json(schema_json(schema))
    else:
        tell(f"{schema.name}: version {schema.version}{', inferred' * schema.inferred}. {schema.description}".strip())
        rows = [(f.name, f.type, _rules(f), _indexes(f, schema), f.description) for f in schema.fields]
        print_rows(("field", "type", "rules", "indexes", "description"), rows, as_csv)


@app.command()
def remove(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """Remove a schema and purge its rows."""
    sources = knowledge_base(context).remove_schema(name)
    if as_json:
        print_json(sources)
    else:
        print(harmless(f"Removed {name}, and {count(len(sources), 'source')} with it."))


def _rules(field: "Field") -> str:
    rules = {
        "key": field.primary_key,
        "required": field.required,
        f"size {field.size}": field.size,
        f"one of {' | '.join(field.enum)}": field.enum,
        f"references {field.references}": field.references,
        f"property {field.property}": field.property,
    }
    return ", ".join(rule for rule, applies in rules.items() if applies)


def _indexes(field: "Field", schema: "Schema") -> str:
    return ", ".join(
        kind if len(index) == 1 else f"{kind} ({' + '.join(index)})"
        for kind, indexes in (("exact", schema.exact_indexes), ("fuzzy", schema.fuzzy_indexes))
        for index in indexes
        if field.name in index
    )
