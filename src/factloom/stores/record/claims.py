"""Claims, each with the statement that it now amounts to and its status."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from factloom.facts.calibration import Outcome
from factloom.facts.candidates import Candidate
from factloom.facts.cardinality import Backing
from factloom.facts.claims import TYPE, Claim, Edge, Mention, Origin, Placed, Proposal, Status
from factloom.ontology.hierarchy import Role
from factloom.stores.record.database import Database
from factloom.stores.record.encoding import dump, dump_proposal, fact_id, load_proposal, mention_id
from factloom.values.literals import Value

_EDGE = "subject, predicate, object, datatype"
_IS_EDGE = "collection = ? AND subject = ? AND predicate = ? AND object = ? AND datatype = ?"
_HAS_RIVALS = "CAST(coalesce(rivals, '[]') != '[]' AS INTEGER)"
_OF_USERS = "source IN (SELECT id FROM sources WHERE collection = ? AND kind != 'ontology')"
# Spelt so that SQLite picks the index on the subject, or the partial one on the object.
_AT_END = {False: "collection = ? AND subject = ?", True: "collection = ? AND object = ? AND datatype = ''"}
_AMONG = "IN (SELECT value FROM json_each(?))"
_AT_ENDS = {backwards: at.replace("ject = ?", f"ject {_AMONG}") for backwards, at in _AT_END.items()}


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


class Objection(NamedTuple):
    """Why the claims of the whole collection overrule a statement."""

    status: Status
    reason: str
    rivals: tuple[Edge, ...] = ()
    """The statements that it lost to. Loaded RDF can lose only in this way."""


class Claims:
    def __init__(self, database: Database, collection: int) -> None:
        self._database = database
        self._collection = collection

    def all(self) -> Iterator[StoredClaim]:
        """Source by source."""
        sources = "SELECT id FROM sources WHERE collection = ?"
        return self._select(
            f"source IN ({sources}) AND subject IS NOT NULL ORDER BY source", self._collection, many=True
        )

    def of_source(self, source: int) -> Iterator[StoredClaim]:
        return self._select("source = ? AND subject IS NOT NULL ORDER BY id", source, many=True)

    def of_edge(self, edge: Edge) -> Iterator[StoredClaim]:
        return self._select(_IS_EDGE, self._collection, *edge)

    def of_fact(self, id: str) -> Iterator[StoredClaim]:
        """Loaded claims are found only while they are held."""
        return self._select("fact = ? AND +collection = ? AND subject IS NOT NULL ORDER BY id", id, self._collection)

    def about(self, node: str) -> Iterator[StoredClaim]:
        yield from self._select(_AT_END[False], self._collection, node)
        yield from self._select(f"{_AT_END[True]} AND +subject != object", self._collection, node)

    def from_or_to(self, nodes: Collection[str], predicates: list[str]) -> Iterator[StoredClaim]:
        """Those that have one of these nodes as their subject or, with one of these predicates, as their object."""
        among = dump(list(nodes))
        yield from self._select(_AT_ENDS[False], self._collection, among)
        yield from self._select(f"{_AT_ENDS[True]} AND predicate {_AMONG}", self._collection, among, dump(predicates))

    def one_extracted_to(self, node: str, status: Status) -> Iterator[StoredClaim]:
        condition = f"{_AT_END[True]} AND proposal IS NOT NULL AND +status = ? LIMIT 1"
        return self._select(condition, self._collection, node, status)

    def edges_about(self, nodes: Collection[str], besides: int) -> Iterator[Edge]:
        """What sources other than one say of these nodes."""
        for at_ends in _AT_ENDS.values() if nodes else ():
            sql = f"SELECT {_EDGE} FROM claims WHERE {at_ends} AND +source != ?"
            yield from map(Edge._make, self._database.run(sql, [self._collection, dump(list(nodes)), besides]))

    def accepted_edges(self, source: int) -> Iterator[Edge]:
        sql = f"SELECT {_EDGE} FROM claims WHERE source = ? AND status = 'accepted'"
        return map(Edge._make, self._database.stream(sql, [source]))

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
        among = "IN (SELECT value FROM json_each(?))"
        sql = (
            "SELECT count(DISTINCT fact) FROM claims INDEXED BY claims_waiting WHERE collection = ? "
            f"AND status = 'held' AND predicate {among} AND (subject {among} OR object {among})"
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
            f"(SELECT DISTINCT {_EDGE}, status FROM claims WHERE {_OF_USERS}) AS statements GROUP BY 1, 2"
        )
        return {row[:2]: row[2:] for row in self._database.run(sql, [self._collection])}

    def stated_types(self) -> Iterable[tuple[str, str]]:
        sql = f"SELECT subject, object FROM claims WHERE {_OF_USERS} AND predicate = ? AND status = 'accepted'"
        return self._database.run(sql, [self._collection, TYPE])

    def values_of(self, predicates: list[str]) -> Iterable[tuple[str, str]]:
        """Each accepted value of these properties, after the property's IRI, with each thing that has it."""
        sql = (
            "SELECT DISTINCT predicate || ' ' || object, subject FROM claims "
            f"WHERE collection = ? AND predicate {_AMONG} AND status = 'accepted'"
        )
        return self._database.run(sql, [self._collection, dump(predicates)])

    def disputes(self) -> Iterator[StoredClaim]:
        condition = "collection = ? AND problem IS NOT NULL AND status = 'held' AND rivals != '[]'"
        return self._select(condition, self._collection)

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
        sql = (
            f"SELECT count(*) FROM (SELECT DISTINCT {_EDGE} FROM claims WHERE status = ? AND "
            f"source {_AMONG} AND predicate NOT {_AMONG}) AS statements"
        )
        return int(self._database.run(sql, [status, dump(list(sources)), dump(list(besides))]).fetchone()[0])

    def loaded_objects(self, node: str, predicate: str) -> list[str]:
        sql = f"SELECT DISTINCT object FROM claims WHERE {_AT_END[False]} AND predicate = ? AND proposal IS NULL"
        return [object for (object,) in self._database.run(sql, [self._collection, node, predicate])]

    def loaded_types(self, nodes: Collection[str]) -> Iterable[tuple[str, str]]:
        sql = f"SELECT subject, object FROM claims WHERE {_AT_ENDS[False]} AND predicate = ? AND proposal IS NULL"
        return self._database.run(sql, [self._collection, dump(list(nodes)), TYPE])

    def tallies(self, nodes: Collection[str], role: Role) -> Iterable[tuple[str, int, int]]:
        """Each node, with the number of claims in which it plays this role, and how many of those are overruled."""
        sql = (
            f"SELECT {'object' if role[1] else 'subject'}, count(*), count(problem) FROM claims "
            f"WHERE {_AT_ENDS[role[1]]} AND predicate = ? GROUP BY 1"
        )
        return self._database.run(sql, [self._collection, dump(list(nodes)), role[0]])

    def backed(self, node: str, role: Role) -> list[tuple[Edge, Backing]]:
        """The statements in which a node plays this role, and which their own sources allow."""
        sql = (
            f"SELECT {_EDGE}, max(decided), max(origin), max(confidence), count(DISTINCT source) FROM claims "
            f"WHERE {_AT_END[role[1]]} AND predicate = ? AND verdict = 'accepted' "
            "GROUP BY +subject, +predicate, +object, +datatype"
        )
        rows = self._database.run(sql, [self._collection, node, role[0]])
        return [(Edge._make(row[:4]), Backing._make(row[4:])) for row in rows]

    def insert(self, source: int, claims: Sequence[Claim], entities: Mapping[Mention, str]) -> list[Edge]:
        """Returns the statements of the accepted ones."""
        rows, accepted = [], []
        for claim in claims:
            links: tuple[str | int | None, ...] = (None,) * 7
            if claim.assertion:
                subject, predicate, object, _ = claim.assertion
                if isinstance(object, Mention):
                    edge, second = Edge(entities[subject], predicate, entities[object]), mention_id(object)
                else:
                    target = (object.lexical, object.datatype) if isinstance(object, Value) else (object, "")
                    edge, second = Edge(entities[subject], predicate, *target), None
                links = (mention_id(subject), second, *edge, fact_id(edge))
                if claim.verdict == "accepted":
                    accepted.append(edge)
            repaired = 1 if claim.assertion and claim.assertion.repaired else 0
            judged = (claim.verdict, claim.verdict, claim.reason, claim.confidence, claim.decided, repaired)
            place = (claim.start, claim.end)
            rows.append(
                (self._collection, source, dump_proposal(claim.proposal), *judged, claim.reviewed, *place, *links)
            )
        self._database.run_many(
            "INSERT INTO claims (collection, source, proposal, verdict, status, reason, confidence, decided, repaired, "
            f"reviewed, starts, ends, subject_mention, object_mention, {_EDGE}, fact) VALUES ({', '.join('?' * 19)})",
            rows,
        )
        return accepted

    def insert_loaded(self, source: int, statements: Iterable[Placed], origin: Origin) -> None:
        sql = f"INSERT INTO claims (collection, source, origin, starts, ends, {_EDGE}) VALUES ({', '.join('?' * 9)})"
        head = (self._collection, source, origin.value)
        self._database.run_many(sql, ((*head, start, end, *edge) for edge, start, end in statements))

    def delete(self, source: int) -> list[tuple[Edge, bool, int | None, int | None]]:
        """Returns each statement, whether its own source allowed it, and its two mentions."""
        sql = f"DELETE FROM claims WHERE source = ? RETURNING {_EDGE}, verdict, subject_mention, object_mention"
        rows = self._database.run(sql, [source])
        return [(Edge._make(row[:4]), row[4] == "accepted", row[5], row[6]) for row in rows if row[0] is not None]

    def mappings(self) -> dict[int, str]:
        """For each source whose rows are claims, the fingerprint of what those were made from."""
        sql = "SELECT source, fingerprint FROM mappings JOIN sources ON id = source WHERE collection = ?"
        return dict(self._database.run(sql, [self._collection]))

    def set_mapping(self, source: int, fingerprint: str | None) -> None:
        self._database.run("DELETE FROM mappings WHERE source = ?", [source])
        if fingerprint:
            self._database.run("INSERT INTO mappings VALUES (?, ?)", [source, fingerprint])

    def forget_verdicts(self) -> None:
        """Keep only the proposals and the loaded data, so that everything can be judged afresh."""
        self._database.run(
            "UPDATE claims SET verdict = 'rejected', status = 'rejected', problem = NULL, subject = NULL, "
            "object = NULL WHERE collection = ? AND proposal IS NOT NULL",
            [self._collection],
        )
        self._lift("collection = ?", [(self._collection,)])
        for source in self.mappings():
            self._database.run("UPDATE mappings SET fingerprint = 'stale' WHERE source = ?", [source])

    def move(self, mention: Mention, old: str, new: str) -> None:
        """A mention now belongs to another entity."""
        for backwards, end in ((False, "subject"), (True, "object")):
            sql = f"UPDATE claims SET {end} = ? WHERE {_AT_END[backwards]} AND {end}_mention = ? RETURNING id, {_EDGE}"
            moved = self._database.run(sql, [new, self._collection, old, mention_id(mention)]).fetchall()
            ids = [(fact_id(Edge._make(edge)), id) for id, *edge in moved]
            self._database.run_many("UPDATE claims SET fact = ? WHERE id = ?", ids)

    def overrule(self, edges: set[Edge], objections: Collection[tuple[Edge, Objection]]) -> set[Edge]:
        """Replace the objections to these statements. Returns those that are then overruled."""
        self._lift(_IS_EDGE, ((self._collection, *edge) for edge in self._overruled(edges)))
        self._database.run_many(
            "UPDATE claims SET status = ?, problem = ?, rivals = ?, fact = ? "
            f"WHERE {_IS_EDGE} AND verdict = 'accepted' AND (origin != {Origin.RDF.value} OR ? = 1)",
            [
                (o.status, o.reason, dump(o.rivals), fact_id(edge), self._collection, *edge, bool(o.rivals))
                for edge, o in objections
            ],
        )
        return self._overruled({edge for edge, _ in objections})

    def _overruled(self, edges: set[Edge]) -> set[Edge]:
        sql = f"SELECT {_EDGE} FROM claims INDEXED BY claims_overruled WHERE {_AT_ENDS[False]} AND problem IS NOT NULL"
        rows = self._database.run(sql, [self._collection, dump(list({edge.subject for edge in edges}))])
        return edges & set(map(Edge._make, rows))

    def _lift(self, condition: str, rows: Iterable[Sequence[object]]) -> None:
        self._database.run_many(
            "UPDATE claims INDEXED BY claims_overruled SET status = verdict, problem = NULL, rivals = NULL "
            f"WHERE {condition} AND problem IS NOT NULL",
            rows,
        )

    def _select(self, condition: str, *parameters: object, many: bool = False) -> Iterator[StoredClaim]:
        sql = (
            f"SELECT {_EDGE}, source, proposal IS NULL, status, coalesce(problem, reason), confidence, repaired, "
            f"starts, ends, rivals, subject_mention, object_mention FROM claims WHERE {condition}"
        )
        for row in (self._database.stream if many else self._database.run)(sql, parameters):
            rivals = tuple(map(Edge._make, json.loads(row[12]))) if row[12] else ()
            yield StoredClaim._make((Edge._make(row[:4]), *row[4:12], rivals, row[13:]))
