"""Runs a request: one statement for each field that reads a table, however many rows it is nested in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any, Protocol

from graphql import GraphQLError

from factloom.errors import Error, Unavailable
from factloom.graphql.compiling import Cell, Compiled, Gives, Layout, Nested
from factloom.graphql.filters import MOST_SIMILAR, Similar
from factloom.graphql.schema import DEFAULT_LIMIT
from factloom.graphql.selections import Selection
from factloom.graphql.tables import SOURCE, Reference, Table
from factloom.plans.plan import Call, Expression, Plan, Value, all_of, call
from factloom.plans.sql.rendering import render_sql
from factloom.plans.sql.statement import Tables
from factloom.plans.vocabulary import Vocabulary

Path = tuple[str, ...]
Row = tuple[Any, ...]
Json = dict[str, Any]
# With all that is nested in it, an answer may have this many times the rows that one list may.
_ANSWER_FACTOR = 5


class SourcedTables(Tables, Protocol):
    def source_name(self, id: int) -> str: ...
    def source_uri(self, id: int) -> str: ...


class Execution:
    def __init__(self, vocabulary: Vocabulary, tables: SourcedTables, similar: Similar, most_rows: int) -> None:
        self._vocabulary = vocabulary
        self._tables = tables
        self._similar = similar
        self._most_rows = most_rows
        self._rows_left = most_rows * _ANSWER_FACTOR
        self._path: Path = ()
        self.truncated: list[Json] = []

    def root(self, table: Table, selection: Selection, gives: Gives) -> Json | list[Json]:
        """The value of one of the request's top fields."""
        try:
            path = (selection.key,)
            compiled = self._compile(table, selection, gives, None, path)
            limit, reason = self._limit(selection)
            rows = self._run(replace(compiled.plan, limit=limit + bool(reason)))
            if len(rows) > limit:
                self._note(path, limit, reason)
                del rows[limit:]
            self._spend(len(rows))
            results = self._results(compiled.layout, rows, [1] * len(rows), path)
            return results[0] if gives == "aggregate" else results
        except Unavailable:
            raise
        except Error as error:
            raise GraphQLError(str(error), path=list(self._path)) from error

    def _compile(self, table: Table, selection: Selection, gives: Gives, via: Reference | None, path: Path) -> Compiled:
        self._path = path
        if selection.arguments.get("limit", 0) < 0 or not 0 <= selection.arguments.get("offset", 0) < 2**62:
            raise Error("limit and offset cannot be negative, nor offset absurdly large.")
        compiled = Compiled(table, selection, gives, self._similar, via)
        if compiled.filters.cut_off:
            self._note(
                path, MOST_SIMILAR, f"`similar` took only the {MOST_SIMILAR} nearest values. Give more of the text."
            )
        return compiled

    def _limit(self, selection: Selection) -> tuple[int, str]:
        """How many rows to give and, if the limit is ours, what to say when there are more."""
        asked = selection.arguments.get("limit")
        if asked and asked <= self._most_rows:
            return asked, ""
        if asked is None and self._most_rows > DEFAULT_LIMIT:
            return DEFAULT_LIMIT, f"There are more than {DEFAULT_LIMIT} rows. Set `limit` (0 for all), or use `offset`."
        return self._most_rows, f"There are more than {self._most_rows:,} rows. Use `offset`, or raise query_rows."

    def _run(self, plan: Plan, per: Expression | None = None, most_rows: int | None = None) -> list[Row]:
        return self._tables.execute(render_sql(plan, self._vocabulary, self._tables, per=per, most_rows=most_rows).sql)

    def _results(self, layout: Layout, rows: Sequence[Row], times: Sequence[int], path: Path) -> list[Json]:
        """The JSON of each row, made a column at a time for speed. `times` is how often each is in the answer."""
        columns = []
        for key, entry in layout.items():
            if isinstance(entry, Cell):
                columns.append(self._values(entry, rows))
            elif isinstance(entry, Nested):
                columns.append(self._nested(entry, rows, times, (*path, key)))
            else:
                columns.append(self._results(entry, rows, times, (*path, key)))
        if not columns:
            return [{} for _ in rows]
        return list(map(dict, map(zip, repeat(tuple(layout)), zip(*columns, strict=True))))

    def _values(self, cell: Cell, rows: Sequence[Row]) -> list[Any]:
        index, to_json = cell.index, cell.to_json
        values = [row[index] for row in rows]
        if cell.source:
            show = self._tables.source_uri if cell.source == SOURCE else self._tables.source_name
            to_json = {id: show(id) for id in set(values)}.get
        return [None if value is None else to_json(value) for value in values] if to_json else values

    def _nested(self, nested: Nested, parents: Sequence[Row], times: Sequence[int], path: Path) -> list[Any]:
        """For each parent, the value of a field that follows a reference."""
        keys = self._values(nested.key, parents)
        wanted: Counter[Any] = Counter()
        for key, count in zip(keys, times, strict=True):
            wanted[key] += count
        compiled = self._compile(nested.reference.target, nested.selection, nested.gives, nested.reference, path)
        assert compiled.parent_key and compiled.parent_cell
        among = call("in", compiled.parent_key, *map(Value, wanted))
        plan = replace(compiled.plan, where=all_of(compiled.plan.where, among))
        rows = self._run(plan) if nested.gives == "aggregate" else self._pages(plan, nested, compiled, path)
        owners = self._values(compiled.parent_cell, rows)
        times = [wanted[owner] for owner in owners]
        self._spend(sum(times))
        results = self._results(compiled.layout, rows, times, path)
        if nested.gives == "aggregate":
            empty = self._results(compiled.layout, [_of_no_rows(plan)], [0], path)[0]
            return list(map(dict(zip(owners, results, strict=True)).get, keys, repeat(empty)))
        if nested.reference.to_one:
            return list(map(dict(zip(owners, results, strict=True)).get, keys))
        lists: dict[Any, list[Json]] = {key: [] for key in wanted}
        for owner, result in zip(owners, results, strict=True):
            lists[owner].append(result)
        return [lists[key] for key in keys]

    def _pages(self, plan: Plan, nested: Nested, compiled: Compiled, path: Path) -> list[Row]:
        """For each parent, as many of its rows as the limit allows."""
        assert compiled.parent_cell
        target = nested.reference.target.schema
        if nested.reference.to_one and target.key and not target.inferred:
            return self._run(replace(plan, order_by=()))
        if nested.reference.to_one:
            limit, reason = 1, "Several rows have the value that is referred to, and the first is given."
        else:
            limit, reason = self._limit(nested.selection)
        # Each parent may bring one row too many, which only shows that there are more.
        rows = self._run(replace(plan, limit=limit + bool(reason)), compiled.parent_key, 2 * self._rows_left + 1)
        index, kept = compiled.parent_cell.index, []
        seen: dict[object, int] = {}
        for row in rows:
            seen[row[index]] = number = seen.get(row[index], 0) + 1
            if number <= limit:
                kept.append(row)
        if len(kept) < len(rows):
            self._note(path, limit, reason)
        return kept

    def _spend(self, rows: int) -> None:
        self._rows_left -= rows
        if self._rows_left < 0:
            most = self._most_rows * _ANSWER_FACTOR
            raise Error(f"The answer would have more than {most:,} rows in all. Lower a `limit`, or raise query_rows.")

    def _note(self, path: Path, limit: int, message: str) -> None:
        self.truncated.append({"path": list(path), "limit": limit, "message": message})


def _of_no_rows(plan: Plan) -> Row:
    """What an aggregating plan gives for a parent that has no rows, and so no group."""

    def cell(value: Expression) -> object:
        if isinstance(value, Value):
            return value.value
        return 0 if isinstance(value, Call) and value.op in ("count", "count_distinct") else None

    return tuple(cell(column.value) for column in plan.select)
