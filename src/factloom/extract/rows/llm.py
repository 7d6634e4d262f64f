"""The row extractor that asks a language model, once for each chunk."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from factloom.documents.chunks import Chunk
from factloom.extract.llm.asking import Asking
from factloom.extract.llm.prompt import Prompt
from factloom.extract.llm.reply import CONFIDENCE
from factloom.extract.protocol import Cost, Job
from factloom.extract.rows.protocol import ExtractedRow, meaning_of
from factloom.extract.rows.reply import read_rows, reply_schema
from factloom.models.language_model import estimate_tokens
from factloom.ontology.terms import Individual
from factloom.settings import Settings
from factloom.tables.schema import Schema

# Raise this when the same reply would give other rows.
_VERSION = 1


class LanguageModelRowExtractor(Asking):
    def __init__(self, schema: Schema, settings: Settings) -> None:
        super().__init__(settings, ("rows", _VERSION, CONFIDENCE, meaning_of(schema)))
        self._schema = schema
        self._prompt = Prompt(Path(__file__).with_name("prompt.jinja"))

    @property
    def fingerprint(self) -> str:
        return self._digest(self._prompt.source)

    def estimate(self, chunk: Chunk) -> Cost:
        return self._cost(chunk, estimate_tokens(self._prompt.source + meaning_of(self._schema)))

    def prepare(self, chunk: Chunk, individuals: Sequence[Individual]) -> Job[ExtractedRow]:
        prompt = self._prompt.render(chunk, schema=self._schema)
        return self._job(prompt, reply_schema(self._schema), partial(read_rows, self._schema, chunk), chunk.text)
