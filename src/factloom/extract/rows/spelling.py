"""A value as prose writes it, in the spelling that a table's cell would have."""

from contextlib import suppress

from factloom.tables.schema import NUMBER_TYPES, Field
from factloom.values import datatypes as xsd
from factloom.values.numbers import EXACT
from factloom.values.spellings import Unreadable, lexical_form, number_readings

_DATATYPES = {"date": xsd.DATE, "time": xsd.TIME, "timestamp": xsd.DATE_TIME, "duration": xsd.DURATION}


def as_cell(field: Field, written: str) -> str:
    """Such as "1200000" for "1.2 million". What is unclear, like 01/02/2024, is left for the table's checks."""
    if field.type in NUMBER_TYPES and len(readings := number_readings(written, could_be_text=False)) == 1:
        return f"{readings[0].normalize(EXACT):f}"
    if field.type in _DATATYPES:
        with suppress(Unreadable):
            return lexical_form(written, _DATATYPES[field.type]) or written
    return written
