"""The set of literals that a property allows."""

from dataclasses import dataclass

from factloom.namespaces import RDFS

ANY_LITERAL = RDFS + "Literal"


@dataclass(frozen=True, kw_only=True)
class DataRange:
    """A datatype narrowed by facets. Bounds and enumerated values are in their lexical form."""

    datatype: str = ANY_LITERAL
    patterns: tuple[str, ...] = ()
    """XSD regular expressions. Each must match the whole value."""
    one_of: tuple[str, ...] = ()
    min_inclusive: str | None = None
    min_exclusive: str | None = None
    max_inclusive: str | None = None
    max_exclusive: str | None = None
    min_length: int | None = None
    max_length: int | None = None
    total_digits: int | None = None
    fraction_digits: int | None = None
