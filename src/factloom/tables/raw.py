"""A table as its file has it: cells of text, each row with its line."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from factloom.tables.cells.missing import is_missing
from factloom.tables.schema import FieldType
from factloom.tables.sql import BLANKS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SAMPLE_ROWS = 1000
NO_REFUSALS = "(SELECT 0::BIGINT AS line, '' AS reason, []::VARCHAR[] AS cells WHERE false)"


@dataclass
class Sample:
    """The first rows, and the later values that turned out to matter."""

    values: list[dict[str, int]]
    """For each column, its distinct values, trimmed, with the first line of each."""
    present: list[list[str]]
    """Those values, but for the ones that say that there is none."""
    rows: int
    padded: set[int] = field(default_factory=set)
    """The columns in which a value had to be trimmed."""
    proved: dict[int, FieldType] = field(default_factory=dict)
    """The columns whose every cell is known to need nothing but a cast to this type."""
    searches: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    """What each query of `look_for` gave, as each costs a pass over the file."""

    def add(self, position: int, cell: str | None, line: int) -> None:
        if cell is not None:
            if (value := cell.strip(BLANKS)) != cell:
                self.padded.add(position)
            if value not in self.values[position]:
                self.values[position][value] = line
                if not is_missing(value):
                    self.present[position].append(value)

    @property
    def is_whole(self) -> bool:
        return self.rows < SAMPLE_ROWS


@dataclass
class RawTable:
    name: str
    columns: list[str]
    sql: str
    """For a FROM clause: `line`, and c0..cN as VARCHAR, NULL where empty, in the file's order."""
    refused: str = NO_REFUSALS
    """For a FROM clause: the malformed rows' `line`, `reason` and `cells` (a list of text)."""
    notes: list[str] = field(default_factory=list)
    """For the user. Inference and conversion add to these, so read them last."""
    has_header: bool = True
    delimiter: str | None = None
    """None where the format has numbers of its own, which are written here with a decimal point."""
    types: Mapping[int, FieldType] = field(default_factory=dict)
    """The types that the file itself declares, by position."""
    sheet: str | None = None
    """Its name in a workbook that has several tables."""
    _sample: Sample | None = None

    def with_sql(self, sql: str) -> RawTable:
        """The table with other cells, which are sampled anew."""
        return replace(self, sql=sql, _sample=None)

    def without_notes(self, connection: DuckDBPyConnection) -> RawTable:
        """A copy for trying things out. It shares the sample, and what is noted on it is not shown."""
        return replace(self, notes=[], _sample=self.sample(connection))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def sample(self, connection: DuckDBPyConnection) -> Sample:
        if self._sample is None:
            cells = ", ".join(f"c{position}" for position in range(len(self.columns)))
            rows = connection.execute(f"SELECT line, {cells} FROM {self.sql} LIMIT {SAMPLE_ROWS}").fetchall()
            self._sample = Sample([{} for _ in self.columns], [[] for _ in self.columns], len(rows))
            for position in range(len(self.columns)):
                for row in rows:
                    self._sample.add(position, row[position + 1], row[0])
        return self._sample

    def look_for(self, wanted: list[tuple[int, str]], connection: DuckDBPyConnection) -> list[str | None]:
        """For each position and condition, the first value that meets it. These join the sample."""
        if not wanted:
            return []
        found = ", ".join(f"CASE WHEN {condition} THEN c{at} END AS f{n}" for n, (at, condition) in enumerate(wanted))
        firsts = ", ".join(f"arg_min(f{n}, line), min(if(f{n} IS NULL, NULL, line))" for n in range(len(wanted)))
        query = f"SELECT {firsts} FROM (SELECT line, {found} FROM {self.sql})"
        sample = self.sample(connection)
        if query not in sample.searches:
            [sample.searches[query]] = connection.execute(query).fetchall()
        cells, lines = sample.searches[query][::2], sample.searches[query][1::2]
        for (position, _), cell, line in zip(wanted, cells, lines, strict=True):
            sample.add(position, cell, line)
        return [cell and cell.strip(BLANKS) for cell in cells]
