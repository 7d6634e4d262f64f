"""Tables as analysts get them: no schema, codes for keys, and two references to one table."""

import pytest
from fleet import shown

import factloom

TABLES = {
    "railways": """operator_code,name
NR,Northern Rail Ltd.
US,Union Southern Lines
AC,American Coastal Inc.
""",
    "stations": """stop,name,alt
ALD,Alder Central,12
ALM,Alder Museum,15
BIR,Birch Cross,300
CED,Cedar Bay,2
NOR,Northern Heights,900
DUN,Dune Halt,4
""",
    "trains": """serial,year,maker,seats
T-1,1988,VOLK,200
T-2,2004,VOLK WORKS,300
T-3,2011,ARNO,80
T-4,1975,ARNO,60
""",
    "trips": """trip,operator_code,serial,origin,dest,distance
7,NR,T-1,ALD,BIR,40
7,NR,T-1,ALD,BIR,40
8,NR,T-2,BIR,ALD,40
9,US,T-2,ALD,CED,90
9,US,T-3,CED,ALD,90
5,AC,T-4,CED,BIR,100
""",
    "department": "dept_id,dept_name\n1,Signals\n2,Catering\n",
    "employees": "employee_id,name,dept_id,salary,years_service\n1,Ann Holt,1,50,12\n2,Bo Lind,1,70,3\n",
}


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rail")
    for name, rows in TABLES.items():
        (folder / f"{name}.csv").write_text(rows)
    with factloom.open(folder / "kb", search_embeddings=False) as kb:
        kb.add(*sorted(folder.glob("*.csv")))
        yield kb


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("How many trips did Northern make from ALD?", "2"),
        ("How many trips did American operate?", "1"),
        ("How many trips left Alder?", "3"),
        ("How many trips arrived at Birch Cross?", "3"),
        ("How many trips departed to CED?", "1"),
        ("What is the average distance from ALD to BIR?", "40"),
        ("How many destinations does Union Southern serve?", "2"),
        ("How many trips used trains built before 1990?", "3"),
        ("Which train made the most trips?", "T-1; T-2"),
        ("Which maker has the most trips?", "ARNO; VOLK; VOLK WORKS"),
        ("Which railway has the oldest train?", "American Coastal Inc."),
        ("Which train makers does Northern Rail use?", "VOLK; VOLK WORKS"),
        ("Which maker has the second most seats?", "VOLK"),
        ("What is the name of the station with the code CED?", "Cedar Bay"),
        ("What is the most popular origin?", "ALD"),
        ("Number of trips by origin and destination", "ALD,BIR,2; ALD,CED,1; BIR,ALD,1; CED,ALD,1; CED,BIR,1"),
        ("What percentage of trips left from ALD?", "50"),
        ("Which departments have no employees?", "Catering"),
        ("Who is the highest paid employee?", "Bo Lind"),
        ("Which employees have more than 10 years of service?", "Ann Holt"),
    ],
)
def test_answers(kb, question, rows):
    assert sorted(shown(kb.ask(question)).split("; ")) == rows.split("; ")


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("How many trips left Alder?", 'I took "Alder" to be Alder Central.'),
        ("How many trains are from Volk?", 'I took "Volk" to be VOLK alone, and not also VOLK WORKS.'),
    ],
)
def test_says_what_it_took_a_name_to_be(kb, question, note):
    assert note in kb.ask(question).notes


@pytest.mark.parametrize(
    "question",
    ["How many trips went to Dune?", "Which railway has the most seats?", "How many trips did Northern Rail win?"],
)
def test_will_not_guess(kb, question):
    assert not kb.ask(question).answered


def test_the_amount_of_something_is_its_column_where_it_has_one(tmp_path):
    (tmp_path / "orders.csv").write_text("id,amount,status\n1,20,shipped\n2,5,open\n3,7,shipped\n")
    with factloom.open(tmp_path / "kb", search_embeddings=False) as kb:
        kb.add(tmp_path / "orders.csv")
        assert kb.ask("What is the total amount of shipped orders?").rows == [(27,)]
