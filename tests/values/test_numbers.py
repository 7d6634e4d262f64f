from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factloom.values.numbers import find_numbers


@pytest.mark.parametrize(
    ("written", "readings"),
    [
        ("1,200", "1200"), ("1 200", "1200"), ("1\u202f200,5", "1200.5"), ("1'200", "1200"), ("1.200", "1.2 1200"),
        ("1.234,5", "1234.5"), ("1,234.5", "1234.5"), ("1.234.567", "1234567"), ("12,34,567", "1234567"),
        ("1,5", "1.5"), ("0,125", "0.125"), ("0.125", "0.125"), ("1234.567", "1234.567"), (".5", "0.5"),
        ("−5", "-5"), ("-$5", "-5"), ("3.5 million", "3500000"), ("2 Mrd", "2e9"), ("5 lakh", "500000"),
        ("12k", "12000"),
        ("1.2e3", "1200"), ("1.5 × 10^3", "1500"), ("2×10⁻²", "0.02"), ("3 mil millones", "3e9"),
        ("twelve", "12"), ("Twenty-one", "21"), ("two hundred and five", "205"), ("a dozen", "12"),
        ("one million two hundred thousand", "1200000"), ("third", "3"),
        ("١٢٠٠", "1200"), ("٣٫٥", "3.5"), ("१,२००", "1200"), ("１２", "12"),
        ("三百二十", "320"), ("1.2万", "12000"), ("1億2000万", "120000000"), ("三千", "3000"), ("5천", "5000"),
        ("12345678901234567890123456789012345", "12345678901234567890123456789012345"),
    ],
)  # fmt: skip
def test_a_spelling_is_one_number(written, readings):
    (found,) = find_numbers(f"About {written} in all.")
    assert (found.start, found.end) == (6, 6 + len(written))
    assert found.readings == tuple(map(Decimal, readings.split()))


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("10-20 or 30 -40", [10, 20, 30, 40]),
        ("1,2,3", [1, 2, 3]),
        ("in 2019 500 sailed", [2019, 500]),
        ("an A320 over 5 km2", [5]),
        ("$5m for 5m of quay, USD7", [5_000_000, 5, 7]),
        ("someone often went, money gone", []),
        ("between two and five", [2, 5]),
        ("one two", [1, 2]),
        ("长5千米", [5]),
        ("三千米", [3]),
    ],
)
def test_neighbours_stay_apart(text, numbers):
    assert [found.readings[0] for found in find_numbers(text)] == numbers


@settings(derandomize=True, max_examples=200)
@given(st.integers(-(10**15), 10**15), st.sampled_from([",", ".", " ", ""]))
def test_any_grouped_integer_is_read(number, mark):
    (found,) = find_numbers(f"{number:,}".replace(",", mark))
    assert found.readings[-1] == number
