"""Claims seen as users see them: one fact for each statement, with all its evidence."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import groupby, islice

from factloom.facts.calibration import Calibration, calibrate
from factloom.facts.claims import TYPE, Edge, nodes_of
from factloom.names import name_key
from factloom.namespaces import RDFS, SKOS
from factloom.results import Constant, Evidence, Fact, Resource
from factloom.stores.citations import Citations
from factloom.stores.directory import Directory
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.encoding import fact_id
from factloom.stores.record.record import Record
from factloom.values.literals import python_value

# These describe an entity rather than say something of it, so they are not listed or counted as facts.
DESCRIPTIVE = (TYPE, RDFS + "label", SKOS + "prefLabel", SKOS + "altLabel")
_MOST_SIGHTINGS = 200


def entities_named(record: Record, name: str) -> set[str]:
    """The entities with this name, this IRI, or this IRI as an alias."""
    mentions = record.mentions
    found = mentions.named(name_key(name)) or mentions.of_entity(name) or mentions.of_alias(name)
    declared = [name] if record.individuals.names(name) else record.individuals.named(name_key(name))
    return {*(stored.resolution.iri for stored in found if stored.resolution), *declared}


def claims_about(record: Record, name: str) -> set[StoredClaim]:
    return {claim for iri in {name, *entities_named(record, name)} for claim in record.claims.about(iri)}


class FactReader:
    """It remembers what it has read, so make a new one after a write."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._directory = Directory(record)
        self._citations = Citations(record)
        self.resource = cache(self._describe)

    def listed(self, claims: Iterable[StoredClaim], status: str = "accepted") -> list[Fact]:
        """The facts that these claims state, leaving out types, labels and the ontology's own statements."""
        return self.facts(
            claim
            for claim in claims
            if claim.status == status
            and claim.edge.predicate not in DESCRIPTIVE
            and not (claim.loaded and self._citations.source(claim.source).edition.kind == "ontology")
        )

    def held(self, claims: Iterable[StoredClaim]) -> list[Fact]:
        """Conflicts first, then by confidence. A doubtful claim is not listed if its source also makes it firmly."""
        doubtful = [claim for claim in set(claims) if claim.status == "held"]
        firm = {
            (edge, claim.source)
            for edge in {claim.edge for claim in doubtful}
            for claim in self._record.claims.of_edge(edge)
            if claim.status == "accepted"
        }
        facts = self.facts(claim for claim in doubtful if (claim.edge, claim.source) not in firm)
        return sorted(facts, key=lambda fact: (not fact.rivals, -fact.confidence))

    def facts(self, claims: Iterable[StoredClaim]) -> list[Fact]:
        """In the order of their first evidence."""
        listed = list(claims)
        ends = nodes_of([edge for claim in listed for edge in (claim.edge, *claim.rivals)])
        return self._facts(listed, self._record.claims.disputed(ends)) if listed else []

    def confidence(self, source: int, given: float) -> float:
        """Calibrated only as it is read, so that no decision changes the verdict on another fact."""
        if given == 1 or not self._calibrations:
            return given
        return self._calibrations.get(self._citations.source(source).edition.extractor, Calibration())(given)

    def sighting(self, iri: str) -> Evidence | None:
        """The first place where a source speaks of an entity or, if very many do, one of them."""
        claims = (claim for claim in self._record.claims.about(iri) if claim.status != "rejected")
        claim = min(islice(claims, _MOST_SIGHTINGS), key=self._place, default=None)
        return self._citations.evidence(claim) if claim else None

    def _place(self, claim: StoredClaim) -> tuple[str, int, int, Edge]:
        return self._citations.source(claim.source).edition.name, claim.start, claim.end, claim.edge

    def _facts(self, claims: Iterable[StoredClaim], disputed: set[Edge]) -> list[Fact]:
        by_edge: dict[Edge, list[tuple[StoredClaim, Evidence]]] = defaultdict(list)
        for claim in sorted(claims, key=self._place):
            by_edge[claim.edge].append((claim, self._citations.evidence(claim)))
        return [self._fact(edge, cited, disputed) for edge, cited in by_edge.items()]

    def _fact(self, edge: Edge, cited: list[tuple[StoredClaim, Evidence]], disputed: set[Edge]) -> Fact:
        best = max(
            (claim for claim, _ in cited), key=lambda c: (bool(c.rivals), c.confidence, not c.repaired, c.reason)
        )
        rivals = (claim for rival in best.rivals for claim in self._record.claims.of_edge(rival))
        value = edge.value
        return Fact(
            id=fact_id(edge),
            subject=self.resource(edge.subject),
            predicate=Resource(edge.predicate, self._directory.ontology.label(edge.predicate)),
            object=Constant(value.lexical, python_value(value), value.datatype)
            if value
            else self.resource(edge.object),
            status=best.status,
            reason=best.reason or "loaded as data",
            confidence=self.confidence(best.source, best.confidence),
            evidence=list(dict.fromkeys(evidence for _, evidence in cited)),
            repaired=bool(best.repaired),
            disputed=best.status == "accepted" and edge in disputed,
            rivals=self._facts((claim for claim in rivals if claim.status == "accepted"), disputed),
        )

    def _describe(self, iri: str) -> Resource:
        profile = self._directory.profile(iri)
        return Resource(iri, profile.label, profile.types)

    @cached_property
    def _calibrations(self) -> dict[str, Calibration]:
        by_extractor = groupby(self._record.claims.reviewed(), key=lambda row: row[0])
        return {extractor: calibrate([outcome for _, outcome in rows]) for extractor, rows in by_extractor}
