"""The extractor that asks a language model, once for each chunk."""

import json
from collections.abc import Sequence
from functools import partial
from hashlib import sha256

from factloom.documents.chunks import Chunk
from factloom.extract.llm.prompt import Prompt
from factloom.extract.llm.reply import CONFIDENCE, read_candidates, reply_schema
from factloom.extract.llm.vocabulary import Vocabulary
from factloom.extract.protocol import Cost, Extraction, Job
from factloom.models.language_model import LanguageModel, estimate_tokens
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.selecting import Selector
from factloom.ontology.terms import Individual
from factloom.settings import Settings

# Raise this when the same reply would give other candidates.
_VERSION = 1
_TOKENS_PER_PROPERTY = 60
_REPLY_TOKENS_PER_TEXT_TOKEN = 2
_REPLY_TOKENS_PER_SECOND = 60


class LanguageModelExtractor:
    def __init__(self, ontology: Ontology, selector: Selector, settings: Settings) -> None:
        self._ontology = ontology
        self._selector = selector
        self._settings = settings
        self._model = LanguageModel(settings)
        self._prompt = Prompt(settings.llm_prompt)

    @property
    def name(self) -> str:
        return f"llm:{self._model.name}"

    @property
    def fingerprint(self) -> str:
        selection = self._settings.model_dump(
            include={"embedding_model", "embedding_url", "select_top_k", "select_threshold", "select_budget"}
        )
        return self._digest(self._prompt.source, selection)

    @property
    def concurrency(self) -> int:
        return self._settings.llm_concurrency

    def refusal(self, text: str) -> str | None:
        return None

    def estimate(self, chunk: Chunk) -> Cost:
        instructions = estimate_tokens(self._prompt.source) * 2 // 3  # The rest of a template is markup.
        text = estimate_tokens(chunk.text)
        terms = min(len(self._ontology.properties), self._settings.select_budget) * _TOKENS_PER_PROPERTY
        reply = text * _REPLY_TOKENS_PER_TEXT_TOKEN
        return Cost(1 + reply / _REPLY_TOKENS_PER_SECOND, instructions + terms + text + reply)

    def prepare(self, chunk: Chunk, individuals: Sequence[Individual]) -> Job:
        vocabulary = Vocabulary(self._ontology, (), ())
        if not vocabulary.free:
            selection = self._selector.select([chunk.text[s.start : s.end] for s in chunk.sentences], fill=True)
            if not selection.classes and not selection.properties:
                return Job(self._digest(), lambda: Extraction(()))
            types = {iri for individual in individuals for iri in individual.types}
            declared = [self._ontology.classes[iri] for iri in types if iri in self._ontology.classes]
            vocabulary = Vocabulary(self._ontology, [*selection.classes, *declared], selection.properties)
        prompt = self._prompt.render(vocabulary, chunk, individuals)
        schema = reply_schema(vocabulary)

        def run() -> Extraction:
            answer = self._model.ask(prompt, schema, partial(read_candidates, vocabulary))
            return Extraction(answer.value, answer.tokens)

        return Job(self._digest(prompt, schema, vocabulary.class_iris, vocabulary.property_iris), run)

    def _digest(self, *parts: object) -> str:
        return sha256(
            json.dumps([_VERSION, CONFIDENCE, self._model.name, self._model.url, *parts]).encode()
        ).hexdigest()
