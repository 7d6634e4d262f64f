"""Where new segments are made: a private DuckDB connection, and a folder that is emptied afterwards."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

from factloom.errors import Error
from factloom.settings import Settings
from factloom.stores.record.tables import Segment
from factloom.stores.rows.engine import attach, connect, explained, segment_path
from factloom.tables.sql import literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Below this a scan is as quick as an index, and small blocks keep the file small.
SMALL = 4096
_CASSANDRA_WRITE_COST = 16


class Workbench:
    def __init__(self, connection: DuckDBPyConnection, folder: Path, write_cost: int) -> None:
        self.connection = connection
        self.folder = folder
        self.write_cost = write_cost
        """How many times dearer it is to store a segment than to write its file."""
        self._numbers = count()

    def one(self, sql: str) -> Any:
        return self.connection.execute(sql).fetchall()[0][0]

    def count(self, rows: str) -> int:
        """`rows` is what follows FROM."""
        return int(self.one(f"SELECT count(*) FROM {rows}"))

    def all(self, sql: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(sql).fetchall()

    def stream(self, sql: str) -> Iterator[Any]:
        result = self.connection.execute(sql)
        while batch := result.fetchmany(10_000):
            yield from batch

    def keep(self, select: str, parameters: Sequence[object] = ()) -> str:
        """Run a SELECT into a temporary table. Returns the table's name."""
        name = f"kept_{next(self._numbers)}"
        self.connection.execute(f"CREATE TEMP TABLE {name} AS {select}", parameters)
        return name

    def open(self, folder: Path, segments: Sequence[Segment]) -> None:
        for segment in segments:
            attach(self.connection, folder, segment.name)

    def write(self, select: str, segment: Segment) -> None:
        """Write a segment's file. DuckDB looks up one column at a time, so each field of an index gets its own."""
        is_small = segment.rows < SMALL
        columns = dict.fromkeys(segment.columns[name] for index in segment.indexes for name in index)
        indexed = [] if is_small else [name for name in columns if segment.types[name] not in ("BOOLEAN", "INTERVAL")]
        indexes = "".join(f"CREATE INDEX by_{column} ON draft.rows ({column}); " for column in indexed)
        options = "STORAGE_VERSION 'v1.2.0', BLOCK_SIZE 16384" if is_small else "STORAGE_VERSION 'v1.2.0'"
        # Under FSST, and in later versions' dictionaries, each row that an index finds takes ten times as long to read.
        # Trying RLE and ALP-RD takes a sixth of the time, and bit-packing and ALP do nearly as well.
        disabled = "rle,alprd,fsst" if indexed else "rle,alprd"
        self.connection.execute(
            f"SET disabled_compression_methods = '{disabled}'; "
            f"ATTACH {literal(str(segment_path(self.folder, segment.name)))} AS draft ({options}); "
            f"CREATE TABLE draft.rows AS {select}; {indexes} CHECKPOINT draft; DETACH draft"
        )


class Workshop:
    """Gives one clean workbench after another, all on one engine, which takes longer to start than a small file."""

    def __init__(self, folder: Path | None, settings: Settings) -> None:
        """The caller holds a lock that makes the folder its own. With none, the system's temporary folder is used."""
        self._stack = ExitStack()
        self._folder = folder or Path(self._stack.enter_context(TemporaryDirectory()), "trial")
        self._settings = settings

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @contextmanager
    def bench(self, doing: str) -> Iterator[Workbench]:
        with (
            explained(doing, "load_memory_mb"),
            self._engine.cursor() as connection,
            TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as folder,
        ):
            try:
                yield Workbench(connection, Path(folder), _CASSANDRA_WRITE_COST if self._settings.rows_url else 1)
            finally:
                attached = self._engine.execute("SELECT database_name FROM duckdb_databases() WHERE path NOTNULL")
                for (name,) in attached.fetchall():
                    self._engine.execute(f"DETACH {name}")

    @cached_property
    def _engine(self) -> DuckDBPyConnection:
        if "?" in str(self._folder):
            raise Error(f"DuckDB cannot write in {self._folder}, as its path has a question mark. Rename that folder.")
        # What is there was left by a process that died.
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._stack.callback(shutil.rmtree, self._folder, ignore_errors=True)
        spill = str(self._folder / "spill")
        engine = self._stack.enter_context(connect(self._settings, self._settings.load_memory_mb, spill))
        # The search for common subexpressions takes a time that grows with the square of the columns.
        return engine.execute("SET disabled_optimizers = 'common_subexpressions'")


@contextmanager
def workbench(folder: Path | None, settings: Settings, doing: str) -> Iterator[Workbench]:
    with Workshop(folder, settings) as workshop, workshop.bench(doing) as bench:
        yield bench
