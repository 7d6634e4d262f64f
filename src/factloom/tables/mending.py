"""Refused rows as a file that can be mended and added again as it is."""

from dataclasses import replace

from factloom.tables.raw import RawTable

# They come first, since a malformed row may have any number of cells.
OWN_COLUMNS = ["refused_line", "refused_reason"]


def without_reasons(raw: RawTable) -> RawTable:
    """A file of refused rows without `OWN_COLUMNS`, and without the apostrophes that disarmed its formulas."""
    skipped = len(OWN_COLUMNS)
    if raw.columns[:skipped] != OWN_COLUMNS or len(raw.columns) == skipped:
        return raw
    cells = ", ".join(
        rf"regexp_replace(c{position}, '^''([=+\-@\t\r])', '\1') AS c{position - skipped}"
        for position in range(skipped, len(raw.columns))
    )
    return replace(
        raw.with_sql(f"(SELECT line, {cells} FROM {raw.sql})"),
        columns=raw.columns[skipped:],
        refused=f"(SELECT line, reason, cells[{skipped + 1}:] AS cells FROM {raw.refused})",
        types={position - skipped: type for position, type in raw.types.items() if position >= skipped},
    )
