"""Writes one state of some workspaces into an archive, while others go on writing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from factloom.stores.backup.archive import Collection, Manifest, RecordTable, RowFile, RowTable, Workspace, Writer
from factloom.stores.backup.catalogue import ONLY_WITH_THE_HOME, Table, catalogue
from factloom.stores.record.choices import chosen_settings
from factloom.stores.record.database import Database
from factloom.stores.record.encoding import dump
from factloom.stores.record.tables import StoredTable
from factloom.stores.record.totals import every_collection
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.transfer import to_parquet
from factloom.stores.rows.workbench import Workbench
from factloom.tables.schema import schema_json

_PIECE_BYTES = 1 << 20


def save(
    database: Database,
    store_of: Callable[[str, str], RowStore],
    bench: Workbench,
    output: IO[bytes],
    workspace: str | None,
) -> Manifest:
    """Write a workspace to `output`, or with None the whole home."""

    def present() -> list[RowStore]:
        with database.reading():
            return [store_of(*name) for name in every_collection(database) if workspace in (None, name[0])]

    with ExitStack() as stack:
        with ExitStack() as locks:
            # A file of rows can be read even when deleted, once it is open. Until then, none may be.
            for store in present():
                locks.enter_context(store.lock)
            stack.enter_context(database.reading())
            stores = present()
            made = datetime.now(UTC).isoformat(timespec="seconds")
            for store in stores:
                for table in store.record.tables.all().values():
                    store.open(bench, table)
        writer = Writer(stack.enter_context(ZipFile(output, "w", compresslevel=1)))
        tables = catalogue()
        of_collection = [table for table in tables if not table.of_workspace]
        of_workspace = [t for t in tables if t.of_workspace and not (workspace and t.name in ONLY_WITH_THE_HOME)]
        workspaces = {
            name: Workspace(
                settings=chosen_settings(database, name), record=_record(writer, database, of_workspace, name)
            )
            for name in ([workspace] if workspace else _workspaces(database, tables))
        }
        for record in (store.record for store in stores):
            workspaces[record.workspace].collections[record.collection] = Collection(
                record=_record(writer, database, of_collection, record.key),
                tables=[_rows(writer, bench, table) for table in record.tables.all().values()],
            )
        return writer.finish(made, workspaces)


def _workspaces(database: Database, tables: Iterable[Table]) -> list[str]:
    """Every workspace that has anything to save, even if that is only its settings."""
    names = ["workspace_settings", *(table.name for table in tables if "workspace" in table.owners)]
    return sorted(database.column(" UNION ".join(f"SELECT workspace FROM {name}" for name in names)))


def _record(writer: Writer, database: Database, tables: Iterable[Table], owner: int | str) -> dict[str, RecordTable]:
    return {
        table.name: RecordTable(
            member=writer.add(f"{table.name}.jsonl", _lines(database, table, owner)), columns=table.column_names
        )
        for table in tables
    }


def _lines(database: Database, table: Table, owner: int | str) -> Iterator[bytes]:
    rows, piece = f"{table.name} WHERE {table.scope}", bytearray()
    if id := table.generated:
        # This way only the ids are sorted, not whole rows.
        rows = f"{table.name} WHERE {id} IN (SELECT {id} FROM {rows}) ORDER BY {id}"
    for row in database.stream(f"SELECT {', '.join(table.column_names)} FROM {rows}", [owner]):
        piece += f"{dump(row)}\n".encode()
        if len(piece) >= _PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)


def _rows(writer: Writer, bench: Workbench, table: StoredTable) -> RowTable:
    files = [
        RowFile(member=writer.add("rows.parquet", _pieces(path)), hidden=hidden)
        for path, hidden in to_parquet(bench, table)
    ]
    return RowTable(definition=schema_json(table.schema), files=files)


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _PIECE_BYTES), b"")
