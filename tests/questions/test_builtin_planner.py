import pytest
from fleet import open_graph, open_tables, shown
from helpers import NS, TURTLE
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

ANYWHERE = [
    ("Which ships that call at Oda are over 900 tons?", "Tern; Skua"),
    ("Who operates Tern?", "Norline"),
    ("How many ports does Tern call at?", "2"),
    ("Does Tern call at Vik?", "True"),
    ("Does Gull call at Vik?", "False"),
    ("Which ferries are not operated by Norline?", "Gull; Puffin"),
    ("What is the average tonnage for each company?", "Norline,3100; Fjord Lines,683.333"),
    ("Who operated the Titanic?", ""),
    ("What is the tonnage of the Titanic?", ""),
    ("Which ships call at Atlantis?", ""),
    ("What is the tonnage of Tern?", "1200"),
    ("What is Tern's tonnage?", "1200"),
    ("what is the tonnage of tern", "1200"),
    ("How heavy is Tern?", "1200"),
    ("How many tons is Tern?", "1200"),
    ("When was Tern launched?", "1998-05-02"),
    ("Where does Tern call?", "Oda; Vik"),
    ("Which ports does Tern call at?", "Oda; Vik"),
    ("At which ports does Tern call?", "Oda; Vik"),
    ("What is the home port of Tern?", "Oda"),
    ("What is Tern's home port?", "Oda"),
    ("Which company operates Tern?", "Norline"),
    ("Which ships does Norline operate?", "Tern; Skua"),
    ("Who is the operator of Gull?", "Fjord Lines"),
    ("Which ships have Oda as their home port?", "Tern; Puffin"),
    ("Which ships whose home port is Oda call at Vik?", "Tern; Puffin"),
    ("Ships with home port Vik", "Gull; Skua"),
    ("Which ships call at both Oda and Vik?", "Tern"),
    ("Which ships call at Brest or Vik?", "Tern; Skua; Puffin"),
    ("Which ships call at Oda but not at Vik?", "Gull; Skua"),
    ("Which ships call at Oda but do not call at Vik?", "Gull; Skua"),
    ("Which ships call at neither Oda nor Vik?", "Auk"),
    ("Which ships do not call at any port?", "Auk"),
    ("Which ships don't call at Oda?", "Puffin; Auk"),
    ("Which ports does no ship call at?", "Sund"),
    ("Which companies have no ships?", "Seaway"),
    ("Which companies operate no ferries?", "Seaway"),
    ("Which companies operate ships that call at Brest?", "Norline"),
    ("Which companies operate more than two ships?", "Fjord Lines"),
    ("How many companies operate at least 2 ships?", "2"),
    ("Which companies operate fewer than three ships?", "Norline; Seaway"),
    ("Which company operates the most ships?", "Fjord Lines"),
    ("Which port do the most ships call at?", "Oda"),
    ("Which ships call at the most ports?", "Tern; Skua"),
    ("What is the heaviest ferry?", "Tern"),
    ("Which is the oldest ship?", "Puffin"),
    ("Which ship has the second highest tonnage?", "Tern"),
    ("What is the newest ferry?", "Gull"),
    ("Which ship was launched first?", "Puffin"),
    ("What percentage of ships call at Oda?", "60"),
    ("What percentage of ships do not call at Oda?", "40"),
    ("What is the average tonnage per ship?", "1650"),
    ("What is the total tonnage of the ferries?", "2950"),
    ("What are the highest and lowest tonnage?", "5000,300"),
    ("What is the total tonnage of the ships operated by Norline?", "6200"),
    ("Which company has the highest total tonnage?", "Norline"),
    ("How many ships does each company operate?", "Norline,2; Fjord Lines,3"),
    ("How many ships are there?", "5"),
    ("How many ferries are there?", "3"),
    ("How many ferries call at Oda?", "2"),
    ("Which ships are heavier than Tern?", "Skua"),
    ("Which ships have a higher tonnage than the average?", "Skua"),
    ("Which ships are older than Tern?", "Puffin"),
    ("Which ships were launched before 2000?", "Tern; Puffin"),
    ("Which ships were launched in 2005?", "Gull"),
    ("Which ships were launched between 2000 and 2012?", "Gull; Skua"),
    ("Which ships were launched after 1 June 2011?", "Skua; Auk"),
    ("Which ships are between 900 and 1,300 tons?", "Tern; Puffin"),
    ("Which ships are over 900 tons and under 2000 tons?", "Tern; Puffin"),
    ("Which ships are under 500 tons or over 2000 tons?", "Auk; Skua"),
    ("Which ships call at Brest or are under 500 tons?", "Auk; Skua"),
    ("Is Tern a ferry?", "True"),
    ("Is Skua a ferry?", "False"),
    ("Is Tern operated by Norline?", "True"),
    ("Is Tern over 900 tons?", "True"),
    ("Is Tern heavier than Gull?", "True"),
    ("Are there any ferries over 1000 tons?", "True"),
    ("Which ships are ferries?", "Tern; Gull; Puffin"),
    ("List all ships.", "Tern; Gull; Skua; Puffin; Auk"),
    ("List the ferries and their tonnage.", "Tern,1200; Gull,800; Puffin,950"),
    ("List the ferries with their home ports.", "Tern,Oda; Gull,Vik; Puffin,Oda"),
    ("What are the tonnages of Tern and Gull?", "1200; 800"),
    ("Which ships have a name that starts with 'T'?", "Tern"),
    ("Which ports do Norline's ships call at?", "Oda; Vik; Brest"),
    ("Which ports do ships operated by Norline call at?", "Oda; Vik; Brest"),
    ("What is the home port of the ships that call at Brest?", "Vik"),
    ("What is the most common home port?", "Oda; Vik"),
    ("What is the heaviest ship of each company?", "Norline,Skua; Fjord Lines,Puffin"),
    ("Which ports does Tern not call at?", "Brest; Sund"),
    ("Which ships are not ferries?", "Skua; Auk"),
    ("Which ships were launched in the 2010s?", "Skua; Auk"),
    ("Which ships were launched from 2000 to 2012?", "Gull; Skua"),
    ("Which ships were launched after Skua?", "Auk"),
    ("What year was Tern launched?", "1998"),
    ("How many ferries were launched each month?", "1998-05,1; 2005-03,1; 1987-01,1"),
    ("Whose home port is Vik?", "Gull; Skua"),
    ("Is Oda the home port of Tern?", "True"),
    ("Has Tern called at Vik?", "True"),
    ("What is the total tonnage of the ships Tern and Gull?", "2000"),
]
ON_TABLES = [
    ("Which ships call at French ports?", "Skua"),
    ("Which ports are in Norway?", "Oda; Vik"),
    ("How many ports are there in each country?", "Norway,2; France,1; Sweden,1"),
    ("Which country has the most ports?", "Norway"),
    ("Which countries have more than one port?", "Norway"),
    ("Which countries have ports deeper than 10 m?", "Norway; France"),
    ("What is the deepest port?", "Brest"),
    ("How many passengers does Tern carry?", "300"),
    ("Which ships carry more than 200 passengers?", "Tern; Puffin"),
    ("Which ships are retired?", "Puffin"),
    ("How many ships are not retired?", "4"),
    ("List the retired ferries", "Puffin"),
    ("Where is Norline based?", "Bergen"),
    ("When was Norline founded?", "1950"),
    ("Which companies were founded after 1960?", "Fjord Lines; Seaway"),
    ("Which companies are based in Bergen?", "Norline; Seaway"),
    ("What type of ship is Skua?", "tanker"),
    ("What types of ship are there?", "ferry; tanker; tug"),
    ("How many types of ships are there?", "3"),
    ("How many ships of each type are there?", "ferry,3; tanker,1; tug,1"),
    ("What is the most common type of ship?", "ferry"),
    ("What is the average, minimum, and maximum tonnage of all ferries?", "983.333,800,1200"),
    ("What is the maximum tonnage and the average number of passengers of all ships?", "5000,134.8"),
    ("What are all distinct types where ships above tonnage 1000 are from?", "ferry; tanker"),
    ("For each company, how many ships are there?", "Norline,2; Fjord Lines,3"),
    ("What is the name and type of the ship that has 'er' in its name?", "Tern,ferry"),
    ("Count the number of different types that ships have.", "3"),
    ("What is the name of the ship with id 3?", "Skua"),
    ("What is the tonnage of ship 3?", "5000"),
    ("How many ships does company 2 have?", "3"),
    ("What are the ids of companies that have between one and two ships?", "1"),
    ("Which city do the most companies come from?", "Bergen"),
    ("Which ship types have an average tonnage above 900?", "ferry; tanker"),
    ("What are the names of the 2 ships with the most passengers?", "Tern; Puffin"),
    ("What are the names of the top 2 ships with the largest tonnage?", "Skua; Tern"),
    ("How many ships are either ferries or tugs?", "4"),
    ("Give the names of ships that are ferries and have more than 200 passengers.", "Tern; Puffin"),
    ("What are the names of ships which are not ferries?", "Skua; Auk"),
    ('How many ships have the type "ferry"?', "3"),
    ("Show the types shared by at least two ships.", "ferry"),
    ("Find the types of ships whose tonnage is more than the average.", "tanker"),
    ("Which cities have no company founded after 2000?", "Oslo"),
    ("Which countries have ports deeper than 10 m and ports with a depth under 9 m?", "Norway"),
    ("Find the name of the companies that have both ferries and tankers.", "Norline"),
    ("What is the lowest tonnage and its type?", "300,tug"),
    ("Who is the youngest of the crew?", "Ann,Roth"),
    ("What are the last names of the female crew?", "Holt; Roth"),
    ("Which ships call at Oda? List their tonnage.", "1200; 800; 5000"),
    ("What is the nation of Brest?", "France"),
    ("What is the tonage of Tern?", "1200"),
    ("Which company has the fewest ships?", "Seaway"),
    ("Which ports are deeper than 40 feet?", "Brest"),
    ("Which ports are deeper than 10 miles?", ""),
    ("Which ships have no passengers?", "Skua"),
    ("Which people are under 30?", "Ann,Roth"),
    ("Who has the highest age?", "Ann,Holt"),
    ("What are the first and last names of the male crew?", "Bo,Lind"),
    ("How many ships call at the shallowest port?", "0"),
    ("Which ships call at the deepest port in Norway?", "Tern; Gull; Skua"),
    ("Which ship has the shallowest home port?", "Gull; Skua"),
    ("Which Oslo company operates the heaviest ship?", "Fjord Lines"),
    ("Which type of ship has the most calls?", "ferry"),
    ("What is the type of the ship with the most calls?", "ferry; tanker"),
    ("Which ship types are not operated by Norline?", "tug"),
    ("How many retired ships are there?", "1"),
    ("Which type has the most passengers?", "ferry"),
    ("What is the depth of Tern's home port?", "12"),
    ("Show the ship ids and the number of crew on each ship.", "1,2; 2,1"),
]
ON_THE_GRAPH = [
    ("Which ship is the largest?", "Skua"),
    ("Who operates the largest ship?", "Norline"),
    ("What kinds of ship are there?", "Ferry"),
    ("Is a ferry a ship?", "True"),
    ("Is a ship a ferry?", "False"),
    ("What is Tern?", "Ferry"),
]
IN_ORDER = [
    ("List the three heaviest ships.", "Skua; Tern; Puffin"),
    ("Top 2 ships by tonnage", "Skua; Tern"),
    ("List the ferries by tonnage.", "Gull,800; Puffin,950; Tern,1200"),
    ("List the names of the ferries sorted by tonnage.", "Gull; Puffin; Tern"),
    ("List the ferries from the oldest to the newest.", "Puffin; Tern; Gull"),
    ("List the ferries in reverse alphabetical order.", "Tern; Puffin; Gull"),
    ("List the companies in descending order of the number of ships.", "Fjord Lines; Norline"),
]
REFUSED = [
    ("Which company built Tern?", '"built"'),
    ("Which ships sank at Oda?", '"sank"'),
    ("Who is the captain of Tern?", '"captain"'),
    ("Which red ships call at Oda?", '"red"'),
    ("Which ships stopped calling at Oda?", '"stopped"'),
    ("Which ships call only at Oda?", '"only"'),
    ("Which ships call at all ports?", '"all"'),
    ("Which ships call at their home port?", '"their"'),
    ("Which ships do not call at Atlantis?", '"Atlantis"'),
    ("Which ships have a tonnage over 900 kg?", "does not say that tonnage is in kg"),
    ("Does Tern call at Oda or Brest?", "alternatives"),
    ("Is Tern the heaviest ship?", "could not"),
    ("What are the top 2 ships?", "what to sort by"),
    ("Which ships were launched from January to March 2005?", "January"),
    ("What is the average number of ships per company?", "could not"),
    ("What percentage of ships operated by Norline are ferries?", "percentage of"),
    ("The", "names nothing"),
    ("Which ships work for Norline?", '"work"'),
    ("Which ships are at Oda?", "home port"),
    ("Which ships call at Oda? " + "Really? " * 50, "shorter"),
    ("How many ships and ports are there?", '"ports"'),
    ("List the ships that call at Oda and the company.", '"company"'),
    ("List the ships sorted by name ascending and tonnage descending.", "could not"),
    ("How many ships belong to companies with more than 1 ship?", "could not"),
]
REFUSED_ON_TABLES = [
    ("Which companies have ferries and tugs over 900 tons?", "both sides"),
    ("Which companies have retired ferries and tugs?", "both sides"),
    ("List the companies whose ferries are not retired.", '"not"'),
    ("Which ships call at the 2 deepest ports?", "which 2"),
    ("Which crew has the most ships?", "just one"),
    ("What are the tonnage and the average age of the crew?", "what is counted"),
    ("What is the age of Tern?", '"age"'),
    ("What is the total founded year?", "not amounts"),
    ("Which company has the heaviest ship for each?", '"each"'),
    ("How many ships have the type 'barge' and the type ferry?", "both conditions"),
]


