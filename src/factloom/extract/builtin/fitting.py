"""Whether the things of a passage can be of the classes that a property needs."""

from collections.abc import Iterable

from factloom.extract.builtin import mentions
from factloom.extract.builtin.classes import Classifier, Fit, Typing
from factloom.extract.builtin.mentions import Mention
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.proposal import CLEAR_CUE, Proposal
from factloom.extract.builtin.ranking import Ranking
from factloom.extract.builtin.slots import THINGS, Shape, Side, Slot


def identify(passage: Passage, thing: Mention, side: Side, slot: Slot, classifier: Classifier) -> tuple[str, Typing]:
    """Its name and class. A pronoun means the likeliest name that can be of such a class."""
    token = passage.tokens[thing.start]
    names = token.referents if token.referents and thing.end - thing.start == 1 else (thing.text,)
    is_name = thing.shape is Shape.NAME and not (
        token.doubtful and classifier.needs_evidence(slot) and not classifier.is_described(token.text)
    )
    typed = [(name, classifier.classify(name, side, slot.vocabulary, is_name)) for name in names]
    if token.doubtful and side.needs_name:
        typed = [(name, classifier.unless_everyday(name, typing)) for name, typing in typed]
    return next((pair for pair in typed if pair[1].fit >= Fit.PLAUSIBLE), typed[0])


def _any_fits(passage: Passage, things: Iterable[Mention], side: Side, slot: Slot, classifier: Classifier) -> bool:
    return any(identify(passage, thing, side, slot, classifier)[1].fit > Fit.WRONG for thing in things)


def can_be_typed(proposal: Proposal, classifier: Classifier) -> bool:
    passage, slot, value = proposal.passage, proposal.slot, proposal.object
    subjects = [proposal.subject] if proposal.subject else possible_subjects(passage, value, slot)
    return _any_fits(passage, subjects, slot.domain, slot, classifier) and (
        value.shape not in THINGS
        or _any_fits(passage, mentions.with_siblings(passage, value, slot.range), slot.range, slot, classifier)
    )


def can_be_stated(ranking: Ranking, slot: Slot, classifier: Classifier) -> bool:
    passage = ranking.passage
    names = mentions.names(passage)
    if not _any_fits(passage, names, slot.domain, slot, classifier):
        return False
    if classifier.needs_evidence(slot):
        if ranking.cue(slot, 0, len(passage.tokens)) < CLEAR_CUE:
            return False
        return not slot.takes_things or _any_fits(passage, names, slot.range, slot, classifier)
    return slot.shapes != {Shape.NAME} or _any_fits(passage, names, slot.range, slot, classifier)


def possible_subjects(passage: Passage, value: Mention, slot: Slot) -> list[Mention]:
    listed = mentions.with_siblings(passage, value, slot.range)
    return [name for name in mentions.names(passage) if not any(map(name.overlaps, listed)) and name.text != value.text]
