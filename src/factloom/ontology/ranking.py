"""From each sentence's matches to one order of terms for the whole text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from factloom.ontology.lexicon import Indexes, Lexicon, Numbers
from factloom.ontology.matching import Match
from factloom.ontology.terms import Class, Property
from factloom.settings import Settings

# In log-odds.
TOPIC = 12.0
REPEATED_LABEL = 1.0
CROWDING = 1.0
LEVEL = 0.5


@dataclass(frozen=True)
class Ranking:
    classes: list[Class]
    """The matched ones, best first and within the budget."""
    properties: list[Property]
    """All of them, best first."""
    scores: Mapping[str, float]
    """Of the matched terms."""


def rank(matches: Iterable[Match], lexicon: Lexicon, settings: Settings) -> Ranking:
    """Whether a term matches never depends on other vocabularies. They only compete for places in the order."""
    scores = np.zeros(len(lexicon.terms), np.float32)
    merit = np.full(len(lexicon.terms), -np.inf, np.float32)
    for match in matches:
        chance = 1 / (1 + np.exp(-match.log_odds))
        passed = np.flatnonzero(chance >= settings.select_threshold)
        kept = passed[_places(chance[passed], lexicon.vocabulary[passed]) < settings.select_top_k]
        scores[kept] = np.maximum(scores[kept], chance[kept])
        merit = np.maximum(merit, match.log_odds + TOPIC * (match.topic - LEVEL * match.topic.max()))

    matched = scores > 0
    merit -= REPEATED_LABEL * _places(merit, 2 * lexicon.label + lexicon.is_property)
    merit[matched] -= CROWDING * np.log1p(_places(merit[matched], lexicon.vocabulary[matched]))
    order = np.argsort(-merit, kind="stable")
    found = [(lexicon.terms[index], float(scores[index])) for index in order[matched[order]]]
    return Ranking(
        classes=[term for term, _ in found if isinstance(term, Class)][: settings.select_budget],
        properties=[term for index in order.tolist() if isinstance(term := lexicon.terms[index], Property)],
        scores={term.iri: score for term, score in found},
    )


def _places(values: Numbers, groups: Indexes) -> Indexes:
    """Each value's place in its group, from 0 for the highest."""
    order = np.lexsort((-values, groups))
    places = np.empty(len(order), np.intp)
    places[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return places