@pytest.fixture(scope="module")
def fleets(tmp_path_factory):
    with open_graph(tmp_path_factory.mktemp("graph")) as graph, open_tables(tmp_path_factory.mktemp("rows")) as tables:
        yield {"graph": graph, "tables": tables}


@pytest.mark.parametrize(
    ("store", "question", "rows"),
    [("graph", *case) for case in ANYWHERE + ON_THE_GRAPH] + [("tables", *case) for case in ANYWHERE + ON_TABLES],
)
def test_answers(fleets, store, question, rows):
    assert sorted(shown(fleets[store].ask(question)).split("; ")) == sorted(rows.split("; "))


@pytest.mark.parametrize("store", ["graph", "tables"])
@pytest.mark.parametrize(("question", "rows"), IN_ORDER)
def test_sorts(fleets, store, question, rows):
    assert shown(fleets[store].ask(question)) == rows


@pytest.mark.parametrize(
    ("store", "question", "reason"),
    [("graph", *case) for case in REFUSED] + [("tables", *case) for case in REFUSED + REFUSED_ON_TABLES],
)
def test_says_why_it_will_not_guess(fleets, store, question, reason):
    answer = fleets[store].ask(question)
    assert not answer.answered
    assert reason in answer.text


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("How many people live in France?", "900"),
        ("Which towns use French?", "Mons"),
        ("Which Belgian towns are there?", "Mons"),
    ],
)
def test_words_for_people_and_places(open_kb, tmp_path, question, rows):
    towns = "name,country,language,population\nMons,Belgium,French,70\nBrest,France,Breton,400\nSare,France,Basque,500"
    (tmp_path / "towns.csv").write_text(towns)
    kb = open_kb()
    kb.add(tmp_path / "towns.csv")
    assert shown(kb.ask(question)) == rows


