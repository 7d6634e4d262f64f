"""The methods for status, backup and restore."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, BinaryIO

from factloom.errors import Error, did_you_mean
from factloom.files import replacing
from factloom.knowledge_base.access import AccessMethods
from factloom.knowledge_base.core import Core, PathLike
from factloom.settings import Settings
from factloom.status import Backup, IndexStatus, Status, Totals
from factloom.stores.backup.catalogue import ONLY_WITH_THE_HOME
from factloom.stores.facts import DESCRIPTIVE
from factloom.stores.record.choices import chosen_settings
from factloom.stores.record.database import FORMAT
from factloom.stores.record.record import Record
from factloom.stores.record.totals import every_collection, totals
from factloom.stores.rows.store import RowStore
from factloom.telemetry import measured

if TYPE_CHECKING:
    from factloom.stores.backup.archive import Archive, Workspace


class OperationMethods(Core):
    def status(self) -> Status:
        """What the collection holds, what waits for review or indexing, its models and its size. Nothing is built."""
        own = self._record.folder_name
        places = {"rows": f"*rows/{own}/**/*", "indexes": f"indexes/{own}-*/**/*", "vectors": f"vectors/{own}/**/*"}
        with self._database.reading():
            counted = self._totals(self._record.state(), self._record.tables.token(), len(self._record.sources.names()))
            queued, dead = self._record.tickets.backlog()
            if all(workspace == self.workspace for workspace, _ in every_collection(self._database)):
                places["record"] = "record.db*"
        index = self._cassandra_graph or self._graph
        graph = [IndexStatus("graph", index.is_current(), None)] if counted.ontologies or counted.facts else []
        cypher = self._cypher_stores.status() if graph and self._cypher_stores else []
        return Status(
            **asdict(counted),
            workspace=self.workspace,
            collection=self.collection,
            format=FORMAT,
            indexes=graph + cypher + self._finder.status(with_graph=bool(graph)),
            models=_models(self.settings),
            bytes_on_disk={part: sum(map(_size, self.home.glob(pattern))) for part, pattern in places.items()},
            rows_url=self.settings.rows_url,
            unlisted_rows=sum(placement.rows for placement in self._rows.segments.unpurged()),
            queued_sources=queued,
            dead_letters=dead,
        )

    def backup(self, to: PathLike | BinaryIO) -> Backup:
        """Write all the collections of this workspace to one archive, as they are now. Writes can go on meanwhile."""
        return self._back_up(to, whole_home=False)

    def backup_home(self, to: PathLike | BinaryIO) -> Backup:
        """As `backup`, for every workspace, with its tokens."""
        return self._back_up(to, whole_home=True)

    def restore(self, file: PathLike | BinaryIO, *, replace: bool = False, source: str | None = None) -> Backup:
        """Bring a backup's collections into this workspace: all of them, or none. Others stay as they are.

        With `replace`, they take the place of those with their names. `source` chooses among a backup's workspaces.
        """
        from factloom.stores.backup.archive import Archive

        with opened_backup(file) as opened:
            archive = Archive(opened)
            saved = archive.manifest.workspaces
            source = source or (next(iter(saved)) if len(saved) == 1 else self.workspace)
            if source not in saved:
                hint = did_you_mean(source, saved) or f" Choose one with --from: {', '.join([*saved][:10])}."
                raise Error(f"The backup has no workspace {source!r}.{hint}" if saved else "The backup is empty.")
            for table in ONLY_WITH_THE_HOME:
                saved[source].record.pop(table, None)
            return self._restore(archive, {self.workspace: saved[source]}, replace)

    def restore_home(self, file: PathLike | BinaryIO, *, replace: bool = False) -> Backup:
        """As `restore`, for every workspace of a backup, under its own name and with its tokens."""
        from factloom.stores.backup.archive import Archive

        with opened_backup(file) as opened:
            archive = Archive(opened)
            return self._restore(archive, archive.manifest.workspaces, replace)

    @cached_property
    def _totals(self) -> Callable[..., Totals]:
        """Counting facts reads every claim, so it is done once for each state of the collection."""
        return lru_cache(maxsize=1)(lambda *state: totals(self._record, DESCRIPTIVE))

    def _back_up(self, to: PathLike | BinaryIO, whole_home: bool) -> Backup:
        from factloom.stores.backup.saving import save
        from factloom.stores.rows.workbench import workbench

        with measured("backup"), ExitStack() as stack:
            if isinstance(to, str | os.PathLike):
                to = stack.enter_context(replacing(Path(to).expanduser()))
            bench = stack.enter_context(workbench(None, self.settings, "The backup"))
            manifest = save(self._database, self._store_of, bench, to, None if whole_home else self.workspace)
        return Backup(manifest.made, manifest.format, _names(manifest.workspaces))

    @measured("restore")
    def _restore(self, archive: Archive, workspaces: Mapping[str, Workspace], replace: bool) -> Backup:
        from factloom.stores.backup.restoring import Restoring, Target

        if archive.size > shutil.disk_usage(self.home).free:
            raise Error(f"The backup unpacks to {archive.size / 1e6:,.0f} MB. Free that much disk space first.")
        archive.verify()
        targets = [
            Target(saved, self._store_of(name, collection))
            for name, workspace in sorted(workspaces.items())
            for collection, saved in sorted(workspace.collections.items())
        ]
        records = [target.store.record for target in targets]
        with ExitStack() as locks:
            for record in records:
                locks.enter_context(self._write_lock(record, "restore"))
            restoring = Restoring(archive, self._database, replace)
            with restoring.publishing(targets):
                for name, workspace in workspaces.items():
                    restoring.put_own_tables(name, workspace.record, targets)
                    if workspace.settings and (replace or not chosen_settings(self._database, name)):
                        self._restore_settings(name, workspace.settings)
            for record in records:
                self._erase_collection(record)
        return Backup(archive.manifest.made, archive.manifest.format, _names(workspaces))

    def _restore_settings(self, workspace: str, settings: Mapping[str, Any]) -> None:
        """They may name an endpoint that this home lacks, which is no reason to go without the data."""
        try:
            AccessMethods(self.home, self.collection, None, self._arguments, workspace, self._engines).configure(
                settings
            )
        except Error as error:
            self._progress.note(f"The settings that the workspace {workspace!r} had chosen were left out. {error}")

    def _store_of(self, workspace: str, collection: str) -> RowStore:
        return RowStore(Record(self._database, workspace, collection, self.settings.language), self.home, self.settings)


@contextmanager
def opened_backup(file: PathLike | BinaryIO) -> Iterator[IO[bytes]]:
    """A pipe is copied first, since an archive's list of contents is at its end."""
    try:
        with ExitStack() as stack:
            if isinstance(file, str | os.PathLike):
                file = stack.enter_context(Path(file).expanduser().open("rb"))
            seekable: IO[bytes] = file
            if not file.seekable():
                shutil.copyfileobj(file, seekable := stack.enter_context(TemporaryFile()))
            seekable.seek(0)
            yield seekable
    except OSError as error:
        raise Error(f"The backup cannot be read: {error}. Nothing was restored.") from error


def _names(workspaces: Mapping[str, Workspace]) -> dict[str, list[str]]:
    return {name: list(workspace.collections) for name, workspace in workspaces.items()}


def _models(settings: Settings) -> dict[str, str]:
    models = {
        "extractor": settings.llm_model if settings.extractor != "builtin" else None,
        "planner": (settings.planner_model or settings.llm_model) if settings.planner != "builtin" else None,
        "wording": settings.wording_model,
        "embedder": settings.embedding_model,
    }
    built_in = {"extractor": f"built-in ({settings.reader_model})", "planner": "built-in", "wording": "built-in"}
    return {job: model or built_in[job] for job, model in models.items()}


def _size(path: Path) -> int:
    # A writer may have deleted it since it was listed.
    with suppress(OSError):
        return path.stat().st_size if path.is_file() else 0
    return 0
