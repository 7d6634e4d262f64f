"""Turns proposals into typed candidates, one for each item of a list."""

from collections.abc import Iterator, Sequence

from factloom.extract.builtin.classes import Classifier, Fit, Typing
from factloom.extract.builtin.confidence import confidence
from factloom.extract.builtin.grammar import subject_of
from factloom.extract.builtin.kinds import Kind
from factloom.extract.builtin.mentions import Mention, with_siblings
from factloom.extract.builtin.proposals import Proposal
from factloom.extract.builtin.slots import Shape, Side
from factloom.extract.protocol import Candidate
from factloom.names import name_key

_WORTH_A_REVIEW = 0.15
_SURE = 0.7
_DOUBT = 0.6
_STATED_CLASS = 0.9


def make_candidates(proposals: Sequence[Proposal], classifier: Classifier) -> list[Candidate]:
    best: dict[tuple[str, str, str], Candidate] = {}
    found = [
        Candidate(name, "rdf:type", iri, quote=sentence, confidence=_STATED_CLASS)
        for name, iri, sentence in classifier.statements()
    ]
    # The surest go first, since the classes that they give things help to judge the rest.
    for proposal in sorted(proposals, key=lambda proposal: (_stands_in(proposal), -confidence(proposal))):
        for candidate in _candidates(proposal, classifier):
            if candidate.confidence >= _SURE and proposal.parsed:
                classifier.learn(candidate.subject, candidate.subject_type)
                classifier.learn(str(candidate.object), candidate.object_type)
            found.append(candidate)
    for candidate in sorted(found, key=lambda candidate: -candidate.confidence):
        if candidate.confidence >= _WORTH_A_REVIEW:
            key = (name_key(candidate.subject), candidate.predicate, name_key(str(candidate.object)))
            best.setdefault(key, candidate)
    return list(best.values())


def _stands_in(proposal: Proposal) -> bool:
    return any(token.referents for token in proposal.passage.tokens)


def _candidates(proposal: Proposal, classifier: Classifier) -> Iterator[Candidate]:
    passage, slot = proposal.passage, proposal.slot
    if proposal.subject is None:
        return
    subjects = with_siblings(passage, proposal.subject, slot.domain)
    if subjects[0].start != subject_of(passage.tags) and not proposal.parsed:
        subjects = [proposal.subject]
    values = with_siblings(passage, proposal.object, slot.range)
    for subject in subjects:
        name, subject_type = _thing(proposal, subject, slot.domain, classifier)
        for value in values:
            text, object_type = value.text, Typing(None, Fit.PLAUSIBLE)
            if value.shape in (Shape.NAME, Shape.PHRASE):
                text, object_type = _thing(proposal, value, slot.range, classifier)
            elif not slot.term.values:
                object_type = Typing(min((min(group) for group in slot.term.range), default=None), Fit.PLAUSIBLE)
            fits = {subject_type.fit, object_type.fit}
            if Fit.WRONG not in fits and name_key(name) != name_key(text):
                belief = confidence(proposal) * (_DOUBT if Fit.DOUBTFUL in fits else 1)
                yield Candidate(
                    name, slot.term.iri, text, subject_type.iri, object_type.iri, passage.sentence, round(belief, 3)
                )


def _thing(proposal: Proposal, thing: Mention, side: Side, classifier: Classifier) -> tuple[str, Typing]:
    """Its name and class. A pronoun means the likeliest name that can be of such a class."""
    tokens = proposal.passage.tokens
    token = tokens[thing.start]
    names = token.referents if token.referents and thing.end - thing.start == 1 else (thing.text,)
    vocabulary = proposal.slot.vocabulary
    typed = [(name, classifier.classify(name, side, vocabulary, thing.shape is Shape.NAME)) for name in names]
    name, typing = next((pair for pair in typed if pair[1].fit in (Fit.STATED, Fit.PLAUSIBLE)), typed[0])
    article = tokens[thing.start - 1].text if thing.start else ""
    if (
        side.kinds == {Kind.WORK}
        and thing.shape is Shape.NAME
        and article in ("The", "A", "An")
        and not token.referents
    ):
        name = f"{article} {name}"
    return name, typing
