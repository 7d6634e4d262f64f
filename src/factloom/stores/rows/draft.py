"""A table as it is about to be. Changes pile up as SQL, and each file is written once, at the end."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace

from factloom.stores.record.tables import Segment, StoredTable
from factloom.stores.rows.engine import column_types
from factloom.stores.rows.view import relation
from factloom.stores.rows.workbench import SMALL, Workbench
from factloom.tables.own_columns import ROW_ID
from factloom.tables.schema import Schema

# An index is built in memory, a segment at a time.
SEGMENT_ROWS = 2_000_000
# Replacing one source rewrites the segment that it shares, so shared ones stay modest.
_MERGED_ROWS = 250_000


@dataclass(frozen=True)
class Piece:
    """Some of a draft's rows, as SQL for a FROM clause."""

    sql: str
    rows: int
    hidden: bool = False
    segment: Segment | None = None
    """The file that already holds just these rows."""


class Draft:
    """The table's segments must be open on the workbench."""

    def __init__(self, bench: Workbench, table: StoredTable) -> None:
        self.bench = bench
        self.table = table
        self.pieces = [Piece(relation([part], self.types), part.rows, part.hidden, part) for part in table.segments]
        self.former = self.rows(hidden=False)
        """The rows that were shown when the draft began."""
        self.contested: list[str] = []
        """Tables of the keys that several of the rows may now have."""

    @property
    def schema(self) -> Schema:
        return self.table.schema

    @property
    def types(self) -> dict[str, str]:
        return column_types(self.table)

    def rows(self, hidden: bool | None = None) -> str:
        """SQL for the hidden rows, the shown ones, or with None both. The column `hidden` tells which."""
        pieces = [piece for piece in self.pieces if hidden in (None, piece.hidden)]
        pieces = pieces or [Piece(relation((), self.types), 0)]
        return f"({' UNION ALL '.join(f'SELECT *, {piece.hidden} AS hidden FROM {piece.sql}' for piece in pieces)})"

    def add(self, rows: str, span: int) -> int:
        """Add rows that have the table's columns, and row ids from 0 to below `span`. Returns how many they are."""
        first, before = self.table.next_row, len(self.pieces)
        self.table = replace(self.table, next_row=first + span)
        listed = self._listed({ROW_ID: f"{ROW_ID} + {first}"})
        for start in range(0, span, SEGMENT_ROWS):
            within = f"{ROW_ID} BETWEEN {start} AND {start + SEGMENT_ROWS - 1}"
            if count := self.bench.count(f"{rows} WHERE {within}"):
                self.pieces.append(Piece(f"(SELECT {listed} FROM (FROM {rows} WHERE {within}))", count))
        return sum(piece.rows for piece in self.pieces[before:])

    def drop(self, condition: str) -> None:
        self.pieces = [part for piece in self.pieces for part, met in self._split(piece, condition) if not met]

    def flip(self, condition: str) -> None:
        """Hide the shown rows that meet a condition, and show the hidden ones that do."""
        parts = [split for piece in self.pieces for split in self._split(piece, condition)]
        self.pieces = [replace(part, hidden=not part.hidden, segment=None) if met else part for part, met in parts]

    def reshape(self, table: StoredTable, converted: Mapping[str, str], cells: str) -> None:
        """Take on other columns. Those whose type changes are `converted`, by SQL that can read `cells`."""
        before, self.table = self.types, table
        listed = self._listed({name: "NULL" for name in self.types if name not in before} | dict(converted))

        def reshaped(rows: str) -> str:
            return f"(SELECT {listed} FROM (SELECT *, {cells} FROM {rows}))"

        self.former = reshaped(self.former)
        self.pieces = [
            replace(piece, sql=reshaped(piece.sql), segment=None if converted else piece.segment)
            for piece in self.pieces
        ]

    def finish(self) -> StoredTable:
        """Write the segments that are not there yet, into the workbench's folder."""
        pieces = [*self._merged(hidden=False), *self._merged(hidden=True)]
        return replace(self.table, segments=tuple(map(self._written, pieces)))

    def _written(self, piece: Piece) -> Segment:
        columns = self.table.columns
        wanted = () if piece.hidden else self.schema.exact_indexes
        indexes = list(dict.fromkeys(tuple(sorted(index)) for index in wanted))
        if piece.segment and all(_serves(piece.segment, index, columns) for index in indexes):
            return piece.segment
        name = f"s{secrets.token_hex(8)}"
        segment = Segment(name, self.schema.name, piece.rows, piece.hidden, self.types, columns, indexes)
        self.bench.write(f"FROM {piece.sql}", segment)
        return segment

    def _listed(self, expressions: Mapping[str, str]) -> str:
        return ", ".join(
            f"CAST({expressions[name]} AS {type}) AS {name}" if name in expressions else name
            for name, type in self.types.items()
        )

    def _split(self, piece: Piece, condition: str) -> list[tuple[Piece, bool]]:
        """A piece's rows that fail a condition and those that meet it, each with whether they do."""
        met = self.bench.count(f"{piece.sql} WHERE {condition}")
        if met in (0, piece.rows):
            return [(piece, bool(met))]
        return [
            (Piece(f"(FROM {piece.sql} WHERE NOT ({condition}))", piece.rows - met, piece.hidden), False),
            (Piece(f"(FROM {piece.sql} WHERE {condition})", met, piece.hidden), True),
        ]

    def _merged(self, hidden: bool) -> list[Piece]:
        """Pieces of like size are joined, so their number grows with the logarithm of the rows'."""
        kept: list[Piece] = []
        small, most = SMALL // self.bench.write_cost, _MERGED_ROWS // self.bench.write_cost
        for piece in (piece for piece in self.pieces if piece.hidden == hidden):
            while kept and kept[-1].rows <= max(2 * piece.rows, small) and kept[-1].rows + piece.rows <= most:
                last = kept.pop()
                sql = f"(FROM {last.sql} UNION ALL FROM {piece.sql} ORDER BY {ROW_ID})"
                piece = Piece(sql, last.rows + piece.rows, hidden)
            kept.append(piece)
        return kept


def _serves(segment: Segment, index: tuple[str, ...], columns: Mapping[str, str]) -> bool:
    """Whether a segment has an index, or needs none: no index leads to a row that is older than one of its fields."""
    return index in map(tuple, segment.indexes) or any(columns[name] not in segment.types for name in index)
