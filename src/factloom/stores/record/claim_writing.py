"""Every change to the table of claims."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from factloom.facts.claims import Assertion, Claim, Edge, Mention, Origin, Placed, Status
from factloom.stores.record.bulk import insert_rows
from factloom.stores.record.database import OfCollection
from factloom.stores.record.encoding import AMONG, dump, dump_proposal, fact_id, mention_id
from factloom.values.literals import Value

EDGE = "subject, predicate, object, datatype"
IS_EDGE = "collection = ? AND subject = ? AND predicate = ? AND object = ? AND datatype = ?"
# Spelt so that SQLite picks the index on the subject, or the partial one on the object.
AT_END = {False: "collection = ? AND subject = ?", True: "collection = ? AND object = ? AND datatype = ''"}
AT_ENDS = {backwards: at.replace("ject = ?", f"ject {AMONG}") for backwards, at in AT_END.items()}
_JUDGEMENT = "verdict, reason, confidence, decided, repaired, reviewed, starts, ends, subject_mention, object_mention"


class Objection(NamedTuple):
    """Why the claims of the whole collection overrule a statement."""

    status: Status
    reason: str
    rivals: tuple[Edge, ...] = ()
    """The statements that it lost to. Loaded RDF can lose only in this way."""


class ClaimWriting(OfCollection):
    def insert(
        self, source: int, claims: Sequence[Claim], entities: Mapping[Mention, str], ids: Sequence[int] | None = None
    ) -> list[Edge]:
        """Returns the statements of the accepted ones. `ids` puts them in the places of deleted ones."""
        rows, accepted = [], []
        for claim in claims:
            edge = claim.assertion and _edge(claim.assertion, entities)
            statement = (*edge, fact_id(edge)) if edge else (None,) * 5
            proposal = dump_proposal(claim.proposal)
            rows.append((self._collection, source, proposal, claim.verdict, *_judgement(claim), *statement))
            if edge and claim.verdict == "accepted":
                accepted.append(edge)
        columns = f"collection, source, proposal, status, {_JUDGEMENT}, {EDGE}, fact"
        if ids is None:
            insert_rows(self._database, "claims", columns, rows)
        else:
            insert_rows(
                self._database, "claims", f"id, {columns}", ((id, *row) for id, row in zip(ids, rows, strict=True))
            )
        return accepted

    def changed(self, source: int, claims: Sequence[Claim]) -> dict[int, Claim]:
        """Of these new claims for a source's stored proposals, those that differ from the stored ones, by id."""
        stored = self._database.run(f"SELECT id, {_JUDGEMENT} FROM claims WHERE source = ? ORDER BY id", [source])
        return {row[0]: claim for row, claim in zip(stored, claims, strict=True) if row[1:] != _judgement(claim)}

    def insert_loaded(self, source: int, statements: Iterable[Placed], origin: Origin) -> None:
        head = (self._collection, source, origin.value)
        rows = ((*head, start, end, *edge) for edge, start, end in statements)
        insert_rows(self._database, "claims", f"collection, source, origin, starts, ends, {EDGE}", rows)

    def delete(self, source: int, ids: Sequence[int] | None = None) -> list[tuple[Edge, bool, int | None, int | None]]:
        """Delete a source's claims, or those of them with these ids.

        Returns each statement, whether its own source allowed it, and its two mentions.
        """
        sql = f"DELETE FROM claims WHERE {{}} = ? RETURNING {EDGE}, verdict, subject_mention, object_mention"
        if ids is None:
            rows: Iterable[Any] = self._database.run(sql.format("source"), [source])
        else:
            rows = (row for id in ids for row in self._database.run(sql.format("id"), [id]))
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
            sql = f"UPDATE claims SET {end} = ? WHERE {AT_END[backwards]} AND {end}_mention = ? RETURNING id, {EDGE}"
            moved = self._database.run(sql, [new, self._collection, old, mention_id(mention)]).fetchall()
            ids = [(fact_id(Edge._make(edge)), id) for id, *edge in moved]
            self._database.run_many("UPDATE claims SET fact = ? WHERE id = ?", ids)

    def overrule(self, edges: set[Edge], objections: Collection[tuple[Edge, Objection]]) -> set[Edge]:
        """Replace the objections to these statements. Returns those that are then overruled."""
        self._lift(IS_EDGE, ((self._collection, *edge) for edge in self._overruled(edges)))
        self._database.run_many(
            "UPDATE claims SET status = ?, problem = ?, rivals = ?, fact = ? "
            f"WHERE {IS_EDGE} AND verdict = 'accepted' AND (origin != {Origin.RDF.value} OR ? = 1)",
            [
                (o.status, o.reason, dump(o.rivals), fact_id(edge), self._collection, *edge, bool(o.rivals))
                for edge, o in objections
            ],
        )
        return self._overruled({edge for edge, _ in objections})

    def _overruled(self, edges: set[Edge]) -> set[Edge]:
        sql = f"SELECT {EDGE} FROM claims INDEXED BY claims_overruled WHERE {AT_ENDS[False]} AND problem IS NOT NULL"
        rows = self._database.run(sql, [self._collection, dump(list({edge.subject for edge in edges}))])
        return edges & set(map(Edge._make, rows))

    def _lift(self, condition: str, rows: Iterable[Sequence[object]]) -> None:
        self._database.run_many(
            "UPDATE claims INDEXED BY claims_overruled SET status = verdict, problem = NULL, rivals = NULL "
            f"WHERE {condition} AND problem IS NOT NULL",
            rows,
        )


def _judgement(claim: Claim) -> tuple[object, ...]:
    """The values of the columns in _JUDGEMENT."""
    repaired = int(bool(claim.assertion and claim.assertion.repaired))
    verdict = claim.verdict, claim.reason, claim.confidence, claim.decided, repaired, claim.reviewed
    subject, object, *_ = *map(mention_id, claim.mentions), None, None
    return *verdict, claim.start, claim.end, subject, object


def _edge(assertion: Assertion, entities: Mapping[Mention, str]) -> Edge:
    subject, predicate, object, _ = assertion
    if isinstance(object, Value):
        return Edge(entities[subject], predicate, object.lexical, object.datatype)
    return Edge(entities[subject], predicate, entities[object] if isinstance(object, Mention) else object)
