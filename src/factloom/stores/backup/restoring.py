"""Puts an archive's content into a home, in one transaction.

The archive is not trusted to say whose anything is. The caller gives the owners, every generated id and every file's
name is made anew, and a reference can only lead to a row that came from the same collection of the archive.
"""

import json
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import TextIOWrapper
from typing import Any

from factloom.errors import Error
from factloom.stores.backup.archive import Archive, Collection, Damaged, RecordTable, RowTable
from factloom.stores.backup.catalogue import Table, catalogue
from factloom.stores.record.database import Database, Unstorable
from factloom.stores.record.tables import StoredTable
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.transfer import from_parquet
from factloom.stores.rows.workbench import Workbench, workbench
from factloom.tables.schema import parse_schema

# What SQLite allows in a row.
_LONGEST_LINE = 1_000_000_000

# For each table that others refer to, the id here of each id in the archive.
Ids = dict[str, dict[Any, Any]]


@dataclass
class Target:
    """A collection of the archive, and the store of the one that it is to become."""

    saved: Collection
    store: RowStore
    ids: Ids = field(default_factory=dict)
    tables: list[StoredTable] = field(default_factory=list)


class Restoring:
    def __init__(self, archive: Archive, database: Database, replace: bool) -> None:
        self._replace = replace
        self._archive = archive
        self._database = database
        self._tables = {table.name: table for table in catalogue()}
        self._referred_to = {column.refers_to for table in self._tables.values() for column in table.columns}

    @contextmanager
    def publishing(self, targets: Sequence[Target]) -> Iterator[None]:
        """Restore the targets, in a transaction that the caller's block is part of. It holds their write locks."""
        self._refuse_overwriting(targets)
        with ExitStack() as stack:
            for target in targets:
                stack.enter_context(target.store.publishing())
                self._prepare(target)
            with self._database.writing():
                self._refuse_overwriting(targets)
                for target in targets:
                    self._publish(target)
                yield

    def _refuse_overwriting(self, targets: Sequence[Target]) -> None:
        for record in (target.store.record for target in targets):
            if record.exists() and not self._replace:
                raise _taken(record.workspace, f"a collection {record.collection!r}")

    def _prepare(self, target: Target) -> None:
        """Write the files of rows, which takes long and needs no transaction. Nothing lists them yet."""
        store = target.store
        with self._database.writing():
            sources = self._rows(self._tables["sources"], target.saved.record)
            target.ids["sources"] = {row["id"]: store.record.sources.reserve("") for row in sources}
        if target.saved.tables:
            with workbench(store.folder / "loading", store.settings, "Restoring rows") as bench:
                target.tables = [self._row_table(bench, saved, target.ids["sources"]) for saved in target.saved.tables]
                segments = [segment for table in target.tables for segment in table.segments]
                store.segments.adopt(bench, segments, lambda share: None)

    def _row_table(self, bench: Workbench, saved: RowTable, sources: Mapping[int, int]) -> StoredTable:
        files = [(bench.folder / f"{number}.parquet", file.hidden) for number, file in enumerate(saved.files)]
        for file, (path, _) in zip(saved.files, files, strict=True):
            with self._archive.open(file.member) as member, path.open("wb") as copy:
                shutil.copyfileobj(member, copy)
        return from_parquet(bench, parse_schema(saved.definition), files, sources)

    def _publish(self, target: Target) -> None:
        record = target.store.record
        record.delete()
        given = {"collection": record.key, "workspace": record.workspace}
        for table in self._held_in(target.saved.record, of_workspace=False):
            named = {"name": record.collection} if table.name == "collections" else {}
            self._insert(table, target.saved.record, {name: given[name] for name in table.owners} | named, target.ids)
        record.create()
        record.start_epoch()
        for row_table in target.tables:
            record.tables.put(row_table)

    def put_own_tables(self, workspace: str, saved: Mapping[str, RecordTable], targets: Sequence[Target]) -> None:
        """Restore the tables that belong to no one collection. One that is empty in the archive is left as it is."""
        own = [target.ids["sources"] for target in targets if target.store.record.workspace == workspace]
        ids: Ids = {"sources": {old: new for sources in own for old, new in sources.items()}}
        for table in self._held_in(saved, of_workspace=True):
            if any(self._rows(table, saved)):
                found = self._database.run(f"DELETE FROM {table.name} WHERE {table.scope}", [workspace]).rowcount
                if found and not self._replace:
                    raise _taken(workspace, table.name.replace("_", " "))
                self._insert(table, saved, dict.fromkeys(table.owners, workspace), ids)

    def _held_in(self, saved: Mapping[str, RecordTable], of_workspace: bool) -> list[Table]:
        tables = [table for table in self._tables.values() if table.of_workspace == of_workspace]
        if unknown := saved.keys() - {table.name for table in tables}:
            raise _mismatch(min(unknown))
        return [table for table in tables if table.name in saved]

    def _insert(self, table: Table, saved: Mapping[str, RecordTable], given: Mapping[str, object], ids: Ids) -> None:
        """Copy a table's rows from the archive, with the `given` values and with new ids, which are added to `ids`."""
        is_random = any(column.name == table.generated and str in column.types for column in table.columns)
        if is_random and table.generated and table.name in self._referred_to:
            ids[table.name] = {row[table.generated]: secrets.token_hex(16) for row in self._rows(table, saved)}
        # Unless their new ids are known already, the database numbers the rows, in their order.
        left_out = None if is_random or table.name in ids else table.generated
        names = [name for name in {**dict.fromkeys(table.column_names), **given} if name != left_out]
        sql = f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
        references = {column.name: column.refers_to for column in table.columns if column.refers_to}
        if table.generated and table.name in ids:
            references[table.generated] = table.name

        def values(row: dict[str, Any]) -> list[object]:
            row |= given
            for name, parent in references.items():
                row[name] = None if row[name] is None else ids[parent][row[name]]
            return [row[name] for name in names]

        try:
            if left_out and table.name in self._referred_to:
                ids[table.name] = {0: 0} | {
                    row[left_out]: self._database.value(f"{sql} RETURNING {left_out}", values(row))
                    for row in self._rows(table, saved)
                }
            else:
                self._database.run_many(sql, map(values, self._rows(table, saved)))
        except KeyError:
            raise Damaged(f"a row of {table.name} refers to one that is not there") from None
        except (Unstorable, OverflowError, UnicodeEncodeError) as error:
            raise Damaged(f"a row of {table.name} cannot be stored ({error})") from None

    def _rows(self, table: Table, saved: Mapping[str, RecordTable]) -> Iterator[dict[str, Any]]:
        if table.name not in saved:
            return
        names, types = table.column_names, [column.types for column in table.columns]
        if saved[table.name].columns != names:
            raise _mismatch(table.name)
        with self._archive.open(saved[table.name].member) as member, TextIOWrapper(member, "utf-8") as lines:
            for line in iter(partial(lines.readline, _LONGEST_LINE), ""):
                row = json.loads(line)
                if not (isinstance(row, list) and len(row) == len(names) and all(map(isinstance, row, types))):
                    raise Damaged(f"a row of {table.name} does not fit its columns")
                yield dict(zip(names, row, strict=True))


def _mismatch(table: str) -> Error:
    return Error(f"The backup's table {table!r} is not as this factloom has it. Restore with the version that made it.")


def _taken(workspace: str, what: str) -> Error:
    return Error(
        f"The workspace {workspace!r} already has {what}. Nothing was restored. To overwrite, use --replace. "
        "Or restore into another home or workspace."
    )
