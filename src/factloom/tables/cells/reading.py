"""What every type's way of reading a cell has in common."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from factloom.errors import Error
from factloom.tables.raw import RawTable, Sample
from factloom.tables.sql import matches

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


_NEIGHBOURS_VALUES = 100


class Ambiguous(Error):
    """Nothing in the file says which of two things a column's values mean."""


@dataclass(frozen=True)
class Reading:
    expected: str
    """What a value must be, to follow "is not"."""
    clean: str | None
    """A pattern for the values that DuckDB's own cast reads without damage."""
    spelt: Callable[[str], str]
    """From the SQL of any other trimmed text to that of its value, or of NULL."""


def fitting(pattern: str, values: Iterable[str]) -> list[str]:
    """The values that match whole. Patterns here mean the same to Python and to DuckDB."""
    return list(filter(re.compile(pattern, re.ASCII).fullmatch, values))


def all_fit(pattern: str, values: Iterable[str]) -> bool:
    return all(map(re.compile(pattern, re.ASCII).fullmatch, values))


@dataclass(frozen=True)
class Column:
    raw: RawTable
    position: int
    connection: DuckDBPyConnection

    @property
    def name(self) -> str:
        return self.raw.columns[self.position]

    @property
    def cell(self) -> str:
        return f"c{self.position}"

    @property
    def sample(self) -> Sample:
        return self.raw.sample(self.connection)

    @property
    def values(self) -> list[str]:
        """Those in the sample, but for the ones that say that there is none."""
        return self.sample.present[self.position]

    @property
    def every_value(self) -> list[str] | None:
        """None unless the sample is the whole table."""
        return self.values if self.sample.is_whole else None

    def place(self, value: str) -> str:
        line = self.sample.values[self.position][value]
        return f"Line {line}, column {self.name!r}: {value[:60]!r}"


@dataclass(frozen=True)
class Choice:
    """Two conventions, of which a column follows one."""

    proofs: Mapping[str, str]
    """For each convention, a pattern for the values that only it can read."""
    doubtful: str
    """A pattern for the values that they read differently."""
    any: str
    """A pattern for all the values that either can read."""

    def settle(self, column: Column) -> tuple[str | None, str | None]:
        """The convention that the column's values prove, and else a value that is in doubt."""
        counts = self._counts(column.values)
        unsure = not column.values or fitting(self.doubtful, column.values)
        if not any(counts.values()) and unsure and not column.sample.is_whole:
            patterns = (*self.proofs.values(), self.doubtful)
            wanted = [(column.position, matches(f"trim({column.cell})", pattern)) for pattern in patterns]
            column.raw.look_for(wanted, column.connection)
            counts = self._counts(column.values)
        loser, winner = sorted(counts, key=counts.__getitem__)
        doubts = fitting(self.doubtful, column.values)
        # A few slips of the pen do not outweigh a column: their rows are refused.
        if counts[winner] > 5 * counts[loser] or (counts[winner] and not doubts):
            return winner, None
        return None, next(iter(doubts), None)

    def of_neighbours(self, column: Column) -> str | None:
        """The convention that the table's columns prove: None if they prove neither, and "both" if they disagree."""
        proved = set()
        for position in range(len(column.raw.columns)):
            values = Column(column.raw, position, column.connection).values[:_NEIGHBOURS_VALUES]
            if position == column.position or all_fit(self.any, values):
                proved |= {answer for answer, count in self._counts(values).items() if count}
        return "both" if len(proved) > 1 else next(iter(proved), None)

    def _counts(self, values: list[str]) -> dict[str, int]:
        return {answer: len(fitting(pattern, values)) for answer, pattern in self.proofs.items()}
