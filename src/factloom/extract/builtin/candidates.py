"""Turns proposals into typed candidates, one for each item of a list."""

from collections.abc import Iterator, Sequence

from factloom.extract.builtin.classes import Classifier, Fit, Typing
from factloom.extract.builtin.confidence import confidence
from factloom.extract.builtin.fitting import identify
from factloom.extract.builtin.grammar import subject_of
from factloom.extract.builtin.kinds import Kind
from factloom.extract.builtin.mentions import Mention, with_siblings
from factloom.extract.builtin.proposal import Proposal
from factloom.extract.builtin.slots import THINGS, Shape, Side
from factloom.facts.candidates import Candidate
from factloom.models.reader import Reader
from factloom.names import name_key

WORTH_A_REVIEW = 0.15
_SURE = 0.7
_DOUBT = 0.6
_STATED_CLASS = 0.9


def make_candidates(proposals: Sequence[Proposal], classifier: Classifier, reader: Reader) -> list[Candidate]:
    proposals = [proposal for proposal in proposals if confidence(proposal) >= WORTH_A_REVIEW]
    ends = [(thing, p.slot.domain) for p in proposals for thing in _subjects(p)]
    ends += [(thing, p.slot.range) for p in proposals for thing in _objects(p)]
    classifier.ask_about_names([thing.text for thing, side in ends if Kind.ORGANISATION in side.kinds], reader)
    classifier.ask_about_phrases([(thing.text, side) for thing, side in ends if thing.shape is Shape.PHRASE], reader)
    found = [
        Candidate(name, "rdf:type", typing.iri, quote=sentence, confidence=_lowered(_STATED_CLASS, typing))
        for name, typing, sentence in classifier.statements()
        if typing.iri
    ]
    # The surest go first, since the classes that they give things help to judge the rest.
    for proposal in sorted(proposals, key=lambda proposal: (_has_stand_in(proposal), -confidence(proposal))):
        for candidate in _candidates(proposal, classifier):
            if candidate.confidence >= _SURE and proposal.parsed:
                classifier.learn(candidate.subject, candidate.subject_type)
                classifier.learn(str(candidate.object), candidate.object_type)
            found.append(candidate)
    best: dict[tuple[str, str, str], Candidate] = {}
    for candidate in sorted(found, key=lambda candidate: -candidate.confidence):
        if candidate.confidence >= WORTH_A_REVIEW:
            key = (name_key(candidate.subject), candidate.predicate, name_key(str(candidate.object)))
            best.setdefault(key, candidate)
    return list(best.values())


def _has_stand_in(proposal: Proposal) -> bool:
    return any(token.referents for token in proposal.passage.tokens)


def _subjects(proposal: Proposal) -> list[Mention]:
    if proposal.subject is None:
        return []
    listed = with_siblings(proposal.passage, proposal.subject, proposal.slot.domain)
    return listed if proposal.parsed or listed[0].start == subject_of(proposal.passage.tags) else [proposal.subject]


def _objects(proposal: Proposal) -> list[Mention]:
    return with_siblings(proposal.passage, proposal.object, proposal.slot.range)


def _candidates(proposal: Proposal, classifier: Classifier) -> Iterator[Candidate]:
    passage, slot = proposal.passage, proposal.slot
    subjects, values = _subjects(proposal), _objects(proposal)
    in_step = "respectively" in passage.text and len(subjects) > 1
    if in_step and len(subjects) != len(values):
        return
    for place, subject in enumerate(subjects):
        name, subject_type = _named(proposal, subject, slot.domain, classifier)
        for value in values[place : place + 1] if in_step else values:
            if value.shape in THINGS:
                text, object_type = _named(proposal, value, slot.range, classifier)
            else:
                # Some ontologies have a class such as Date where a datatype is usual.
                text, object_type = value.text, Typing(None if slot.term.values else slot.value_class, Fit.PLAUSIBLE)
            if Fit.WRONG not in (subject_type.fit, object_type.fit) and name_key(name) != name_key(text):
                belief = _lowered(
                    confidence(proposal) * (_DOUBT if proposal.is_qualified else 1), subject_type, object_type
                )
                yield Candidate(name, slot.term.iri, text, subject_type.iri, object_type.iri, passage.sentence, belief)


def _lowered(belief: float, *typings: Typing) -> float:
    return round(belief * (_DOUBT if any(typing.fit is Fit.DOUBTFUL for typing in typings) else 1), 3)


def _named(proposal: Proposal, thing: Mention, side: Side, classifier: Classifier) -> tuple[str, Typing]:
    name, typing = identify(proposal.passage, thing, side, proposal.slot, classifier)
    tokens = proposal.passage.tokens
    article = tokens[thing.start - 1].text if thing.start and not tokens[thing.start].referents else ""
    # A title keeps its article; "the Thames" does not.
    keeps = article in ("The", "A", "An") and thing.shape is Shape.NAME and side.kinds == {Kind.WORK}
    return f"{article} {name}" if keeps else name, typing
