"""JSON that keeps Python's types, for our own client. A value that JSON lacks is {"$": tag, "is": plain}."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from importlib import import_module
from ipaddress import IPv4Address, IPv6Address
from typing import Any
from uuid import UUID

from factloom.errors import Error

EVENTS = "application/x-ndjson"
"""A reply as lines of JSON: events, such as notes and pieces of an answer, and then the result or the error."""
TAGGED = "Factloom-Tagged"
"""The header by which a client says that its values are tagged, and asks for the same."""
RESULT = "Factloom-Result"
"""The header that holds, as hexadecimal JSON, the result of a method whose reply is a file."""

_PLAIN = frozenset((str, int, float, bool, type(None)))
_TEXT = frozenset((str,))
# How each type is written as plain JSON, and read back.
_FORMS: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    **{kind: (str, kind) for kind in (Decimal, float, UUID, IPv4Address, IPv6Address)},
    **{kind: (kind.isoformat, kind.fromisoformat) for kind in (datetime, date, time)},
    **{kind: (lambda items: _items(list(items)), kind) for kind in (tuple, set, frozenset)},
    timedelta: (lambda span: [span.days, span.seconds, span.microseconds], lambda parts: timedelta(*parts)),
    bytes: (lambda data: b64encode(data).decode(), b64decode),
    dict: (lambda entries: [[_tagged(key), _tagged(item)] for key, item in entries.items()], dict),
}
_READERS = {kind.__name__: read for kind, (_, read) in _FORMS.items()} | {"rows": lambda rows: list(map(tuple, rows))}


def _tagged(value: Any) -> Any:
    return _writer(type(value))(value)  # type: ignore[arg-type]  # A class can be hashed.


@cache
def _writer(kind: type) -> Callable[[Any], Any]:
    if kind in _PLAIN or issubclass(kind, str | int):
        return lambda value: value
    if kind is list:
        return _list
    if is_dataclass(kind):
        tag, names = f"{kind.__module__}:{kind.__name__}", [field.name for field in fields(kind) if field.init]
        return lambda value: {"$": tag, "is": {name: _tagged(getattr(value, name)) for name in names}}
    if issubclass(kind, Mapping):
        return _mapping
    if known := next((base for base in kind.__mro__ if base in _FORMS), None):
        return lambda value: {"$": known.__name__, "is": _FORMS[known][0](value)}
    if hasattr(kind, "tolist"):  # NumPy's arrays and numbers
        return lambda value: _tagged(value.tolist())
    if issubclass(kind, Iterable):
        return lambda value: _list(list(value))
    raise Error(f"A {kind.__name__} cannot be sent to or from a server. Give text, numbers, dates, lists or dicts.")


def _list(items: list[Any]) -> Any:
    """A list of tuples, such as a query's rows, gets one tag in all."""
    if items and all(type(item) is tuple for item in items):
        return {"$": "rows", "is": list(map(_items, items))}
    return _items(items)


def _items(items: Sequence[Any]) -> Sequence[Any]:
    return items if _PLAIN.issuperset(map(type, items)) else list(map(_tagged, items))


def _mapping(entries: Mapping[Any, Any]) -> Any:
    if "$" in entries or not _TEXT.issuperset(map(type, entries)):
        return {"$": "dict", "is": _FORMS[dict][0](entries)}
    return dict(zip(entries, _items(list(entries.values())), strict=True))


def dump_tagged(value: object) -> bytes:
    return json.dumps(_tagged(value), ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def read_value(entries: dict[str, Any]) -> Any:
    """An `object_hook` that makes no class of ours, so it is safe on what strangers send."""
    return _READERS[entries["$"]](entries["is"]) if "$" in entries else entries


def read_result(entries: dict[str, Any]) -> Any:
    """An `object_hook` that also makes our data classes."""
    if (tag := entries.get("$")) is None:
        return entries
    return _READERS[tag](entries["is"]) if tag in _READERS else _data_class(tag)(**entries["is"])


@cache
def _data_class(tag: str) -> Any:
    module, _, name = tag.partition(":")
    kind = getattr(import_module(module), name, None) if module.startswith("factloom.") else None
    if not (isinstance(kind, type) and is_dataclass(kind)):
        raise ValueError(f"{name} is unknown")
    return kind
