"""One row is shown for each declared key. The others that have it are hidden, not lost, while their sources stay."""

from typing import NamedTuple

from factloom.stores.rows.draft import Draft
from factloom.tables.own_columns import LINE, ROW_ID, SOURCE


class _Columns(NamedTuple):
    key: str
    values: str
    """The whole row, as one value."""


def _columns(draft: Draft) -> _Columns:
    columns = draft.table.columns
    return _Columns(", ".join(columns[name] for name in draft.schema.key), f"row({', '.join(columns.values())})")


def is_keyed(draft: Draft) -> bool:
    return bool(draft.schema.key) and not draft.schema.inferred


def shared_keys(draft: Draft, rows: str) -> str:
    key = _columns(draft).key
    return f"SELECT {key} FROM {rows} GROUP BY ALL HAVING count(*) > 1"


def key_holds(draft: Draft) -> bool:
    """Whether every row has a key of its own."""
    missing = " OR ".join(f"{draft.table.columns[name]} IS NULL" for name in draft.schema.key)
    sql = f"SELECT EXISTS (FROM {draft.rows()} WHERE {missing}) OR EXISTS ({shared_keys(draft, draft.rows())})"
    return not draft.bench.one(sql)


def repeats(draft: Draft, rows: str) -> str:
    """The rows whose key an earlier one has: with `held_by` and `held_at` for that row, and whether it `differs`."""
    key, values = _columns(draft)
    return (
        f"SELECT {ROW_ID}, {SOURCE}, {LINE}, first({SOURCE}) OVER w AS held_by, first({LINE}) OVER w AS held_at, "
        f"{values} IS DISTINCT FROM first({values}) OVER w AS differs "
        f"FROM {rows} SEMI JOIN {draft.bench.keep(shared_keys(draft, rows))} USING ({key}) "
        f"WINDOW w AS (PARTITION BY {key} ORDER BY {ROW_ID}) QUALIFY row_number() OVER w > 1"
    )


def held_keys(draft: Draft, rows: str) -> str:
    """The keys of these new rows that the table already has."""
    key = _columns(draft).key
    return f"SELECT DISTINCT {key} FROM {draft.rows()} SEMI JOIN {rows} USING ({key})"


def clashes(draft: Draft, rows: str, held: str) -> str:
    """The new rows whose key is held with other values. One that the table showed just as it is changes nothing."""
    key, values = _columns(draft)

    def among(relation: str) -> str:
        listed = f"{key}, {ROW_ID}, {SOURCE}, {LINE}, {values} AS whole"
        return f"(SELECT {listed} FROM {relation} SEMI JOIN {held} USING ({key}))"

    return (
        f"SELECT n.{ROW_ID}, arg_max(o.{SOURCE}, o.{ROW_ID}) AS held_by, arg_max(o.{LINE}, o.{ROW_ID}) AS held_at "
        f"FROM {among(rows)} n JOIN {among(draft.rows())} o USING ({key}) "
        f"LEFT JOIN {among(draft.former)} f USING ({key}) "
        "WHERE n.whole IS DISTINCT FROM o.whole AND n.whole IS DISTINCT FROM f.whole GROUP BY ALL"
    )


def settle(draft: Draft) -> dict[int, int]:
    """Show, for the contested keys and those of hidden rows, the first row that has the values added last.

    Returns how many rows of each source have other values, and so are replaced.
    """
    key, values = _columns(draft)
    hidden = [f"SELECT {key} FROM {draft.rows(hidden=True)}"] if any(piece.hidden for piece in draft.pieces) else []
    if not (keys := " UNION ALL ".join([*hidden, *(f"FROM {table}" for table in draft.contested)])):
        return {}
    ranked = draft.bench.keep(
        f"SELECT {ROW_ID}, {SOURCE}, replaced, "
        f"hidden = (row_number() OVER (PARTITION BY {key} ORDER BY replaced, {ROW_ID}) = 1) AS flips FROM ("
        f"SELECT *, {values} IS DISTINCT FROM first({values}) OVER (PARTITION BY {key} ORDER BY {ROW_ID} DESC) "
        f"AS replaced FROM {draft.rows()} SEMI JOIN ({keys}) USING ({key}))"
    )
    draft.flip(f"{ROW_ID} IN (SELECT {ROW_ID} FROM {ranked} WHERE flips)")
    return dict(draft.bench.all(f"SELECT {SOURCE}, count(*) FROM {ranked} WHERE replaced GROUP BY ALL"))
