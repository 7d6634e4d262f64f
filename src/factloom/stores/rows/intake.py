"""Taking a file's rows into a table: the good ones go in, and each of the others gets its reason."""

from collections.abc import Iterator, Mapping

from factloom.stores.rows import keys
from factloom.stores.rows.draft import Draft
from factloom.tables.columns import conversions, typed_rows
from factloom.tables.mapping import ReadOptions
from factloom.tables.own_columns import CONFIDENCE, END, LINE, ROW_ID, SOURCE, START
from factloom.tables.raw import RawTable
from factloom.tables.sql import literal

_SPANS = (CONFIDENCE, START, END)


class Intake:
    """One file's rows on their way in. With `extracted`, the raw table also has each row's confidence and span."""

    def __init__(self, draft: Draft, raw: RawTable, options: ReadOptions, source: int, extracted: bool) -> None:
        self.draft = draft
        self.raw = raw
        self.is_contested = False
        """Some rows were refused only for what other sources hold."""
        self._bench = bench = draft.bench
        converted = conversions(raw, draft.schema, options, bench.connection)
        values = ", ".join(f"v{n} AS {draft.table.columns[c.field.name]}" for n, c in enumerate(converted))
        spans = ", ".join(f"{name if extracted else 'NULL'}::{draft.types[name]} AS {name}" for name in _SPANS)
        # Spans that are all NULL are not worth staging.
        staged_spans, added_spans = (f", {spans}", "") if extracted else ("", f", {spans}")
        self._staged = staged = bench.keep(
            f"SELECT {LINE}, {values}{staged_spans}, problem FROM {typed_rows(raw, converted)}"
        )
        self._span = bench.count(staged)
        # A row that is left out with no reason repeats an earlier one.
        self._left_out = bench.keep(f"SELECT rowid AS {ROW_ID}, problem AS reason FROM {staged} WHERE problem NOTNULL")
        self._all = f"(SELECT rowid AS {ROW_ID}, {source}::BIGINT AS {SOURCE}, *{added_spans} FROM {staged})"

    @property
    def rows(self) -> str:
        return f"(FROM {self._all} WHERE problem ISNULL)"

    def admit(self, source_names: Mapping[int, str], replacing: bool) -> int:
        """Add to the draft the rows that meet the schema and its key. Returns how many they are."""
        if keys.is_keyed(self.draft):
            self._leave_out_repeats()
            if self.draft.pieces:
                self._meet_stored_rows(source_names, replacing)
        return self.draft.add(self.rows, self._span)

    def refused_count(self) -> int:
        sql = f"SELECT (SELECT count(reason) FROM {self._left_out}) + (SELECT count(*) FROM {self.raw.refused})"
        return int(self._bench.one(sql))

    def refused(self) -> Iterator[tuple[int, str, str]]:
        """Each row's line, its reason, and its cells as JSON. The work is done now, and only the fetching later."""
        cells = ", ".join(f"c{position}" for position in range(len(self.raw.columns)))
        numbered = f"(SELECT row_number() OVER () - 1 AS {ROW_ID}, * FROM {self.raw.sql})"
        kept = self._bench.keep(
            f"SELECT line, reason, to_json(cells)::VARCHAR AS cells FROM {self.raw.refused} UNION ALL "
            f"SELECT line, reason, to_json([{cells}]) FROM {numbered} JOIN {self._left_out} USING ({ROW_ID}) "
            "WHERE reason NOTNULL"
        )
        return self._bench.stream(f"FROM {kept}")

    def _leave_out_repeats(self) -> None:
        reason = f"CASE WHEN differs THEN {self._key} || ' is also on line ' || held_at || ', with other values' END"
        if self._leave_out(keys.repeats(self.draft, self.rows), reason):
            identical = self._bench.count(f"{self._left_out} WHERE reason ISNULL")
            if identical:
                self.raw.note(f"Rows that repeat an earlier one, key and all, are stored once: {identical:,} left out.")

    def _meet_stored_rows(self, source_names: Mapping[int, str], replacing: bool) -> None:
        held = self._bench.keep(keys.held_keys(self.draft, self.rows))
        if not self._bench.count(held):
            return
        self.draft.contested.append(held)
        if not replacing:
            clashes = self._bench.keep(keys.clashes(self.draft, self.rows, held))
            holders = self._bench.all(f"SELECT DISTINCT held_by FROM {clashes}")
            names = "".join(f" WHEN {id} THEN {literal(source_names[id])}" for (id,) in holders)
            reason = (
                f"{self._key} || ' has other values in ' || CASE held_by{names} END || ', line ' || held_at "
                "|| '. Add it with --replace to use these'"
            )
            self.is_contested = bool(holders) and self._leave_out(f"FROM {clashes}", reason)

    @property
    def _key(self) -> str:
        columns = self.draft.table.columns
        parts = (f"{literal(f'{name} = ')} || left({columns[name]}::VARCHAR, 60)" for name in self.draft.schema.key)
        return f"'the key ' || concat_ws(', ', {', '.join(parts)})"

    def _leave_out(self, select: str, reason: str) -> bool:
        """Leave out the rows whose ids a SELECT gives, for a reason in SQL. Returns whether there were any."""
        rows = self._bench.keep(select)
        if not self._bench.count(rows):
            return False
        self._bench.connection.execute(
            f"INSERT INTO {self._left_out} SELECT {ROW_ID}, {reason} FROM {rows} JOIN {self._all} USING ({ROW_ID}); "
            f"UPDATE {self._staged} SET problem = '' WHERE rowid IN (SELECT {ROW_ID} FROM {rows})"
        )
        return True
