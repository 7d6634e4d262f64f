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
        """List all the held facts, each with its reason. One that lost a conflict has the winners as its `rivals`."""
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
        """Return a page of what waits for review: conflicts, then possible duplicates, then held facts.

        The likeliest come first. The other arguments keep only the items of one kind, property or source, or within a
        range of confidence.
        """
        if limit < 0 or offset < 0:
            raise Error("limit and offset must be 0 or more.")
        with self._database.reading():
            return self._queue.page(self._filter(kind, property, source, min_confidence, max_confidence), limit, offset)

    def review_counts(self) -> dict[Kind, int]:
        """Count the items of each kind that wait for review."""
        with self._database.reading():
            return self._queue.counts()

    def accept(self, *ids: str) -> list[Fact]:
        """Accept facts, or merge possible duplicates, by their ids.

        The decision lasts when the source is extracted again, and an accepted fact wins its conflicts.
        """
        return self._deciding.by_id(ids, accept=True)

    def reject(self, *ids: str) -> list[Fact]:
        """Reject held or accepted facts, or keep possible duplicates apart, by their ids.

        The decision lasts when the source is extracted again.
        """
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
        """Accept, or else reject, every item that `review_queue` lists with these filters.

        Unlike single decisions, these do not become examples for the extractors.
        """
        with self._publisher.change():
            chosen = self._filter(kind, property, source, min_confidence, max_confidence)
            return self._deciding.by_filter(chosen, accept)

    def correct(
        self, id: str, subject: str | None = None, predicate: str | None = None, object: str | None = None
    ) -> Fact:
        """Replace a fact with one that has these parts changed, and return that. It must pass the gate."""
        return self._deciding.correct(id, subject, predicate, object)

    def merge(self, *entities: str) -> Resource:
        """Make several entities one, by their names or IRIs, and return it. The IRIs that go stay as its aliases."""
        with self._publisher.change():
            return Merging(self._record).merge(entities)

    def unmerge(self, entity: str) -> list[Resource]:
        """Undo an entity's merges, and return the entities that result.

        If it has had none, this parts the spellings or types that were taken for one entity.
        """
        with self._publisher.change():
            return Merging(self._record).unmerge(entity)

    def coverage(self) -> list[Coverage]:
        """Count the entities of each class and the facts of each property, unused terms included."""
        with self._database.reading():
            return coverage(self._record)

    def explain(self, source: PathLike, at: str | int) -> Explanation:
        """Show what was proposed for one sentence of a source, and what became of it.

        `at` is some words of the sentence, or an offset in the source's stored text.
        """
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
