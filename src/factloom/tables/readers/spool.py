"""Rows on their way to DuckDB, in a scratch file that is spelt in one known way."""

import csv
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from factloom.tables.raw import NO_REFUSALS
from factloom.tables.sql import file_literal, literal

_USUAL_BUFFER = 1 << 24


class ScratchCsv:
    def __init__(self, file: IO[str], delimiter: str) -> None:
        self.file, self.delimiter = file, delimiter
        # The writer quotes only the line breaks that it is told of.
        self._writer = csv.writer(self, delimiter=delimiter, lineterminator="\r\n")
        self._longest = 0

    def write(self, text: str) -> None:
        """For the writer, which calls it once a row."""
        self.add_lines(text[:-2] + "\n")

    def add(self, cells: Sequence[object]) -> None:
        self._writer.writerow(cells)

    def add_lines(self, text: str) -> None:
        """Rows that are already spelt as this file's are."""
        if len(text) > self._longest:
            self._longest = len(text)
        self.file.write(text)

    def scan(self, columns: dict[str, str], ragged: bool = False, quote: str = '"') -> str:
        """SQL that reads what has been written so far. The rows of a ragged file may lack their last cells."""
        self.file.flush()
        listed = ", ".join(f"{name}: '{kind}'" for name, kind in columns.items())
        size = max(min(self.file.tell() + 4096, _USUAL_BUFFER), 16 * self._longest)
        return f"""read_csv({file_literal(Path(self.file.name))}, columns={{{listed}}}, header=false,
            delim={literal(self.delimiter)}, quote='{quote}', escape='{quote}', new_line='\\n', auto_detect=false,
            hive_partitioning=false, buffer_size={size}, max_line_size={size // 2}, null_padding={ragged},
            parallel={not ragged})"""


@contextmanager
def scratch_csv(scratch: Path, delimiter: str = ",") -> Iterator[ScratchCsv]:
    with NamedTemporaryFile(
        "w", encoding="utf-8", errors="replace", newline="", suffix=".csv", dir=scratch, delete=False
    ) as file:
        yield ScratchCsv(file.file, delimiter)


class Refusals:
    """The malformed rows of a file, for `RawTable.refused`."""

    def __init__(self, file: ScratchCsv) -> None:
        self._file = file
        self._any = False

    def add(self, line: int, reason: str, cells: Sequence[str]) -> None:
        self._any = True
        self._file.add((line, reason, json.dumps(cells, ensure_ascii=False)))

    @property
    def sql(self) -> str:
        scan = self._file.scan({"line": "BIGINT", "reason": "VARCHAR", "cells": "VARCHAR"})
        cells = """from_json(cells, '["VARCHAR"]')"""
        return f"(SELECT line, reason, {cells} AS cells FROM {scan})" if self._any else NO_REFUSALS


@contextmanager
def refusing(scratch: Path) -> Iterator[Refusals]:
    with scratch_csv(scratch) as file:
        yield Refusals(file)


def text_columns(count: int) -> dict[str, str]:
    return {f"c{position}": "VARCHAR" for position in range(count)}
