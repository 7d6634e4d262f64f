"""What the extractors of facts and of rows share: each asks a language model once for each chunk."""

import json
from collections.abc import Callable, Sequence
from hashlib import sha256

from factloom.documents.chunks import Chunk
from factloom.extract.protocol import Cost, Extraction, Found, Job
from factloom.models.language_model import JsonObject, LanguageModel, estimate_tokens
from factloom.settings import Settings

_REPLY_TOKENS_PER_TEXT_TOKEN = 2
_REPLY_TOKENS_PER_SECOND = 60


class Asking:
    def __init__(self, settings: Settings, reading: object) -> None:
        """`reading` is JSON that changes when the same reply would be read otherwise."""
        self._settings = settings
        self._model = LanguageModel(settings)
        self._reading = reading

    @property
    def name(self) -> str:
        return f"llm:{self._model.name}"

    @property
    def concurrency(self) -> int:
        return self._settings.llm_concurrency

    def refusal(self, text: str) -> str | None:
        return None

    def _cost(self, chunk: Chunk, instruction_tokens: int) -> Cost:
        text = estimate_tokens(chunk.text)
        reply = text * _REPLY_TOKENS_PER_TEXT_TOKEN
        return Cost(1 + reply / _REPLY_TOKENS_PER_SECOND, instruction_tokens + text + reply)

    def _job(
        self, prompt: str, schema: JsonObject, read: Callable[[JsonObject], Sequence[Found]], *context: object
    ) -> Job[Found]:
        """`context` is whatever `read` depends on that the prompt does not show."""

        def run() -> Extraction[Found]:
            answer = self._model.ask(prompt, schema, read)
            return Extraction(answer.value, answer.tokens)

        return Job(self._digest(prompt, schema, *context), run)

    def _digest(self, *parts: object) -> str:
        return sha256(json.dumps([self._reading, self._model.name, self._model.url, *parts]).encode()).hexdigest()
