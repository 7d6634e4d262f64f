"""How datatypes relate, and which facets make sense."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from factloom.namespaces import OWL, RDF, XSD
from factloom.ontology.hierarchy import reachable
from factloom.values.data_range import ANY_LITERAL, DataRange
from factloom.values.datatypes import Value, family
from factloom.values.facets import breach
from factloom.values.patterns import UnusablePattern, matches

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
    related = second.datatype in _bases(first.datatype) or family(first.datatype) == family(second.datatype)
    if not related or (first.one_of and not one_of):
        return None
    limits: dict[str, Any] = {}
    for facet in (*BOUNDS.values(), *COUNTS.values()):
        ours, theirs = getattr(first, facet), getattr(second, facet)
        if ours is None or theirs is None:
            limits[facet] = theirs if ours is None else ours
        else:
            is_in_order = ours <= theirs if isinstance(ours, int) else _at_most(ours, theirs, first.datatype)
            low, high = (ours, theirs) if is_in_order else (theirs, ours)
            limits[facet] = high if facet.startswith("min") else low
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
        if (bound := getattr(values, facet)) is not None and not _at_most(bound, bound, values.datatype):
            yield f"the bound {bound!r} does not fit its datatype", _without(values, facet)
            return
    for low_facet in ("min_inclusive", "min_exclusive"):
        for high_facet in ("max_inclusive", "max_exclusive"):
            low, high = getattr(values, low_facet), getattr(values, high_facet)
            if low is None or high is None or not _at_most(high, low, values.datatype):
                continue
            if "exclusive" in low_facet + high_facet or not _at_most(low, high, values.datatype):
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


def _at_most(first: str, second: str, datatype: str) -> bool:
    """False too when either is no value of an ordered datatype."""
    return breach(Value(first, datatype), DataRange(max_inclusive=second), first) is None


def _is_pattern(pattern: str) -> bool:
    try:
        matches(pattern, "")
    except UnusablePattern:
        return False
    return True
