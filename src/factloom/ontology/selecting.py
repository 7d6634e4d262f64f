"""The part of the ontologies that a text needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factloom.models.embedder import Embedder, Vectors
from factloom.names import words
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Class, Property
from factloom.settings import Settings


@dataclass(frozen=True)
class Selection:
    classes: list[Class]
    properties: list[Property]
    """Both best first."""
    scores: Mapping[str, float]
    """From 0 to 1, by IRI, for the terms that the text itself matched. The terms that they depend on have none."""


class Selector:
    def __init__(self, ontology: Ontology, embedder: Embedder, settings: Settings, warn: Callable[[str], None]) -> None:
        self._ontology, self._embedder, self._settings, self._warn = ontology, embedder, settings, warn
        self._terms = [t for t in (*ontology.classes.values(), *ontology.properties.values()) if not t.deprecated]

    def select(self, sentences: Sequence[str], *, fill: bool = False) -> Selection:
        """With `fill`, what is left of the budget goes to the next best properties, which suits an extractor."""
        if not sentences or not self._terms:
            return Selection([], [], {})
        phrases = sorted({*sentences, *(word for sentence in sentences for word in sentence.lower().split())})
        best = (self.embed(phrases) @ self._vectors.T).max(axis=0)
        ranked = [(self._terms[index], float(best[index])) for index in np.argsort(-best, kind="stable")]
        scores = {term.iri: score for term, score in ranked if score >= self._settings.select_threshold}
        properties = [term for term, _ in ranked if isinstance(term, Property) and (fill or term.iri in scores)]
        properties = properties[: self._settings.select_budget]
        matched = [term.iri for term, _ in ranked if isinstance(term, Class) and term.iri in scores]
        needed = matched[: self._settings.select_top_k]
        needed += [iri for term in properties for group in term.domain + term.range for iri in sorted(group)]
        needed += sorted(self._ontology.closure(needed))
        classes = [self._ontology.classes[iri] for iri in dict.fromkeys(needed)]
        return Selection(
            classes, properties, {t.iri: scores[t.iri] for t in (*classes, *properties) if t.iri in scores}
        )

    def embed(self, phrases: Sequence[str]) -> Vectors:
        return self._embedder.embed(phrases)

    @cached_property
    def _vectors(self) -> Vectors:
        return self.embed([words(term.label) for term in self._terms])
