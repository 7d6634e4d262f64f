"""Whether the things of a passage can be of the classes that a property needs."""

from factloom.extract.builtin import mentions
from factloom.extract.builtin.classes import Classifier, Fit, Typing
from factloom.extract.builtin.kinds import Kind
from factloom.extract.builtin.mentions import Mention
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.proposal import Proposal
from factloom.extract.builtin.shapes import THINGS, Shape
from factloom.extract.builtin.slots import Side, Slot


def identify(passage: Passage, thing: Mention, side: Side, slot: Slot, classifier: Classifier) -> tuple[str, Typing]:
    """Its name and class. A pronoun means the likeliest name that can be of such a class."""
    token = passage.tokens[thing.start]
    names = token.referents if token.referents and thing.end - thing.start == 1 else (thing.text,)
    needs_proof = token.doubtful and classifier.is_broad(slot.vocabulary) and not (passage.is_entry and token.referents)
    is_name = thing.shape is Shape.NAME and (not needs_proof or classifier.is_described(token.text))
    typed = [(name, classifier.classify(name, side, slot, is_name, passage.is_entry)) for name in names]
    if token.doubtful and side.needs_name:
        typed = [(name, classifier.unless_everyday(name, typing)) for name, typing in typed]
    name, typing = next((pair for pair in typed if pair[1].fit >= Fit.PLAUSIBLE), typed[0])
    before = passage.tokens[thing.start - 1]
    # A title keeps its article; "the Thames" does not.
    is_title = thing.start and thing.shape is Shape.NAME and side.kinds == {Kind.WORK} and not token.referents
    return f"{before.text} {name}" if is_title and before.text in ("The", "A", "An") else name, typing


def fit_of(proposal: Proposal, classifier: Classifier) -> Fit:
    """How well the worse of its two ends fits, going by the best of the things that may be there."""
    passage, slot = proposal.passage, proposal.slot
    subjects = [proposal.subject] if proposal.subject else possible_subjects(proposal)
    ends = [(subjects, slot.domain)]
    if proposal.object.shape in THINGS:
        ends.append((proposal.objects, slot.range))
    fits = ([identify(passage, thing, side, slot, classifier)[1].fit for thing in things] for things, side in ends)
    return min(max(options, default=Fit.WRONG) for options in fits)


def possible_subjects(proposal: Proposal) -> list[Mention]:
    others = (name for name in mentions.names(proposal.passage) if name.text != proposal.object.text)
    return [name for name in others if not any(map(name.overlaps, proposal.objects))]
