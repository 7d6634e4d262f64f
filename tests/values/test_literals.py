import re
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factloom.namespaces import OWL, RDF, RDFS, XSD
from factloom.values.data_range import DataRange
from factloom.values.literals import InvalidValue, Value, fits, python_value, read_value

OTHERS = {"Literal": RDFS + "Literal", "langString": RDF + "langString", "real": OWL + "real", "own": "urn:x:own"}


def iri(name):
    return OTHERS.get(name, XSD + name)


def of(name, **facets):
    return DataRange(datatype=iri(name), **facets)


@pytest.mark.parametrize(
    ("written", "datatype", "lexical"),
    [
        ("1,200", "integer", "1200"), ("1.200", "integer", "1200"), ("900 tons", "integer", "900"),
        (900.0, "integer", "900"), ("900.0", "int", "900"), ("+007", "byte", "7"), ("twelve", "integer", "12"),
        ("US$3.5 million", "long", "3500000"), ("about 900 t", "integer", "900"), ("-0", "integer", "0"),
        ("1.200", "decimal", "1.2"), ("$5", "decimal", "5"), ("12,5 %", "decimal", "12.5"), (0.1, "decimal", "0.1"),
        ("40 km/h", "decimal", "40"), ("5 km2", "decimal", "5"), ("3 metres per second", "decimal", "3"),
        ("1200", "double", "1.2E3"), (0, "double", "0.0E0"), ("0.1", "float", "1.0E-1"),
        ("Yes", "boolean", "true"), (False, "boolean", "false"),
        ("Sunday, 5 March 2023", "date", "2023-03-05"), (date(2023, 3, 5), "date", "2023-03-05"),
        ("2023-03-05T00:00:00", "date", "2023-03-05"), ("Mar. 2023", "gYearMonth", "2023-03"),
        (1990, "gYear", "1990"), ("AD 800", "gYear", "0800"), ("--03-05", "gMonthDay", "--03-05"),
        ("2:30 pm", "time", "14:30:00"), ("12 a.m.", "time", "00:00:00"), (time(9, 5), "time", "09:05:00"),
        ("5 March 2023 at 14:30 UTC", "dateTime", "2023-03-05T14:30:00Z"),
        ("2023-03-05 14:30", "dateTime", "2023-03-05T14:30:00"),
        ("2023-03-05T14:30:00.500+00:00", "dateTimeStamp", "2023-03-05T14:30:00.5Z"),
        ("2023-12-31T24:00:00", "dateTime", "2024-01-01T00:00:00"),
        ("90 minutes", "duration", "PT1H30M"), ("1 hour and 30 minutes", "duration", "PT1H30M"),
        ("1h30min", "duration", "PT1H30M"), ("PT90M", "dayTimeDuration", "PT1H30M"),
        ("18 months", "yearMonthDuration", "P1Y6M"),
        ("https://example.org/a", "anyURI", "https://example.org/a"), ("0fa1", "hexBinary", "0FA1"),
        (" a \n b ", "token", "a b"), ("nb-NO", "language", "nb-NO"), (12, "string", "12"), ("1,2 x", "own", "1,2 x"),
    ],
)  # fmt: skip
def test_a_spelling_gets_its_canonical_form(written, datatype, lexical):
    value = read_value(written, [of(datatype)])
    assert value == Value(lexical, iri(datatype))
    assert fits(value, of(datatype))


@pytest.mark.parametrize(
    "written",
    [
        "banana", "1.5", 1.234, True, "over 900", "<900", "900+", "900 or more", "900-950", "900 to 950", "5 ft 3 in",
        "1/2", "1½", "10²", "5M", "1990s", "5 March", "0x1F", "two and a half", "900人以上", "9" * 5000,
    ],
    ids=lambda written: str(written)[:20],
)  # fmt: skip
def test_what_is_not_one_integer_is_refused(written):
    with pytest.raises(InvalidValue, match="is not an integer"):
        read_value(written, [of("integer")])


