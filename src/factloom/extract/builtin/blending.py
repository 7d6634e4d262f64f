"""One confidence for each fact, from the extractor's own reading and from what it has learnt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from factloom.extract.builtin.candidates import WORTH_A_REVIEW, key_of
from factloom.extract.builtin.classes import Classifier
from factloom.extract.builtin.fitting import identify
from factloom.extract.builtin.learning import Guess, Learnt
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.shapes import THINGS
from factloom.facts.calibration import log_odds, logistic
from factloom.facts.candidates import Candidate

_LEAST_BELIEF = 0.005
# A logistic regression, fitted on sentences with known facts under nine ontologies, with few examples and with many.
_BIAS, _FOR_READING, _FOR_BELIEF = 2.05, 0.45, 0.54
_BIAS_ALONE, _FOR_BELIEF_ALONE = -0.3, 0.58
# With this many examples of a property, they count for as much as the reading alone.
_HALF_SUPPORT = 3
# What only the examples suggest must come this near to the best fact of its sentence with that property or object.
_SHARE_OF_BEST = 0.6


@dataclass
class _Signs:
    candidate: Candidate
    reading: float | None = None
    """The confidence that it has without examples, if it is found so."""
    belief: float = _LEAST_BELIEF

    def confidence(self, support: int) -> float:
        if self.reading is None:
            return round(logistic(_BIAS_ALONE + _FOR_BELIEF_ALONE * log_odds(self.belief)), 3)
        own, weight = log_odds(self.reading), support / (support + _HALF_SUPPORT)
        both = _BIAS + _FOR_READING * own + _FOR_BELIEF * log_odds(self.belief)
        # Examples can take a fact out of the graph, but not out of the reviewer's sight.
        return round(max(logistic(weight * both + (1 - weight) * own), WORTH_A_REVIEW), 3)


def blend(
    read: Sequence[Candidate], passages: Sequence[Passage], learnt: Learnt, classifier: Classifier
) -> list[Candidate]:
    def respelt(fact: Candidate) -> Candidate:
        object = fact.object if fact.predicate == "rdf:type" else learnt.spelling(str(fact.object))
        return replace(fact, subject=learnt.spelling(fact.subject), object=object)

    found = {key_of(candidate): _Signs(candidate, candidate.confidence) for candidate in map(respelt, read)}
    statements = (passage for passage in passages if not passage.sentence.endswith("?"))
    for guess in (guess for passage in statements for guess in learnt.guesses(passage, _LEAST_BELIEF)):
        candidate = respelt(_candidate(guess, classifier))
        variants = (signs for signs in found.values() if _is_variant(candidate, signs.candidate))
        key = key_of(candidate)
        signs = found.get(key) or next(variants, None) or found.setdefault(key, _Signs(candidate))
        if guess.belief > signs.belief:
            signs.belief = guess.belief
            if signs.reading is None or (guess.belief >= WORTH_A_REVIEW and key not in found):
                signs.candidate = candidate
    best: dict[tuple[str | None, str], float] = {}
    kept = []
    weighed = [(signs.confidence(learnt.support[signs.candidate.predicate]), signs) for signs in found.values()]
    for belief, signs in sorted(weighed, key=lambda pair: -pair[0]):
        rival = max(best.setdefault((signs.candidate.quote, end), belief) for end in key_of(signs.candidate)[1:])
        if signs.reading or belief >= max(WORTH_A_REVIEW, _SHARE_OF_BEST * rival):
            kept.append(replace(signs.candidate, confidence=belief))
    return kept


def _is_variant(one: Candidate, other: Candidate) -> bool:
    """The same fact of the same sentence, with more or fewer words in a name."""
    return (one.predicate, one.quote) == (other.predicate, other.quote) and all(
        f" {mine} " in f" {theirs} " or f" {theirs} " in f" {mine} "
        for mine, theirs in zip(key_of(one)[::2], key_of(other)[::2], strict=True)
    )


def _candidate(guess: Guess, classifier: Classifier) -> Candidate:
    passage, subject, slot, object, belief = guess
    name, typing = identify(passage, subject, slot.domain, slot, classifier)
    value, value_type = object.text, None if slot.term.values else slot.value_class
    if slot.takes_things and (object.shape in THINGS or not slot.term.values):
        value, (value_type, _) = identify(passage, object, slot.range, slot, classifier)
    return Candidate(name, slot.term.iri, value, typing.iri, value_type, passage.sentence, belief)
