"""The extractor that asks a language model, once for each chunk."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Self

from factloom.documents.chunks import Chunk
from factloom.extract.llm.asking import Asking
from factloom.extract.llm.examples import MOST_EXAMPLES, most_like, shown_examples
from factloom.extract.llm.prompt import Prompt
from factloom.extract.llm.reply import CONFIDENCE, read_candidates, reply_schema
from factloom.extract.llm.vocabulary import Vocabulary
from factloom.extract.protocol import Cost, Extraction, Job
from factloom.facts.examples import Examples
from factloom.models.language_model import estimate_tokens
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.selection.selecting import BUDGETS_WHEN_FILLED, Selector
from factloom.ontology.terms import Individual
from factloom.settings import Settings

# Raise this when the same reply would give other candidates.
_VERSION = 2
_TOKENS_PER_PROPERTY = 20
_TOKENS_PER_GIST = 45
_TOKENS_PER_EXAMPLE = 100


class LanguageModelExtractor(Asking):
    def __init__(self, ontology: Ontology, selector: Selector, settings: Settings) -> None:
        super().__init__(settings, (_VERSION, CONFIDENCE))
        self._ontology = ontology
        self._selector = selector
        self._prompt = Prompt(settings.llm_prompt)
        self._examples = Examples()

    def taught(self, examples: Examples) -> Self:
        taught = copy(self)
        taught._examples = examples
        return taught

    @property
    def fingerprint(self) -> str:
        selection = self._settings.model_dump(
            include={"embedding_model", "embedding_url", "select_top_k", "select_threshold", "select_budget"}
        )
        return self._digest(self._prompt.source, selection, self._examples.digest)

    def estimate(self, chunk: Chunk) -> Cost:
        instructions = estimate_tokens(self._prompt.source) * 2 // 3  # The rest of a template is markup.
        budget, known = self._settings.select_budget, len(self._ontology.properties)
        terms = min(known, budget * BUDGETS_WHEN_FILLED) * _TOKENS_PER_PROPERTY + min(known, budget) * _TOKENS_PER_GIST
        return self._cost(
            chunk, instructions + terms + min(len(self._examples.all), MOST_EXAMPLES) * _TOKENS_PER_EXAMPLE
        )

    def prepare(self, chunk: Chunk, individuals: Sequence[Individual]) -> Job:
        vocabulary = Vocabulary(self._ontology, (), ())
        if not vocabulary.free:
            selection = self._selector.select([chunk.text[s.start : s.end] for s in chunk.sentences], fill=True)
            if not selection.classes and not selection.properties:
                return Job(self._digest(), lambda: Extraction(()))
            offered = {term.iri for term in selection.classes}
            individuals = [
                known for known in individuals if known.types & offered or not _is_plain_word(known, chunk.text)
            ]
            types = {iri for individual in individuals for iri in individual.types}
            declared = [self._ontology.classes[iri] for iri in types if iri in self._ontology.classes]
            classes = [*selection.classes, *sorted(declared, key=lambda term: term.iri)]
            vocabulary = Vocabulary(self._ontology, classes, selection.properties, self._settings.select_budget)
        render = partial(
            self._prompt.render,
            chunk,
            classes=vocabulary.shown_classes(),
            properties=vocabulary.shown_properties(),
            individuals=vocabulary.shown_individuals(individuals),
            free=vocabulary.free,
        )
        schema = reply_schema(vocabulary)
        prompt = render(examples=shown_examples(most_like(chunk, self._examples.all), vocabulary))
        # Examples from review are left out of the key, so that a decision makes no chunk be paid for again.
        terms = (vocabulary.class_iris, vocabulary.property_iris)
        key = self._digest(render(examples=()), schema, *terms, self._examples.digest)
        return replace(self._job(prompt, schema, partial(read_candidates, vocabulary)), key=key)


def _is_plain_word(individual: Individual, text: str) -> bool:
    """Whether the text has the name only in lower case: "paid in cash" need not mean the individual Cash."""
    return individual.label not in text and individual.label.lower() in text
