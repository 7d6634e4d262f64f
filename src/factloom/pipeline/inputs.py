"""From the paths that a user names to the files to read."""

import csv
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from hashlib import file_digest, sha256
from pathlib import Path, PurePath, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import BinaryIO

from factloom.decoding import marked_encoding
from factloom.documents.document import Document
from factloom.documents.reading import SUFFIXES, read_document
from factloom.errors import Error, did_you_mean
from factloom.ontology.files.rdf import RDF_SUFFIXES
from factloom.pipeline.publisher import ONTOLOGY
from factloom.results import Failure
from factloom.tables.readers.reading import is_table_name
from factloom.tables.schema import parse_schema

_HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class Input:
    name: str
    read: Callable[[], bytes]
    verbatim: bool = False
    """It is text that was handed over as such, and is stored exactly."""
    claimed: str | None = None
    """The digest of a file whose sender believes it to be stored already, and so has not sent it."""

    @property
    def is_rdf(self) -> bool:
        return not self.verbatim and PurePath(self.name).suffix.lower() in RDF_SUFFIXES

    def digest(self) -> str:
        return self.claimed or digest(self.read())

    def document(self, data: bytes) -> Document:
        return Document(data.decode()) if self.verbatim else read_document(data, self.name)


@dataclass(frozen=True)
class TableInput:
    """A file that is never held in memory, and so has no limit of size."""

    name: str
    path: Path
    claimed: str | None = None

    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def digest(self) -> str:
        if self.claimed:
            return self.claimed
        try:
            with self.path.open("rb") as file:
                return file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise Error(f"It cannot be read: {error.strerror}.") from error


@dataclass
class Found:
    inputs: list[Input] = field(default_factory=list)
    tables: list[TableInput] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    """Sources whose files are no longer in the folders, by the word of the machine that has those."""

    def append(self, input: Input | TableInput) -> None:
        if isinstance(input, Input):
            self.inputs.append(input)
        else:
            self.tables.append(input)


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def text_input(text: str, name: str | None, megabytes: float) -> Input:
    if not isinstance(text, str):
        raise Error(f"The text must be a str, not {type(text).__name__}. Use `add` for a file.")
    data = text.encode(errors="replace")
    refuse_size(len(data), megabytes, "The text")
    return Input(allowed_name(name) or f"text-{digest(data)[:12]}", lambda: data, verbatim=True)


def stream_input(
    stream: BinaryIO, name: str | None, megabytes: float, as_table: bool, spool: Callable[[], Path]
) -> Input | TableInput:
    """Its name says what it is. Without one, its first lines do. A table is copied into the folder `spool()`."""
    head = stream.read(_HEAD_BYTES)
    if not isinstance(head, bytes):
        raise Error('A stream must give bytes. Open it with "rb", or use `add_text`.')
    if _is_table(allowed_name(name) or "", as_table, lambda: head):
        path = spool() / (PurePath(name or "").name or "input")
        try:
            with path.open("wb") as file:
                file.write(head)
                shutil.copyfileobj(stream, file)
        except OSError as error:
            raise Error(f"The input cannot be copied to {path}: {error.strerror}. Set TMPDIR.") from error
        return TableInput(name or f"stream-{TableInput('', path).digest()[:12]}", path)
    data = head + stream.read(int(megabytes * 1e6) + 1)
    refuse_size(len(data), megabytes, "The input")
    return Input(name or f"stream-{digest(data)[:12]}", lambda: data)


def gather(
    paths: Sequence[str | os.PathLike[str] | BinaryIO],
    name: str | None,
    home: Path | None,
    megabytes: float,
    as_tables: bool,
    stack: ExitStack,
) -> Found:
    """Files, folders and streams. Copies of streams last as long as `stack`."""
    files = [Path(path) for path in paths if isinstance(path, str | os.PathLike)]
    found = find_inputs(files, home, megabytes, as_tables) if files or not paths else Found()
    for stream in (path for path in paths if not isinstance(path, str | os.PathLike)):
        found.append(
            stream_input(stream, name, megabytes, as_tables, lambda: Path(stack.enter_context(TemporaryDirectory())))
        )
    return found


def received_input(
    name: str, path: Path, megabytes: float, as_table: bool, table: bool | None = None, claimed: str | None = None
) -> Input | TableInput:
    """A file that a server was sent. Unless `table` says what it is, its name and first lines do."""
    if not name.strip():
        raise Error("Each file needs a name.")
    allowed_name(name)
    if _is_table(name, as_table, partial(_head, path)) if table is None else table:
        return TableInput(name, path, claimed)
    return Input(name, partial(_read, path, megabytes), claimed=claimed)


