"""What reviewers have decided about claims and entities, and the examples that extractors learn from."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby

from factloom.facts.claims import TYPE, Decision, Proposal
from factloom.facts.examples import Example, Examples
from factloom.facts.links import Link
from factloom.names import name_key
from factloom.stores.record.database import Database, OfCollection
from factloom.stores.record.encoding import dump, dump_proposal, load_mention, load_proposal


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of_source(self, source: int) -> dict[str, Decision]:
        rows = self._database.run("SELECT key, accept, sequence, teaches FROM decisions WHERE source = ?", [source])
        return {key: Decision(bool(accept), sequence, bool(teaches)) for key, accept, sequence, teaches in rows}

    def corrections(self, source: int) -> list[Proposal]:
        sql = "SELECT proposal FROM decisions WHERE source = ? AND proposal IS NOT NULL ORDER BY key"
        return list(map(load_proposal, self._database.column(sql, [source])))

    def put(self, source: int, key: str, accept: bool, teaches: bool, correction: Proposal | None = None) -> None:
        """Store a decision under a new sequence number. With no correction, it keeps that of the one it replaces."""
        sql = "DELETE FROM decisions WHERE source = ? AND key = ? RETURNING proposal"
        earlier = self._database.value(sql, [source, key])
        proposal = dump_proposal(correction) if correction else earlier
        sql = "INSERT INTO decisions (source, key, accept, teaches, proposal) VALUES (?, ?, ?, ?, ?)"
        self._database.run(sql, [source, key, int(accept), int(teaches), proposal])

    def delete(self, source: int, key: str) -> None:
        self._database.run("DELETE FROM decisions WHERE source = ? AND key = ?", [source, key])


class Links(OfCollection):
    def exist(self) -> bool:
        sql = "SELECT 1 FROM links WHERE collection = ? LIMIT 1"
        return bool(self._database.run(sql, [self._collection]).fetchone())

    def all(self) -> list[Link]:
        return self._select("")

    def of(self, key: str) -> list[Link]:
        return self._select("AND name_key = ?", key)

    def to(self, key: str) -> list[Link]:
        return self._select("AND other_key = ?", key)

    def change(self, removed: Iterable[Link] = (), added: Iterable[Link] = ()) -> None:
        self._database.run_many(
            "DELETE FROM links WHERE (collection, kind, name_key, mention, other_key, other) = (?, ?, ?, ?, ?, ?)",
            map(self._row, removed),
        )
        sql = "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
        self._database.run_many(sql, map(self._row, added))

    def _row(self, link: Link) -> tuple[object, ...]:
        kind, mention, other = link
        return self._collection, kind, name_key(mention.name), dump(mention), name_key(other.name), dump(other)

    def _select(self, rest: str, *parameters: str) -> list[Link]:
        sql = f"SELECT kind, mention, other FROM links WHERE collection = ? {rest}"
        rows = sorted(self._database.run(sql, [self._collection, *parameters]))
        return [Link(kind, load_mention(mention), load_mention(other)) for kind, mention, other in rows]


class StoredExamples(OfCollection):
    def files(self) -> list[str]:
        sql = "SELECT DISTINCT file FROM examples WHERE collection = ? ORDER BY file"
        return self._database.column(sql, [self._collection])

    def replace(self, file: str, examples: Sequence[Example]) -> None:
        self._database.run("DELETE FROM examples WHERE collection = ? AND file = ?", [self._collection, file])
        rows = ((self._collection, file, number, one.text, dump(one.triples)) for number, one in enumerate(examples))
        self._database.run_many("INSERT INTO examples VALUES (?, ?, ?, ?, ?)", rows)

    def current(self) -> Examples:
        sql = "SELECT text, triples, file FROM examples WHERE collection = ? ORDER BY file, number"
        with self._database.reading():
            rows = self._database.run(sql, [self._collection])
            loaded = [Example(text, tuple(map(tuple, json.loads(triples))), file) for text, triples, file in rows]
            return Examples((*loaded, *self._reviewed()))

    def _reviewed(self) -> Iterable[Example]:
        """Each passage with a reviewed claim, and all the facts that are accepted from it.

        One with none is an example of stating nothing, but not while it has a fact that is waiting for review.
        """
        sql = (
            "SELECT DISTINCT name, source, starts, ends FROM claims JOIN sources ON sources.id = source "
            "WHERE claims.collection = ? AND reviewed IS NOT NULL ORDER BY name, starts, ends"
        )
        spans = self._database.run(sql, [self._collection]).fetchall()
        for (name, source), group in groupby(spans, key=lambda row: row[:2]):
            text = self._database.value("SELECT text FROM sources WHERE id = ?", [source])
            sql = (
                "SELECT starts, ends, status, proposal, predicate, repaired FROM claims "
                "WHERE source = ? AND status != 'rejected' AND predicate != ? ORDER BY starts, ends"
            )
            rows = self._database.run(sql, [source, TYPE])
            stated = {span: list(claims) for span, claims in groupby(rows, key=lambda row: row[:2])}
            for *_, start, end in group:
                claims = stated.get((start, end), [])
                triples = {_triple(*stored) for _, _, status, *stored in claims if status != "held"}
                if triples or not claims:
                    yield Example(text[start:end], tuple(sorted(triples)), name, reviewed=True)


def _triple(proposal: str, predicate: str, repaired: bool) -> tuple[str, str, str]:
    candidate = load_proposal(proposal).candidate
    subject, object = candidate.subject, str(candidate.object)
    return (object, predicate, subject) if repaired else (subject, predicate, object)
