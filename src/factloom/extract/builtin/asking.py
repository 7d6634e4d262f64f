"""Finds what a chunk's passages may state, in a few rounds of questions to the reader model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import regex

from factloom.extract.builtin import mentions
from factloom.extract.builtin.classes import Classifier
from factloom.extract.builtin.fitting import can_be_stated, can_be_typed, possible_subjects
from factloom.extract.builtin.grammar import subject_of, topic_of
from factloom.extract.builtin.mentions import Mention
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.patterns import echoes
from factloom.extract.builtin.proposal import Proposal
from factloom.extract.builtin.questions import ENTAILMENT_OPTIONS, entailment_prompt, question_prompt
from factloom.extract.builtin.ranking import Ranker, Ranking
from factloom.extract.builtin.slots import THINGS, Shape, Slot
from factloom.models.reader import Reader

_MOST_QUESTIONS = 5
_LEAST_PROBABILITY = 0.1
# Each token of a reply costs a pass through the decoder, and its first few tell which name is meant.
_OBJECT_TOKENS, _SUBJECT_TOKENS = 8, 5
_LEAST_LEAD = -0.3
_MOST_RIVALS = 2


def propose(passages: Sequence[Passage], ranker: Ranker, classifier: Classifier, reader: Reader) -> list[Proposal]:
    proposals: list[Proposal] = []
    questions: list[tuple[Ranking, Slot]] = []
    for passage in passages:
        echoed = ranker.echoed(passage)
        if not passage.sentence.endswith("?") and (echoed or _may_hold_fact(passage)):
            ranking = ranker.rank(passage)
            found = [proposal for slot in echoed for proposal in _echoed(ranking, slot)]
            found = [proposal for proposal in found if can_be_typed(proposal, classifier)]
            proposals += found
            questions += [(ranking, slot) for slot in _worth_asking(ranking, found, classifier)]
    proposals += [proposal for proposal in _ask_objects(questions, reader) if can_be_typed(proposal, classifier)]
    proposals = _best_rivals(proposals)
    _ask_subjects([proposal for proposal in proposals if proposal.subject is None], reader)
    proposals = [proposal for proposal in proposals if proposal.subject and can_be_typed(proposal, classifier)]
    _ask_entailment([proposal for proposal in proposals if not proposal.parsed], reader)
    return proposals


def _ask_entailment(proposals: Sequence[Proposal], reader: Reader) -> None:
    whole = [(proposal, proposal.subject) for proposal in proposals if proposal.subject]
    prompts = [
        entailment_prompt(each.passage.text, each.slot.wordings[0].state(subject.text, each.object.text))
        for each, subject in whole
    ]
    for (proposal, _), shares in zip(whole, reader.choose(prompts, ENTAILMENT_OPTIONS), strict=True):
        # A label that needs a question of its own may make a poor statement.
        proposal.entailment = max(shares[0], proposal.object_probability if proposal.slot.term.question else 0)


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
        objects = [at for at in spare if at != topic_of(passage.tags)]
        budget = min(_MOST_QUESTIONS, len(objects) + 1) if objects or not own else 0
        settled = {proposal.slot for proposal in own}
        open_slots = (slot for slot in ranking.best(vocabulary, objects) if slot not in settled)
        yield from islice((slot for slot in open_slots if can_be_stated(ranking, slot, classifier)), budget)


def _ask_objects(questions: Sequence[tuple[Ranking, Slot]], reader: Reader) -> Iterator[Proposal]:
    prompts = [question_prompt(each.passage.text, slot.ask_object(_topic(each.passage))) for each, slot in questions]
    for (ranking, slot), reply in zip(questions, reader.answer(prompts, _OBJECT_TOKENS), strict=True):
        passage = ranking.passage
        span = mentions.locate(passage, reply.text) if reply.probability >= _LEAST_PROBABILITY else None
        value = mentions.as_object(passage, *span, slot) if span else None
        is_cut = value and value.shape is Shape.TEXT and not reply.complete and passage.tags[value.end - 1] not in "NZ"
        if value and not is_cut and possible_subjects(passage, value, slot):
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
            proposal.outdone = any(other.echo == proposal.echo and other.promise > proposal.promise for other in group)
            if (place < _MOST_RIVALS and proposal.lead > _LEAST_LEAD) or proposal.parsed:
                kept.append(proposal)
    return kept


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
        options = possible_subjects(proposal.passage, proposal.object, proposal.slot)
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
