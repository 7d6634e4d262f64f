"""HTTP to one collection of a server, with its errors as ours."""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from inspect import getmembers, isclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

import httpx2

from factloom import errors
from factloom.errors import Denied, Error
from factloom.server.wire import TAGGED, read_result

_PATIENT_TRIES = 30


class Connection:
    def __init__(self, link: str, collection: str, token: str | None) -> None:
        try:
            parts = urlsplit(link)
            self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
            token = (token or parse_qs(parts.query).get("token", [""])[0] or os.getenv("FACTLOOM_TOKEN", "")).strip()
            if not (token.isascii() and token.isprintable() and token):
                raise Denied(f"{self.url} needs a token. Set FACTLOOM_TOKEN, or use the link that it printed.", 401)
            self._client = httpx2.Client(
                base_url=self.url,
                params={"collection": collection},
                headers={"Authorization": f"Bearer {token}", TAGGED: "1"},
                timeout=httpx2.Timeout(None, connect=10),
                # A proxy cannot reach this machine's loopback, and has no need to see its tokens.
                trust_env=parts.hostname not in ("127.0.0.1", "::1", "localhost"),
                # Loading the certificates takes longer than a request, and plain HTTP uses none.
                verify=parts.scheme != "http",
            )
        except (ValueError, httpx2.InvalidURL):
            raise Error("This is not a server's URL. Give one such as http://127.0.0.1:8750.") from None

    @contextmanager
    def request(
        self,
        method: str,
        path: str,
        content: Callable[[], bytes | Iterable[bytes]] = bytes,
        headers: Mapping[str, str] | None = None,
        **params: float | str,
    ) -> Iterator[httpx2.Response]:
        """Make a request, and give its reply as a stream. At the rate limit it waits, and calls `content` again."""
        if self._client.is_closed:
            raise Error("This knowledge base is closed. Open it again with factloom.open.")
        try:
            for tries_left in reversed(range(_PATIENT_TRIES)):
                with self._client.stream(method, path, content=content(), headers=headers, params=params) as response:
                    if response.is_success:
                        yield response
                        return
                    body = response.read()
                if not (response.status_code == 429 and tries_left):
                    raise self._refusal(body, response.status_code)
                time.sleep(1)
        except httpx2.HTTPError as error:
            raise Error(f"The server at {self.url} did not answer ({error}). Check that it is running.") from None

    def result(
        self,
        method: str,
        path: str,
        content: Callable[[], bytes | Iterable[bytes]] = bytes,
        headers: Mapping[str, str] | None = None,
        **params: float | str,
    ) -> Any:
        """Make a request, and read the value in its reply."""
        with self.request(method, path, content, headers, **params) as response:
            return self.read(response.read())

    def read(self, data: bytes | str) -> Any:
        try:
            return json.loads(data, object_hook=read_result)
        except (ValueError, LookupError, TypeError, AttributeError, ImportError):
            raise Error(
                f"The reply of {self.url} cannot be read. Check that it runs this factloom's version."
            ) from None

    def close(self) -> None:
        self._client.close()

    def _refusal(self, body: bytes, status: int) -> Error:
        try:
            return raised(**json.loads(body)["error"], status=status)
        except (ValueError, LookupError, TypeError):
            return Error(f"{self.url} answered with status {status}. Check that it is a factloom server.")


def raised(type: str, message: str, status: int = 400) -> Error:
    """The error that a server reports, in its own class if users can know that."""
    kinds = {name: kind for name, kind in getmembers(errors, isclass) if issubclass(kind, Error)}
    return Denied(message, status) if type == "Denied" else kinds.get(type, Error)(message)
