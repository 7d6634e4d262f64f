"""The file: a ZIP whose manifest stamps the format and gives each member's SHA-256."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import file_digest, sha256
from typing import IO, Annotated, Any, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import AfterValidator, BaseModel, ValidationError

from factloom.errors import Error
from factloom.stores.record.database import FORMAT, check_format

_MANIFEST = "factloom-backup.json"
_LARGEST_MANIFEST = 64 << 20


def _printable(name: str) -> str:
    if not (name.strip() and name.isprintable()):
        raise ValueError("a name must be printable text")
    return name


Name = Annotated[str, AfterValidator(_printable)]


class RecordTable(BaseModel):
    """JSON Lines: an array for each row."""

    member: str
    columns: list[str]


class RowFile(BaseModel):
    """Parquet: the columns that every table has, then f0, f1, ... for the schema's fields."""

    member: str
    hidden: bool
    """Its rows have given way to others with the same keys, and come back if those are removed."""


class RowTable(BaseModel):
    definition: dict[str, Any]
    files: list[RowFile]


class Collection(BaseModel):
    record: dict[str, RecordTable]
    tables: list[RowTable]


class Workspace(BaseModel):
    collections: dict[Name, Collection] = {}
    settings: dict[str, Any] = {}
    record: dict[str, RecordTable] = {}
    """The tables that belong to no one collection."""


class Manifest(BaseModel):
    kind: Literal["factloom backup"] = "factloom backup"
    format: int = FORMAT
    made: str
    workspaces: dict[Name, Workspace]
    sha256: dict[str, str]


class Damaged(Error):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The backup is damaged: {cause}. Nothing was restored. Use another copy of it.")


class Writer:
    """Writes an archive, which is refused until `finish`. It never seeks, so the output can be a pipe."""

    def __init__(self, zip: ZipFile) -> None:
        self._zip = zip
        self._digests: dict[str, str] = {}

    def add(self, name: str, pieces: Iterable[bytes]) -> str:
        """Write a member. Returns its name, which starts with a number of its own."""
        name, digest = f"{len(self._digests):04}-{name}", sha256()
        self._zip.compression = ZIP_STORED if name.endswith(".parquet") else ZIP_DEFLATED
        with self._zip.open(name, "w", force_zip64=True) as member:
            for piece in pieces:
                member.write(piece)
                digest.update(piece)
        self._digests[name] = digest.hexdigest()
        return name

    def finish(self, made: str, workspaces: dict[str, Workspace]) -> Manifest:
        manifest = Manifest(made=made, workspaces=workspaces, sha256=self._digests)
        self._zip.writestr(_MANIFEST, manifest.model_dump_json(indent=1), ZIP_DEFLATED)
        return manifest


class Archive:
    """An archive that is being read. A member's name is only ever a key into the ZIP, never a path."""

    def __init__(self, file: IO[bytes]) -> None:
        with _reading():
            zip = ZipFile(file) if file.read(2) == b"PK" else None
        if not zip or _MANIFEST not in zip.namelist():
            raise Error("This is not a factloom backup. Give a file that `factloom backup` wrote to its end.")
        self._zip = zip
        self.size = sum(info.file_size for info in self._zip.infolist())
        with _reading(), self._zip.open(_MANIFEST) as member:
            self.manifest = _manifest(member.read(_LARGEST_MANIFEST))

    def verify(self) -> None:
        for name, expected in self.manifest.sha256.items():
            with self.open(name) as member:
                digest = file_digest(member, "sha256")  # type: ignore[call-overload]
            if digest.hexdigest() != expected:
                raise Damaged(f"{name!r} does not match its checksum")

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        if name not in self.manifest.sha256 or name not in self._zip.NameToInfo:
            raise Damaged(f"{name!r} is missing")
        with _reading(), self._zip.open(name) as member:
            yield member


def _manifest(text: bytes) -> Manifest:
    stamp = json.loads(text)
    if isinstance(stamp, dict) and isinstance(stamp.get("format"), int):
        check_format(stamp["format"], "The backup")
    try:
        return Manifest.model_validate(stamp)
    except ValidationError as error:
        problem = error.errors()[0]
        raise Damaged(f"its manifest is wrong at {problem['loc']!r:.200} ({problem['msg']})") from None


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    # The last is how zipfile refuses a password or an unknown method, and JSON too deep a nesting.
    except (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise Damaged(f"it is cut short or garbled ({error})") from None
