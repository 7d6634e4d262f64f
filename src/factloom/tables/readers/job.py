"""What every reader of a table file is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.tables.mapping import ReadOptions

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Job:
    path: Path
    name: str
    """The table's name."""
    options: ReadOptions
    connection: "DuckDBPyConnection"
    scratch: Path
    """A folder for the files that the table's SQL reads."""
