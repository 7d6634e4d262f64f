"""The default extractor. It runs on this machine and needs nothing but the ontology."""

import warnings
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property, lru_cache
from typing import Self

import regex

from factloom.documents.chunks import Chunk, split_chunks
from factloom.extract.builtin.asking import propose
from factloom.extract.builtin.blending import blend
from factloom.extract.builtin.candidates import make_candidates
from factloom.extract.builtin.classes import Classifier
from factloom.extract.builtin.kinds import Embed, Kinds, embed_words
from factloom.extract.builtin.language import refusal_of
from factloom.extract.builtin.learning import Learnt
from factloom.extract.builtin.passages import Discourse, Passage, read_discourse
from factloom.extract.builtin.ranking import Ranker
from factloom.extract.builtin.referents import Referents
from factloom.extract.builtin.slots import Slots
from factloom.extract.protocol import Cost, Extraction, Job, digest
from factloom.facts.examples import Examples
from factloom.models.embedder import EmbeddingFailed
from factloom.models.reader import Reader, open_reader
from factloom.ontology.axioms.vocabulary import namespace_of
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.selection.selecting import Selector
from factloom.ontology.terms import Individual
from factloom.settings import Settings

# Raised with every change that gives other candidates, so that stored ones are not reused.
_VERSION = 9
# Most of the time goes on the reader model, which is asked about sentences with names, under a focused ontology.
_SECONDS_A_SENTENCE, _SECONDS_WITH_READER = 0.015, 0.3
_NAME = regex.compile(r" \p{Lu}")


class BuiltinExtractor:
    name = "builtin"
    concurrency = 1

    def __init__(
        self, ontology: Ontology, selector: Selector, settings: Settings, warn: Callable[[str], None] = warnings.warn
    ) -> None:
        self._ontology, self._settings, self._embed, self._warn = ontology, settings, selector.embed, warn
        self._examples = Examples()
        # The copies that `taught` makes share these, and so what they have worked out.
        self._by_meaning, self._by_words = (_Reading(ontology, embed) for embed in (selector.embed, embed_words))

    def taught(self, examples: Examples) -> Self:
        taught = copy(self)
        taught._examples = examples
        return taught

    @property
    def fingerprint(self) -> str:
        settings = self._settings
        models = (settings.reader_model, settings.embedding_model, settings.embedding_url)
        return digest(_VERSION, *models, self._examples.digest)

    def refusal(self, text: str) -> str | None:
        return refusal_of(text)

    def estimate(self, chunk: Chunk) -> Cost:
        asked = (each for each in chunk.sentences if each.kind != "heading" and self._by_words.slots.has_focused)
        named = sum(bool(_NAME.search(chunk.text, each.start, each.end)) for each in asked)
        return Cost(_SECONDS_A_SENTENCE * len(chunk.sentences) + _SECONDS_WITH_READER * named, 0)

    def prepare(self, chunk: Chunk, individuals: Sequence[Individual]) -> Job:
        declared = sorted((each.label, each.names, sorted(each.types)) for each in individuals)
        reading = self._reading
        parts = (self._ontology.digest, chunk.text, chunk.sentences, chunk.heading, declared, reading is self._by_words)
        key = digest(self.fingerprint, *parts)
        return Job(key, lambda: reading.extract(chunk, individuals, self._examples, open_reader(self._settings)))

    @cached_property
    def _reading(self) -> "_Reading":
        try:
            self._embed(["word"])
        except EmbeddingFailed as error:
            self._warn(f"{error} Properties are matched by their words alone, which finds fewer facts.")
            return self._by_words
        return self._by_meaning


class _Reading:
    def __init__(self, ontology: Ontology, embed: Embed) -> None:
        self._ontology = ontology
        self._kinds = Kinds(embed)
        self.slots = Slots(ontology, self._kinds)
        self._learnt = lru_cache(maxsize=1)(self._learn)

    def extract(
        self, chunk: Chunk, individuals: Sequence[Individual], examples: Examples, reader: Reader
    ) -> Extraction:
        # A broad ontology has an individual for many an everyday word, such as "completed".
        individuals = [each for each in individuals if not self.slots.is_broad(namespace_of(each.iri))]
        declared = sorted({name for each in individuals for name in (each.label, *each.names) if name.strip()})
        discourse = self._read(chunk, declared)
        classifier = Classifier(self._ontology, self.slots, self._kinds, discourse, individuals)
        proposals = propose(discourse.passages, self._ranker, classifier, reader) if self.slots.all else []
        candidates = make_candidates(proposals, classifier, reader)
        if examples.all and self.slots.all:
            candidates = blend(candidates, discourse.stated, self._learnt(examples), classifier)
        return Extraction(candidates)

    def _read(self, chunk: Chunk, declared: Sequence[str] = ()) -> Discourse:
        referents = Referents(self._kinds, lambda noun: bool(self._ontology.classes_named(noun)), self.slots.phrases)
        return read_discourse(chunk, declared, referents)

    def _learn(self, examples: Examples) -> Learnt:
        def passages(text: str) -> list[Passage]:
            return [passage for chunk in split_chunks(text, len(text) + 1) for passage in self._read(chunk).stated]

        return Learnt(examples.all, passages, self._ranker, self._kinds)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self.slots.all, self._kinds)
