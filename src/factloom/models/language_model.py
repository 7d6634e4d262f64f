"""The client of any OpenAI-compatible chat endpoint. It asks for JSON and counts the tokens."""

import json
import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from factloom.errors import ChunkFailed, Error
from factloom.settings import Settings
from factloom.telemetry import measured, tally

if TYPE_CHECKING:
    import openai

OPENAI_URL = "https://api.openai.com/v1"
ATTEMPTS = 2
_SHOWN_CHARACTERS = 300
_REFUSED_FORMAT = re.compile(r"response.?format|json.?(schema|object|mode)|structured.?output|grammar", re.I)
# Some providers report these two with status 400, like a fault of one request.
_BAD_KEY = re.compile(r"api.?key", re.I)
_UNKNOWN_MODEL = re.compile(r"(invalid|unknown|valid) model|model.{0,100}(not.found|not exist)", re.I)

Value = TypeVar("Value")
JsonObject = Mapping[str, Any]


@dataclass(frozen=True)
class Answer(Generic[Value]):
    value: Value
    tokens: int


def estimate_tokens(text: str) -> int:
    """About four bytes make a token, in most scripts."""
    return len(text.encode(errors="replace")) // 4 + 1


@dataclass(frozen=True)
class _Dialect:
    """The optional parts of a request that the endpoint is believed to take."""

    limit: Literal["max_tokens", "max_completion_tokens"] | None
    format: Literal["json_schema", "json_object"] | None = "json_schema"
    temperature: bool = True

    def without_refused(self, complaint: str) -> "_Dialect | None":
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
        return request | {"messages": [{"role": "user", "content": prompt}]}


