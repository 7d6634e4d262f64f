"""The part of the ontologies that a text needs."""

import textwrap
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from threading import Lock

from factloom.models.embedder import Embedder, EmbeddingFailed, Vectors
from factloom.models.vector_cache import RecentVectors
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.selection.lexicon import Lexicon, Meanings, embed_lexicon
from factloom.ontology.selection.matching import Matcher
from factloom.ontology.selection.ranking import Ranker, Ranking
from factloom.ontology.terms import Class, Property, Selection
from factloom.settings import Settings
from factloom.telemetry import measured, tally

CACHED_PHRASES = 20_000
LONGEST_SENTENCE = 600
PROPERTIES_OF_BARE_CLASS = 2
# The more properties there are, the more rivals the right one has, so runners-up are added: one for this many.
PROPERTIES_PER_RUNNER_UP = 50
# A language model cannot state what it is not shown, and passes over what it does not need.
BUDGETS_WHEN_FILLED = 3


class Selector:
    """Nothing is loaded until the first text comes. Threads may share one."""

    def __init__(self, ontology: Ontology, embedder: Embedder, settings: Settings, warn: Callable[[str], None]) -> None:
        self._ontology, self._embedder, self._settings, self._warn = ontology, embedder, settings, warn
        self._recent = RecentVectors(embedder, CACHED_PHRASES)
        self._embedder_failed = False
        self._lock = Lock()

    @measured("select")
    def select(self, sentences: Sequence[str], *, fill: bool = False) -> Selection:
        """The terms that these sentences need.

        With `fill`, the next best and the most general properties follow, up to several times the budget. Those past
        the budget bring no classes.
        """
        encodable = dict.fromkeys(sentence.encode(errors="replace").decode() for sentence in sentences)
        pieces = [piece for sentence in encodable for piece in textwrap.wrap(sentence, LONGEST_SENTENCE)]
        with self._lock:
            if not pieces or not self._lexicon.terms:
                return Selection([], [], {})
            ranking = self._rank(pieces, fill)
        properties = self._properties(ranking, fill)
        classes = self._classes(ranking, properties[: self._settings.select_budget])
        tally("selected_terms", "classes", amount=len(classes))
        tally("selected_terms", "properties", amount=len(properties))
        return Selection(classes, properties, dict(ranking.scores))

    def embed(self, phrases: Sequence[str]) -> Vectors:
        """Through a bounded cache in memory. Raises `EmbeddingFailed`."""
        return self._recent.embed(phrases)

    def _rank(self, sentences: list[str], fill: bool) -> Ranking:
        if not self._embedder_failed:
            try:
                return self._ranker.rank(self._matcher.by_meaning(sentences, self._meanings, self.embed), fill)
            except EmbeddingFailed as error:
                self._embedder_failed = True
                self._warn(f"{error} Terms are matched by their words alone, which finds fewer of them.")
        return self._ranker.rank(self._matcher.by_words(sentences), fill)

    def _properties(self, ranking: Ranking, fill: bool) -> list[Property]:
        """The matches, then what they imply, then properties of the matched classes, then runners-up."""
        known = self._ontology.properties
        budget = self._settings.select_budget * (BUDGETS_WHEN_FILLED if fill else 1)
        wanted = list(ranking.properties)
        wanted += [known[iri] for term in wanted for iri, _ in sorted(self._ontology.implied((term.iri, False)))]
        wanted += [term for owner in ranking.classes for term in self._of_bare_class(owner, ranking)]
        if fill or ranking.on_topic:
            wanted += ranking.others[: budget if fill else len(known) // PROPERTIES_PER_RUNNER_UP]
        return list({term.iri: term for term in wanted if term.is_offered}.values())[:budget]

    def _of_bare_class(self, owner: Class, ranking: Ranking) -> list[Property]:
        """The best properties, own or inherited, of a class that none of the matched properties concerns."""
        above = self._ontology.ancestors(owner.iri)
        if any(not above.isdisjoint(group) for term in ranking.properties for group in term.domain + term.range):
            return []
        own = (term for term in ranking.others if term.domain and not any(map(above.isdisjoint, term.domain)))
        return list(islice(own, PROPERTIES_OF_BARE_CLASS))

    def _classes(self, ranking: Ranking, properties: list[Property]) -> list[Class]:
        """The matches, then the properties' domains and ranges, then the parents and equivalents of them all."""
        wanted = [term.iri for term in ranking.classes]
        wanted += [iri for term in properties for group in term.domain + term.range for iri in sorted(group)]
        wanted += sorted(self._ontology.closure(wanted))
        terms = [self._ontology.classes[iri] for iri in dict.fromkeys(wanted)]
        return [term for term in terms if term.is_offered]

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self._ontology)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._lexicon, self._settings.language)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._lexicon, self._ontology, self._settings)

    @cached_property
    def _meanings(self) -> Meanings:
        return embed_lexicon(self._lexicon, self._embedder, self._settings.cache_dir)
