"""Claims, each with the statement that it now amounts to and its status."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from factloom.facts.calibration import Outcome
from factloom.facts.candidates import Candidate
from factloom.facts.cardinality import Backing
from factloom.facts.claims import TYPE, Edge, Proposal, Status
from factloom.ontology.hierarchy import Role
from factloom.stores.record.claim_writing import AT_END, AT_ENDS, EDGE, IS_EDGE, ClaimWriting
from factloom.stores.record.encoding import AMONG, dump, load_proposal

_HAS_RIVALS = "CAST(coalesce(rivals, '[]') != '[]' AS INTEGER)"
_OF_ALL = "source IN (SELECT id FROM sources WHERE collection = ?)"
_OF_DOCUMENTS = "source IN (SELECT id FROM sources WHERE collection = ? AND kind IN ('document', 'unchecked'))"
_OF_USERS = "source IN (SELECT id FROM sources WHERE collection = ? AND kind != 'ontology')"


class StoredClaim(NamedTuple):
    edge: Edge
    source: int
    loaded: bool
    status: Status
    reason: str
    confidence: float
    repaired: bool
    start: int
    end: int
    rivals: tuple[Edge, ...]
    mentions: tuple[int | None, int | None]


class Waiting(NamedTuple):
    """What it takes to place a held claim in the queue."""

    fact: str
    source: int
    predicate: str
    confidence: float


class Claims(ClaimWriting):
    def all(self) -> Iterator[StoredClaim]:
        """Source by source."""
        return self._select(f"{_OF_ALL} AND subject IS NOT NULL ORDER BY source", self._collection, many=True)

    def of_source(self, source: int) -> Iterator[StoredClaim]:
        return self._select("source = ? AND subject IS NOT NULL ORDER BY id", source, many=True)

    def of_edge(self, edge: Edge) -> Iterator[StoredClaim]:
        return self._select(IS_EDGE, self._collection, *edge)

    def of_fact(self, id: str) -> Iterator[StoredClaim]:
        """Loaded claims are found only while they are held."""
        return self._select("fact = ? AND +collection = ? AND subject IS NOT NULL ORDER BY id", id, self._collection)

    def about(self, node: str) -> Iterator[StoredClaim]:
        yield from self._select(AT_END[False], self._collection, node)
        yield from self._select(f"{AT_END[True]} AND +subject != object", self._collection, node)

    def from_or_to(self, nodes: Collection[str], predicates: list[str]) -> Iterator[StoredClaim]:
        """Those that have one of these nodes as their subject or, with one of these predicates, as their object."""
        among = dump(list(nodes))
        yield from self._select(AT_ENDS[False], self._collection, among)
        yield from self._select(f"{AT_ENDS[True]} AND predicate {AMONG}", self._collection, among, dump(predicates))

    def one_extracted_to(self, node: str, status: Status) -> Iterator[StoredClaim]:
        condition = f"{AT_END[True]} AND proposal IS NOT NULL AND +status = ? LIMIT 1"
        return self._select(condition, self._collection, node, status)

    def edges_about(self, nodes: Collection[str], besides: int) -> Iterator[Edge]:
        """What is said of these nodes, by any source but one. No source has the number 0."""
        for at_ends in AT_ENDS.values() if nodes else ():
            sql = f"SELECT {EDGE} FROM claims WHERE {at_ends} AND +source != ?"
            yield from map(Edge._make, self._database.run(sql, [self._collection, dump(list(nodes)), besides]))

    def accepted_edges(self, source: int) -> Iterator[Edge]:
        sql = f"SELECT {EDGE} FROM claims WHERE source = ? AND status = 'accepted'"
        return map(Edge._make, self._database.stream(sql, [source]))

    def loaded_edges(self, with_ontology: bool) -> Iterator[Edge]:
        """The collection's accepted statements of RDF and of rows."""
        return self._edges(f"{_OF_ALL if with_ontology else _OF_USERS} AND proposal IS NULL", "accepted")

    def extracted_edges(self, status: Status) -> Iterator[Edge]:
        return self._edges(f"{_OF_DOCUMENTS} AND subject IS NOT NULL", status)

    def any_can_be_overruled(self) -> bool:
        """Not where all is RDF, as nothing then is ever held."""
        sql = (
            "SELECT 1 FROM sources WHERE collection = ? "
            "AND (kind IN ('document', 'unchecked') OR id IN (SELECT source FROM mappings)) LIMIT 1"
        )
        return bool(self._database.run(sql, [self._collection]).fetchone())

    def held(self, source: int | None = None) -> Iterator[StoredClaim]:
        if source is None:
            return self._select("collection = ? AND status = 'held'", self._collection)
        return self._select("source = ? AND status = 'held'", source)

    def count_held(self, nodes: Collection[str], predicates: Collection[str]) -> int:
        """How many held statements have one of the predicates, and one of the nodes at either end."""
        sql = (
            "SELECT count(DISTINCT fact) FROM claims INDEXED BY claims_waiting WHERE collection = ? "
            f"AND status = 'held' AND predicate {AMONG} AND (subject {AMONG} OR object {AMONG})"
        )
        listed = dump(list(predicates)), *[dump(list(nodes))] * 2
        return int(self._database.run(sql, [self._collection, *listed]).fetchone()[0])

    def waiting(self, conflicts: bool) -> Iterator[Waiting]:
        """The most confident first. Left out are a doubt that its source settles, and one that is also a conflict."""
        sql = (
            "SELECT fact, source, predicate, confidence FROM claims AS held "
            f"WHERE collection = ? AND status = 'held' AND {_HAS_RIVALS} = ? AND NOT EXISTS ("
            "SELECT 1 FROM claims WHERE fact = held.fact AND +collection = held.collection AND "
            f"(+source = held.source AND status = 'accepted' OR status = 'held' AND {_HAS_RIVALS} > ?)"
            ") ORDER BY confidence DESC, fact"
        )
        return map(Waiting._make, self._database.run(sql, [self._collection, conflicts, conflicts]))

    def reviewed(self) -> Iterator[tuple[str, Outcome]]:
        """For each extractor and confidence, what reviewers have made of its claims."""
        sql = (
            "SELECT extractor, round(reviewed * 100) / 100, count(nullif(verdict, 'rejected')), count(*) "
            "FROM claims JOIN sources ON sources.id = source WHERE claims.collection = ? AND reviewed IS NOT NULL "
            "GROUP BY 1, 2 ORDER BY 1, 2"
        )
        return ((row[0], Outcome._make(row[1:])) for row in self._database.run(sql, [self._collection]))

    def outcomes(self, source: int) -> Iterator[tuple[Proposal, Status, str, str | None, int, int]]:
        """Each proposal, with its status, the reason, and the id and evidence of the fact if it made one."""
        sql = (
            "SELECT proposal, status, coalesce(problem, reason), fact, starts, ends FROM claims "
            "WHERE source = ? ORDER BY id"
        )
        for proposal, status, reason, fact, start, end in self._database.run(sql, [source]):
            yield load_proposal(proposal), status, reason, fact, start, end

    def uses(self) -> dict[tuple[str, Status], tuple[int, int]]:
        """For each predicate and status, how many statements there are, and how many subjects."""
        sql = (
            "SELECT predicate, status, count(*), count(DISTINCT subject) FROM "
            f"(SELECT DISTINCT {EDGE}, status FROM claims WHERE {_OF_USERS}) AS statements GROUP BY 1, 2"
        )
        return {row[:2]: row[2:] for row in self._database.run(sql, [self._collection])}

    def stated_types(self) -> Iterable[tuple[str, str]]:
        sql = f"SELECT subject, object FROM claims WHERE {_OF_USERS} AND predicate = ? AND status = 'accepted'"
        return self._database.run(sql, [self._collection, TYPE])

    def values_of(self, predicates: list[str]) -> Iterable[tuple[str, str]]:
        """Each accepted value of these properties, after the property's IRI, with each thing that has it."""
        sql = (
            "SELECT DISTINCT predicate || ' ' || object, subject FROM claims "
            f"WHERE collection = ? AND predicate {AMONG} AND status = 'accepted'"
        )
        return self._database.run(sql, [self._collection, dump(predicates)])

    def disputes(self) -> Iterator[StoredClaim]:
        condition = "collection = ? AND problem IS NOT NULL AND status = 'held' AND rivals != '[]'"
        return self._select(condition, self._collection)

    def disputed(self, nodes: Collection[str]) -> set[Edge]:
        """The statements that have beaten a held one which has one of these nodes at either end."""
        sql = (
            "SELECT rivals FROM claims INDEXED BY claims_overruled WHERE collection = ? AND problem IS NOT NULL "
            f"AND (+subject {AMONG} OR object {AMONG}) AND status = 'held'"
        )
        listed = dump(list(nodes))
        rows = self._database.column(sql, [self._collection, listed, listed])
        return {Edge._make(rival) for rivals in rows for rival in json.loads(rivals or "[]")}

    def rejected(self, source: int) -> list[tuple[Proposal, str]]:
        sql = (
            "SELECT proposal, coalesce(problem, reason) FROM claims "
            "WHERE source = ? AND status = 'rejected' AND proposal IS NOT NULL ORDER BY id"
        )
        return [(load_proposal(proposal), reason) for proposal, reason in self._database.run(sql, [source])]

    def refused(self) -> Iterator[tuple[int, Candidate]]:
        """The candidates of which the gate made no statement, each with its source."""
        sql = "SELECT source, proposal FROM claims WHERE collection = ? AND subject IS NULL"
        return ((row[0], load_proposal(row[1]).candidate) for row in self._database.run(sql, [self._collection]))

    def proposals(self, source: int) -> list[Proposal]:
        rows = self._database.run("SELECT proposal FROM claims WHERE source = ? ORDER BY id", [source])
        return [load_proposal(proposal) for (proposal,) in rows]

    def count(self, sources: Collection[int], status: Status, besides: Collection[str]) -> int:
        """How many distinct statements these sources give this status, leaving out some predicates."""
        # One file of RDF has each statement once.
        is_distinct = (
            len(sources) == 1 and self._database.value("SELECT kind FROM sources WHERE id = ?", [*sources]) == "rdf"
        )
        sql = (
            f"SELECT count(*) FROM (SELECT {'' if is_distinct else 'DISTINCT'} {EDGE} FROM claims WHERE status = ? AND "
            f"source {AMONG} AND predicate NOT {AMONG}) AS statements"
        )
        return int(self._database.value(sql, [status, dump(list(sources)), dump(list(besides))]))

    def loaded_objects(self, node: str, predicate: str) -> list[str]:
        sql = f"SELECT DISTINCT object FROM claims WHERE {AT_END[False]} AND predicate = ? AND proposal IS NULL"
        return [object for (object,) in self._database.run(sql, [self._collection, node, predicate])]

    def loaded_types(self, nodes: Collection[str]) -> Iterable[tuple[str, str]]:
        sql = f"SELECT subject, object FROM claims WHERE {AT_ENDS[False]} AND predicate = ? AND proposal IS NULL"
        return self._database.run(sql, [self._collection, dump(list(nodes)), TYPE])

    def tallies(self, nodes: Collection[str], role: Role, above: int) -> Iterable[tuple[str, int, int]]:
        """Each node, with the number of claims in which it plays this role, and how many of those are overruled.

        A node with none that is overruled is left out unless its number is `above` the given one.
        """
        sql = (
            f"SELECT {'object' if role[1] else 'subject'}, count(*), count(problem) FROM claims "
            f"WHERE {AT_ENDS[role[1]]} AND predicate = ? GROUP BY 1 HAVING count(*) > ? OR count(problem) > 0"
        )
        return self._database.run(sql, [self._collection, dump(list(nodes)), role[0], above])

    def backed(self, node: str, role: Role) -> list[tuple[Edge, Backing]]:
        """The statements in which a node plays this role, and which their own sources allow."""
        sql = (
            f"SELECT {EDGE}, max(decided), max(origin), max(confidence), count(DISTINCT source) FROM claims "
            f"WHERE {AT_END[role[1]]} AND predicate = ? AND verdict = 'accepted' "
            "GROUP BY +subject, +predicate, +object, +datatype"
        )
        rows = self._database.run(sql, [self._collection, node, role[0]])
        return [(Edge._make(row[:4]), Backing._make(row[4:])) for row in rows]

    def _edges(self, condition: str, status: Status) -> Iterator[Edge]:
        sql = f"SELECT {EDGE} FROM claims WHERE {condition} AND status = ?"
        return map(Edge._make, self._database.stream(sql, [self._collection, status]))

    def _select(self, condition: str, *parameters: object, many: bool = False) -> Iterator[StoredClaim]:
        sql = (
            f"SELECT {EDGE}, source, proposal IS NULL, status, coalesce(problem, reason), confidence, repaired, "
            f"starts, ends, rivals, subject_mention, object_mention FROM claims WHERE {condition}"
        )
        for row in (self._database.stream if many else self._database.run)(sql, parameters):
            rivals = tuple(map(Edge._make, json.loads(row[12]))) if row[12] else ()
            yield StoredClaim._make((Edge._make(row[:4]), *row[4:12], rivals, row[13:]))
