"""From each sentence's matches to one order of terms for the whole text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from factloom.ontology.hierarchy import Ontology
from factloom.ontology.selection.generality import generality
from factloom.ontology.selection.lexicon import Indexes, Lexicon, Numbers, Runs
from factloom.ontology.selection.matching import Match
from factloom.ontology.terms import Class, Property, Requirement
from factloom.settings import Settings

# What orders the terms, beside their own matches, in log-odds.
TOPIC = 17.0
DOMAIN = 0.4
RANGE = 0.2
REPEATED_LABEL = -1.5
# The log-odds that stand in for a domain or range that is not stated.
UNSTATED_CLASS = -4.0
# A sentence's best topic is mostly discounted, or the most typical sentence of a text would take every place.
BEST_TOPIC_DISCOUNT = 0.7


@dataclass(frozen=True)
class Ranking:
    classes: list[Class]
    properties: list[Property]
    """The matched classes and properties, best first and each within the budget."""
    scores: Mapping[str, float]
    others: list[Property]
    """All the other properties, best first."""
    on_topic: bool
    """Some term reached half of the threshold."""


class Ranker:
    def __init__(self, lexicon: Lexicon, ontology: Ontology, settings: Settings) -> None:
        self._lexicon, self._settings = lexicon, settings
        classes = {term.iri: index for index, term in enumerate(lexicon.terms) if isinstance(term, Class)}
        below = [[index] for index in range(len(lexicon.terms))]
        for iri, index in classes.items():
            for above in ontology.ancestors(iri) & classes.keys():
                below[classes[above]].append(index)

        def positions(requirement: Requirement) -> list[int]:
            return [classes[iri] for group in requirement for iri in group if iri in classes] or [len(below)]

        self._generality = generality(lexicon)
        self._subclasses = Runs(below)
        self._domains = Runs([positions(term.domain if isinstance(term, Property) else ()) for term in lexicon.terms])
        self._ranges = Runs([positions(term.range if isinstance(term, Property) else ()) for term in lexicon.terms])

    def rank(self, matches: Iterable[Match], favour_general: bool) -> Ranking:
        """Whether a term matches never depends on other vocabularies. They only compete for places in the budget."""
        lexicon, settings = self._lexicon, self._settings
        scores = np.zeros(len(lexicon.terms), np.float32)
        merit = np.full(len(lexicon.terms), -np.inf, np.float32)
        on_topic = False
        for match in matches:
            chance = 1 / (1 + np.exp(-match.log_odds))
            on_topic |= bool(chance.max() >= settings.select_threshold / 2)
            passed = np.flatnonzero(chance >= settings.select_threshold)
            kept = passed[_places(chance[passed], lexicon.vocabulary[passed]) < settings.select_top_k]
            scores[kept] = np.maximum(scores[kept], chance[kept])
            merit = np.maximum(merit, self._merit(match, chance))
        merit += REPEATED_LABEL * _places(merit, lexicon.label)

        best = [
            index
            for kind in (lexicon.is_property, ~lexicon.is_property)
            for index in self._in_turns(np.flatnonzero(kind & (scores > 0)), merit)
        ]
        best.sort(key=lambda index: -scores[index])
        matched = [lexicon.terms[index] for index in best]
        order = np.argsort(-(merit + self._generality if favour_general else merit), kind="stable")
        others = [lexicon.terms[index] for index in order[~np.isin(order, best)].tolist()]
        return Ranking(
            classes=[term for term in matched if isinstance(term, Class)],
            properties=[term for term in matched if isinstance(term, Property)],
            scores={lexicon.terms[index].iri: float(scores[index]) for index in best},
            others=[term for term in others if isinstance(term, Property)],
            on_topic=on_topic,
        )

    def _merit(self, match: Match, chance: Numbers) -> Numbers:
        """A property gains when its vocabulary, its domain or its range suits the sentence."""
        vocabulary = self._lexicon.vocabulary
        fellows = np.log(np.bincount(vocabulary, chance) / np.bincount(vocabulary))[vocabulary]
        topic = match.topic - BEST_TOPIC_DISCOUNT * match.topic.max()
        classes = np.append(self._subclasses.max(match.log_odds), np.float32(UNSTATED_CLASS))
        signature = DOMAIN * self._domains.max(classes) + RANGE * self._ranges.max(classes)
        return np.asarray(match.log_odds + fellows + TOPIC * topic + signature, np.float32)

    def _in_turns(self, terms: Indexes, merit: Numbers) -> list[int]:
        """Each vocabulary gives its best term, then its second best, and so on, so that none crowds another out."""
        turn = _places(merit[terms], self._lexicon.vocabulary[terms])
        return [int(index) for index in terms[np.lexsort((-merit[terms], turn))[: self._settings.select_budget]]]


def _places(values: Numbers, groups: Indexes) -> Indexes:
    """Each value's place in its group, from 0 for the highest."""
    order = np.lexsort((-values, groups))
    places = np.empty(len(order), np.intp)
    places[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return places