def plain_name(name: str) -> str:
    """For the copy of a file that was sent. It cannot lead out of the copy's folder."""
    last = PureWindowsPath(name.replace("\0", "")).name.encode()[-250:].decode(errors="ignore")
    return last if last.strip(".") else "input"


def find_inputs(paths: Iterable[Path], home: Path | None, megabytes: float, as_tables: bool) -> Found:
    """With `as_tables`, a file that is named is a table unless its suffix rules that out."""
    found = Found()
    files: dict[Path, bool] = {}
    passed_over: Counter[str] = Counter()
    for path in (path.expanduser().resolve() for path in paths):
        if path.is_dir():
            found.folders.append(path)
            for file in _walk(path, home, found.failed):
                if _is_schema(file):
                    found.notes.append(f"Passed over {_name(file)}, which is a schema. `factloom schema add` takes it.")
                elif is_table_name(file.name) or file.suffix.lower() in SUFFIXES | RDF_SUFFIXES:
                    files[file.resolve()] = is_table_name(file.name)
                else:
                    passed_over[file.suffix.lower() or "no suffix"] += 1
        elif not path.exists():
            beside = os.listdir(path.parent) if path.parent.is_dir() else []  # noqa: PTH208
            found.failed.append(Failure(_name(path), f"There is no such file.{did_you_mean(path.name, beside)}"))
        else:
            files[path] = _is_table(path.name, as_tables, partial(_head, path))
    found.inputs = [Input(_name(file), partial(_read, file, megabytes)) for file, table in files.items() if not table]
    found.tables = [TableInput(_name(file), file) for file, table in files.items() if table]
    if passed_over:
        kinds = ", ".join(f"{count} {suffix}" for suffix, count in passed_over.most_common(8))
        found.notes.append(f"Passed over files of kinds that are not read: {kinds}.")
    if not files and not found.failed:
        found.notes.append("There is nothing here to read.")
    return found


def allowed_name(name: str | None) -> str | None:
    if name == ONTOLOGY:
        raise Error(f"The source name {ONTOLOGY!r} is reserved. Choose another.")
    if name and (name.encode(errors="replace").decode() != name or "\0" in name):
        raise Error(f"{name!r} cannot be a source's name. Use printable text.")
    return name


def _is_table(name: str, said_to_be: bool, head: Callable[[], bytes]) -> bool:
    suffix = PurePath(name).suffix.lower()
    if suffix in SUFFIXES | RDF_SUFFIXES:
        return said_to_be and suffix == ".txt"
    return said_to_be or is_table_name(name) or _looks_tabular(head())


def _head(path: Path) -> bytes:
    """A pipe is not looked at, as it can be read only once."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_HEAD_BYTES)
    return b""


def _is_schema(file: Path) -> bool:
    try:
        return file.suffix.lower() == ".json" and file.stat().st_size < _HEAD_BYTES and bool(parse_schema(file))
    except (Error, OSError):
        return False


def _looks_tabular(head: bytes) -> bool:
    """Parquet, gzip or JSON, or lines that mostly have as many cells as a header that is not a sentence."""
    text = head.decode(marked_encoding(head) or "utf-8", errors="replace").lstrip()
    if head.startswith((b"PAR1", b"\x1f\x8b")) or "".join(text[:200].split()).startswith(('{"', "[{", "[[")):
        return True
    lines = [line for line in text.splitlines()[:50] if line.strip()]
    if len(lines) < 2 or "\ufffd" in lines[0] or lines[0].rstrip().endswith((".", "!", "?")) or lines[0][0] in "<#%":
        return False
    for delimiter in ",\t;|":
        header, *rows = csv.reader(lines, delimiter=delimiter)
        named = len(header) > 1 and all(len(cell.split()) <= 4 for cell in header)
        if named and sum(len(row) == len(header) for row in rows) * 2 >= len(rows) > 0:
            return True
    return False


def _walk(folder: Path, home: Path | None, failed: list[Failure]) -> Iterator[Path]:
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
        refuse_size(path.stat().st_size, megabytes, "It")
        with path.open("rb") as file:  # A pipe or a device has no size, and may have no end.
            data = file.read() if path.is_file() else file.read(int(megabytes * 1e6) + 1)
        refuse_size(len(data), megabytes, "It")
        return data
    except OSError as error:
        raise Error(f"It cannot be read: {error.strerror}.") from error


def refuse_size(size: int, megabytes: float, what: str) -> None:
    if size > megabytes * 1e6:
        raise Error(f"{what} is over the limit of {megabytes:g} MB. Split it, or raise max_file_mb.")
