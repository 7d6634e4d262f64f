"""Finds what a chunk's passages may state: by grammar, by nearness of meaning and by asking the reader model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import regex

from factloom.extract.builtin import confidence, mentions
from factloom.extract.builtin.classes import Classifier
from factloom.extract.builtin.fitting import fit_of, possible_subjects
from factloom.extract.builtin.grammar import subject_of, topic_of
from factloom.extract.builtin.mentions import Mention
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.patterns import echoes
from factloom.extract.builtin.proposal import Proposal, rivals
from factloom.extract.builtin.questions import ENTAILMENT_OPTIONS, entailment_prompt, question_prompt
from factloom.extract.builtin.ranking import Ranker, Ranking
from factloom.extract.builtin.shapes import THINGS, Shape
from factloom.extract.builtin.slots import Slot
from factloom.models.reader import Reader

# For each name or value: how many properties are weighed, how many are kept, and how many statements are checked.
_MOST_WEIGHED, _MOST_KEPT, _MOST_CHECKED = 10, 3, 2
# In log-odds. Nearly all the time goes on the reader, so it is spent only where a fact is likely enough.
_WORTH_KEEPING, _WORTH_A_QUESTION, _WORTH_A_CHECK, _CLOSE = -4.5, -3.0, -2.6, 0.7
_MOST_QUESTIONS = 3
_LEAST_PROBABILITY = 0.1
# Each token of a reply costs a pass through the decoder, and its first few tell which name is meant.
_OBJECT_TOKENS = 8


def propose(passages: Sequence[Passage], ranker: Ranker, classifier: Classifier, reader: Reader) -> list[Proposal]:
    """The facts that grammar finds, then the likely ones that the reader has checked, each with its confidence."""
    parsed: dict[tuple[Passage, str], list[Proposal]] = {}
    unsure: list[Proposal] = []
    questions: list[tuple[Ranking, Slot]] = []
    for passage in passages:
        echoed = ranker.echoed(passage)
        if passage.sentence.endswith("?") or not (echoed or _may_hold_fact(passage)):
            continue
        ranking = ranker.rank(passage)
        worded = _closest([each for slot in echoed for each in _echoed(ranking, slot) if fit_of(each, classifier)])
        for vocabulary in ranker.vocabularies:
            in_vocabulary = [each for each in worded if each.slot.vocabulary == vocabulary]
            parsed[passage, vocabulary] = [each for each in in_vocabulary if each.parsed]
            if passage.restated:
                continue
            kept = _unsure(ranking, vocabulary, in_vocabulary, classifier)
            likely = (each.slot for each in sorted(kept, key=lambda p: -p.odds) if each.odds > _WORTH_A_QUESTION)
            questions += [(ranking, slot) for slot in islice(dict.fromkeys(likely), _MOST_QUESTIONS)]
            unsure += kept
    whole = [
        each
        for proposal in _with_answers(unsure, questions, reader)
        for each in _with_subjects(proposal, parsed[proposal.passage, proposal.slot.vocabulary], classifier)
    ]
    stated = list(chain.from_iterable(parsed.values()))
    for group in rivals(stated):
        for proposal in group:
            proposal.confidence = confidence.of_parsed(proposal, group)
    return stated + _checked(_worth_checking(whole), classifier, reader)


def _unsure(ranking: Ranking, vocabulary: str, worded: Sequence[Proposal], classifier: Classifier) -> list[Proposal]:
    """The likeliest proposals for the objects that grammar has not settled."""
    parsed = [each for each in worded if each.parsed]
    taken = {each.object.end for each in parsed}
    loose = (each for each in worded if not each.parsed and each.object.end not in taken)
    proposals = [*loose, *_guesses(ranking, vocabulary, parsed, classifier)]
    for proposal in proposals:
        proposal.odds = confidence.object_odds(proposal)
    return [each for group in rivals(proposals) for each in group[:_MOST_KEPT] if each.odds > _WORTH_KEEPING]


def _closest(proposals: Sequence[Proposal]) -> list[Proposal]:
    """Where the same words suit several properties of a namespace, those that are worded most nearly so."""

    def place(proposal: Proposal) -> tuple[str, int, frozenset[int]]:
        ends = frozenset(end.end for end in (proposal.subject, proposal.object) if end)
        return proposal.slot.vocabulary, proposal.echo.start, ends

    def distance(proposal: Proposal) -> tuple[int, bool]:
        return proposal.distance, proposal.subject is not None and proposal.subject.start > proposal.object.start

    least = {place(each): distance(each) for each in sorted(proposals, key=distance, reverse=True)}
    return [each for each in proposals if distance(each) == least[place(each)]]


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
        if not value or (echo.subject and not subject) or (subject and subject.overlaps(value)):
            continue
        if subject and subject.shape is Shape.PHRASE and regex.search(r"t[wvg]*$", passage.tags[: subject.start]):
            # "The old ferry" stands for something that has a name.
            subject = None
        elif not subject and value.shape not in THINGS and passage.tags.count("N") == 1:
            if regex.search(r"vw?$", passage.tags[: min(value.start, echo.words.start)]):
                continue  # Who "hired 40 employees" has more than that.
            subject = next((name for name in mentions.names(passage) if name.start == subject_of(passage.tags)), None)
        is_parsed = bool(subject) and echo.exact
        found.setdefault(
            (value, subject), Proposal(ranking, slot, value, subject, echo.words, is_parsed, echo.distance)
        )
    parsed = [proposal for proposal in found.values() if proposal.parsed]
    return parsed or list(found.values())


def _guesses(
    ranking: Ranking, vocabulary: str, parsed: Sequence[Proposal], classifier: Classifier
) -> Iterator[Proposal]:
    """What no label's words account for, each with the properties that are nearest in meaning."""
    passage = ranking.passage
    if classifier.is_broad(vocabulary) or not _may_hold_fact(passage):
        return
    # "Located in Oda" leaves open whether Oda is also the city, or the country.
    exact = [each for each in parsed if each.slot.range.noun != "place"]
    used = {thing.end for each in exact for thing in each.objects}
    settled = {each.slot for each in parsed}
    for start, end in mentions.possible_objects(passage):
        for slot in islice(ranking.best(vocabulary, start, end), 0 if end in used else _MOST_WEIGHED):
            value = None if slot in settled else mentions.as_guess(passage, start, end, slot)
            if value and fit_of(proposal := Proposal(ranking, slot, value), classifier):
                yield proposal


