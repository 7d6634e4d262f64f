"""The methods for review: the queue, decisions, and what the graph lacks."""

from functools import cached_property
from typing import TYPE_CHECKING

from factloom.errors import Error
from factloom.knowledge_base.core import Core, PathLike
from factloom.results import Fact, Resource
from factloom.review.coverage import coverage
from factloom.review.explaining import explain
from factloom.review.merging import Merging
from factloom.review.queue import Filter, Queue
from factloom.review.results import Coverage, Decided, Explanation, Kind, ReviewItem
from factloom.stores.facts import FactReader

if TYPE_CHECKING:
    from factloom.review.deciding import Deciding


class ReviewMethods(Core):
    def review(self) -> list[Fact]:
        """All the held facts, each with its reason. One that lost a conflict has the winners as `rivals`."""
        with self._database.reading():
            return FactReader(self._record).held(self._record.claims.held())

    def review_queue(
        self,
        kind: Kind | None = None,
        limit: int = 50,
        offset: int = 0,
        *,
        property: str | None = None,
        source: str | None = None,
        min_confidence: float = 0,
        max_confidence: float = 1,
    ) -> list[ReviewItem]:
        """A page of the queue: conflicts, then possible duplicates, then held facts, the likeliest first."""
        if limit < 0 or offset < 0:
            raise Error("limit and offset must be 0 or more.")
        with self._database.reading():
            return self._queue.page(self._filter(kind, property, source, min_confidence, max_confidence), limit, offset)

    def review_counts(self) -> dict[Kind, int]:
        """How many items of each kind are waiting."""
        with self._database.reading():
            return self._queue.counts()

    def accept(self, *ids: str) -> list[Fact]:
        """Accept facts, or merge possible duplicates, by id. That outlives re-extraction, and wins conflicts."""
        return self._deciding.by_id(ids, accept=True)

    def reject(self, *ids: str) -> list[Fact]:
        """Reject held or accepted facts, or keep possible duplicates apart. The decision outlives re-extraction."""
        return self._deciding.by_id(ids, accept=False)

    def decide_all(
        self,
        accept: bool,
        kind: Kind = "held",
        *,
        property: str | None = None,
        source: str | None = None,
        min_confidence: float = 0,
        max_confidence: float = 1,
    ) -> Decided:
        """Accept or reject all that `review_queue` lists with these filters. Nothing is learnt from that."""
        with self._publisher.change():
            return self._deciding.by_filter(
                self._filter(kind, property, source, min_confidence, max_confidence), accept
            )

    def correct(
        self, id: str, subject: str | None = None, predicate: str | None = None, object: str | None = None
    ) -> Fact:
        """Reject a fact, and accept it with these parts changed. The correction must pass the gate."""
        return self._deciding.correct(id, subject, predicate, object)

    def merge(self, *entities: str) -> Resource:
        """Make entities one, by name or IRI. The IRIs that go stay as aliases."""
        with self._publisher.change():
            return Merging(self._record).merge(entities)

    def unmerge(self, entity: str) -> list[Resource]:
        """Undo an entity's merges or, if it has had none, part the spellings or types that were taken for one."""
        with self._publisher.change():
            return Merging(self._record).unmerge(entity)

    def coverage(self) -> list[Coverage]:
        """How much the graph has of each class and property, unused ones included."""
        with self._database.reading():
            return coverage(self._record)

    def explain(self, source: PathLike, at: str | int) -> Explanation:
        """What was proposed for the sentence that has these words, or this offset, and what became of it."""
        with self._database.reading():
            return explain(self._record, self._one_source(source), at)

    def _filter(self, kind: Kind | None, property: str | None, source: str | None, low: float, high: float) -> Filter:
        sources = None if source is None else {stored.id for stored in self._stored_sources(source)}
        return Filter.of(self._record.ontology(), kind, property, sources, low, high)

    @cached_property
    def _queue(self) -> Queue:
        return Queue(self._record)

    @cached_property
    def _deciding(self) -> "Deciding":
        from factloom.review.deciding import Deciding

        return Deciding(self._record, self._publisher, self._queue)
