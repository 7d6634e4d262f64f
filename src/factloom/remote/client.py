"""The facade's methods, called on a server."""

import os
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, wraps
from inspect import Parameter
from math import inf
from pathlib import Path
from typing import Any, BinaryIO, Self

from factloom.errors import Error, NotFound
from factloom.facts.candidates import Candidate
from factloom.files import output_file
from factloom.knowledge_base import KnowledgeBase
from factloom.knowledge_base.core import PathLike
from factloom.ontology.files.reading import FileContent, OntologyFile, imported_files
from factloom.pipeline.inputs import find_inputs
from factloom.progress import Progress
from factloom.remote.adding import Adding
from factloom.remote.connection import Connection, raised
from factloom.remote.restoring import send_backup
from factloom.results import Report
from factloom.server.operations import OPERATIONS, UNLISTED, Operation
from factloom.server.wire import EVENTS, RESULT, dump_tagged
from factloom.settings import Settings
from factloom.status import Backup
from factloom.tables.schema import Schema, schema_json

_JSON = {"Content-Type": "application/json", "Accept": EVENTS}
_EVENTS = ("started", "advanced", "estimated", "note")


class Remote:
    """With `local`, the server is on this machine, and what gains nothing from it is done here."""

    def __init__(
        self,
        link: str,
        collection: str,
        token: str | None,
        progress: Progress | None = None,
        local: Callable[[], KnowledgeBase] | None = None,
        home: Path | None = None,
    ) -> None:
        self.collection = collection
        self._connection = Connection(link, collection, token)
        self._progress = progress or Progress()
        self._local, self._home = local, home

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getattr__(self, name: str) -> Any:
        operation = OPERATIONS.get(name)
        if name.startswith("_"):
            raise AttributeError(name)
        if self._local and (operation is None or {"file", "output"} & {*operation.passing.values()}):
            return getattr(self._local(), name)
        if operation is None:
            if name in UNLISTED:
                raise Error(f"{name} cannot be done through a server. {UNLISTED[name]}")
            raise AttributeError(f"A knowledge base on a server has no attribute {name!r}")

        @wraps(getattr(KnowledgeBase, name))
        def method(*arguments: Any, **keywords: Any) -> Any:
            return self._call(operation, operation.signature.bind(*arguments, **keywords).arguments)

        return method

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *OPERATIONS]

    @cached_property
    def settings(self) -> Settings:
        """Those that a workspace can choose. The others have their defaults here, whatever the server's are."""
        values = self.configuration().values
        return Settings(
            **{name: values[name] for name in Settings.model_fields.keys() & values.keys() - {"llm_prompt"}}
        )

    def add(self, *paths: PathLike | BinaryIO, **options: Any) -> Report:
        return Adding(self._connection, self._progress, self.source_digests, self._home).add(*paths, **options)

    def restore(self, file: PathLike | BinaryIO, *, replace: bool = False, source: str | None = None) -> Backup:
        if self._local:
            return self._local().restore(file, replace=replace, source=source)
        return send_backup(self._connection, file, replace, source)

    def close(self) -> None:
        self._connection.close()

    def _call(self, operation: Operation, given: dict[str, Any]) -> Any:
        body: dict[str, Any] = {}
        for name, value in given.items():
            if operation.signature.parameters[name].kind is Parameter.VAR_KEYWORD:
                body |= value
            elif (passing := operation.passing[name]) == "file":
                body[name] = _with_files(value, operation.imports, name in operation.names)
            elif passing == "output":
                body[name] = Path(value).name if isinstance(value, str | os.PathLike) else ""
            elif passing != "text":
                body[name] = _plain(value)
        if "output" in operation.passing.values():
            return self._download(operation, body, given["to"])
        try:
            return self._send(operation, body, given.get("on_text"))
        except NotFound:
            # A source is named as it is stored, or else by a path on this machine.
            if body.get("source"):
                with suppress(NotFound):
                    return self._send(operation, body | {"source": str(Path(body["source"]).expanduser().resolve())})
            raise

    def _send(self, operation: Operation, body: object, on_text: Callable[[str], object] | None = None) -> Any:
        with self._connection.request("POST", f"/v1/{operation.name}", lambda: dump_tagged(body), _JSON) as response:
            last: dict[str, Any] = {}
            for line in _lines(response.iter_bytes()):
                last = self._connection.read(line)
                if on_text and "text" in last:
                    on_text(*last["text"])
                for event in last.keys() & _EVENTS:
                    getattr(self._progress, event)(*last[event])
        if "result" in last:
            return last["result"]
        raise raised(**last.get("error", {"type": "Error", "message": "The server's reply was cut short. Try again."}))

    def _download(self, operation: Operation, body: object, to: PathLike | BinaryIO) -> Any:
        with (
            self._connection.request("POST", f"/v1/{operation.name}", lambda: dump_tagged(body), _JSON) as response,
            output_file(to) as file,
        ):
            file.writelines(response.iter_bytes())
        return self._connection.read(bytes.fromhex(response.headers.get(RESULT, "")) or "null")


def _lines(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The client's own splitting also breaks at characters that JSON leaves as they are, such as U+2028."""
    start: list[bytes] = []
    for piece in pieces:
        *ends, rest = piece.split(b"\n")
        for end in ends:
            yield b"".join([*start, end])
            start = []
        start.append(rest)


def _plain(value: Any) -> Any:
    """Our own classes travel as the JSON that users write for them."""
    if isinstance(value, list | tuple | Iterator):
        return [_plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Candidate | FileContent | OntologyFile):
        return vars(value)
    return schema_json(value) if isinstance(value, Schema) else value


def _with_files(value: Any, imports: bool, names: bool) -> Any:
    if isinstance(value, list | tuple):
        return [_with_files(file, imports, names) for item in value for file in ([item] if names else _inside(item))]
    if not isinstance(value, str | os.PathLike) or (names and isinstance(value, str)):
        return _plain(value)
    path = Path(value).expanduser().resolve()
    return _file(path) | {"beside": [_file(other) for other in (imported_files(path) if imports else ())]}


def _inside(item: Any) -> list[Any]:
    """A folder stands for the files that `add` would find in it."""
    if not (isinstance(item, str | os.PathLike) and Path(item).expanduser().is_dir()):
        return [item]
    found = find_inputs([Path(item)], None, inf, False)
    return [*(input.name for input in found.inputs), *(table.path for table in found.tables)]


def _file(path: Path) -> dict[str, object]:
    try:
        return {"name": str(path), "base64": b64encode(path.read_bytes()).decode()}
    except OSError as error:
        raise Error(f"{path} cannot be read: {error.strerror}.") from error
