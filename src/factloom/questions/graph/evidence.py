"""From the statements that a result uses, stated or inferred, to the claims behind them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal, InvalidOperation
from functools import cache
from itertools import islice

from factloom.facts.claims import TYPE, Edge
from factloom.ontology.axioms.vocabulary import SUBCLASS_OF
from factloom.ontology.hierarchy import Role
from factloom.plans import from_ontology
from factloom.plans.plan import Link, Node, Ref
from factloom.plans.vocabulary import Vocabulary
from factloom.questions.graph.overview import Overview
from factloom.questions.matches import Match
from factloom.questions.targets import Cited
from factloom.stores.citations import Citations
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.record import Record
from factloom.values.literals import python_value

_LABEL = from_ontology.LABEL.iri


class Support:
    """Use it within one reading of the record."""

    def __init__(self, record: Record, overview: Overview, citations: Citations, limit: int) -> None:
        self.limit = limit
        self._record = record
        self._roles = overview.roles
        self._above = cache(self._classes_above)
        self._disputed = {rival for claim in record.claims.disputes() for rival in claim.rivals}
        self._citations = citations
        self._claims: dict[tuple[int, int, int], StoredClaim] = {}
        self._edges: set[Edge] = set()
        self._described: set[str] = set()
        self._bare: dict[tuple[str, str | None], None] = {}
        self._seen: set[tuple[object, ...]] = set()

    @property
    def has_disputes(self) -> bool:
        return bool(self._disputed)

    @property
    def is_full(self) -> bool:
        """Nothing more could change what is cited."""
        return len(self._claims) >= self.limit and not (self._disputed and self._disputed.isdisjoint(self._edges))

    def add_match(self, match: Match, vocabulary: Vocabulary) -> None:
        values, patterns = match.values, (match.pattern, *match.pattern.optional)
        for pattern in patterns:
            own = (values[Ref(node.var)] for node in pattern.nodes if isinstance(node, Node))
            if None not in own:
                for link in pattern.links:
                    self._add_link(link, vocabulary, values[Ref(link.subject)], values[Ref(link.object)])
        for ref, value in values.items():
            thing = values.get(Ref(ref.var))
            if ref.attribute and thing and value is not None and ref.attribute != from_ontology.LABEL.id:
                self.add_statement(thing, vocabulary.attributes[ref.attribute].iri, value)
        for node in (node for pattern in patterns for node in pattern.nodes):
            if isinstance(node, Node) and (thing := values[Ref(node.var)]):
                self._bare[thing, vocabulary.classes[node.of].iri if node.of else None] = None

    def add_statement(self, subject: str, predicate: str, object: object) -> None:
        if (subject, predicate, object) in self._seen:
            return
        self._seen.add((subject, predicate, object))
        if predicate in (TYPE, _LABEL):
            self._bare[subject, str(object) if predicate == TYPE else None] = None
            return
        roles = self._roles.get(predicate, [(predicate, False)])
        edges = (
            Edge(object, other, subject) if backwards else Edge(subject, other, object)
            for other, backwards in roles
            if isinstance(object, str)
        )
        linking = [claim for edge in edges for claim in self._record.claims.of_edge(edge)]
        stated = (claim for role in roles if not role[1] for claim in self._stated(subject, role))
        self._add(linking or (claim for claim in stated if _has_value(claim.edge, object)))

    def cited(self) -> Cited:
        """A thing's class and name are cited only if nothing else about it is."""
        for thing, of in self._bare:
            if thing not in self._described and len(self._claims) < self.limit:
                self._add_membership(thing, of)
        listed = list(self._claims.values())[: self.limit]
        evidence = {claim: self._citations.evidence(claim) for claim in sorted(listed, key=lambda claim: claim.source)}
        disputed = not self._disputed.isdisjoint(self._edges)
        return Cited([evidence[claim] for claim in listed], disputed)

    def _add(self, claims: Iterable[StoredClaim]) -> None:
        for claim in claims:
            if claim.status == "accepted":
                self._claims.setdefault((claim.source, claim.start, claim.end), claim)
                self._edges.add(claim.edge)
                self._described.update(claim.edge.nodes)

    def _add_link(self, link: Link, vocabulary: Vocabulary, subject: str, object: str) -> None:
        relation = vocabulary.relations[link.relation]
        if relation.id in (from_ontology.IS_A.id, from_ontology.OWN_CLASS.id):
            self._add_membership(subject, object)
        elif link.transitive or relation.iri == SUBCLASS_OF:
            for start, end in self._path(subject, relation.iri, object):
                self.add_statement(start, relation.iri, end)
        else:
            self.add_statement(subject, relation.iri, object)

    def _add_membership(self, thing: str, of: str | None) -> None:
        """With no statement of its class, its label will do, or the first fact that calls it one of that class."""
        types = [claim for claim in self._stated(thing, (TYPE, False)) if of in self._above(claim.edge.object)]
        others = (claim for claim in self._record.claims.about(thing) if self._calls_it(claim, thing, of))
        for claim in types or self._stated(thing, (_LABEL, False)) or islice(others, 1):
            self._claims.setdefault((claim.source, claim.start, claim.end), claim)

    def _calls_it(self, claim: StoredClaim, thing: str, of: str | None) -> bool:
        if claim.status != "accepted":
            return False
        mention = claim.mentions[claim.edge.subject != thing]
        if of is None or mention is None:
            return True
        return any(of in self._above(iri) for iri in self._record.mentions.numbered(mention).types)

    def _classes_above(self, iri: str) -> frozenset[str]:
        return self._record.ontology().closure(self._reached(iri, SUBCLASS_OF, None))

    def _path(self, start: str, predicate: str, end: str) -> Iterator[tuple[str, str]]:
        """The steps of a shortest one, from its end."""
        before = self._reached(start, predicate, end)
        while end in before:
            yield before[end], end
            if (end := before[end]) == start:
                return

    def _reached(self, start: str, predicate: str, end: str | None) -> dict[str, str]:
        """Each node on the way, with the one before it. With no end, the start is among them."""
        before, waiting = {} if end else {start: start}, [start]
        for node in waiting:
            for role in self._roles.get(predicate, [(predicate, False)]):
                for claim in self._stated(node, role):
                    if (other := claim.edge.subject if role[1] else claim.edge.object) not in before:
                        before[other] = node
                        waiting.append(other)
            if end in before:
                break
        return before

    def _stated(self, node: str, role: Role) -> list[StoredClaim]:
        claims = (
            claim for edge, _ in self._record.claims.backed(node, role) for claim in self._record.claims.of_edge(edge)
        )
        return [claim for claim in claims if claim.status == "accepted"]


def _has_value(edge: Edge, value: object) -> bool:
    """Whether the literal is what a query read as this value, which it may have converted."""
    if edge.value is None:
        return False
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        with suppress(InvalidOperation, ValueError):
            return float(edge.object) == value if isinstance(value, float) else Decimal(edge.object) == value
    if isinstance(value, date | time):
        with suppress(ValueError):
            return value in (_moment(edge.object, type(value)), python_value(edge.value))
    return python_value(edge.value) == value or edge.object == (
        str(value).lower() if isinstance(value, bool) else value
    )


def _moment(text: str, kind: type) -> object:
    if kind is date:
        return date.fromisoformat(text[:10])
    if kind is time:
        return time.fromisoformat(text).replace(tzinfo=None)
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
