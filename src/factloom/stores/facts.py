"""Claims seen as users see them: one fact for each statement, with all its evidence."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from hashlib import blake2b

from factloom.facts.claims import TYPE, Edge
from factloom.names import name_key
from factloom.namespaces import RDFS, SKOS
from factloom.results import Constant, Evidence, Fact, Resource
from factloom.stores.citations import Citations
from factloom.stores.directory import Directory
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.record import Record
from factloom.values.literals import python_value

# These describe an entity rather than say something of it, so they are not listed or counted as facts.
DESCRIPTIVE = (TYPE, RDFS + "label", SKOS + "prefLabel", SKOS + "altLabel")


def fact_id(edge: Edge) -> str:
    return blake2b("\0".join(edge).encode(), digest_size=6).hexdigest()


def claims_about(record: Record, name: str) -> set[StoredClaim]:
    """The claims about the entity with this IRI, or about those with this name."""
    mentioned = [stored.resolution.iri for stored in record.mentions.named(name_key(name)) if stored.resolution]
    iris = {name, *mentioned, *record.individuals.named(name_key(name))}
    return {claim for iri in iris for claim in record.claims.about(iri)}


class FactReader:
    """It remembers what it has read, so make a new one after a write."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._directory = Directory(record)
        self._citations = Citations(record)
        self._resource = cache(self._describe)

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

        def place(claim: StoredClaim) -> tuple[str, int, int, Edge]:
            return self._citations.source(claim.source).edition.name, claim.start, claim.end, claim.edge

        by_edge: dict[Edge, list[tuple[StoredClaim, Evidence]]] = defaultdict(list)
        for claim in sorted(claims, key=place):
            by_edge[claim.edge].append((claim, self._citations.evidence(claim)))
        return [self._fact(edge, cited) for edge, cited in by_edge.items()]

    def _fact(self, edge: Edge, cited: list[tuple[StoredClaim, Evidence]]) -> Fact:
        best = max(
            (claim for claim, _ in cited), key=lambda c: (bool(c.rivals), c.confidence, not c.repaired, c.reason)
        )
        rivals = (claim for rival in best.rivals for claim in self._record.claims.of_edge(rival))
        value = edge.value
        return Fact(
            id=fact_id(edge),
            subject=self._resource(edge.subject),
            predicate=Resource(edge.predicate, self._directory.ontology.label(edge.predicate)),
            object=Constant(value.lexical, python_value(value), value.datatype)
            if value
            else self._resource(edge.object),
            status=best.status,
            reason=best.reason or "loaded as data",
            confidence=best.confidence,
            evidence=list(dict.fromkeys(evidence for _, evidence in cited)),
            repaired=best.repaired,
            disputed=best.status == "accepted" and edge in self._disputed,
            rivals=self.facts(claim for claim in rivals if claim.status == "accepted") if best.rivals else [],
        )

    def _describe(self, iri: str) -> Resource:
        profile = self._directory.profile(iri)
        return Resource(iri, profile.label, profile.types)

    @cached_property
    def _disputed(self) -> set[Edge]:
        return {rival for claim in self._record.claims.disputes() for rival in claim.rivals}
