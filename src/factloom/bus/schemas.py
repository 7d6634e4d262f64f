"""The schema that is registered for a message: JSON, described in Avro's terms, as Pulsar wants it."""

from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, PlainSerializer
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

_PLAIN = {str: "string", int: "long", float: "double", bool: "boolean", NoneType: "null"}


def avro_record(model: type[BaseModel], defined: set[type]) -> Any:
    """A model as an Avro record. One that has been `defined` already is only named."""
    if model in defined:
        return model.__name__
    defined.add(model)
    fields = [_field(name, info, defined) for name, info in model.model_fields.items()]
    return {"type": "record", "namespace": "factloom", "name": model.__name__, "fields": fields}


def _field(name: str, info: FieldInfo, defined: set[type]) -> dict[str, Any]:
    """The broker takes a later version of a schema only if its new fields have defaults."""
    is_json = any(isinstance(note, PlainSerializer) for note in info.metadata)
    field = {"name": name, "type": ["null", "string"] if is_json else _type(info.annotation, defined)}
    if not info.is_required():
        field["default"] = to_jsonable_python(info.get_default(call_default_factory=True))
    return field


def _type(annotation: Any, defined: set[type]) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        # A default must be of the first type.
        return sorted((_type(member, defined) for member in arguments), key=lambda member: member != "null")
    if origin is Annotated:
        return _type(arguments[0], defined)
    if origin is Literal:
        return _PLAIN[type(arguments[0])]
    if origin is list:
        return {"type": "array", "items": _type(arguments[0], defined)}
    if origin is dict:
        return {"type": "map", "values": _type(arguments[1], defined)}
    return _PLAIN.get(annotation) or avro_record(annotation, defined)
