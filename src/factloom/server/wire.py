"""JSON that keeps Python's types, for our own client. A value that JSON lacks is {"$": tag, "is": plain}."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from importlib import import_module
from ipaddress import IPv4Address, IPv6Address
from math import isfinite
from typing import Any
from uuid import UUID

from factloom.errors import Error

EVENTS = "application/x-ndjson"
"""A reply as lines of JSON: events, such as notes and pieces of an answer, and then the result or the error."""
TAGGED = "Factloom-Tagged"
"""The header by which a client says that its values are tagged, and asks for the same."""
RESULT = "Factloom-Result"
"""The header that holds, as hexadecimal JSON, the result of a method whose reply is a file."""

_FORMS: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    **{kind: (str, kind) for kind in (Decimal, float, UUID, IPv4Address, IPv6Address)},
    **{kind: (kind.isoformat, kind.fromisoformat) for kind in (datetime, date, time)},
    **{kind: (lambda items: [tagged(item) for item in items], kind) for kind in (tuple, set, frozenset)},
    timedelta: (lambda span: [span.days, span.seconds, span.microseconds], lambda parts: timedelta(*parts)),
    bytes: (lambda data: b64encode(data).decode(), b64decode),
    dict: (lambda entries: [[tagged(key), tagged(item)] for key, item in entries.items()], dict),
}
_READERS = {kind.__name__: read for kind, (_, read) in _FORMS.items()}


def tagged(value: Any) -> Any:
    kind = type(value)
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and isfinite(value)):
        return value
    if kind is list:
        return [tagged(item) for item in value]
    if is_dataclass(value):
        given = {field.name: tagged(getattr(value, field.name)) for field in fields(value) if field.init}
        return {"$": f"{kind.__module__}:{kind.__name__}", "is": given}
    if isinstance(value, Mapping):
        if "$" not in value and all(isinstance(key, str) for key in value):
            return {key: tagged(item) for key, item in value.items()}
        kind = dict
    if known := next((base for base in kind.__mro__ if base in _FORMS), None):
        return {"$": known.__name__, "is": _FORMS[known][0](value)}
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return tagged(value.tolist())
    if isinstance(value, Iterable):
        return [tagged(item) for item in value]
    raise Error(f"A {kind.__name__} cannot be sent to or from a server. Give text, numbers, dates, lists or dicts.")


def dump_tagged(value: object) -> bytes:
    return json.dumps(tagged(value), ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def read_value(entries: dict[str, Any]) -> Any:
    """An `object_hook` that makes no class of ours, so it is safe on what strangers send."""
    return _READERS[entries["$"]](entries["is"]) if "$" in entries else entries


def read_result(entries: dict[str, Any]) -> Any:
    """An `object_hook` that also makes our data classes."""
    module, _, name = entries.get("$", "").partition(":")
    if not module.startswith("factloom."):
        return read_value(entries)
    kind: Any = getattr(import_module(module), name, None)
    if not (isinstance(kind, type) and is_dataclass(kind)):
        raise ValueError(f"{name} is unknown")
    return kind(**entries["is"])
