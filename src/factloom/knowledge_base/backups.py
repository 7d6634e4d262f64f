"""The methods for backup and restore."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, BinaryIO

from factloom.errors import Error, did_you_mean
from factloom.files import output_file
from factloom.knowledge_base.access import AccessMethods
from factloom.knowledge_base.core import PathLike
from factloom.knowledge_base.writing import Writing
from factloom.status import Backup
from factloom.stores.backup.catalogue import ONLY_WITH_THE_HOME
from factloom.stores.record.choices import chosen_settings
from factloom.stores.record.record import Record
from factloom.stores.rows.store import RowStore
from factloom.telemetry import measured

if TYPE_CHECKING:
    from factloom.stores.backup.archive import Archive, Workspace


class BackupMethods(Writing):
    def backup(self, to: PathLike | BinaryIO) -> Backup:
        """Write all the collections of this workspace, as they are now, to one archive. Writes can go on meanwhile."""
        return self._back_up(to, whole_home=False)

    def backup_home(self, to: PathLike | BinaryIO) -> Backup:
        """Write every workspace of the home, with its tokens, to one archive."""
        return self._back_up(to, whole_home=True)

    def restore(self, file: PathLike | BinaryIO, *, replace: bool = False, source: str | None = None) -> Backup:
        """Bring a backup's collections into this workspace: all of them, or none. Other collections stay as they are.

        With `replace`, they take the place of those that have their names. If the backup has several workspaces,
        `source` names the one to restore.
        """
        from factloom.stores.backup.archive import Archive

        with opened_backup(file) as opened:
            archive = Archive(opened)
            saved = archive.manifest.workspaces
            if not saved:
                raise Error("The backup is empty.")
            source = source or (next(iter(saved)) if len(saved) == 1 else self.workspace)
            if source not in saved:
                hint = did_you_mean(source, saved) or f" Choose one with --from: {', '.join([*saved][:10])}."
                raise Error(f"The backup has no workspace {source!r}.{hint}")
            for table in ONLY_WITH_THE_HOME:
                saved[source].record.pop(table, None)
            return self._restore(archive, {self.workspace: saved[source]}, replace)

    def restore_home(self, file: PathLike | BinaryIO, *, replace: bool = False) -> Backup:
        """As `restore`, for every workspace of a backup, each under its own name and with its tokens."""
        from factloom.stores.backup.archive import Archive

        with opened_backup(file) as opened:
            archive = Archive(opened)
            return self._restore(archive, archive.manifest.workspaces, replace)

    def _back_up(self, to: PathLike | BinaryIO, whole_home: bool) -> Backup:
        from factloom.stores.backup.saving import save
        from factloom.stores.rows.workbench import workbench

        with measured("backup"), output_file(to) as file, workbench(None, self.settings, "The backup") as bench:
            manifest = save(self._database, self._store_of, bench, file, None if whole_home else self.workspace)
        return Backup(manifest.made, manifest.format, _names(manifest.workspaces))

    @measured("restore")
    def _restore(self, archive: Archive, workspaces: Mapping[str, Workspace], replace: bool) -> Backup:
        from factloom.stores.backup.restoring import Restoring, Target

        if archive.size > shutil.disk_usage(self.home).free:
            raise Error(f"The backup unpacks to {archive.size / 1e6:,.1f} MB. Free that much disk space first.")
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
        """Settings that this home cannot take, such as an endpoint that it lacks, do not stop the restore."""
        try:
            restored = AccessMethods(self.home, self.collection, None, self._arguments, workspace, self._engines)
            restored.configure(settings)
        except Error as error:
            self._progress.note(f"The settings that the workspace {workspace!r} had chosen were left out. {error}")

    def _store_of(self, workspace: str, collection: str) -> RowStore:
        return RowStore(Record(self._database, workspace, collection, self.settings.language), self.home, self.settings)


@contextmanager
def opened_backup(file: PathLike | BinaryIO) -> Iterator[IO[bytes]]:
    """Open an archive to read. A pipe is copied first, since an archive's list of contents is at its end."""
    try:
        with ExitStack() as stack:
            if isinstance(file, str | os.PathLike):
                file = stack.enter_context(Path(file).expanduser().open("rb"))
            seekable: IO[bytes] = file
            if not file.seekable():
                seekable = stack.enter_context(TemporaryFile())
                shutil.copyfileobj(file, seekable)
            seekable.seek(0)
            yield seekable
    except OSError as error:
        raise Error(f"The backup cannot be read: {error}. Nothing was restored.") from error


def _names(workspaces: Mapping[str, Workspace]) -> dict[str, list[str]]:
    return {name: list(workspace.collections) for name, workspace in workspaces.items()}
