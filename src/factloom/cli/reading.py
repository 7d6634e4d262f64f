"""The options that say how to read a table, which `add` and `schema infer` share."""

from pathlib import Path
from typing import Annotated, Any

import typer

Mapping = Annotated[Path | None, typer.Option(metavar="FILE", help="A mapping file: how to read a table's columns.")]
Format = Annotated[str | None, typer.Option(metavar="NAME", help="A table's format, such as csv or json.")]
Delimiter = Annotated[str | None, typer.Option(metavar="CHARACTER", help="What separates a table's cells.")]
Header = Annotated[bool | None, typer.Option("--header/--no-header", help="Whether the first row names the columns.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="A table's encoding, such as cp1252.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="Read only this sheet of a workbook.")]
RecordPath = Annotated[str | None, typer.Option(metavar="PATH", help="Where the rows are in JSON or XML.")]
DateFormat = Annotated[str | None, typer.Option(metavar="FORMAT", help="How dates are written, such as %d/%m/%Y.")]
DecimalMark = Annotated[str | None, typer.Option(metavar="CHARACTER", help="The decimal mark: . or ,")]

_READ_OPTIONS = "mapping format delimiter header encoding sheet record_path date_format decimal_mark"


def read_options(context: typer.Context) -> dict[str, Any]:
    return {name: context.params[name] for name in _READ_OPTIONS.split()}
