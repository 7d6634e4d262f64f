"""A graph's content, written in batches. A batch does nothing once another writer has taken the watermark."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from math import isfinite
from typing import Protocol

from factloom.plans.cypher.layout import IRI, NAME, RESOURCE, WATERMARK, quoted_name
from factloom.plans.cypher.terms import spelt
from factloom.stores.cypher.server import Property, Server

_BATCH = 2000
# A smaller class is scanned as quickly as it is looked up.
_WORTH_AN_INDEX = 500


@dataclass(frozen=True)
class Members:
    label: str
    iris: Iterable[str]


@dataclass(frozen=True)
class Values:
    key: str
    single: bool
    by_subject: Iterable[tuple[str, Sequence[object]]]
    are_names: bool = False


@dataclass(frozen=True)
class Pairs:
    type: str
    """As a query spells it."""
    pairs: Iterable[tuple[str, str]]


class Content(Protocol):
    """One state of a collection's graph."""

    epoch: str
    version: int
    shape: str
    """It changes when the same facts would be stored differently."""

    def can_patch(self, nodes: Collection[str]) -> bool: ...

    def parts(self, nodes: Collection[str] | None) -> Iterator[Members | Values | Pairs]:
        """All of it, or all that these nodes take part in."""


@dataclass
class Writer:
    server: Server
    space: str
    token: str
    inexact: set[str] = field(default_factory=set)
    """The attributes with a value that had to be rounded, or stored as text."""

    def build(self, content: Content) -> None:
        for label in dict.fromkeys([self._label, RESOURCE]):
            self.server.index(self.space, label, IRI)
        large, named = [], False
        for part in content.parts(None):
            if self._write(part) >= _WORTH_AN_INDEX and isinstance(part, Members):
                large.append(quoted_name(part.label))
            named |= isinstance(part, Values) and part.are_names
        if named:
            for label in large:
                self.server.index(self.space, label, NAME)

    def patch(self, content: Content, nodes: Collection[str]) -> None:
        self._each(nodes, f"MATCH (n:{self._label} {{{IRI}: row}}) DETACH DELETE n")
        for part in content.parts(nodes):
            self._write(part)

    @property
    def _label(self) -> str:
        return self.space if self.server.shares_database else RESOURCE

    def _write(self, part: Members | Values | Pairs) -> int:
        """Write a part. Returns the number of its members or pairs."""
        if isinstance(part, Members):
            return self._each(part.iris, f"{self._node('n', 'row')} SET n:{quoted_name(part.label)}")
        if isinstance(part, Pairs):
            ends = f"{self._node('a', 'row[0]')} {self._node('b', 'row[1]')}"
            return self._each(map(list, part.pairs), f"{ends} CREATE (a)-[:{part.type}]->(b)")
        by_reading = defaultdict(list)
        for iri, values in part.by_subject:
            readings, sent = zip(*map(spelt, self._storable(part.key, values)), strict=True)
            by_reading[readings[0].format("v")].append([iri, list(sent)])
        for reading, rows in by_reading.items():
            value = f"[v IN row[1] | {reading}]{'[0]' * part.single}"
            self._each(rows, f"{self._node('n', 'row[0]')} SET n.{quoted_name(part.key)} = {value}")
        return 0

    def _storable(self, key: str, values: Sequence[object]) -> list[Property]:
        """Values as a list that the server can hold: all of one type, or else all as text."""
        stored = [_property(value) for value in values]
        mixed = len(set(map(type, stored))) > 1
        rounded = any(isinstance(value, Decimal) and Decimal(repr(float(value))) != value for value in values)
        unheld = [value for value in stored if not self.server.holds(value)]
        if mixed or rounded or unheld or any(map(_is_huge, values)):
            self.inexact.add(key)
        if mixed or not all(isinstance(value, float) and isfinite(value) for value in unheld):
            return [str(spelt(value)[1]).replace("\0", "\ufffd") for value in stored]
        return stored

    def _node(self, variable: str, iri: str) -> str:
        merge = f"MERGE ({variable}:{self._label} {{{IRI}: {iri}}})"
        return f"{merge} ON CREATE SET {variable}:{RESOURCE}" if self.server.shares_database else merge

    def _each(self, rows: Iterable[object], clauses: str) -> int:
        """Run the clauses for each `row`, in batches. Returns how many rows there were."""
        query = f"MATCH (:{WATERMARK} {{writer: $writer}}) WITH $rows AS batch UNWIND batch AS row {clauses}"
        remaining, count = iter(rows), 0
        while batch := list(islice(remaining, _BATCH)):
            self.server.write(self.space, query, {"writer": self.token, "rows": batch})
            count += len(batch)
        return count


def _is_huge(value: object) -> bool:
    return isinstance(value, int) and abs(value) >= 2**63


def _property(value: object) -> Property:
    if isinstance(value, Decimal):
        return float(value)
    return value if isinstance(value, Property) and not _is_huge(value) else str(value)
