"""Turns proposals into typed candidates, one for each item of a list."""

from collections.abc import Iterator, Sequence

from factloom.extract.builtin.classes import Classifier, Fit, Typing
from factloom.extract.builtin.fitting import identify
from factloom.extract.builtin.grammar import subject_of
from factloom.extract.builtin.kinds import Kind
from factloom.extract.builtin.mentions import Mention, with_siblings
from factloom.extract.builtin.proposal import Proposal
from factloom.extract.builtin.shapes import THINGS, Shape
from factloom.facts.candidates import Candidate
from factloom.models.reader import Reader
from factloom.names import name_key

WORTH_A_REVIEW = 0.1
_SURE = 0.7
_DOUBT = 0.6
_STATED_CLASS = 0.9


def make_candidates(proposals: Sequence[Proposal], classifier: Classifier, reader: Reader) -> list[Candidate]:
    proposals = [proposal for proposal in proposals if proposal.confidence >= WORTH_A_REVIEW]
    ends = [(thing, p.slot.domain) for p in proposals for thing in _subjects(p)]
    ends += [(thing, p.slot.range) for p in proposals for thing in p.objects]
    classifier.ask_about_names([thing.text for thing, side in ends if Kind.ORGANISATION in side.kinds], reader)
    classifier.ask_about_phrases([(thing.text, side) for thing, side in ends if thing.shape is Shape.PHRASE], reader)
    found = [
        Candidate(name, "rdf:type", typing.iri, quote=sentence, confidence=_lowered(_STATED_CLASS, typing))
        for name, typing, sentence in classifier.statements()
        if typing.iri
    ]
    for proposal in sorted(proposals, key=_precedence):
        for candidate in _candidates(proposal, classifier):
            if candidate.confidence >= _SURE and proposal.parsed:
                classifier.learn(candidate.subject, candidate.subject_type)
                classifier.learn(str(candidate.object), candidate.object_type)
            found.append(candidate)
    best: dict[tuple[str, str, str], Candidate] = {}
    for candidate in sorted(found, key=lambda candidate: -candidate.confidence):
        best.setdefault(key_of(candidate), candidate)
    return [candidate for candidate in best.values() if candidate.confidence >= WORTH_A_REVIEW]


def _precedence(proposal: Proposal) -> tuple[bool, float, int]:
    """The surest go first, since the classes that they give things help to judge the rest."""
    choices = len(proposal.slot.domain.classes) + len(proposal.slot.range.classes)
    return any(token.referents for token in proposal.passage.tokens), -proposal.confidence, choices


def key_of(candidate: Candidate) -> tuple[str, str, str]:
    return name_key(candidate.subject), candidate.predicate, name_key(str(candidate.object))


def _subjects(proposal: Proposal) -> list[Mention]:
    if proposal.subject is None:
        return []
    if proposal.passage.tags[proposal.subject.end :].startswith("s"):
        return [proposal.subject]
    listed = with_siblings(proposal.passage, proposal.subject, proposal.slot.domain)
    return listed if proposal.parsed or listed[0].start == subject_of(proposal.passage.tags) else [proposal.subject]


def _candidates(proposal: Proposal, classifier: Classifier) -> Iterator[Candidate]:
    passage, slot = proposal.passage, proposal.slot
    subjects, values = _subjects(proposal), proposal.objects
    surest = proposal.confidence * (_DOUBT if proposal.is_qualified else 1)
    in_step = "respectively" in passage.text and len(subjects) > 1
    if in_step and len(subjects) != len(values):
        return
    for place, subject in enumerate(subjects):
        name, subject_type = identify(passage, subject, slot.domain, slot, classifier)
        for value in values[place : place + 1] if in_step else values:
            if value.shape in THINGS:
                text, object_type = identify(passage, value, slot.range, slot, classifier)
            else:
                # Some ontologies have a class such as Date where a datatype is usual.
                text, object_type = value.text, Typing(None if slot.term.values else slot.value_class, Fit.PLAUSIBLE)
            if Fit.WRONG not in (subject_type.fit, object_type.fit) and name_key(name) != name_key(text):
                belief = _lowered(surest, subject_type, object_type)
                yield Candidate(name, slot.term.iri, text, subject_type.iri, object_type.iri, passage.sentence, belief)


def _lowered(belief: float, *typings: Typing) -> float:
    return round(belief * (_DOUBT if any(typing.fit is Fit.DOUBTFUL for typing in typings) else 1), 3)
