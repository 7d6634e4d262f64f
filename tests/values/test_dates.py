import pytest

from factloom.namespaces import XSD
from factloom.values.data_range import DataRange
from factloom.values.dates import find_dates
from factloom.values.literals import read_value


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
        ("in 1101 BC, 620 B.C., 1 BCE and 9 v. Chr.", [[(year, None, None)] for year in (-1100, -619, 0, -8)]),
        ("on 15 March 44 BC Caesar died", [[(-43, 3, 15)]]),
        ("1200–1100 BC", [[(-1199, None, None)], [(-1099, None, None)]]),
        ("from 27 BC to AD 14, and August 79 CE", [[(-26, None, None)], [(14, None, None)], [(79, 8, None)]]),
        ("In 2019 BC Hydro had 12 dams, 3 ADs and a site of 10,000 BC", [[(2019, None, None)]]),
        ("2023-13-45, 30 February 2023, 29.2.1900", []),
        ("the 1990s, $1990, 1990.5, 0.1990, A1990, 19900", []),
    ],
)
def test_readings(text, readings):
    assert [list(found.readings) for found in find_dates(text)] == readings


@pytest.mark.parametrize(
    ("written", "datatype", "lexical"),
    [("620 BC", "gYear", "-0619"), ("1 BC", "gYear", "0000"), ("15 March 44 BCE", "date", "-0043-03-15")],
)
def test_years_before_the_common_era_count_as_in_xsd(written, datatype, lexical):
    assert read_value(written, [DataRange(datatype=XSD + datatype)]).lexical == lexical
