"""A method's arguments as the body of a request, with the content of each file that they name."""

import os
from base64 import b64encode
from collections.abc import Iterator, Mapping
from inspect import Parameter
from math import inf
from pathlib import Path
from typing import Any

from factloom.errors import Error
from factloom.facts.candidates import Candidate
from factloom.ontology.files.reading import FileContent, OntologyFile, imported_files
from factloom.pipeline.inputs import find_inputs
from factloom.server.operations import Operation
from factloom.tables.schema import Schema, schema_json


def request_body(operation: Operation, given: Mapping[str, Any]) -> dict[str, Any]:
    body: dict[str, Any] = {}
    for name, value in given.items():
        passing = operation.passing[name]
        if operation.signature.parameters[name].kind is Parameter.VAR_KEYWORD:
            body |= value
        elif passing == "value":
            body[name] = _plain(value)
        elif passing == "file":
            body[name] = _with_files(value, operation.imports, name in operation.names)
        elif passing == "output":
            body[name] = Path(value).name if isinstance(value, str | os.PathLike) else ""
    return body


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
    """The value with each path replaced by its file. If it takes `names`, text is a stored thing's name."""
    if isinstance(value, list | tuple):
        items = value if names else [file for item in value for file in _inside(item)]
        return [_with_files(item, imports, names) for item in items]
    if not isinstance(value, str | os.PathLike) or (names and isinstance(value, str)):
        return _plain(value)
    path = Path(value).expanduser().resolve()
    return _file(path) | {"beside": list(map(_file, imported_files(path))) if imports else []}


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