@pytest.mark.parametrize(
    ("written", "data_range", "reason"),
    [
        (" ", of("string"), "the value is empty"),
        (float("nan"), of("double"), "nan is not a finite number"),
        (Decimal("1e999999"), of("decimal"), "more than 1000 digits"),
        ("1e400", of("double"), "too large"),
        ("2023-13-45", of("date"), '"2023-13-45" is not a date'),
        ("2023", of("date"), "it gives no day"),
        ("before 5 March 2023", of("date"), "is not a date"),
        ("01/02/2024", of("date"), '"01/02/2024" could be 2024-02-01 or 2024-01-02'),
        ("5 March 2023", of("gYear"), "is not a year"),
        ("5 March 2023", of("dateTime"), "it gives no time of day"),
        ("2023-03-05T14:30:00", of("dateTimeStamp"), "is not a valid xsd:dateTimeStamp"),
        ("25:00", of("time"), "is not a time of day"),
        ("2 days", of("yearMonthDuration"), "is not a valid"),
        ("banana", of("anyURI"), "is not a URI"),
        ("maybe", of("boolean"), "is not true or false"),
        ("300", of("byte"), "300 is above the maximum, 127"),
        ("0", of("positiveInteger"), "0 is below the minimum, 1"),
        (12, of("integer", max_inclusive="10"), "12 is above the maximum, 10"),
        ("0", of("double", min_exclusive="0.0"), "0 is not above 0.0"),
        ("1 May 1899", of("date", min_inclusive="1900-01-01"), "is below the minimum, 1900-01-01"),
        ("2000-01-01T01:00:00+02:00", of("dateTime", min_inclusive="2000-01-01T00:00:00Z"), "below the minimum"),
        ("2 hours", of("duration", max_exclusive="PT120M"), "is not below PT120M"),
        ("abc", of("string", max_length=2), "is longer than 2 characters"),
        ("1.25", of("decimal", fraction_digits=1), "more than 1 digits after the point"),
        ("1234", of("integer", total_digits=3), "more than 3 digits"),
        ("pink", of("string", one_of=("Red", "Blue")), '"pink" is not one of Red, Blue'),
        ("a", of("string", patterns=("(",)), "is malformed"),
        ("a" * 60, of("string", patterns=("(a|aa)+[bc]",)), "takes too long"),
    ],
)
def test_a_refusal_gives_its_reason(written, data_range, reason):
    with pytest.raises(InvalidValue, match=re.escape(reason)):
        read_value(written, [data_range])


@pytest.mark.parametrize(
    ("written", "ranges", "lexical", "datatype"),
    [
        ("900 tons", [of("string"), of("integer")], "900", "integer"),
        ("12 Quay Street", [of("string"), of("integer")], "12 Quay Street", "string"),
        ("0047", [of("string"), of("integer")], "0047", "string"),
        ("1.200", [of("integer"), of("decimal")], "1.2", "decimal"),
        ("1990", [of("date"), of("gYear")], "1990", "gYear"),
        ("1990", [of("Literal")], "1990", "string"),
        (1990, [], "1990", "integer"),
        (datetime(2023, 3, 5, 9), [of("Literal")], "2023-03-05T09:00:00", "dateTime"),
        ("ferge", [of("langString")], "ferge", "string"),
        ("1,5", [of("real")], "1.5", "decimal"),
        ("RED", [of("string", one_of=("Red", "Blue"))], "Red", "string"),
        ("2", [of("decimal", one_of=("1.0", "2.0"))], "2", "decimal"),
    ],
)
def test_the_best_alternative_is_taken(written, ranges, lexical, datatype):
    assert read_value(written, ranges) == read_value(written, ranges[::-1]) == Value(lexical, iri(datatype))


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"[A-Z]{2}\d+", "AB12", "AB12x"), (r"[a-z-[aeiou]]+", "xyz", "xaz"), (r"[^0-9-[a]]", "b", "a"),
        (r"\i\c*", "a-1", "1a"), (r"\p{IsBasicLatin}+", "abc", "åbc"), (r"$\d", "$5", "5"), (r"^\d$", "5", "55"),
        (r"[\w-]+", "a-b", "a b"), (r"a-[bc][de]", "a-bd", "a"), (r"[a&&b]", "&", "c"), (r"\[[+-]\]", "[-]", "-"),
    ],
)  # fmt: skip
def test_patterns_have_xsd_syntax(pattern, good, bad):
    data_range = of("string", patterns=(pattern,))
    assert fits(Value(good, XSD + "string"), data_range)
    assert not fits(Value(bad, XSD + "string"), data_range)


