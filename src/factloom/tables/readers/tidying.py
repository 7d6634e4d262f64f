"""Habits of the program that wrote a file, which its first rows give away."""

from duckdb import DuckDBPyConnection

from factloom.tables.cells.reading import all_fit
from factloom.tables.mapping import ReadOptions
from factloom.tables.raw import RawTable
from factloom.tables.sql import literal, literals

_MARKERS = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N")
_FIGURE = r"[-+]?\d[\d.,:/ -]*"
_ABBREVIATION = "[A-Z]{2,5}"
_NARROW = "0123456789.,:/+-"
_WIDE = "".join(chr(ord(character) + 0xFEE0) for character in _NARROW)
_NARROWED = str.maketrans(_WIDE, _NARROW)


def tidied(raw: RawTable, options: ReadOptions, connection: DuckDBPyConnection) -> RawTable:
    """The table with full-width digits made plain, and with NULL for the file's own marker of a missing value."""
    cells = _narrowed(raw, connection) | ({} if options.missing else _unmarked(raw, connection))
    if not cells:
        return raw
    replaced = ", ".join(f"{cell} AS c{position}" for position, cell in cells.items())
    return raw.with_sql(f"(SELECT * REPLACE ({replaced}) FROM {raw.sql})")


def _narrowed(raw: RawTable, connection: DuckDBPyConnection) -> dict[int, str]:
    """SQL for the columns of numbers or dates that were typed in full-width digits."""
    cells = {}
    for position, values in enumerate(raw.sample(connection).present):
        joined = "".join(values)
        has_wide_digits = not joined.isascii() and joined != joined.translate(_NARROWED)
        if has_wide_digits and all_fit(_FIGURE, [value.translate(_NARROWED) for value in values]):
            cells[position] = f"translate(c{position}, {literal(_WIDE)}, {literal(_NARROW)})"
    return cells


def _unmarked(raw: RawTable, connection: DuckDBPyConnection) -> dict[int, str]:
    """SQL for the text columns that hold a marker, such as NA, which the file's numbers use for a missing value."""
    sample = raw.sample(connection)
    used = [_MARKERS & values.keys() for values in sample.values]
    figures = [at for at, values in enumerate(sample.present) if used[at] and values and all_fit(_FIGURE, values)]
    markers = {marker for at in figures for marker in used[at]}
    tests = {}
    for at, values in enumerate(sample.present if markers else ()):
        # Among NO and SE it is Namibia, and among EU and APAC North America.
        meant = markers - {"NA"} if all_fit(_ABBREVIATION, values) else markers
        if meant and not all_fit(_FIGURE, values):
            tests[at] = f"c{at} IN ({literals(sorted(meant))})"
    found = dict(zip(tests, raw.look_for(list(tests.items()), connection), strict=True))
    for at, marker in found.items():
        if marker:
            raw.note(
                f"{marker!r} in the column {raw.columns[at]!r} was taken for no value, as it is among the file's "
                'numbers. To keep it, give the option missing as [""].'
            )
    return {at: f"if({tests[at]}, NULL, c{at})" for at, marker in found.items() if marker}
