"""Finds what a chunk's passages may state, in a few rounds of questions to the reader model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from factloom.extract.builtin import mentions
from factloom.extract.builtin.grammar import subject_of, topic_of
from factloom.extract.builtin.mentions import Mention
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.patterns import echoes
from factloom.extract.builtin.questions import ENTAILMENT_OPTIONS, entailment_prompt, question_prompt
from factloom.extract.builtin.ranking import Ranked, Ranker
from factloom.extract.builtin.slots import Shape, Slot
from factloom.models.reader import Reader

_MOST_QUESTIONS = 6
_EXTRA_QUESTIONS = 2
_LEAST_RELEVANCE = 0.45
_LEAST_PROBABILITY = 0.1
_MOST_RIVALS = 2


@dataclass(eq=False)
class Proposal:
    passage: Passage
    ranked: Ranked
    object: Mention
    subject: Mention | None = None
    echoed: bool = False
    """The label's words stand next to the object."""
    parsed: bool = False
    """Grammar also gave the subject."""
    object_probability: float = 1.0
    subject_probability: float = 1.0
    entailment: float = 0.0
    lead: float = 0.0
    """How far it is ahead of the best other property for the same object; negative if behind."""

    @property
    def slot(self) -> Slot:
        return self.ranked.slot

    @property
    def promise(self) -> float:
        return self.ranked.relevance + 0.5 * self.object_probability + 0.5 * self.echoed


def propose(passages: Sequence[Passage], ranker: Ranker, reader: Reader) -> list[Proposal]:
    proposals: list[Proposal] = []
    questions: list[tuple[Passage, Ranked]] = []
    for passage in passages:
        echoed = ranker.echoed(passage)
        if echoed or _may_hold_fact(passage):
            ranking = ranker.rank(passage)
            found = list(_echoed(passage, [ranked for ranked in ranking if ranked.slot in set(echoed)]))
            proposals += found
            questions += [(passage, ranked) for ranked in _worth_asking(passage, ranking, found)]
    proposals = _best_rivals(proposals + list(_ask_objects(questions, reader)))
    _ask_subjects([proposal for proposal in proposals if proposal.subject is None], reader)
    whole = [(proposal, proposal.subject) for proposal in proposals if proposal.subject]
    prompts = [
        entailment_prompt(each.passage.text, each.slot.wordings[0].state(subject.text, each.object.text))
        for each, subject in whole
    ]
    for (proposal, _), shares in zip(whole, reader.choose(prompts, ENTAILMENT_OPTIONS), strict=True):
        proposal.entailment = shares[0]
    return [proposal for proposal, _ in whole]


def _may_hold_fact(passage: Passage) -> bool:
    """It has a name, and is more than a caption or a question."""
    has_verb = any(tag in passage.tags for tag in "bhvz:")
    return "N" in passage.tags and has_verb and not passage.sentence.endswith("?")


def _echoed(passage: Passage, ranking: Sequence[Ranked]) -> Iterator[Proposal]:
    for ranked in ranking:
        slot = ranked.slot
        for echo in echoes(passage, slot):
            value = mentions.as_object(passage, *echo.object, slot)
            subject = mentions.as_thing(passage, *echo.subject, slot.domain) if echo.subject else None
            if value and (subject or not echo.subject) and not (subject and subject.overlaps(value)):
                yield Proposal(passage, ranked, value, subject, echoed=True, parsed=subject is not None)


def _worth_asking(passage: Passage, ranking: Sequence[Ranked], found: Sequence[Proposal]) -> Iterator[Ranked]:
    """From each vocabulary, about as many properties as there are names and values still unaccounted for."""
    if not _may_hold_fact(passage):
        return
    ends = {at for at, tag in enumerate(passage.tags) if tag in "NDYQZ"}
    asked: Counter[str] = Counter()
    budgets: dict[str, int] = {}
    for ranked in ranking:
        vocabulary = ranked.slot.vocabulary
        if ranked.relevance < _LEAST_RELEVANCE:
            return
        if vocabulary not in budgets:
            own = [proposal for proposal in found if proposal.slot.vocabulary == vocabulary]
            used = {thing.start for p in own for thing in mentions.with_siblings(passage, p.object, p.slot.range)}
            spare = len(ends - used) - 1
            budgets[vocabulary] = min(_MOST_QUESTIONS, spare + _EXTRA_QUESTIONS if spare > 0 or not own else 0)
        if asked[vocabulary] < budgets[vocabulary] and all(proposal.slot is not ranked.slot for proposal in found):
            asked[vocabulary] += 1
            yield ranked


def _ask_objects(questions: Sequence[tuple[Passage, Ranked]], reader: Reader) -> Iterator[Proposal]:
    prompts = [question_prompt(passage.text, ranked.slot.ask_object(_topic(passage))) for passage, ranked in questions]
    for (passage, ranked), reply in zip(questions, reader.answer(prompts), strict=True):
        span = mentions.locate(passage, reply.text) if reply.probability >= _LEAST_PROBABILITY else None
        value = mentions.as_object(passage, *span, ranked.slot) if span else None
        if value and _subjects(passage, value, ranked.slot):
            yield Proposal(passage, ranked, value, object_probability=reply.probability)


def _topic(passage: Passage) -> str:
    topic = topic_of(passage.tags)
    return "it" if topic is None else passage.tokens[topic].text


def _best_rivals(proposals: Sequence[Proposal]) -> list[Proposal]:
    """Properties compete for an object. One whose own words are there cannot lose: "written and directed by"."""
    rivals: dict[tuple[Passage, str, int], list[Proposal]] = defaultdict(list)
    for proposal in proposals:
        rivals[proposal.passage, proposal.slot.vocabulary, proposal.object.end].append(proposal)
    kept = []
    for group in rivals.values():
        group.sort(key=lambda proposal: -proposal.promise)
        for place, proposal in enumerate(group):
            others = [other.promise for other in group if other is not proposal]
            proposal.lead = proposal.promise - max(others) if others else 1.0
            if place < _MOST_RIVALS or proposal.parsed:
                kept.append(proposal)
    return kept


def _subjects(passage: Passage, value: Mention, slot: Slot) -> list[Mention]:
    listed = mentions.with_siblings(passage, value, slot.range)
    return [name for name in mentions.names(passage) if not any(map(name.overlaps, listed)) and name.text != value.text]


def _ask_subjects(proposals: Sequence[Proposal], reader: Reader) -> None:
    unsure = []
    for proposal in proposals:
        options = _subjects(proposal.passage, proposal.object, proposal.slot)
        if len(options) == 1 and options[0].start == topic_of(proposal.passage.tags):
            proposal.subject = options[0]
        elif options:
            unsure.append((proposal, options))
    prompts = [f"{each.passage.text}\n{each.slot.ask_subject(each.object.text)}" for each, _ in unsure]
    for (proposal, options), reply in zip(unsure, reader.answer(prompts), strict=True):
        passage = proposal.passage
        span = mentions.locate(passage, reply.text)
        subject = mentions.as_thing(passage, *span, proposal.slot.domain) if span else None
        if subject and subject.shape is Shape.NAME and any(map(subject.overlaps, options)):
            proposal.subject, proposal.subject_probability = subject, reply.probability
        else:
            main = subject_of(passage.tags)
            proposal.subject = next((option for option in options if option.start == main), None)
            proposal.subject_probability = 0.0
