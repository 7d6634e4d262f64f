from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from factloom.namespaces import XSD
from factloom.values.data_range import DataRange
from factloom.values.dates import find_dates
from factloom.values.literals import InvalidValue, fits, python_value, read_value
from factloom.values.numbers import find_numbers
from factloom.values.patterns import UnusablePattern, matches
from factloom.values.times import find_durations, find_times

FUZZ = settings(derandomize=True, max_examples=400, deadline=None)
PIECES = [
    *"0159.,:/-−+ \u00a0\n'eE×^²⁻½$%TZPYMDHShd１０，．：－٣٫万千十二〇年月日İſ\ud800",
    *("00", "12", "24", "31", "59", "999", "2024", "0000", "1" * 30, "e999", "×10", "million", "mil", "dozen", "a "),
    *(
        "twenty",
        "first",
        "fırst",
        "ſix",
        "hundred",
        " and ",
        "March",
        "мая",
        "of ",
        "th",
        "pm",
        "noon",
        "UTC",
        "+14:00",
    ),
    *(" hours", " months", " years", "INF", "NaN", "2024-02-29", "24:00:00", "9999-12-31"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)
KINDS = "integer byte decimal double float date dateTime time gYear gYearMonth duration dayTimeDuration boolean anyURI"


@FUZZ
@given(TEXTS)
def test_what_is_found_lies_in_the_text(text):
    for find in (find_numbers, find_dates, find_times, find_durations):
        assert all(0 <= found.start < found.end <= len(text) for found in find(text))


@FUZZ
@given(TEXTS, st.none() | TEXTS)
def test_a_value_that_is_read_fits_its_range_and_reads_the_same_again(text, bound):
    for kind in KINDS.split():
        allowed = DataRange(datatype=XSD + kind, max_inclusive=bound)
        try:
            value = read_value(text, [allowed])
        except InvalidValue:
            continue
        assert fits(value, allowed)
        assert python_value(value) is not None
        assert read_value(value.lexical, [allowed]) == value


@FUZZ
@given(st.lists(st.sampled_from([*r"a1[]()^$-|&~*+?.{},\ ", "-[", "(?", "{2}", r"\p{L}", r"\p{IsX}", r"\w", r"\1"])))
def test_a_pattern_gives_a_verdict_or_is_unusable(pieces):
    with suppress(UnusablePattern):
        assert matches("".join(pieces), "a1") in (True, False)
