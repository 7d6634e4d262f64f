"""Following the moves and deletions in a folder."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from factloom.errors import Error
from factloom.pipeline.inputs import Found, Input, TableInput
from factloom.pipeline.publisher import Publisher
from factloom.stores.record.record import Record


def within(names: Sequence[str], folder: Path) -> list[str]:
    return [name for name in names if PurePath(name).is_relative_to(folder)]


def gone_from(names: Sequence[str], folders: Sequence[Path]) -> set[str]:
    return {name for folder in folders for name in within(names, folder) if _is_gone(Path(name))}


def follow_moves(record: Record, publisher: Publisher, found: Found) -> tuple[list[str], list[str]]:
    """Rename the sources whose files have moved, which keeps their review decisions.

    Returns a note for each, and the names of the sources whose files are gone.
    """
    with record.database.reading():
        names = record.sources.names()
        digests = {source.edition.name: source.edition.digest for source in record.sources.all()}
    gone = gone_from(names, found.folders) | set(found.gone).intersection(names)
    by_digest: dict[str, list[str]] = defaultdict(list)
    for name in sorted(gone & digests.keys()):
        by_digest[digests[name]].append(name)
    notes = []
    inputs: list[Input | TableInput] = [*found.inputs, *found.tables]
    for input in inputs if by_digest else ():
        with suppress(Error):  # The run that follows reports a file that cannot be read.
            if input.name not in digests and (earlier := by_digest.get(input.digest())):
                old = earlier.pop()
                with publisher.change():
                    publisher.rename(old, input.name)
                    record.tables.touch()
                gone.remove(old)
                notes.append(f"{old} has moved to {input.name}.")
    return notes, sorted(gone)


def _is_gone(path: Path) -> bool:
    """A file that merely cannot be looked at is not gone."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
