"""The client of any OpenAI-compatible chat endpoint. It asks for JSON and counts the tokens."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar
from urllib.parse import urlsplit

from pydantic import ValidationError

from factloom.errors import ChunkFailed, Error
from factloom.models.chat_format import Completion, Dialect, ErrorReply, StreamedPiece, as_messages, json_object
from factloom.models.chat_format import JsonObject as JsonObject
from factloom.models.failures import Broken, EndpointFailure, Refused, TooSlow, excerpt
from factloom.settings import Settings
from factloom.telemetry import measured, tally

if TYPE_CHECKING:
    from factloom.models.endpoint import Endpoint

OPENAI_URL = "https://api.openai.com/v1"
ATTEMPTS = 2
FAILURES_IN_A_ROW = 8
_PATH = "/chat/completions"
# Some providers report these two with status 400, like a fault of one request.
_BAD_KEY = re.compile(r"api.?key", re.I)
_UNKNOWN_MODEL = re.compile(r"(invalid|unknown|valid) model|model.{0,100}(not.found|not exist)", re.I)

Value = TypeVar("Value")


@dataclass(frozen=True)
class Answer(Generic[Value]):
    value: Value
    tokens: int


def estimate_tokens(text: str) -> int:
    """About four bytes make a token, in most scripts."""
    return len(text.encode(errors="replace")) // 4 + 1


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
        self._dialect = Dialect("max_completion_tokens" if self.url == OPENAI_URL else "max_tokens")
        self._failures_in_a_row = 0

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
                self._stop_if_down(failure)
                raise
            self._failures_in_a_row = 0
            choice = completion.choices[0]
            text = choice.message.content or choice.message.refusal or ""
            spent = (completion.usage and completion.usage.total_tokens) or estimate_tokens(prompt + reminder + text)
            tally("model_tokens", amount=spent)
            tokens += spent
            cut_off = choice.finish_reason == "length"
            try:
                return Answer(read(json_object(text)), tokens)
            except ValueError as error:
                problem = "was cut off at the token limit" if cut_off else str(error)
            # At temperature 0 the same prompt would only bring the same reply.
            reminder = f"\n\nYour last reply {problem}. Reply with the JSON object alone, and keep it short."
        advice = "Raise llm_reply_tokens or lower chunk_size" if cut_off else "Try again, or name another llm_model"
        raise ChunkFailed(f"The reply of {self.name} {problem}: {self._shown(text)}. {advice}.", tokens)

    def stream(self, prompt: str) -> Iterator[str]:
        """Plain text, in the pieces in which it arrives."""
        try:
            for line in self._endpoint.lines(_PATH, {"model": self.name, "stream": True, **as_messages(prompt)}):
                field, _, data = line.partition(":")
                if field == "data" and data.strip() not in ("", "[DONE]"):
                    choices = StreamedPiece.model_validate_json(data).choices
                    yield from (choice.delta.content or "" for choice in choices or ())
        except EndpointFailure as failure:
            raise self._explained(failure) from None
        except ValidationError:
            raise self._unusable(data) from None

    @measured("language_model")
    def _complete(self, prompt: str, schema: JsonObject) -> Completion:
        dialect = self._dialect
        while True:
            request = {"model": self.name, **dialect.request(prompt, schema, self._settings.llm_reply_tokens)}
            try:
                body = self._endpoint.post(_PATH, request, self._settings.llm_retries)
                break
            except EndpointFailure as failure:
                complaint = failure.body if isinstance(failure, Refused) and failure.status in (400, 422) else ""
                if (simpler := dialect.without_refused(complaint)) is None:
                    raise self._explained(failure) from None
                dialect = simpler
        self._dialect = dialect
        try:
            return Completion.model_validate_json(body)
        except ValidationError:
            raise self._unusable(body) from None

    def _stop_if_down(self, failure: ChunkFailed) -> None:
        """Else each of a thousand chunks would wait out its retries. A short prompt shows whose fault it is."""
        self._failures_in_a_row += 1
        if self._failures_in_a_row < FAILURES_IN_A_ROW:
            return
        try:
            Completion.model_validate_json(
                self._endpoint.post(_PATH, {"model": self.name, **as_messages("Say OK.")}, retries=0)
            )
        except (EndpointFailure, ValidationError):
            raise Error(f"Stopped after {FAILURES_IN_A_ROW} failed calls in a row. {failure}") from None
        self._failures_in_a_row = 0

    @cached_property
    def _endpoint(self) -> "Endpoint":
        from factloom.models.endpoint import Endpoint

        if self.url == OPENAI_URL and not self._key:
            raise Error(
                f"OpenAI needs a key for {self.name}. Set FACTLOOM_LLM_KEY, or FACTLOOM_LLM_URL for another server."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise Error("The language model's key holds a character that no key has. Check FACTLOOM_LLM_KEY.")
        return Endpoint(self.url, self._key, self._settings.llm_timeout)

    def _unusable(self, body: str) -> Error:
        if '"choices"' in body or '"error"' in body or not body.strip():
            return ChunkFailed(f"{self.url} gave no usable reply: {self._shown(body)}. Try again.")
        return Error(
            f"{self.url} does not answer like an OpenAI-compatible endpoint: {self._shown(body)}. "
            "Check FACTLOOM_LLM_URL, which usually ends in /v1."
        )

    def _explained(self, failure: EndpointFailure) -> Error:
        match failure:
            case Refused():
                return self._refusal(failure.status, failure.body)
            case TooSlow():
                return ChunkFailed(
                    f"{self.name} gave no reply in {self._settings.llm_timeout:g} s. "
                    "Raise llm_timeout, or lower llm_concurrency."
                )
            case Broken():
                return ChunkFailed(f"{self.url} {failure}. Try again.")
        return Error(
            f"Cannot connect to {self.url}: {self._shown(str(failure))}. Start the server, or check FACTLOOM_LLM_URL."
        )

    def _refusal(self, status: int, body: str) -> Error:
        message = body
        with suppress(ValidationError):
            message = ErrorReply.model_validate_json(body).error.message or body
        said = f"{self.url} answered {status}: {self._shown(message)}."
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

    def _shown(self, said: str) -> str:
        return excerpt(said, self._key)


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
    return parts.geturl().rstrip("/").removesuffix(_PATH)
