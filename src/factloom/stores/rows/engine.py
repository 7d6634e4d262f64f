"""DuckDB connections and files, and their errors in the user's terms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.errors import Error
from factloom.settings import Settings
from factloom.stores.record.tables import StoredTable
from factloom.tables.own_columns import OWN_TYPES
from factloom.tables.sql import literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def column_types(table: StoredTable) -> dict[str, str]:
    from factloom.tables.columns import duckdb_type

    return OWN_TYPES | {table.columns[field.name]: duckdb_type(field) for field in table.schema.fields}


def segment_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.duckdb"


def attach(connection: DuckDBPyConnection, folder: Path, name: str) -> None:
    connection.execute(f"ATTACH IF NOT EXISTS {literal(str(segment_path(folder, name)))} AS {name} (READ_ONLY)")


def connect(settings: Settings, megabytes: int, spill_to: str) -> DuckDBPyConnection:
    import duckdb

    connection = duckdb.connect(
        config={
            "memory_limit": f"{megabytes}MB",
            "temp_directory": spill_to,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            **({"threads": settings.threads} if settings.threads else {}),
        }
    )
    connection.execute("SET GLOBAL TimeZone = 'UTC'")
    return connection


@contextmanager
def explained(doing: str, memory_setting: str) -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.InterruptException as error:
        raise Error(f"{doing} took too long. Narrow it, or raise query_timeout.") from error
    except duckdb.OutOfMemoryException as error:
        raise Error(f"{doing} needs more memory than it may use. Raise {memory_setting}.") from error
    except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException, OSError) as error:
        raise Error(f"{doing} failed: {_gist(error)}. Nothing stored is lost. Check that the disk has room.") from error
    except duckdb.Error as error:
        raise Error(f"{doing} failed: {_gist(error)}") from error
    except RuntimeError as error:
        # This is how DuckDB passes on Ctrl-C.
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def _gist(error: Exception) -> str:
    return str(error).partition("\n")[0]
