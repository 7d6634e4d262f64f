"""What a chat endpoint is sent, and what is read of its reply."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt

_REFUSED_FORMAT = re.compile(r"response.?format|json.?(schema|object|mode)|structured.?output|grammar", re.I)

JsonObject = Mapping[str, Any]


@dataclass(frozen=True)
class Dialect:
    """The optional parts of a request that the endpoint is believed to take."""

    limit: Literal["max_tokens", "max_completion_tokens"] | None
    format: Literal["json_schema", "json_object"] | None = "json_schema"
    temperature: bool = True

    def without_refused(self, complaint: str) -> "Dialect | None":
        if self.temperature and "temperature" in complaint.lower():
            return replace(self, temperature=False)
        if self.limit and self.limit in complaint:
            renamed = self.limit == "max_tokens" and "max_completion_tokens" in complaint
            return replace(self, limit="max_completion_tokens" if renamed else None)
        if self.format and _REFUSED_FORMAT.search(complaint):
            return replace(self, format="json_object" if self.format == "json_schema" else None)
        return None

    def request(self, prompt: str, schema: JsonObject, reply_tokens: int) -> dict[str, Any]:
        request: dict[str, Any] = {self.limit: reply_tokens} if self.limit else {}
        if self.temperature:
            request["temperature"] = 0
        if self.format:
            request["response_format"] = {"type": self.format}
        if self.format == "json_schema":
            request["response_format"]["json_schema"] = {"name": "reply", "strict": True, "schema": schema}
        else:
            prompt += f"\n\nThe reply must fit this JSON schema:\n{json.dumps(schema, ensure_ascii=False)}"
        return request | as_messages(prompt)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    total_tokens: NonNegativeInt | None = None


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class _StreamedChoice(BaseModel):
    delta: _Message = _Message()


class StreamedPiece(BaseModel):
    choices: list[_StreamedChoice] | None


class _Complaint(BaseModel):
    message: str


class ErrorReply(BaseModel):
    error: _Complaint


def as_messages(prompt: str) -> dict[str, Any]:
    return {"messages": [{"role": "user", "content": prompt}]}


def json_object(reply: str) -> JsonObject:
    """The object in a reply, which may come after the model's thoughts or inside a Markdown fence."""
    if not reply.lstrip().startswith(("{", "```")):
        thoughts, end, rest = reply.partition("</think>")
        reply = rest if end or "<think>" in thoughts else reply
    start = reply.find("{", max(reply.find("```"), 0) if not reply.lstrip().startswith("{") else 0)
    try:
        found: JsonObject = json.JSONDecoder(parse_float=Decimal, strict=False).raw_decode(reply, max(start, 0))[0]
    except (ValueError, ArithmeticError, RecursionError):
        raise ValueError("is not a JSON object") from None
    if not isinstance(found, dict) or not found:
        raise ValueError("is an empty object" if found == {} else "is not a JSON object")
    return found