def test_an_amount_that_is_named_by_a_noun_and_a_verb(open_kb, tmp_path):
    teams = "team,goals scored,goals conceded,games played\nRovers,40,12,20\nUnited,22,35,21\nAlbion,31,30,19"
    (tmp_path / "teams.csv").write_text(teams)
    kb = open_kb()
    kb.add(tmp_path / "teams.csv")
    assert shown(kb.ask("Which team conceded the most goals?")) == "United"
    assert shown(kb.ask("How many goals did Albion score?")) == "31"
    assert shown(kb.ask("Which teams scored more than 30 goals and conceded fewer than 20?")) == "Rovers"
    for question in (
        "Which team won the most games?",
        "Which team has the most goals?",
        "Which teams conceded more than 25 goals and scored more than 30 goals?",
    ):
        assert not kb.ask(question).answered


@pytest.mark.parametrize(("ports", "notes"), [("Oda Vik Brest Sund", 0), ("Oda Vik Brest", 1)])
def test_says_when_the_tables_differ_from_the_graph(tmp_path, ports, notes):
    (tmp_path / "ports.csv").write_text("name,berths\n" + "".join(f"{name},1\n" for name in ports.split()))
    with open_graph(tmp_path) as kb:
        kb.add(tmp_path / "ports.csv")
        note = "This is from the graph. The answer from the tables differs: 3"
        assert kb.ask("How many ports are there?").notes == [note] * notes
        assert len(kb.ask("Which ports are there?").notes) == notes


