"""How datatypes relate, and which facets make sense."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

import regex

from factloom.namespaces import OWL, RDF, XSD
from factloom.ontology.hierarchy import reachable
from factloom.values.data_range import ANY_LITERAL, DataRange

_DERIVED = {
    "decimal": "integer",
    "integer": "long nonNegativeInteger nonPositiveInteger",
    "long": "int",
    "int": "short",
    "short": "byte",
    "nonPositiveInteger": "negativeInteger",
    "nonNegativeInteger": "positiveInteger unsignedLong",
    "unsignedLong": "unsignedInt",
    "unsignedInt": "unsignedShort",
    "unsignedShort": "unsignedByte",
    "string": "normalizedString",
    "normalizedString": "token",
    "token": "language Name NMTOKEN",
    "Name": "NCName",
    "NCName": "ID IDREF ENTITY",
    "dateTime": "dateTimeStamp",
    "duration": "yearMonthDuration dayTimeDuration",
}
_UNDERIVED = "boolean float double date time gYear gYearMonth gMonth gMonthDay gDay anyURI hexBinary base64Binary QName"
_BASE = {XSD + name: XSD + base for base, names in _DERIVED.items() for name in names.split()} | {
    XSD + "decimal": OWL + "rational",
    OWL + "rational": OWL + "real",
    XSD + "string": RDF + "PlainLiteral",
    RDF + "langString": RDF + "PlainLiteral",
}
STANDARD_DATATYPES = frozenset(
    {*_BASE, *_BASE.values(), ANY_LITERAL, RDF + "XMLLiteral", RDF + "HTML", RDF + "JSON"}
    | {XSD + name for name in _UNDERIVED.split()}
)

BOUNDS = {
    "minInclusive": "min_inclusive",
    "minExclusive": "min_exclusive",
    "maxInclusive": "max_inclusive",
    "maxExclusive": "max_exclusive",
}
COUNTS = {
    "minLength": "min_length",
    "maxLength": "max_length",
    "totalDigits": "total_digits",
    "fractionDigits": "fraction_digits",
}


def intersect(first: DataRange, second: DataRange) -> DataRange | None:
    """The literals that are in both, or None when the datatypes or enumerations share none."""
    if second.datatype not in _bases(first.datatype):
        first, second = second, first
    one_of = first.one_of or second.one_of
    if first.one_of and second.one_of:
        one_of = tuple(filter(set(second.one_of).__contains__, first.one_of))
    if second.datatype not in _bases(first.datatype) or (first.one_of and not one_of):
        return None
    limits: dict[str, Any] = {}
    for facet in (*BOUNDS.values(), *COUNTS.values()):
        stated = [limit for limit in (getattr(first, facet), getattr(second, facet)) if limit is not None]
        limits[facet] = (max if facet.startswith("min") else min)(stated, key=_magnitude, default=None)
    return replace(first, patterns=tuple(dict.fromkeys(first.patterns + second.patterns)), one_of=one_of, **limits)


def facet_faults(values: DataRange) -> Iterator[tuple[str, DataRange]]:
    """What is wrong with the range's facets, each fault with the range as it would be without that facet."""
    if values.datatype.startswith(XSD) and values.datatype not in STANDARD_DATATYPES:
        yield f"xsd:{values.datatype.removeprefix(XSD)} is not a datatype", replace(values, datatype=ANY_LITERAL)
    for pattern in values.patterns:
        if not _is_pattern(pattern):
            others = tuple(other for other in values.patterns if other != pattern)
            yield f"the pattern {pattern!r} is not a regular expression", replace(values, patterns=others)
    for facet in BOUNDS.values():
        if (bound := getattr(values, facet)) is not None and not _is_bound(bound, values.datatype):
            yield f"the bound {bound!r} does not fit its datatype", _without(values, facet)
    for low_facet in ("min_inclusive", "min_exclusive"):
        for high_facet in ("max_inclusive", "max_exclusive"):
            low, high = getattr(values, low_facet), getattr(values, high_facet)
            closed = "exclusive" not in low_facet + high_facet
            if low is not None and high is not None and _nothing_between(low, high, closed):
                yield f"no value lies between {low} and {high}", _without(values, low_facet, high_facet)
    if values.max_length is not None and (values.min_length or 0) > values.max_length:
        message = f"no text is from {values.min_length} to {values.max_length} characters long"
        yield message, _without(values, "min_length", "max_length")


def usable(values: DataRange) -> DataRange:
    """The range without the facets that are invalid or that nothing could meet."""
    while fault := next(facet_faults(values), None):
        _, values = fault
    return values


def _bases(datatype: str) -> frozenset[str]:
    return reachable(datatype, lambda iri: [_BASE.get(iri, ANY_LITERAL)])


def _without(values: DataRange, *facets: str) -> DataRange:
    cleared: dict[str, Any] = dict.fromkeys(facets)
    return replace(values, **cleared)


def _number(text: str | int) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return None if number.is_nan() else number


def _magnitude(limit: str | int) -> tuple[Decimal, str]:
    """Numbers by size. Dates and times sort rightly as text."""
    number = _number(limit)
    return (Decimal(0), str(limit)) if number is None else (number, "")


def _nothing_between(low: str, high: str, closed: bool) -> bool:
    if "P" in low:  # durations do not sort as text
        return False
    return _magnitude(low) > _magnitude(high) if closed else _magnitude(low) >= _magnitude(high)


def _is_bound(bound: str, datatype: str) -> bool:
    return _number(bound) is not None or _bases(datatype).isdisjoint({OWL + "real", XSD + "float", XSD + "double"})


def _is_pattern(pattern: str) -> bool:
    try:
        regex.compile(pattern)
    except regex.error:
        return False
    return True
