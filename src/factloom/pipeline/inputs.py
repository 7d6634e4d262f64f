"""From the paths that a user names to the files to read."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePath

from factloom.documents.document import Document
from factloom.documents.reading import SUFFIXES, read_document
from factloom.errors import Error, did_you_mean
from factloom.ontology.rdf import RDF_SUFFIXES
from factloom.results import Failure


@dataclass(frozen=True)
class Input:
    name: str
    read: Callable[[], bytes]
    verbatim: bool = False
    """It is text that was handed over as such, and is stored exactly."""

    @property
    def is_rdf(self) -> bool:
        return not self.verbatim and PurePath(self.name).suffix.lower() in RDF_SUFFIXES

    def document(self, data: bytes) -> Document:
        return Document(data.decode()) if self.verbatim else read_document(data, self.name)


@dataclass
class Found:
    inputs: list[Input] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def text_input(text: str, name: str | None, megabytes: float) -> Input:
    if not isinstance(text, str):
        raise Error(f"The text must be a str, not {type(text).__name__}. Use `add` for a file.")
    data = text.encode(errors="replace")
    _refuse_size(len(data), megabytes, "The text")
    return Input(name or f"text-{digest(data)[:12]}", lambda: data, verbatim=True)


def stream_input(read: Callable[[int], bytes], name: str | None, megabytes: float) -> Input:
    data = read(int(megabytes * 1e6) + 1)
    _refuse_size(len(data), megabytes, "The input")
    return Input(name or f"stream-{digest(data)[:12]}", lambda: data)


def find_inputs(paths: Iterable[Path], home: Path, megabytes: float) -> Found:
    found = Found()
    files: dict[Path, None] = {}
    passed_over: Counter[str] = Counter()
    for path in (path.expanduser().resolve() for path in paths):
        if path.is_dir():
            found.folders.append(path)
            for file in _walk(path, home, found.failed):
                if file.suffix.lower() in SUFFIXES | RDF_SUFFIXES:
                    files[file.resolve()] = None
                else:
                    passed_over[file.suffix.lower() or "no suffix"] += 1
        elif not path.exists():
            beside = os.listdir(path.parent) if path.parent.is_dir() else []  # noqa: PTH208
            found.failed.append(Failure(_name(path), f"There is no such file.{did_you_mean(path.name, beside)}"))
        else:
            files[path] = None
    found.inputs = [Input(_name(file), partial(_read, file, megabytes)) for file in files]
    if passed_over:
        kinds = ", ".join(f"{count} {suffix}" for suffix, count in passed_over.most_common(8))
        found.notes.append(f"Passed over files of kinds that are not read: {kinds}.")
    if not files and not found.failed:
        found.notes.append("There is nothing here to read.")
    return found


def _walk(folder: Path, home: Path, failed: list[Failure]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        failed.append(Failure(_name(Path(error.filename)), f"It cannot be read: {error.strerror}."))

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and Path(parent, name) != home)
        # "~$" marks the lock file of an open Office document.
        files = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (file for file in files if file.is_file())


def _name(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _read(path: Path, megabytes: float) -> bytes:
    try:
        _refuse_size(path.stat().st_size, megabytes, "It")
        return path.read_bytes()
    except OSError as error:
        raise Error(f"It cannot be read: {error.strerror}.") from error


def _refuse_size(size: int, megabytes: float, what: str) -> None:
    if size > megabytes * 1e6:
        raise Error(f"{what} is over the limit of {megabytes:g} MB. Split it, or raise max_file_mb.")
