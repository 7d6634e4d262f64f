"""Indexes as folders that never change once published, so that any process can read one during a write."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from zlib import crc32

from filelock import FileLock

from factloom.stores.disk import writing_in
from factloom.stores.record.record import Record, State
from factloom.telemetry import measured

# Fills a new folder: from the record alone, or from an earlier folder and the nodes that have changed since.
Build = Callable[[Record, Path, tuple[Path, set[str]] | None], None]
# Lists a snapshot's files. With some of them cut short, Oxigraph would answer as if the graph were smaller.
_SEAL = "seal"


class Snapshots:
    """An index is brought up to date by whoever first needs it. Its folder is named after the record's state."""

    def __init__(self, record: Record, home: Path, index: str, build: Build) -> None:
        self._record = record
        self._build = build
        self._folder = home / "indexes" / f"{record.folder_name}-{index}"
        self._turn = Lock()  # Threads queue here, as a lock on a file is polled.
        self._last_used: Path | None = None

    def current(self) -> Path:
        """It has every write that ended before this call, and perhaps later ones."""
        with self._record.database.reading():
            wanted = self._record.state()
        if not self._is_whole(path := self._path(wanted)):
            try:
                path = self._caught_up(wanted)
            except RuntimeError:
                # Oxigraph has met a damaged file, in an earlier snapshot or in another index.
                for seal in self._folder.parent.glob(f"{self._record.folder_name}-*/*/{_SEAL}"):
                    self.doubt(seal.parent)
                path = self._caught_up(wanted)
        self._last_used = path
        return path

    def is_current(self) -> bool:
        with self._record.database.reading():
            return self._is_whole(self._path(self._record.state()))

    def doubt(self, snapshot: Path) -> None:
        """It could not be read. Unless it has been replaced, it is built again."""
        with writing_in(snapshot):
            (snapshot / _SEAL).unlink(missing_ok=True)

    def _caught_up(self, wanted: State) -> Path:
        with self._turn, changing(self._folder), self._record.database.reading():
            # During a long load, all who waited would otherwise each build for a state that is newer still.
            # At first, though, a newer folder may be left from before an older copy of the record was put back.
            if self._last_used and (latest := max(self._versions(wanted), default=-1)) >= wanted.version:
                return self._path(wanted._replace(version=latest))
            if not self._is_whole(path := self._path(self._record.state())):
                self._publish(path)
            return path

    @measured("index")
    def _publish(self, path: Path) -> None:
        draft = self._folder / "draft"
        for unfit in (draft, path):
            shutil.rmtree(unfit, ignore_errors=True)
        try:
            self._build(self._record, draft, self._starting_point())
            (draft / _SEAL).write_bytes(_listing(draft))
            draft.rename(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        for other in set(self._folder.iterdir()) - {path}:
            shutil.rmtree(other, ignore_errors=True)

    def _starting_point(self) -> tuple[Path, set[str]] | None:
        state = self._record.state()
        latest = max((version for version in self._versions(state) if version < state.version), default=None)
        if latest is None or (changed := self._record.changed_since(latest)) is None:
            return None
        return self._path(state._replace(version=latest)), changed

    def _versions(self, state: State) -> list[int]:
        return [int(path.suffix[1:]) for path in self._folder.glob(f"{state.epoch}.*") if self._is_whole(path)]

    def _path(self, state: State) -> Path:
        return self._folder / f"{state.epoch}.{state.version}"

    def _is_whole(self, snapshot: Path) -> bool:
        if snapshot == self._last_used:
            return (snapshot / _SEAL).exists()
        try:
            return (snapshot / _SEAL).read_bytes() == _listing(snapshot)
        except OSError:
            return False


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    """One process at a time changes an index. Readers take no lock."""
    with writing_in(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(exist_ok=True)
            yield


def discard_indexes(record: Record, home: Path) -> None:
    # The graph goes after the overview, since whoever is building that may build the graph again, as it was.
    for folder in sorted((home / "indexes").glob(f"{record.folder_name}-*/"), reverse=True):
        with changing(folder):
            shutil.rmtree(folder, ignore_errors=True)


def _listing(snapshot: Path) -> bytes:
    """Oxigraph's tables are large, and have checksums of their own."""
    files = sorted(path for path in snapshot.iterdir() if path.name != _SEAL)
    signs = [(path.name, path.stat().st_size if path.suffix == ".sst" else crc32(path.read_bytes())) for path in files]
    return repr(signs).encode()