OFFICE = """
:Person a owl:Class . :Team a owl:Class . :Town a owl:Class .
:Manager a owl:Class ; rdfs:subClassOf :Person . :Product a owl:Class . :Supplier a owl:Class .
:memberOf a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Team .
:sponsorOf a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Team .
:locatedIn a owl:ObjectProperty ; rdfs:domain :Team ; rdfs:range :Town .
:hasManager a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Manager .
:hasProductManager a owl:ObjectProperty ; rdfs:domain :Product ; rdfs:range :Person .
:hasSupplier a owl:ObjectProperty ; rdfs:domain :Product ; rdfs:range :Supplier .
:phoneNumber a owl:DatatypeProperty ; rdfs:domain :Person ; rdfs:range xsd:string .
"""
STAFF = """
:ann a :Person ; rdfs:label "Ann Holt" ; :memberOf :sales ; :hasManager :bo ; :phoneNumber "x11" .
:bo a :Manager ; rdfs:label "Bo Lind" ; :phoneNumber "x22" . :cy a :Person ; rdfs:label "Cy Roth" .
:sales a :Team ; rdfs:label "Sales" ; :locatedIn :oda . :oda a :Town ; rdfs:label "Oda" .
:rope a :Product ; rdfs:label "Rope" ; :hasProductManager :ann ; :hasSupplier :hemp .
:hemp a :Supplier ; rdfs:label "Hempline" .
"""


