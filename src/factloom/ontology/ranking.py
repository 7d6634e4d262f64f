"""From each sentence's matches to one order of terms for the whole text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from factloom.ontology.hierarchy import Ontology
from factloom.ontology.lexicon import Indexes, Lexicon, Numbers
from factloom.ontology.matching import Match
from factloom.ontology.terms import Class, Property
from factloom.settings import Settings

# What orders the properties, beside their own matches, in log-odds.
TOPIC = 20.0
DOMAIN_MATCHED = 1.0
REPEATED_LABEL = -1.5
# A sentence's best topic is mostly discounted, or the most typical sentence of a text would take every place.
BEST_TOPIC_DISCOUNT = 0.7


@dataclass(frozen=True)
class Ranking:
    classes: list[Class]
    properties: list[Property]
    """The matched classes and properties, best first and each within the budget."""
    scores: Mapping[str, float]
    others: list[Property]
    """The properties that did not match, best first."""
    on_topic: bool
    """Some term reached at least half of the threshold."""


def rank(matches: Iterable[Match], lexicon: Lexicon, ontology: Ontology, settings: Settings) -> Ranking:
    """Whether a term matches never depends on other vocabularies. They only compete for places in the budget."""
    scores = np.zeros(len(lexicon.terms), np.float32)
    merit = np.full(len(lexicon.terms), -np.inf, np.float32)
    on_topic = False
    for match in matches:
        chance = 1 / (1 + np.exp(-match.log_odds))
        on_topic |= bool(chance.max() >= settings.select_threshold / 2)
        passed = np.flatnonzero(chance >= settings.select_threshold)
        kept = passed[_places(chance[passed], lexicon.vocabulary[passed]) < settings.select_top_k]
        scores[kept] = np.maximum(scores[kept], chance[kept])
        merit = np.maximum(merit, match.log_odds + TOPIC * (match.topic - BEST_TOPIC_DISCOUNT * match.topic.max()))

    best = _in_turns(np.flatnonzero((scores > 0) & ~lexicon.is_property), merit, lexicon, settings.select_budget)
    concerned = ontology.closure(lexicon.terms[index].iri for index in best)
    merit += DOMAIN_MATCHED * np.array(
        [isinstance(term, Property) and applies(term, concerned) for term in lexicon.terms]
    )
    merit += REPEATED_LABEL * _places(merit, lexicon.label)
    best += _in_turns(np.flatnonzero((scores > 0) & lexicon.is_property), merit, lexicon, settings.select_budget)
    best.sort(key=lambda index: -scores[index])

    matched = [lexicon.terms[index] for index in best]
    order = np.argsort(-merit, kind="stable")
    others = [lexicon.terms[index] for index in order[scores[order] == 0].tolist()]
    return Ranking(
        classes=[term for term in matched if isinstance(term, Class)],
        properties=[term for term in matched if isinstance(term, Property)],
        scores={lexicon.terms[index].iri: float(scores[index]) for index in best},
        others=[term for term in others if isinstance(term, Property)],
        on_topic=on_topic,
    )


def applies(term: Property, classes: frozenset[str]) -> bool:
    """The property has a domain, and these classes meet it."""
    return bool(term.domain) and not any(map(classes.isdisjoint, term.domain))


def _in_turns(terms: Indexes, merit: Numbers, lexicon: Lexicon, budget: int) -> list[int]:
    """Each vocabulary gives its best term, then its second best, and so on, so that none crowds another out."""
    turn = _places(merit[terms], lexicon.vocabulary[terms])
    return [int(index) for index in terms[np.lexsort((-merit[terms], turn))[:budget]]]


def _places(values: Numbers, groups: Indexes) -> Indexes:
    """Each value's place in its group, from 0 for the highest."""
    order = np.lexsort((-values, groups))
    places = np.empty(len(order), np.intp)
    places[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return places
