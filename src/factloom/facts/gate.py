"""The gate's first half: what a source's own text and the ontology say of each candidate."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from hashlib import blake2b
from urllib.parse import quote

from factloom.facts import rules
from factloom.facts.candidates import Candidate
from factloom.facts.claims import TYPE, Assertion, Claim, Decision, Mention, Proposal, Status
from factloom.facts.evidence.sentence_support import Support
from factloom.facts.evidence.source_text import NoEvidence, SourceText
from factloom.facts.kinship import akin
from factloom.facts.misfits import without_misfit_types
from factloom.facts.namesakes import tell_namesakes_apart
from factloom.facts.plurals import Lookup, declared_singular
from factloom.facts.readings import Reading, Refusal, classes, readings
from factloom.names import name_key, words
from factloom.ontology.hierarchy import Ontology
from factloom.settings import Settings
from factloom.values.data_range import DataRange
from factloom.values.literals import InvalidValue, Value, read_value

LONGEST_NAME = 300
_ANY_VALUE = (DataRange(),)
_TYPE_NAMES = frozenset({"rdf:type", "a", TYPE})
_PRONOUNS = frozenset({"he", "she", "it", "they", "him", "her", "them", "this", "that", "these", "those", "we", "you"})


def decision_key(assertion: Assertion) -> str:
    """What a review decision is filed under. It is made of names, so it outlives re-extraction and merges."""
    object = assertion.object
    target = name_key(object.name) if isinstance(object, Mention) else getattr(object, "lexical", object)
    parts = (name_key(assertion.subject.name), assertion.predicate, target)
    return blake2b(repr(parts).encode(), digest_size=12).hexdigest()


class Gate:
    """Judges the candidates of one source."""

    def __init__(
        self, text: str, ontology: Ontology, settings: Settings, lookup: Lookup, decisions: Mapping[str, Decision]
    ) -> None:
        self._text = SourceText(text)
        self._ontology = ontology
        self._settings = settings
        self._lookup = cache(lookup)
        self._decisions = decisions
        self._mention = cache(partial(_mention, ontology, self._lookup))

    def judge(self, proposals: Iterable[Proposal]) -> list[Claim]:
        claims = [self._judge(proposal) for proposal in proposals]
        tell_namesakes_apart(claims, self._ontology)
        return claims

    def _judge(self, proposal: Proposal) -> Claim:
        candidate = proposal.candidate
        if candidate.doubt:
            candidate = without_misfit_types(self._ontology, candidate)
        try:
            assertion = self._resolve(candidate, insist=False)
            decision = self._decisions.get(decision_key(assertion)) if self._decisions else None
            if decision and decision.accept:
                assertion = self._resolve(candidate, insist=True)
            support = self._support(assertion, proposal)
        except (Refusal, NoEvidence) as reason:
            return Claim(proposal, "rejected", str(reason), candidate.confidence)
        verdict, reason_given, confidence = self._weigh(assertion, support, candidate, decision)
        decided = decision.sequence if decision and decision.accept else 0
        claim = Claim(proposal, verdict, reason_given, confidence, assertion, support.start, support.end, decided)
        if decision and decision.teaches:
            claim.reviewed = self._weigh(assertion, support, candidate, None)[2]
        return claim

    def _weigh(
        self, assertion: Assertion, support: Support, candidate: Candidate, decision: Decision | None
    ) -> tuple[Status, str, float]:
        if decision:
            return ("accepted", "accepted in review", 1.0) if decision.accept else ("rejected", "rejected in review", 0)
        confidence, needed = candidate.confidence, self._settings.min_confidence
        if support.doubt:
            return "held", "; ".join(filter(None, (support.doubt, candidate.doubt))), confidence / 2
        if self._is_circular(assertion.subject, assertion.object):
            return "held", f"it relates {assertion.subject.name} to itself", confidence / 2
        if confidence < needed:
            return "held", candidate.doubt or f"its extractor's confidence is below {needed:g}", confidence
        if assertion.repaired:
            return "accepted", "repaired: subject and object were turned round to fit the ontology", confidence
        return "accepted", "the ontology allows it and the text states it", confidence

    def _is_circular(self, subject: Mention, object: Mention | Value | str) -> bool:
        return (
            isinstance(object, Mention)
            and (name_key(object.name), object.iri) == (name_key(subject.name), subject.iri)
            and akin(self._ontology, subject.types, object.types)
        )

    def _resolve(self, candidate: Candidate, insist: bool) -> Assertion:
        if candidate.predicate in _TYPE_NAMES:
            return self._typing(candidate)
        found, reason = readings(
            self._ontology, candidate.predicate, candidate.subject_type, candidate.object_type, insist
        )
        refusals = []
        for reading in found:
            try:
                return self._assertion(candidate, reading)
            except Refusal as refusal:
                refusals.append(str(refusal))
        named = reason.replace("{subject}", candidate.subject).replace("{object}", str(candidate.object))
        raise Refusal(refusals[0] if refusals else named)

    def _typing(self, candidate: Candidate) -> Assertion:
        types = classes(self._ontology, str(candidate.object))[0]
        if not types:
            raise Refusal(f'"{candidate.object}" says nothing about {candidate.subject}')
        subject = self._mention(candidate.subject, types, False)
        if reason := rules.broken_rule(self._ontology, self._node(subject), TYPE, None):
            raise Refusal(reason)
        return Assertion(subject, TYPE, types[0])

    def _assertion(self, candidate: Candidate, reading: Reading) -> Assertion:
        term, subject_types, object_types, turned = reading
        asked = rules.demands(self._ontology, term.iri, subject_types, object_types or ())
        name = str(candidate.object) if turned else candidate.subject
        subject = self._mention(name, subject_types, not candidate.subject_type)
        self._must_be_among(subject, asked.subject_among)
        if object_types is None:
            return Assertion(subject, term.iri, _value(candidate, asked))
        name = candidate.subject if turned else str(candidate.object)
        object = self._mention(name, object_types, not candidate.object_type)
        self._must_be_among(object, asked.object_among)
        return Assertion(subject, term.iri, object, turned)

    def _must_be_among(self, mention: Mention, enumerations: Sequence[frozenset[str]]) -> None:
        if enumerations and (reason := rules.not_listed(self._ontology, self._node(mention), enumerations)):
            raise Refusal(reason)

    def _node(self, mention: Mention) -> rules.Node:
        declared = self._lookup(mention.iri or mention.name)
        return rules.Node(mention.name, mention.types, frozenset(individual.iri for individual in declared))

    def _support(self, assertion: Assertion, proposal: Proposal) -> Support:
        object = assertion.object
        subject, quote = self._names(assertion.subject), proposal.candidate.quote
        if isinstance(object, str):
            return self._text.support(subject, None, quote, proposal.window, self._ontology.label(object))
        target = self._names(object) if isinstance(object, Mention) else object
        return self._text.support(subject, target, quote, proposal.window, self._ontology.label(assertion.predicate))

    def _names(self, mention: Mention) -> tuple[str, ...]:
        declared = self._lookup(mention.iri or mention.name)
        return (mention.name, *declared[0].names) if len(declared) == 1 else (mention.name,)


class OpenGate(Gate):
    """For a collection with no ontology: any term will do, but the evidence is still checked."""

    def _resolve(self, candidate: Candidate, insist: bool) -> Assertion:
        subject = self._mention(candidate.subject, self._terms(candidate.subject_type), False)
        if candidate.predicate in _TYPE_NAMES:
            return Assertion(subject, TYPE, self._term(str(candidate.object)))
        if not candidate.object_type:
            return Assertion(subject, self._term(candidate.predicate), _value(candidate, None))
        object = self._mention(str(candidate.object), self._terms(candidate.object_type), False)
        return Assertion(subject, self._term(candidate.predicate), object)

    def _weigh(
        self, assertion: Assertion, support: Support, candidate: Candidate, decision: Decision | None
    ) -> tuple[Status, str, float]:
        verdict, reason, confidence = super()._weigh(assertion, support, candidate, decision)
        if verdict == "accepted":
            return "unchecked", "the text states it, but no ontology has checked it", confidence
        return verdict, reason, confidence

    def _term(self, name: str) -> str:
        return f"{self._settings.base_iri}term/{quote(words(name).replace(' ', '-'), safe='')}"

    def _terms(self, name: str | None) -> tuple[str, ...]:
        return (self._term(name),) if name else ()


def _mention(ontology: Ontology, lookup: Lookup, written: str, types: tuple[str, ...], assumed: bool) -> Mention:
    name = " ".join(written.split())
    if not name_key(name) or (name_key(name) in _PRONOUNS and not name.isupper()):
        raise Refusal(f'"{name}" is not a name')
    if len(name) > LONGEST_NAME:
        raise Refusal(f'"{name[:40]}..." is not a name: it is over {LONGEST_NAME} characters long')
    for individual in lookup(name):
        if individual.iri == name:
            return Mention(individual.label, types, assumed, iri=name)
    if not lookup(name) and (singular := declared_singular(ontology, lookup, name, types)):
        return Mention(singular.label, types, assumed, iri=singular.iri)
    return Mention(name, types, assumed)


def _value(candidate: Candidate, asked: rules.Demands | None) -> Value:
    """The object in the datatype of the first range that names one: the property's own, or a restriction's."""
    groups = asked.values if asked else ()
    typed = next((ranges for ranges in groups if ranges != _ANY_VALUE), _ANY_VALUE)
    try:
        value = read_value(candidate.object, typed)
    except InvalidValue as error:
        raise Refusal(str(error)) from None
    if asked and len(groups) > 1 and (reason := rules.unfit_value(value, asked)):
        raise Refusal(reason)
    return value
