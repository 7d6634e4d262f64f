"""The facade's methods, called on a server."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial, wraps
from pathlib import Path
from typing import Any, BinaryIO, Self

from factloom.errors import Error, NotFound
from factloom.files import output_file
from factloom.knowledge_base import KnowledgeBase
from factloom.knowledge_base.backups import opened_backup
from factloom.knowledge_base.core import PathLike
from factloom.progress import Progress
from factloom.remote.adding import Adding
from factloom.remote.arguments import request_body
from factloom.remote.connection import Connection, raised
from factloom.results import Report
from factloom.server.operations import OPERATIONS, UNLISTED, Operation
from factloom.server.wire import EVENTS, RESULT, dump_tagged
from factloom.settings import Settings
from factloom.status import Backup

_JSON = {"Content-Type": "application/json", "Accept": EVENTS}
_ZIP = {"Content-Type": "application/zip"}
_EVENTS = ("started", "advanced", "estimated", "note")


class Remote:
    """Has the methods of `KnowledgeBase`, each made from its entry in the server's list of operations.

    If the server is on this machine, `local` opens its home. But for `add`, methods that read or write files then run
    on that, since sending the files would gain nothing.
    """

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
        if name.startswith("_"):
            raise AttributeError(name)
        operation = OPERATIONS.get(name)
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
        names = (Settings.model_fields.keys() & values.keys()) - {"llm_prompt"}
        return Settings(**{name: values[name] for name in names})

    def add(self, *paths: PathLike | BinaryIO, **options: Any) -> Report:
        return Adding(self._connection, self._progress, self.source_digests, self._home).add(*paths, **options)

    def restore(self, file: PathLike | BinaryIO, *, replace: bool = False, source: str | None = None) -> Backup:
        if self._local:
            return self._local().restore(file, replace=replace, source=source)
        with opened_backup(file) as archive:

            def pieces() -> Iterator[bytes]:
                archive.seek(0)
                return iter(partial(archive.read, 1 << 20), b"")

            options = {"replace": str(replace).lower(), "source": source or ""}
            restored: Backup = self._connection.result("PUT", "/v1/restore", pieces, _ZIP, **options)
        return restored

    def close(self) -> None:
        self._connection.close()

    def _call(self, operation: Operation, given: dict[str, Any]) -> Any:
        body = request_body(operation, given)
        if operation.gives_file:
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
    """Split a reply at line feeds only. The HTTP library also splits at characters such as U+2028, which JSON keeps."""
    start: list[bytes] = []
    for piece in pieces:
        *ends, rest = piece.split(b"\n")
        for end in ends:
            yield b"".join([*start, end])
            start = []
        start.append(rest)
