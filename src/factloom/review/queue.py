"""What is waiting for review, most useful first."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple, Self, get_args

from factloom.errors import Error
from factloom.facts.readings import Refusal, properties
from factloom.ontology.hierarchy import Ontology
from factloom.results import Resource
from factloom.review.duplicates import Duplicate, find_duplicates
from factloom.review.results import Kind, ReviewItem
from factloom.stores.facts import FactReader
from factloom.stores.record.claims import Waiting
from factloom.stores.record.record import Record

# A conflict puts a fact of the graph in doubt, and a duplicate splits many. A held fact is only missing.
_WEIGHTS: dict[Kind, int] = {"conflict": 2, "duplicate": 1, "held": 0}


class Filter(NamedTuple):
    kinds: Collection[Kind]
    predicates: Collection[str] | None = None
    sources: Collection[int] | None = None
    low: float = 0
    high: float = 1

    @classmethod
    def of(
        cls,
        ontology: Ontology,
        kind: Kind | None,
        property: str | None,
        sources: Collection[int] | None,
        low: float,
        high: float,
    ) -> Self:
        if kind is not None and kind not in _WEIGHTS:
            raise Error(f"{kind!r} is not a kind of item to review. Choose from {', '.join(get_args(Kind))}.")
        if not 0 <= low <= high <= 1:
            raise Error("The limits of confidence must be from 0 to 1, with the lower one first.")
        try:
            predicates = None if property is None else {term.iri for term in properties(ontology, property)}
        except Refusal as refusal:
            raise Error(str(refusal)) from None
        return cls([kind] if kind else list(_WEIGHTS), predicates, sources, low, high)


class Queue:
    """Use it inside a transaction. Duplicates are looked for once for each state of the record."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._duplicates = lru_cache(maxsize=1)(lambda state: find_duplicates(record))

    def duplicates(self) -> list[Duplicate]:
        return self._duplicates(self._record.state())

    def counts(self) -> dict[Kind, int]:
        return {kind: sum(1 for _ in self.entries(Filter([kind]))) for kind in _WEIGHTS}

    def page(self, wanted: Filter, limit: int, offset: int) -> list[ReviewItem]:
        reader = FactReader(self._record)
        return [self._item(entry, reader) for entry in islice(self.entries(wanted), offset, offset + limit)]

    def entries(self, wanted: Filter) -> Iterator[Waiting | Duplicate]:
        return chain.from_iterable(
            self._pairs(wanted) if kind == "duplicate" else self._facts(wanted, kind == "conflict")
            for kind in wanted.kinds
        )

    def _facts(self, wanted: Filter, conflicts: bool) -> Iterator[Waiting]:
        reader, seen = FactReader(self._record), set()
        takes_all = (wanted.low, wanted.high) == (0, 1)
        for claim in self._record.claims.waiting(conflicts):
            if (
                claim.fact not in seen
                and (wanted.predicates is None or claim.predicate in wanted.predicates)
                and (wanted.sources is None or claim.source in wanted.sources)
            ):
                seen.add(claim.fact)
                if takes_all or wanted.low <= reader.confidence(claim.source, claim.confidence) <= wanted.high:
                    yield claim

    def _pairs(self, wanted: Filter) -> Iterator[Duplicate]:
        for pair in self.duplicates() if wanted.predicates is None else ():
            sources = (claim.source for iri in pair.iris for claim in self._record.claims.about(iri))
            if wanted.low <= pair.likelihood <= wanted.high and (
                wanted.sources is None or any(source in wanted.sources for source in sources)
            ):
                yield pair

    def _item(self, entry: Waiting | Duplicate, reader: FactReader) -> ReviewItem:
        if isinstance(entry, Duplicate):
            priority = _WEIGHTS["duplicate"] + entry.likelihood
            entities = [reader.resource(iri) for iri in entry.iris]
            evidence = [found for iri in entry.iris if (found := reader.sighting(iri))]
            return ReviewItem(entry.id, "duplicate", entry.reason, priority, None, entities, evidence)
        [fact] = reader.held(self._record.claims.of_fact(entry.fact))
        kind: Kind = "conflict" if fact.rivals else "held"
        entities = [end for end in (fact.subject, fact.object) if isinstance(end, Resource)]
        return ReviewItem(fact.id, kind, fact.reason, _WEIGHTS[kind] + entry.confidence, fact, entities, fact.evidence)