def test_questions_about_an_office(open_kb, tmp_path):
    kb = open_kb(OFFICE)
    (tmp_path / "staff.ttl").write_text(TURTLE + STAFF)
    kb.add(tmp_path / "staff.ttl")
    expected = {
        "What is the phone number of Ann Holt's manager?": "x22",
        "Which products does Ann Holt manage?": "rope",
        "Which persons have no phone number?": "cy",
        "Which team is Ann Holt a member of?": "sales",
        "Which team is Ann Holt in?": "sales",
        "Who works in Sales?": "ann",
        "Who supplies the Rope?": "hemp",
        "Where is Sales?": "oda",
    }
    assert {question: shown(kb.ask(question)) for question in expected} == expected


def test_a_count_is_not_of_one_thing_that_is_named_like_a_category(open_kb, tmp_path):
    kb = open_kb(
        ":Product a owl:Class . :Category a owl:Class ."
        ":hasCategory a owl:ObjectProperty ; rdfs:domain :Product ; rdfs:range :Category ."
    )
    (tmp_path / "stock.ttl").write_text(
        TURTLE + ':lamps a :Category ; rdfs:label "Lamp" . :radios a :Category ; rdfs:label "Radio" .'
        ':p1 a :Product ; rdfs:label "Radio" ; :hasCategory :radios .'
        ':p2 a :Product ; rdfs:label "Nightowl" ; :hasCategory :radios, :lamps .'
    )
    kb.add(tmp_path / "stock.ttl")
    answer = kb.ask("How many Lamp Radios are there?")
    assert not answer.answered or answer.rows == [(1,)]


def test_a_thing_in_a_graph_is_its_iri(fleets):
    assert fleets["graph"].ask("Who operates Tern?").rows == [(f"{NS}c1",)]


def test_lists_the_readings_of_a_word(fleets):
    answer = fleets["tables"].ask("Which ship is the largest?")
    assert not answer.answered
    assert "tonnage" in answer.text and "passengers" in answer.text


@pytest.mark.parametrize(("members", "rows"), [("", "Cat; Dog"), (':rex a :Dog ; rdfs:label "Rex" .', "rex")])
def test_asks_about_classes_when_they_have_no_members(open_kb, tmp_path, members, rows):
    parents = {"Animal": "owl:Thing", "Mammal": ":Animal", "Bird": ":Animal", "Cat": ":Mammal", "Dog": ":Mammal"}
    kb = open_kb("".join(f":{name} a owl:Class ; rdfs:subClassOf {parent} ." for name, parent in parents.items()))
    (tmp_path / "animals.ttl").write_text(f"{TURTLE} :tweety a :Bird . {members}")
    kb.add(tmp_path / "animals.ttl")
    assert "; ".join(sorted(shown(kb.ask("Which animals are mammals?")).split("; "))) == rows


WORDS = sorted({word for question, _ in ANYWHERE + ON_TABLES + IN_ORDER for word in question.split()})


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(ANYWHERE + ON_TABLES), st.integers(0, 8), st.lists(st.sampled_from(WORDS), max_size=3))
def test_a_garbled_question_gets_an_answer_or_a_reason(fleets, case, place, inserted):
    words = case[0].split()
    words[place : place + 1] = inserted
    for kb in fleets.values():
        assert kb.ask(" ".join(words)).text