@pytest.mark.parametrize(
    ("lexical", "datatype", "wanted", "expected"),
    [
        ("5", "byte", "decimal", True), ("5", "integer", "nonNegativeInteger", True), ("5", "integer", "real", True),
        ("-5", "integer", "nonNegativeInteger", False), ("5.5", "decimal", "integer", False),
        ("5", "integer", "double", False), ("5", "string", "integer", False), ("5", "integer", "string", False),
        ("1,200", "integer", "integer", False), ("banana", "date", "Literal", False), ("a", "token", "string", True),
        ("a", "langString", "string", False), ("a", "langString", "langString", True), ("a", "own", "Literal", True),
    ],
)  # fmt: skip
def test_fits_follows_the_hierarchy(lexical, datatype, wanted, expected):
    assert fits(Value(lexical, iri(datatype)), of(wanted)) is expected


@pytest.mark.parametrize(
    ("lexical", "datatype", "expected"),
    [
        ("12", "short", 12), ("1.5", "decimal", Decimal("1.5")), ("1.2E3", "double", 1200.0), ("0.1", "float", 0.1),
        ("-INF", "double", float("-inf")), ("1", "boolean", True), ("2023-03-05Z", "date", date(2023, 3, 5)),
        ("2023-03-05T09:00:00Z", "dateTime", datetime(2023, 3, 5, 9, tzinfo=UTC)), ("09:05:00", "time", time(9, 5)),
        ("PT90M", "duration", timedelta(minutes=90)), ("P1M", "duration", "P1M"), ("1990", "gYear", 1990),
        ("1_000", "integer", "1_000"), ("-0044-03-15", "date", "-0044-03-15"), ("x", "own", "x"),
    ],
)  # fmt: skip
def test_python_value(lexical, datatype, expected):
    value = python_value(Value(lexical, iri(datatype)))
    assert (value, type(value)) == (expected, type(expected))


PIECES = [
    *"0159.,-:/ eTPZ$万千三٣",
    "2023",
    "March",
    "million",
    "one",
    "hundred",
    "pm",
    "hours",
    "年",
    "th",
    "24:00:00",
]
TYPES = ["integer", "decimal", "float", "date", "dateTime", "time", "gYear", "gYearMonth", "duration", "token"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_refused_or_read_to_a_stable_form(text):
    for data_range in map(of, TYPES):
        try:
            value = read_value(text, [data_range])
        except InvalidValue:
            continue
        assert fits(value, data_range)
        assert read_value(value.lexical, [data_range]) == value


@pytest.mark.parametrize(
    ("written", "datatype", "lexical"),
    [
        ("１，２００", "integer", "1200"),
        ("１．２万", "integer", "12000"),
        ("－５０％", "decimal", "-50"),
        ("＄０,５００", "decimal", "0.5"),
        ("２０２３／０１／０５", "date", "2023-01-05"),
        ("１０：３０：１５", "time", "10:30:15"),
        ("１，２００", "string", "１，２００"),
    ],
)
def test_full_width_characters_are_read(written, datatype, lexical):
    assert read_value(written, [DataRange(datatype=XSD + datatype)]).lexical == lexical


@pytest.mark.parametrize("pattern", ["a{999999999}", "((a{1000}){1000}){1000}", "(" * 40 + "a" + ")+" * 40])
def test_a_pattern_that_would_fill_the_memory_is_not_run(pattern):
    with pytest.raises(InvalidValue, match="repeats a part over 100,000 times"):
        read_value("a", [DataRange(patterns=(pattern,))])