def _with_answers(
    proposals: Sequence[Proposal], questions: Sequence[tuple[Ranking, Slot]], reader: Reader
) -> list[Proposal]:
    """With what the reader says of each property that it is asked about, which may be another object."""
    found: dict[tuple[Passage, Slot, int], Proposal] = {}
    asked = {(ranking.passage, slot) for ranking, slot in questions}
    for proposal in (*proposals, *_ask_objects(questions, reader)):
        kept = found.setdefault((proposal.passage, proposal.slot, proposal.objects[0].end), proposal)
        kept.asked = (kept.passage, kept.slot) in asked
        if proposal.answer:
            kept.object, kept.answer = proposal.object, proposal.answer
    return list(found.values())


def _ask_objects(questions: Sequence[tuple[Ranking, Slot]], reader: Reader) -> Iterator[Proposal]:
    prompts = [question_prompt(each.passage.text, slot.ask_object(_topic(each.passage))) for each, slot in questions]
    for (ranking, slot), reply in zip(questions, reader.answer(prompts, _OBJECT_TOKENS), strict=True):
        passage = ranking.passage
        span = mentions.locate(passage, reply.text) if reply.probability >= _LEAST_PROBABILITY else None
        value = mentions.as_object(passage, *span, slot) if span else None
        is_cut = value and value.shape is Shape.TEXT and not reply.complete and passage.tags[value.end - 1] not in "NZ"
        if value and not is_cut:
            yield Proposal(ranking, slot, value, answer=reply.probability)


def _topic(passage: Passage) -> str:
    at = topic_of(passage.tags)
    return "it" if at is None else passage.tokens[at].text


def _with_subjects(proposal: Proposal, parsed: Sequence[Proposal], classifier: Classifier) -> Iterator[Proposal]:
    odds = confidence.object_odds(proposal)
    for subject in [proposal.subject] if proposal.subject else possible_subjects(proposal):
        whole = replace(proposal, subject=subject)
        if fit := fit_of(whole, classifier):
            whole.odds = odds + confidence.subject_odds(whole, subject, fit, parsed)
            yield whole


def _worth_checking(proposals: Sequence[Proposal]) -> list[Proposal]:
    """A passage seldom states a property twice, but for a list, and an object seldom has two properties."""
    best: dict[tuple[Passage, Slot], Proposal] = {}
    for proposal in sorted(proposals, key=lambda each: -each.odds):
        best.setdefault((proposal.passage, proposal.slot), proposal)
    groups = rivals(each for each in best.values() if each.odds > _WORTH_A_CHECK)
    return [each for group in groups for each in group[:_MOST_CHECKED] if each.odds > group[0].odds - _CLOSE]


def _checked(proposals: list[Proposal], classifier: Classifier, reader: Reader) -> list[Proposal]:
    prompts = [
        entailment_prompt(each.passage.text, each.slot.wordings[0].state(each.subject.text, each.object.text))
        for each in proposals
        if each.subject
    ]
    for proposal, (yes, *_) in zip(proposals, reader.choose(prompts, ENTAILMENT_OPTIONS), strict=True):
        # A label that needs a question of its own may make a poor statement.
        entailment = max(yes, proposal.answer if proposal.slot.term.question else 0)
        proposal.confidence = confidence.of_checked(proposal, entailment, classifier.is_broad(proposal.slot.vocabulary))
    return proposals
