"""Indexes as folders that never change once published, so that any process can read one during a write."""

import shutil
from collections.abc import Callable
from pathlib import Path
from threading import Lock

from filelock import FileLock

from factloom.errors import Error
from factloom.stores.record.record import Record, State
from factloom.telemetry import measured

# Fills a new folder: from the record alone, or from an earlier folder and the nodes that have changed since.
Build = Callable[[Record, Path, tuple[Path, set[str]] | None], None]


class Snapshots:
    """An index is brought up to date by whoever first needs it. Its folder is named after the record's state."""

    def __init__(self, record: Record, home: Path, index: str, build: Build) -> None:
        self._record = record
        self._build = build
        self._folder = home / "indexes" / f"{record.folder_name}-{index}"
        self._turn = Lock()  # Threads queue here, as a lock on a file is polled.
        # Until then, a newer folder may be left from before an older copy of the record was put back.
        self._has_matched = False

    def current(self) -> Path:
        """It has every write that ended before this call, and perhaps later ones."""
        with self._record.database.reading():
            wanted = self._record.state()
        if not (path := self._path(wanted)).is_dir():
            path = self._caught_up(wanted)
        self._has_matched = True
        return path

    def _caught_up(self, wanted: State) -> Path:
        try:
            self._folder.parent.mkdir(exist_ok=True)
            with self._turn, _lock(self._folder), self._record.database.reading():
                # During a long load, all who waited would otherwise each build for a state that is newer still.
                latest = max(self._versions(wanted), default=-1)
                if self._has_matched and latest >= wanted.version:
                    return self._path(wanted._replace(version=latest))
                return self._publish()
        except OSError as error:
            raise Error(
                f"The index in {self._folder} could not be written: {error}. Nothing stored is lost. "
                "Free some disk space, then run the same command again."
            ) from error

    def is_current(self) -> bool:
        with self._record.database.reading():
            return self._path(self._record.state()).is_dir()

    def _versions(self, state: State) -> list[int]:
        return [int(path.suffix[1:]) for path in self._folder.glob(f"{state.epoch}.*")]

    def _path(self, state: State) -> Path:
        return self._folder / f"{state.epoch}.{state.version}"

    @measured("index")
    def _publish(self) -> Path:
        path, draft = self._path(self._record.state()), self._folder / "draft"
        if not path.is_dir():
            self._folder.mkdir(exist_ok=True)
            shutil.rmtree(draft, ignore_errors=True)
            self._build(self._record, draft, self._starting_point())
            draft.rename(path)
            for other in set(self._folder.iterdir()) - {path}:
                shutil.rmtree(other, ignore_errors=True)
        return path

    def _starting_point(self) -> tuple[Path, set[str]] | None:
        state = self._record.state()
        latest = max((version for version in self._versions(state) if version < state.version), default=None)
        if latest is None or (changed := self._record.changed_since(latest)) is None:
            return None
        return self._folder / f"{state.epoch}.{latest}", changed


def discard_indexes(record: Record, home: Path) -> None:
    for folder in (home / "indexes").glob(f"{record.folder_name}-*/"):
        with _lock(folder):
            shutil.rmtree(folder, ignore_errors=True)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))
