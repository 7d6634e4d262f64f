"""From a request's JSON to a call of the facade, by the method's own annotations."""

import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, reduce
from inspect import BoundArguments, Parameter
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from types import UnionType
from typing import Annotated, Any, BinaryIO, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model

from factloom.errors import Denied, Error
from factloom.files import receiving
from factloom.knowledge_base import KnowledgeBase
from factloom.server.operations import Operation
from factloom.tables.schema import Schema

T = TypeVar("T")

# Python's are unbounded, and those of the stores are not.
_Whole = Annotated[int, Field(ge=-(2**53), le=2**53)]


class File(BaseModel):
    """A file's content, as `text` or as `base64`. The suffix of its name tells its format."""

    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(min_length=1, max_length=2000)]
    text: str = ""
    base64: Base64Bytes = b""


class MainFile(File):
    beside: list[File] = []
    """The files that it needs, such as an ontology's imports."""


@dataclass(frozen=True)
class Download:
    """A file that a method wrote, and what the method returned. The file is open, and already deleted."""

    file: BinaryIO
    result: object


@cache
def hints(method: str) -> dict[str, Any]:
    # The facade does not import Sought, which needs NumPy.
    return get_type_hints(getattr(KnowledgeBase, method), localns={"Sought": str | list[float]})


@cache
def request_model(operation: Operation) -> TypeAdapter[BaseModel]:
    """The model of a method's request, with a field for each parameter."""
    fields: dict[str, Any] = {}
    parameters = operation.signature.parameters
    for name, parameter in parameters.items():
        passing = operation.passing[name]
        if passing == "text" or parameter.kind is Parameter.VAR_KEYWORD:
            continue
        kind = _in_json(hints(operation.name)[name], passing == "file", name in operation.names)
        default = ... if parameter.default is Parameter.empty else parameter.default
        if passing == "output":
            kind, default = Annotated[str, Field(description="A file's name, whose suffix tells the format.")], ""
        elif parameter.kind is Parameter.VAR_POSITIONAL:
            kind, default = _list_of(kind), []
        # Under its own name, a field could shadow one of pydantic's, as `schema` would.
        fields[f"{name}_"] = kind, Field(default, alias=name, title=name)
    open_ended = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters.values())
    config = ConfigDict(extra="allow" if open_ended else "forbid")
    return TypeAdapter(create_model(f"{operation.name}_request", __config__=config, **fields))


def validated(model: TypeAdapter[T], body: object) -> T:
    try:
        return model.validate_python(body)
    except ValidationError as error:
        # Of the ways to read a value, the one that got furthest is the one that was meant.
        problem = max(error.errors(), key=lambda problem: len(problem["loc"]))
        place = ".".join(map(str, problem["loc"]))[:200] or "The body"
        raise Denied(f"{place}: {problem['msg']}. /openapi.json describes each request.", 422) from None


def call(operation: Operation, kb: KnowledgeBase, body: object, on_text: Callable[[str], object]) -> object:
    """Check a request's body, and call the method with it. A method that writes a file gives a `Download`."""
    request = validated(request_model(operation), body)
    with ExitStack() as stack:
        folder = _Folder(stack)
        given = {name: _argument(operation, name, request, folder, on_text) for name in operation.passing}
        bound = BoundArguments(operation.signature, given)
        try:
            result = getattr(kb, operation.name)(*bound.args, **bound.kwargs)
        except Error as error:
            error.args = (folder.hidden_in(str(error)),)
            raise
        return Download(given["to"].open("rb"), result) if operation.gives_file else result


def _argument(
    operation: Operation, name: str, request: BaseModel, folder: "_Folder", on_text: Callable[[str], object]
) -> Any:
    if operation.signature.parameters[name].kind is Parameter.VAR_KEYWORD:
        return {key: value for key, value in (request.model_extra or {}).items() if key != "self"}
    passing = operation.passing[name]
    if passing == "text":
        return on_text
    value = getattr(request, f"{name}_")
    if passing == "output":
        return folder.path_for(name + PurePosixPath(value).suffix[:20])
    return folder.unpack(value) if passing == "file" else value


class _Folder:
    """A temporary folder for a request's files. It is made when the first one is."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._root: Path | None = None
        self._names: dict[str, str] = {}

    def unpack(self, value: object) -> object:
        """Write any files in a value to the folder, and put their paths in their place."""
        if isinstance(value, list):
            return [self.unpack(item) for item in value]
        if not isinstance(value, File):
            return value
        if isinstance(value, MainFile):
            self.unpack(value.beside)
        return self.path_for(value.name, value.base64 or value.text.encode(errors="replace"))

    def path_for(self, name: str, content: bytes | None = None) -> Path:
        if self._root is None:
            self._root = Path(self._stack.enter_context(TemporaryDirectory(prefix="factloom-"))).resolve()
            self._stack.enter_context(receiving(self._root))
        steps = [step for step in name.replace("\\", "/").split("/") if step.strip(".")]
        path = self._root.joinpath(*(step.replace(":", "") if os.name == "nt" else step for step in steps))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content or b"")
        except (OSError, ValueError, RecursionError):
            raise Error(f"A file named {name[:200]!r} cannot be taken. Give it a plain name.") from None
        self._names[str(path)] = name
        return path

    def hidden_in(self, message: str) -> str:
        """The message with each file under the name that its sender gave it."""
        for path, name in self._names.items():
            message = message.replace(path, name)
        return message


def _in_json(kind: Any, files: bool, names: bool) -> Any:
    """A parameter's type without what JSON cannot say.

    If it takes `files`, a path becomes a `MainFile`, and text is then allowed only if it also takes `names`.
    """
    origin = get_origin(kind)
    if origin in (Union, UnionType):
        members = [member for member in get_args(kind) if member not in (BinaryIO, Schema)]
        if any(get_origin(member) is os.PathLike for member in members):
            dropped = (os.PathLike, str) if files and not names else (os.PathLike,)
            members = [member for member in members if (get_origin(member) or member) not in dropped]
            if files:
                members.insert(0, MainFile)
        union = reduce(operator.or_, [_in_json(member, files, names) for member in members])
        # A file would otherwise pass for the JSON that it holds.
        rivals = MainFile in members and any(get_origin(member) is Mapping for member in members)
        return Annotated[union, Field(union_mode="left_to_right")] if rivals else union
    if origin in (Iterable, Sequence, list):
        return _list_of(_in_json(get_args(kind)[0], files, names))
    return _Whole if kind is int else kind


def _list_of(kind: Any) -> Any:
    return list[kind]
