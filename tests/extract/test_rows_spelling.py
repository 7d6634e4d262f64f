import pytest

from factloom.extract.rows.spelling import as_cell
from factloom.tables.schema import Field


@pytest.mark.parametrize(
    ("type", "written", "cell"),
    [
        ("bigint", "1.2 million", "1200000"),
        ("int", "forty", "40"),
        ("decimal", "1.250,40", "1250.4"),
        ("decimal", "1,250.40", "1250.4"),
        ("double", "-$5", "-5"),
        ("double", "1.200", "1.200"),
        ("text", "forty", "forty"),
        ("date", "May 3rd, 2024", "2024-05-03"),
        ("date", "01/02/2024", "01/02/2024"),
        ("timestamp", "May 3rd, 2024 at 2:30 pm", "2024-05-03T14:30:00"),
        ("duration", "two hours", "PT2H"),
    ],
)
def test_prose_is_spelt_as_a_cell(type, written, cell):
    assert as_cell(Field("value", type), written) == cell
