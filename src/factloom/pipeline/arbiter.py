"""The gate's second half: what the claims of the whole collection say against a statement."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from factloom.facts import cardinality
from factloom.facts.cardinality import Contender
from factloom.facts.claims import TYPE, Edge, Origin
from factloom.facts.rules import Node, broken_rule
from factloom.ontology.terms import Restriction
from factloom.results import Resource, Violation
from factloom.stores.directory import Directory
from factloom.stores.record.claims import Objection
from factloom.stores.record.record import Record
from factloom.values.literals import Value

# A thing, and a maximum that binds it.
Contest = tuple[str, Restriction]


class Arbiter:
    """It remembers what it has read, so make a new one after claims or entities change.

    A statement stays if it is among the best supported in each of its contests, whatever becomes of its rivals in
    theirs. So a change reaches no further than the contests that it takes part in.
    """

    def __init__(self, record: Record) -> None:
        self._record = record
        self._directory = Directory(record)
        self._ontology = self._directory.ontology
        self._ranking = cache(self._rank)
        self._losers = cache(self._find_losers)
        self._broken = cache(self._find_broken_rule)

    def affected(self, edges: Iterable[Edge]) -> set[Edge]:
        """These statements and their rivals."""
        found = set(edges)
        contests = {contest for edge in found for contest in self._contests(edge)}
        return found | {one.edge for contest in contests for value in self._ranking(contest) for one in value}

    def objections(self, edge: Edge) -> Iterator[Objection]:
        lost = [objection for contest in self._contests(edge) if (objection := self._losers(contest).get(edge))]
        if lost:
            yield max(lost)
        if reason := self._broken(edge):
            yield Objection("held", reason)

    def violations(self, loaded: Iterable[Edge], nodes: Iterable[str]) -> list[Violation]:
        """The rules that these loaded statements break, and the required properties that these nodes lack."""
        found: list[tuple[str, str]] = []
        contests: set[Contest] = set()
        for edge in loaded:
            if edge.predicate == TYPE or edge.predicate in self._ontology.properties:
                contests.update(self._contests(edge))
                if reason := self._find_broken_rule(edge, loaded=True):
                    found.append((edge.subject, reason))
        for node, limit in contests:
            values = self._rank((node, limit))
            if cardinality.room(limit.maximum or 0, values) > (limit.maximum or 0):
                found.append((node, f"{self._at_most(node, limit)}, and has {len(values)}"))
        for node in nodes:
            end = self._directory.node(node)
            for rule in cardinality.requirements(self._ontology, end.types):
                if (count := len(self._rank((node, rule)))) < rule.minimum:
                    wanted = cardinality.counted(self._ontology, rule, rule.minimum)
                    found.append((node, f"{end.label} must have {wanted}, and has {count or 'none'}"))
        return [Violation(Resource(iri, *self._directory.node(iri)[:2]), reason) for iri, reason in sorted(set(found))]

    def _find_broken_rule(self, edge: Edge, loaded: bool = False) -> str | None:
        object = None if edge.predicate == TYPE else self._far_end(edge, backwards=False)
        return broken_rule(self._ontology, self._directory.node(edge.subject), edge.predicate, object, loaded)

    def _far_end(self, edge: Edge, backwards: bool) -> Node | Value:
        return self._directory.node(edge.subject) if backwards else edge.value or self._directory.node(edge.object)

    def _contests(self, edge: Edge) -> Sequence[Contest]:
        if not cardinality.can_be_limited(self._ontology, edge.predicate):
            return ()
        return [
            (node, limit)
            for node, backwards in zip(edge.nodes, (False, True), strict=False)
            for limit in cardinality.limits(
                self._ontology, self._directory.node(node).types, (edge.predicate, backwards)
            )
        ]

    def _rank(self, contest: Contest) -> list[list[Contender]]:
        node, rule = contest
        contenders = [
            Contender(edge, self._far_end(edge, role[1]), backing)
            for role in self._ontology.implying((rule.property, rule.inverse))
            for edge, backing in self._record.claims.backed(node, role)
            if backing.origin == Origin.RDF or not self._broken(edge)
        ]
        return cardinality.ranked(self._ontology, rule, contenders)

    def _find_losers(self, contest: Contest) -> dict[Edge, Objection]:
        node, limit = contest
        values = self._ranking(contest)
        room = cardinality.room(limit.maximum or 0, values)
        if len(values) <= room:
            return {}
        winners = [value[0] for value in values[:room]]
        names = ", ".join(cardinality.name_of(winner.value) for winner in winners)
        rivals = tuple(winner.edge for winner in winners)
        if not winners:
            objection = Objection("held", self._at_most(node, limit))
        elif all(winner.backing.decided for winner in winners):
            objection = Objection("rejected", f"{self._at_most(node, limit)}, and review chose {names}", rivals)
        else:
            objection = Objection("held", f"{self._at_most(node, limit)}, and the graph has {names}", rivals)
        return {loser.edge: objection for value in values[room:] for loser in value}

    def _at_most(self, node: str, limit: Restriction) -> str:
        allowed = cardinality.counted(self._ontology, limit, limit.maximum or 0)
        return f"{self._directory.node(node).label} may have at most {allowed}"
