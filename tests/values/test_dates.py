import pytest

from factloom.values.dates import find_dates


@pytest.mark.parametrize(
    "written",
    [
        "2023-03-05", "2023/3/5", "5 March 2023", "March 5th, 2023", "the 5th of March 2023",
        "the fifth of March, 2023",
        "Mar. 5 , 2023", "MARCH 5,2023", "05-Mar-2023", "2023 March 5", "5.3.2023", "5. 3. 2023", "5. März 2023",
        "5 mars 2023", "5 de marzo de 2023", "5 maart 2023", "5 марта 2023", "5 मार्च 2023", "٥ مارس ٢٠٢٣",
        "2023年3月5日", "2023년 3월 5일",
    ],
)  # fmt: skip
def test_a_spelling_is_one_day(written):
    assert find_dates(f"Built {written}, it sails.") == [(6, 6 + len(written), ((2023, 3, 5),))]


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("Mar. 2023", [[(2023, 3, None)]]),
        ("2023-03", [[(2023, 3, None)]]),
        ("from 1990 to 1995.", [[(1990, None, None)], [(1995, None, None)]]),
        ("1990-1995", [[(1990, None, None)], [(1995, None, None)]]),
        ("the 1914-18 war", [[(1914, None, None)]]),
        ("the 2010-11 season", [[(2010, 11, None), (2010, None, None)]]),
        ("01/02/2024", [[(2024, 2, 1), (2024, 1, 2)]]),
        ("13/02/2024 and 02/14/2024", [[(2024, 2, 13)], [(2024, 2, 14)]]),
        ("5–7 March 2023", [[(2023, 3, 5)], [(2023, 3, 7)]]),
        ("2023-13-45, 30 February 2023, 29.2.1900", []),
        ("the 1990s, $1990, 1990.5, 0.1990, A1990, 19900", []),
    ],
)
def test_readings(text, readings):
    assert [list(found.readings) for found in find_dates(text)] == readings