# The library does not check what it receives, and a wrong URL can answer with anything.
class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    total_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class LanguageModel:
    """Safe to share between threads. Nothing is imported or contacted until the first question."""

    def __init__(self, settings: Settings) -> None:
        if not settings.llm_model:
            raise Error(
                "No language model is named. Set FACTLOOM_LLM_MODEL, and FACTLOOM_LLM_URL unless it is OpenAI's."
            )
        self.name = settings.llm_model
        self.url = _checked_url(settings.llm_url or OPENAI_URL)
        self._settings = settings
        self._key = settings.llm_key.get_secret_value().strip() if settings.llm_key else ""
        if self.url == OPENAI_URL:
            self._key = self._key or os.getenv("OPENAI_API_KEY", "").strip()
        self._dialect = _Dialect("max_completion_tokens" if self.url == OPENAI_URL else "max_tokens")
        self._client: openai.OpenAI | None = None
        self._opening = threading.Lock()

    def ask(self, prompt: str, schema: JsonObject, read: Callable[[JsonObject], Value]) -> Answer[Value]:
        """`read` makes a value of the reply, or raises a ValueError that says what the reply lacks.

        Raises ChunkFailed when this prompt failed, and a plain Error when any prompt would.
        """
        tokens, reminder = 0, ""
        for _ in range(ATTEMPTS):
            try:
                completion = self._complete(prompt + reminder, schema)
            except ChunkFailed as failure:
                failure.tokens = tokens
                raise
            choice = completion.choices[0]
            text = choice.message.content or choice.message.refusal or ""
            spent = (completion.usage and completion.usage.total_tokens) or estimate_tokens(prompt + reminder + text)
            tally("model_tokens", amount=spent)
            tokens += spent
            cut_off = choice.finish_reason == "length"
            try:
                return Answer(read(_json_object(text)), tokens)
            except ValueError as error:
                problem = "was cut off at the token limit" if cut_off else str(error)
            # At temperature 0 the same prompt would only bring the same reply.
            reminder = f"\n\nYour last reply {problem}. Reply with the JSON object alone, and keep it short."
        advice = "Raise llm_reply_tokens or lower chunk_size" if cut_off else "Try again, or name another llm_model"
        raise ChunkFailed(f"The reply of {self.name} {problem}: {self._shown(text)}. {advice}.", tokens)

    def stream(self, prompt: str) -> Iterator[str]:
        """Plain text, in the pieces in which it arrives."""
        import httpx2
        import openai

        from factloom.models.endpoint import own_headers

        client = self._open()
        headers = None if self.url == OPENAI_URL else own_headers(client)
        try:
            with client.chat.completions.create(
                model=self.name, messages=[{"role": "user", "content": prompt}], stream=True, extra_headers=headers
            ) as chunks:
                yield from (choice.delta.content or "" for chunk in chunks for choice in chunk.choices or ())
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except (openai.APIError, httpx2.HTTPError, ValueError, AttributeError) as error:
            raise self._silence(error.__cause__ or error) from None

    @measured("language_model")
    def _complete(self, prompt: str, schema: JsonObject) -> _Completion:
        import openai

        from factloom.models.endpoint import own_headers

        client, dialect = self._open(), self._dialect
        headers = None if self.url == OPENAI_URL else own_headers(client)
        create = partial(client.chat.completions.with_raw_response.create, model=self.name)
        while True:
            request = dialect.request(prompt, schema, self._settings.llm_reply_tokens)
            try:
                body = create(extra_headers=headers, **request).text
                break
            except openai.APIStatusError as error:
                simpler = dialect.without_refused(error.response.text) if error.status_code in (400, 422) else None
                if simpler is None:
                    raise self._refusal(error) from None
                dialect = simpler
            except openai.APIConnectionError as error:
                raise self._silence(error.__cause__) from None
        self._dialect = dialect
        try:
            return _Completion.model_validate_json(body)
        except ValidationError:
            if '"choices"' in body or '"error"' in body:
                raise ChunkFailed(f"{self.url} gave no usable reply: {self._shown(body)}. Try again.") from None
            raise Error(
                f"{self.url} does not answer like an OpenAI-compatible endpoint: {self._shown(body)}. "
                "Check FACTLOOM_LLM_URL, which usually ends in /v1."
            ) from None

    def _open(self) -> "openai.OpenAI":
        from factloom.models.endpoint import connect

        if self.url == OPENAI_URL and not self._key:
            raise Error(
                f"OpenAI needs a key for {self.name}. Set FACTLOOM_LLM_KEY, or FACTLOOM_LLM_URL for another server."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise Error("The language model's key holds a character that no key has. Check FACTLOOM_LLM_KEY.")
        with self._opening:
            if self._client is None:
                self._client = connect(self.url, self._key, self._settings.llm_timeout, self._settings.llm_retries)
            return self._client

    def _refusal(self, error: "openai.APIStatusError") -> Error:
        status, body = error.status_code, error.response.text
        message = error.body.get("message") if isinstance(error.body, dict) else None
        said = f"{self.url} answered {status}: {self._shown(str(message or body))}."
        if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
            return Error(f"{said} Check FACTLOOM_LLM_KEY.")
        if status in (400, 404) and _UNKNOWN_MODEL.search(body):
            return Error(f"{said} Check that FACTLOOM_LLM_MODEL ({self.name}) names a model that it serves.")
        if status in (404, 405) or status < 400:
            return Error(f"{said} Check FACTLOOM_LLM_URL, which usually ends in /v1, and FACTLOOM_LLM_MODEL.")
        if status == 402 or "insufficient_quota" in body:
            return Error(f"{said} Add credit to the account, or set another FACTLOOM_LLM_KEY.")
        if status == 429:
            return ChunkFailed(f"{said} Try again later, or lower llm_concurrency.")
        if status == 408 or status >= 500:
            return ChunkFailed(f"{said} Try again later.")
        return ChunkFailed(f"{said} If the prompt is too long for the model, lower chunk_size or select_budget.")

    def _silence(self, cause: BaseException | None) -> Error:
        import httpx2

        if isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout):
            return ChunkFailed(
                f"{self.name} gave no reply in {self._settings.llm_timeout:g} s. "
                "Raise llm_timeout, or lower llm_concurrency."
            )
        if isinstance(cause, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError):
            return ChunkFailed(f"{self.url} dropped the connection: {self._shown(str(cause))}. Try again.")
        return Error(
            f"Cannot connect to {self.url}: {self._shown(str(cause))}. Start the server, or check FACTLOOM_LLM_URL."
        )

    def _shown(self, text: str) -> str:
        """The start of what the endpoint said, on one line. Some repeat the key that they were sent."""
        text = " ".join((text.replace(self._key, "[key]") if self._key else text).split())
        return repr(text[:_SHOWN_CHARACTERS] + "…" if len(text) > _SHOWN_CHARACTERS else text)


def _checked_url(url: str) -> str:
    """Messages show the URL, so it may hold no password or query, where keys hide."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.strip().isprintable()
    except ValueError:
        usable = False
    if not usable or "@" in parts.netloc or parts.query:
        raise Error(
            "FACTLOOM_LLM_URL must be a base URL such as http://localhost:11434/v1, with no password or query. "
            "A key goes in FACTLOOM_LLM_KEY."
        )
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


def _json_object(reply: str) -> JsonObject:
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
