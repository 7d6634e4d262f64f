"""Accepting, rejecting and correcting. Each call is one transaction."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from factloom.errors import Error
from factloom.facts.candidates import Candidate
from factloom.facts.claims import Assertion, Proposal
from factloom.facts.gate import decision_key
from factloom.pipeline.publisher import Publisher
from factloom.results import Fact
from factloom.review.duplicates import Duplicate
from factloom.review.merging import Merging
from factloom.review.queue import Filter, Queue
from factloom.review.results import Decided
from factloom.stores.citations import Citations
from factloom.stores.facts import FactReader
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.encoding import fact_id
from factloom.stores.record.record import Record

# A source, and the key of a decision on its claims.
Place = tuple[int, str]


class Deciding:
    def __init__(self, record: Record, publisher: Publisher, queue: Queue) -> None:
        self._record = record
        self._publisher = publisher
        self._queue = queue

    def by_id(self, ids: Sequence[str], accept: bool) -> list[Fact]:
        """Returns the facts as they then stand."""
        with self._publisher.change():
            others = {id for id in ids if not any(self._record.claims.of_fact(id))}
            pairs = [pair for pair in self._queue.duplicates() if pair.id in others] if others else []
            paired = {pair.id for pair in pairs}
            places = self._places(claim for id in ids if id not in paired for claim in self._claims_to(id))
            Merging(self._record).decide(pairs, accept)
            decided = self._decide(places, accept, teaches=True)
            if accept and (refused := next(filter(_is_out, decided), None)):
                raise Error(f"{_why_not(refused)} Nothing was changed.")
            return FactReader(self._record).facts(decided)

    def by_filter(self, wanted: Filter, accept: bool) -> Decided:
        """Decisions that nobody has looked at teach nothing: the confidence would only confirm itself."""
        entries = list(self._queue.entries(wanted))
        pairs = [entry for entry in entries if isinstance(entry, Duplicate)]
        ids = [entry.fact for entry in entries if not isinstance(entry, Duplicate)]
        claims = [
            claim
            for id in ids
            for claim in self._record.claims.of_fact(id)
            if claim.status == "held" and (wanted.sources is None or claim.source in wanted.sources)
        ]
        skipped = {claim.edge: _is_data(fact_id(claim.edge)) for claim in claims if claim.loaded}
        decided = self._decide(self._places(claim for claim in claims if not claim.loaded), accept, teaches=False)
        refused = [claim for claim in decided if accept and _is_out(claim)]
        skipped |= {claim.edge: _why_not(claim) for claim in refused}
        undone = self._places(refused)
        for place in undone:
            self._record.decisions.delete(*place)
        self._judge(undone)
        reasons = [*skipped.values(), *Merging(self._record).decide(pairs, accept, skipping=True)]
        return Decided(len(entries) - len(reasons), reasons)

    def correct(self, id: str, subject: str | None, predicate: str | None, object: str | None) -> Fact:
        given = {"subject": subject, "predicate": predicate, "object": object}
        changes = {part: text for part, text in given.items() if text is not None}
        if not changes:
            raise Error("A correction needs a new subject, predicate or object.")
        with self._publisher.change():
            claims = self._claims_to(id)
            wrong, citations = self._places(claims), Citations(self._record)
            corrections: dict[Place, Proposal] = {}
            reason = "it is the same fact"
            # A source that states the wrong fact need not have the words of the right one.
            for claim in claims:
                gate = self._publisher.gate(claim.source, {})
                tries = _corrected(self._candidate(claim, citations.evidence(claim).quote), changes)
                judged = [gate.judge([Proposal(candidate)])[0] for candidate in tries]
                if passed := next((one for one in judged if one.assertion and not one.assertion.repaired), None):
                    assert passed.assertion
                    corrections[claim.source, decision_key(passed.assertion)] = passed.proposal
                else:
                    reason = judged[0].reason.removeprefix("repaired: ")
            if not corrections.keys() - wrong:
                raise Error(f"That correction of {id} does not pass the gate: {reason}. Nothing was changed.")
            for place in sorted(wrong):
                self._record.decisions.put(*place, accept=False, teaches=True)
            for place, proposal in sorted(corrections.items()):
                self._record.decisions.put(*place, accept=True, teaches=True, correction=proposal)
            right = [claim for claim in self._judge({*wrong, *corrections}) if self._place(claim) in corrections]
            if refused := next(filter(_is_out, right), None):
                raise Error(f"That correction of {id} does not pass the gate: {refused.reason}. Nothing was changed.")
            return FactReader(self._record).facts(right)[0]

    def _claims_to(self, id: str) -> list[StoredClaim]:
        claims = list(self._record.claims.of_fact(id))
        if not claims:
            raise Error(
                f"No fact has the id {id!r}, unless it was loaded as data, which is changed in its own file. "
                "`factloom review` and `factloom facts` show the ids."
            )
        if all(claim.loaded for claim in claims):
            raise Error(_is_data(id))
        return [claim for claim in claims if not claim.loaded]

    def _decide(self, places: set[Place], accept: bool, teaches: bool) -> list[StoredClaim]:
        for place in sorted(places):
            self._record.decisions.put(*place, accept=accept, teaches=teaches)
        return self._judge(places)

    def _judge(self, places: set[Place]) -> list[StoredClaim]:
        """Judge these places' sources again. Returns the claims that are there."""
        keys = defaultdict(set)
        for source, key in sorted(places):
            keys[source].add(key)
        for source in keys:
            self._publisher.judge_again(source)
        claims = (claim for source in keys for claim in self._record.claims.of_source(source))
        return [claim for claim in claims if self._place(claim) in places]

    def _places(self, claims: Iterable[StoredClaim]) -> set[Place]:
        return set(map(self._place, claims))

    def _place(self, claim: StoredClaim) -> Place:
        return claim.source, decision_key(self._assertion(claim))

    def _assertion(self, claim: StoredClaim) -> Assertion:
        subject, object = (None if id is None else self._record.mentions.numbered(id) for id in claim.mentions)
        assert subject is not None
        return Assertion(subject, claim.edge.predicate, object or claim.edge.object)

    def _candidate(self, claim: StoredClaim, quote: str) -> Candidate:
        subject, predicate, object, _ = self._assertion(claim)
        ends = [
            (getattr(end, "name", str(end)), next(iter(getattr(end, "types", ())), None)) for end in (subject, object)
        ]
        return Candidate(ends[0][0], predicate, ends[1][0], ends[0][1], ends[1][1], quote)


def _corrected(wrong: Candidate, changes: dict[str, str]) -> list[Candidate]:
    """Each name keeps its type, unless that came with a property which is now another."""
    types = {str(wrong.object): wrong.object_type, wrong.subject: wrong.subject_type}
    subject, object = changes.get("subject", wrong.subject), changes.get("object", str(wrong.object))
    untyped = Candidate(subject, changes.get("predicate", wrong.predicate), object, quote=wrong.quote)
    typed = replace(untyped, subject_type=types.get(subject), object_type=types.get(object))
    return [typed, untyped] if "predicate" in changes or {subject, object} == types.keys() else [typed]


def _is_out(claim: StoredClaim) -> bool:
    return claim.status in ("held", "rejected")


def _why_not(claim: StoredClaim) -> str:
    return f"{fact_id(claim.edge)} cannot be accepted: {claim.reason}."


def _is_data(id: str) -> str:
    return f"{id} was loaded as data, not extracted. Change its file, and add that again."
