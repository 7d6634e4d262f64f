"""The gate's second half: what the claims of the whole collection say against a statement."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache, lru_cache

from factloom.facts import cardinality
from factloom.facts.cardinality import Contender
from factloom.facts.claims import TYPE, Edge, Origin, nodes_of
from factloom.facts.rules import Node, broken_rule
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Restriction
from factloom.results import Resource, Violation
from factloom.stores.directory import Directory
from factloom.stores.record.claim_writing import Objection
from factloom.stores.record.record import Record
from factloom.values.literals import Value

# A thing, and a restriction on how many values it has.
Contest = tuple[str, Restriction]
Types = tuple[str, ...]


class Arbiter:
    """It remembers what it has read, so make a new one after claims or entities change.

    A statement stays if it is among the best supported in each of its contests, whatever becomes of its rivals in
    theirs. So a change reaches no further than the contests that it takes part in.

    Most statements break no rule and have no rival. Types and counts, which are read for many things at once, show
    that, and only the rest are looked at one by one.
    """

    def __init__(self, record: Record) -> None:
        self._record = record
        self._directory = Directory(record)
        self._ontology = self._directory.ontology
        self._types: dict[str, Types] = {}
        self._ranking = cache(self._rank)

    def settle(self, edges: set[Edge], others: set[Edge]) -> tuple[set[Edge], list[tuple[Edge, Objection]]]:
        """These statements, all in the contests that they or the `others` enter, and the objections to any of those."""
        contests = self._open_contests(edges | others)
        rivals = {one.edge for contest in contests for value in self._ranking(contest) for one in value} - edges
        affected = edges | rivals
        lost: dict[Edge, Objection] = {}
        for contest in contests | self._open_contests(rivals):
            for edge, objection in self._losers(contest).items():
                if edge in affected:
                    lost[edge] = max(objection, lost.get(edge, objection))
        broken = [(edge, Objection("held", reason)) for edge in affected if (reason := self._broken_rule(edge))]
        return affected, [*lost.items(), *broken]

    def violations(self, loaded: Collection[Edge]) -> set[Violation]:
        """The rules that these loaded statements break."""
        loaded = [edge for edge in loaded if edge.predicate == TYPE or edge.predicate in self._ontology.properties]
        found = set()
        for node, limit in self._open_contests(loaded):
            values, maximum = self._ranking((node, limit)), limit.maximum or 0
            if cardinality.room(maximum, values) > maximum:
                found.add(self._violation(node, f"{self._at_most(node, limit)}, and has {len(values)}"))
        for edge in loaded:
            if reason := self._broken_rule(edge, loaded=True):
                about = f'{self._node(edge.subject).label}, "{self._ontology.label(edge.predicate)}": '
                found.add(self._violation(edge.subject, about + reason if reason.startswith('"') else reason))
        return found

    def omissions(self, nodes: set[str]) -> set[Violation]:
        """The required properties that these things lack."""
        self._read_types(nodes)
        found = set()
        for node in nodes:
            for rule in cardinality.requirements(self._ontology, self._types[node]):
                if (count := len(self._rank((node, rule)))) < rule.minimum:
                    wanted = cardinality.counted(self._ontology, rule, rule.minimum)
                    reason = f"{self._node(node).label} must have {wanted}, and has {count or 'none'}"
                    found.add(self._violation(node, reason))
        return found

    def _violation(self, iri: str, reason: str) -> Violation:
        return Violation(Resource(iri, self._node(iri).label, self._types[iri]), reason)

    def _read_types(self, nodes: set[str]) -> None:
        unknown = nodes.difference(self._types)
        if not unknown:
            return
        given: dict[str, Types] = dict.fromkeys(unknown, ())
        for iri, type in self._record.claims.loaded_types(unknown):
            if type in self._ontology.classes:
                given[iri] += (type,)
        for iri, types in self._record.mentions.types_in_use(unknown):
            given[iri] += types
        narrowest = {types: tuple(sorted(self._ontology.most_specific(types))) for types in set(given.values())}
        self._types |= {iri: narrowest[types] for iri, types in given.items()}

    def _node(self, iri: str) -> Node:
        return Node(self._directory.profile(iri).label, self._types[iri], frozenset({iri}))

    def _far_end(self, edge: Edge, backwards: bool) -> Node | Value:
        return self._node(edge.subject) if backwards else edge.value or self._node(edge.object)

    def _broken_rule(self, edge: Edge, loaded: bool = False) -> str | None:
        subject, predicate, object, datatype = edge
        far = None if predicate == TYPE else object if datatype else self._types[object]
        if _fits_unnamed_things(self._ontology, self._types[subject], predicate, far, datatype, loaded):
            return None
        end = None if predicate == TYPE else self._far_end(edge, backwards=False)
        return broken_rule(self._ontology, self._node(subject), predicate, end, loaded)

    def _open_contests(self, edges: Collection[Edge]) -> set[Contest]:
        """Those of these statements' contests that have more claims than places, or one that is overruled."""
        self._read_types(nodes_of(edges))
        ontology, types = self._ontology, self._types
        limited = {iri for iri in {edge.predicate for edge in edges} if cardinality.can_be_limited(ontology, iri)}
        players: dict[tuple[Types, str, bool], list[str]] = defaultdict(list)
        for subject, predicate, object, datatype in edges:
            if predicate in limited:
                players[types[subject], predicate, False].append(subject)
                if not datatype:
                    players[types[object], predicate, True].append(object)
        bound: dict[Restriction, set[str]] = defaultdict(set)
        for (its_types, predicate, backwards), nodes in players.items():
            for limit in cardinality.limits(ontology, its_types, (predicate, backwards)):
                bound[limit].update(nodes)
        return {(node, limit) for limit, nodes in bound.items() for node in self._contested(nodes, limit)}

    def _contested(self, nodes: set[str], limit: Restriction) -> Iterable[str]:
        maximum = limit.maximum or 0
        counts: Counter[str] = Counter()
        roles = self._ontology.implying((limit.property, limit.inverse))
        for role in roles:
            for node, claims, overruled in self._record.claims.tallies(nodes, role, maximum if len(roles) == 1 else 0):
                counts[node] = counts.get(node, 0) + (maximum + 1 if overruled else claims)
        return (node for node, count in counts.items() if count > maximum)

    def _rank(self, contest: Contest) -> list[list[Contender]]:
        node, rule = contest
        backed = [
            (edge, backing, role[1])
            for role in self._ontology.implying((rule.property, rule.inverse))
            for edge, backing in self._record.claims.backed(node, role)
        ]
        self._read_types(nodes_of([edge for edge, _, _ in backed]))
        contenders = [
            Contender(edge, self._far_end(edge, backwards), backing)
            for edge, backing, backwards in backed
            if backing.origin == Origin.RDF or not self._broken_rule(edge)
        ]
        return cardinality.ranked(self._ontology, rule, contenders)

    def _losers(self, contest: Contest) -> dict[Edge, Objection]:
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
        return f"{self._node(node).label} may have at most {allowed}"


@lru_cache(maxsize=16384)
def _fits_unnamed_things(
    ontology: Ontology, subject: Types, predicate: str, far: Types | str | None, datatype: str, loaded: bool
) -> bool:
    """`far` is the object's types, or a value's lexical form, or None in a statement of type."""
    end: Node | Value | None = None
    if far is not None:
        end = Node("", far) if isinstance(far, tuple) else Edge("", "", far, datatype).value
    return not broken_rule(ontology, Node("", subject), predicate, end, loaded)
