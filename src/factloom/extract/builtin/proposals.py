"""Finds what a chunk's passages may state, in a few rounds of questions to the reader model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import regex

from factloom.extract.builtin import mentions
from factloom.extract.builtin.classes import Classifier, Fit, Typing
from factloom.extract.builtin.grammar import is_apart, is_owner, subject_of, topic_of
from factloom.extract.builtin.mentions import Mention
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.patterns import echoes
from factloom.extract.builtin.questions import ENTAILMENT_OPTIONS, Form, entailment_prompt, question_prompt
from factloom.extract.builtin.ranking import Ranker, Ranking
from factloom.extract.builtin.slots import THINGS, Shape, Side, Slot
from factloom.models.reader import Reader

_MOST_QUESTIONS = 5
_LEAST_PROBABILITY = 0.1
_CLEAR_CUE = 0.8
# Each token of a reply costs a pass through the decoder, and its first few tell which name is meant.
_OBJECT_TOKENS, _SUBJECT_TOKENS = 8, 5
_LEAST_LEAD = -0.3
_MOST_RIVALS = 2


@dataclass(eq=False)
class Proposal:
    ranking: Ranking
    slot: Slot
    object: Mention
    subject: Mention | None = None
    echo: int = 0
    """How many words of the label stand next to the object."""
    parsed: bool = False
    """Grammar also gave the subject."""
    object_probability: float = 1.0
    subject_probability: float = 1.0
    entailment: float = 0.0
    lead: float = 0.0
    """How far it is ahead of the best other property for the same object; negative if behind."""

    @property
    def passage(self) -> Passage:
        return self.ranking.passage

    @property
    def cue(self) -> float:
        return 1.0 if self.echo else self.ranking.cue(self.slot, self.object.start, self.object.end)

    @property
    def relevance(self) -> float:
        return self.ranking.relevance(self.slot, self.object.start, self.object.end)

    @property
    def is_strained(self) -> bool:
        """Whether grammar speaks against the subject."""
        if self.subject is None or self.parsed:
            return False
        owns_other = is_owner(self.passage.tags, self.subject.start) and (
            self.cue < _CLEAR_CUE or self.slot.wordings[0].form is not Form.NOUN
        )
        return owns_other or is_apart(self.passage.tokens, self.subject.start, self.object.start)

    @property
    def promise(self) -> float:
        return self.relevance + 0.5 * self.object_probability + 0.25 * self.echo + 0.5 * self.object.exact


def propose(passages: Sequence[Passage], ranker: Ranker, classifier: Classifier, reader: Reader) -> list[Proposal]:
    proposals: list[Proposal] = []
    questions: list[tuple[Ranking, Slot]] = []
    for passage in passages:
        echoed = ranker.echoed(passage)
        if not passage.sentence.endswith("?") and (echoed or _may_hold_fact(passage)):
            ranking = ranker.rank(passage)
            found = [proposal for slot in echoed for proposal in _echoed(ranking, slot)]
            found = [proposal for proposal in found if _can_be_typed(proposal, classifier)]
            proposals += found
            questions += [(ranking, slot) for slot in _worth_asking(ranking, found, classifier)]
    proposals += [proposal for proposal in _ask_objects(questions, reader) if _can_be_typed(proposal, classifier)]
    proposals = _best_rivals(proposals)
    _ask_subjects([proposal for proposal in proposals if proposal.subject is None], reader)
    proposals = [proposal for proposal in proposals if proposal.subject and _can_be_typed(proposal, classifier)]
    whole = [(proposal, proposal.subject) for proposal in proposals if proposal.subject and not proposal.parsed]
    prompts = [
        entailment_prompt(each.passage.text, each.slot.wordings[0].state(subject.text, each.object.text))
        for each, subject in whole
    ]
    for (proposal, _), shares in zip(whole, reader.choose(prompts, ENTAILMENT_OPTIONS), strict=True):
        # A label that needs a question of its own may make a poor statement.
        proposal.entailment = max(shares[0], proposal.object_probability if proposal.slot.term.question else 0)
    return proposals


def identify(passage: Passage, thing: Mention, side: Side, slot: Slot, classifier: Classifier) -> tuple[str, Typing]:
    """Its name and class. A pronoun means the likeliest name that can be of such a class."""
    token = passage.tokens[thing.start]
    names = token.referents if token.referents and thing.end - thing.start == 1 else (thing.text,)
    is_name = thing.shape is Shape.NAME and not (
        token.doubtful and classifier.needs_evidence(slot) and not classifier.is_described(token.text)
    )
    typed = [(name, classifier.classify(name, side, slot.vocabulary, is_name)) for name in names]
    return next((pair for pair in typed if pair[1].fit >= Fit.PLAUSIBLE), typed[0])


def _any_fits(passage: Passage, things: Iterable[Mention], side: Side, slot: Slot, classifier: Classifier) -> bool:
    return any(identify(passage, thing, side, slot, classifier)[1].fit > Fit.WRONG for thing in things)


def _can_be_typed(proposal: Proposal, classifier: Classifier) -> bool:
    passage, slot, value = proposal.passage, proposal.slot, proposal.object
    subjects = [proposal.subject] if proposal.subject else _subjects(passage, value, slot)
    return _any_fits(passage, subjects, slot.domain, slot, classifier) and (
        value.shape not in THINGS
        or _any_fits(passage, mentions.with_siblings(passage, value, slot.range), slot.range, slot, classifier)
    )


def _can_be_stated(ranking: Ranking, slot: Slot, classifier: Classifier) -> bool:
    passage = ranking.passage
    names = mentions.names(passage)
    if not _any_fits(passage, names, slot.domain, slot, classifier):
        return False
    if classifier.needs_evidence(slot):
        if ranking.cue(slot, 0, len(passage.tokens)) < _CLEAR_CUE:
            return False
        return not slot.takes_things or _any_fits(passage, names, slot.range, slot, classifier)
    return slot.shapes != {Shape.NAME} or _any_fits(passage, names, slot.range, slot, classifier)


def _may_hold_fact(passage: Passage) -> bool:
    """It has a name, and is more than a caption."""
    named = any(token.tag == "N" and (not token.doubtful or token.referents) for token in passage.tokens)
    return (named or subject_of(passage.tags) is not None) and any(tag in passage.tags for tag in "bhmvz:")


def _echoed(ranking: Ranking, slot: Slot) -> list[Proposal]:
    passage = ranking.passage
    found: dict[tuple[Mention, Mention | None], Proposal] = {}
    for echo in echoes(passage, slot):
        value = mentions.as_object(passage, *echo.object, slot)
        subject = mentions.as_subject(passage, *echo.subject, slot.domain) if echo.subject else None
        if value and not echo.subject and value.shape not in THINGS and passage.tags.count("N") == 1:
            subject = next((name for name in mentions.names(passage) if name.start == subject_of(passage.tags)), None)
        if value and (subject or not echo.subject) and not (subject and subject.overlaps(value)):
            found.setdefault(
                (value, subject), Proposal(ranking, slot, value, subject, echo.words, bool(subject) and echo.exact)
            )
    parsed = [proposal for proposal in found.values() if proposal.parsed]
    return parsed or list(found.values())


def _worth_asking(ranking: Ranking, found: Sequence[Proposal], classifier: Classifier) -> Iterator[Slot]:
    """From each vocabulary, about as many properties as there are names and values still unaccounted for."""
    passage = ranking.passage
    if not _may_hold_fact(passage):
        return
    ends = [at for at, tag in enumerate(passage.tags) if tag in "NDYQZ"]
    for name, vocabulary in ranking.ranker.vocabularies.items():
        own = [proposal for proposal in found if proposal.slot.vocabulary == name]
        # "Located in Oda" leaves open whether Oda is also the city, or the country.
        exact = [proposal for proposal in own if proposal.slot.range.noun != "place"]
        used = {thing.start for p in exact for thing in mentions.with_siblings(passage, p.object, p.slot.range)}
        spare = [at for at in ends if at not in used] if len(ends) > 1 else []
        others = len([at for at in spare if at != topic_of(passage.tags)])
        budget = min(_MOST_QUESTIONS, others + 1 if others or not own else 0)
        settled = {proposal.slot for proposal in own}
        objects = [at for at in spare if at != topic_of(passage.tags)]
        open_slots = (slot for slot in ranking.best(vocabulary, objects) if slot not in settled)
        yield from islice((slot for slot in open_slots if _can_be_stated(ranking, slot, classifier)), budget)


def _ask_objects(questions: Sequence[tuple[Ranking, Slot]], reader: Reader) -> Iterator[Proposal]:
    prompts = [question_prompt(each.passage.text, slot.ask_object(_topic(each.passage))) for each, slot in questions]
    for (ranking, slot), reply in zip(questions, reader.answer(prompts, _OBJECT_TOKENS), strict=True):
        passage = ranking.passage
        span = mentions.locate(passage, reply.text) if reply.probability >= _LEAST_PROBABILITY else None
        value = mentions.as_object(passage, *span, slot) if span else None
        is_cut = value and value.shape is Shape.TEXT and not reply.complete and passage.tags[value.end - 1] not in "NZ"
        if value and not is_cut and _subjects(passage, value, slot):
            yield Proposal(ranking, slot, value, object_probability=reply.probability)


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
            if (place < _MOST_RIVALS and proposal.lead > _LEAST_LEAD) or proposal.parsed:
                kept.append(proposal)
    return kept


def _subjects(passage: Passage, value: Mention, slot: Slot) -> list[Mention]:
    listed = mentions.with_siblings(passage, value, slot.range)
    return [name for name in mentions.names(passage) if not any(map(name.overlaps, listed)) and name.text != value.text]


def _is_plain(proposal: Proposal, topic: Mention, options: Sequence[Mention]) -> bool:
    """Whether the object comes after the topic, in a clause that has no other subject."""
    passage, end = proposal.passage, proposal.object.start
    rivals = [
        option
        for option in options
        if option != topic and regex.match(r"[,(]?[rjcsbhvz]", passage.tags[option.end :]) and option.start < end
    ]
    return topic.start < end and not rivals and options[0] == topic


def _ask_subjects(proposals: Sequence[Proposal], reader: Reader) -> None:
    unsure = []
    for proposal in proposals:
        options = _subjects(proposal.passage, proposal.object, proposal.slot)
        topic = next((option for option in options if option.start == topic_of(proposal.passage.tags)), None)
        if topic and (
            len(options) == 1 or "{subject}" in proposal.slot.term.question or _is_plain(proposal, topic, options)
        ):
            proposal.subject = topic
        elif options:
            unsure.append((proposal, options))
    prompts = [f"{each.passage.text}\n{each.slot.ask_subject(each.object.text)}" for each, _ in unsure]
    for (proposal, options), reply in zip(unsure, reader.answer(prompts, _SUBJECT_TOKENS), strict=True):
        passage = proposal.passage
        span = mentions.locate(passage, reply.text)
        subject = mentions.as_thing(passage, *span, proposal.slot.domain) if span else None
        if subject and any(map(subject.overlaps, options)):
            proposal.subject, proposal.subject_probability = subject, reply.probability
        else:
            main = subject_of(passage.tags)
            proposal.subject = next((option for option in options if option.start == main), None)
            proposal.subject_probability = 0.0
