"""The parts of a reply's JSON schema, and the lenient reading of a reply that strays from it."""

from collections.abc import Collection
from decimal import Decimal

from factloom.models.language_model import JsonObject

# OpenAI's strict mode takes 1,000 enumerated values in a schema, and 15,000 characters in a long enumeration.
_ENUM_VALUES = 490
_ENUM_CHARACTERS = 15_000


def object_schema(**members: JsonObject) -> JsonObject:
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}


def array_schema(items: JsonObject) -> JsonObject:
    return {"type": "array", "items": items}


def choice_schema(ids: Collection[str]) -> JsonObject:
    if 0 < len(ids) <= _ENUM_VALUES and sum(map(len, ids)) <= _ENUM_CHARACTERS:
        return {"type": "string", "enum": list(ids)}
    return {"type": "string"}


def items_of(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def objects_of(value: object) -> list[JsonObject]:
    return [item if isinstance(item, dict) else {} for item in items_of(value)]


def text_of(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    # JSON can spell half of a surrogate pair, which no store can hold.
    return str(value).encode(errors="replace").decode().strip() if isinstance(value, str | int | Decimal) else ""
