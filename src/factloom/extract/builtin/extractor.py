"""The default extractor. It runs on this machine and needs nothing but the ontology."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

from factloom.documents.chunks import Chunk
from factloom.extract.builtin.asking import propose
from factloom.extract.builtin.candidates import make_candidates
from factloom.extract.builtin.classes import Classifier
from factloom.extract.builtin.kinds import Kinds
from factloom.extract.builtin.language import is_mostly_foreign
from factloom.extract.builtin.passages import read_discourse
from factloom.extract.builtin.ranking import Ranker
from factloom.extract.builtin.referents import Referents
from factloom.extract.builtin.slots import Slots
from factloom.extract.protocol import Cost, Extraction, Job
from factloom.models.reader import open_reader
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.selection.selecting import Selector
from factloom.ontology.terms import Individual
from factloom.settings import Settings

# Raised with every change that gives other candidates, so that stored ones are not reused.
_VERSION = 3
_SECONDS_A_SENTENCE = 0.3


class BuiltinExtractor:
    name = "builtin"
    concurrency = 1

    def __init__(self, ontology: Ontology, selector: Selector, settings: Settings) -> None:
        self._ontology, self._settings = ontology, settings
        self._kinds = Kinds(selector.embed)
        self._slots = Slots(ontology, self._kinds)

    @property
    def fingerprint(self) -> str:
        settings = self._settings
        return _digest(_VERSION, settings.reader_model, settings.embedding_model, settings.embedding_url)

    def refusal(self, text: str) -> str | None:
        if not is_mostly_foreign(text):
            return None
        return (
            "The built-in extractor reads only English, and this text is in another language. "
            "To read it with a language model, set FACTLOOM_LLM_MODEL and FACTLOOM_LLM_URL."
        )

    def estimate(self, chunk: Chunk) -> Cost:
        return Cost(_SECONDS_A_SENTENCE * sum(sentence.kind != "heading" for sentence in chunk.sentences), 0)

    def prepare(self, chunk: Chunk, individuals: Sequence[Individual]) -> Job:
        declared = sorted((each.label, each.names, sorted(each.types)) for each in individuals)
        key = _digest(self.fingerprint, self._ontology.digest, chunk.text, chunk.sentences, chunk.heading, declared)
        return Job(key, lambda: self._extract(chunk, individuals))

    def _extract(self, chunk: Chunk, individuals: Sequence[Individual]) -> Extraction:
        declared = sorted({name for each in individuals for name in (each.label, *each.names) if name.strip()})
        discourse = read_discourse(
            chunk, declared, Referents(self._kinds, lambda noun: bool(self._ontology.classes_named(noun)))
        )
        classifier = Classifier(self._ontology, self._slots, self._kinds, discourse, individuals)
        reader = open_reader(self._settings)
        proposals = propose(discourse.passages, self._ranker, classifier, reader) if self._slots.all else []
        return Extraction(make_candidates(proposals, classifier, reader))

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._slots.all, self._kinds)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
