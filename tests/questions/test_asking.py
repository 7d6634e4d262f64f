"""Questions from end to end: planners, checks, answers and wording."""

import json
import socket

import duckdb
import pytest
from helpers import NS, TURTLE, column, run, state
from scripted_model import Reply, ScriptedModel

import factloom

TERN, NORLINE = "urn:factloom:entity/ship/tern", "urn:factloom:entity/company/norline"


def ref(var, attribute=None):
    return {"var": var, "attribute": attribute}


def op(name, *args):
    return {"op": name, "args": [arg if isinstance(arg, dict) else {"value": arg} for arg in args]}


def planned(source="graph", **plan):
    return json.dumps({"source": source, "plan": plan})


def operator_of(iri, relation="operatedBy"):
    return planned(
        nodes=[{"var": "s", "iri": iri}, {"var": "c", "of": "Company"}],
        links=[{"subject": "s", "relation": relation, "object": "c"}],
        select=[{"name": "operator", "value": ref("c")}],
    )


@pytest.fixture
def fleet(open_kb):
    kb = open_kb(home=".factloom")
    state(kb, "a.txt", "Tern:Ferry operatedBy Norline", "Tern callsAt Oda", "Tern callsAt Vik", "Tern tonnage 1200")
    state(kb, "b.txt", "Gull operatedBy Sealine", "Gull callsAt Oda", "Gull tonnage 800")
    return kb


@pytest.fixture
def ports(fleet, tmp_path):
    (tmp_path / "harbours.csv").write_text("name,country,depth\nBrattholm,Norway,12\nAbyhavn,Denmark,9\nUla,Norway,7\n")
    fleet.add(tmp_path / "harbours.csv")
    return fleet


@pytest.fixture
def with_model(fleet, open_kb):
    """Opens the fleet with a model that gives these replies in turn, and then the last one again."""

    def with_model(*replies, role="planner", **settings):
        model.reply = lambda prompt: replies[min(len(model.requests), len(replies)) - 1]
        own = {f"{role}_model": "scripted", f"{role}_url": model.url, "llm_retries": 0}
        return open_kb(home=".factloom", ontology=False, **own, **settings), model

    with ScriptedModel(None) as model:
        yield with_model


def test_an_answer_has_rows_labels_a_query_and_citations(fleet):
    answer = fleet.ask("Which ships that call at Oda are over 900 tons?")
    assert (answer.answered, answer.text, answer.rows, answer.language) == (True, "Tern", [(TERN,)], "sparql")
    assert fleet.sparql(answer.query).rows == answer.rows
    assert {evidence.quote for evidence in answer.citations} == {
        "Tern has callsAt Oda today.",
        "Tern has tonnage 1200 today.",
    }
    assert "tonnage is above 900" in answer.reading


def test_a_count_cites_each_fact_counted(fleet):
    answer = fleet.ask("How many ports does Tern call at?")
    assert (answer.rows, sorted(evidence.line for evidence in answer.citations)) == ([(2,)], [3, 5])


@pytest.mark.parametrize("question", ["Who operated the Titanic?", "How many ports does the Titanic call at?"])
def test_what_is_not_stored_is_not_answered(fleet, question):
    answer = fleet.ask(question)
    assert (answer.answered, answer.rows, answer.text.splitlines()[0]) == (False, [], "Nothing was found.")
    assert "operatedBy" in answer.query or "callsAt" in answer.query


def test_an_empty_result_names_the_condition_that_emptied_it(fleet):
    answer = fleet.ask("Which ships that call at Oda are over 5000 tons?")
    assert (answer.answered, answer.rows) == (True, [])
    assert "but for this condition: the ship's tonnage is above 5000" in answer.text


def test_with_no_query_the_nearest_facts_are_marked_as_no_answer(fleet):
    answer = fleet.ask("Why is Tern so unpopular?")
    assert (answer.answered, answer.rows, answer.query) == (False, [], "")
    assert "This is not an answer" in answer.text
    assert "Tern | operated by | Norline" in answer.text


@pytest.mark.parametrize(
    ("question", "reading"),
    [
        ("What is the heaviest ship?", "The ship for which the ship's tonnage is highest."),
        ("Top 2 ships by tonnage", "The ship, only the 2 for which the ship's tonnage is highest."),
        (
            "Which ship calls at the most ports?",
            "The ship for which the port count is highest, where the ship calls at the port.",
        ),
        (
            "How many ships does each company operate?",
            "The ship count for each company, where the ship is operated by the company.",
        ),
        ("What is the home port of Tern?", "Tern's home port."),
        ("Is Gull a ferry?", "Whether Gull is a ferry."),
    ],
)
def test_the_reading_is_plain(fleet, question, reading):
    assert fleet.ask(question).reading == reading


def test_a_superlative_cites_the_winner_but_heeds_a_dispute_among_the_others(fleet):
    for question in ("What is the heaviest ship?", "What is the maximum tonnage?"):
        answer = fleet.ask(question)
        assert ([one.quote for one in answer.citations], answer.disputed) == (["Tern has tonnage 1200 today."], False)
    state(fleet, "c.txt", "Gull tonnage 1300", confidence=0.8)
    answer = fleet.ask("What is the heaviest ship?")
    assert (answer.rows, len(answer.citations), answer.disputed) == ([(TERN,)], 1, True)


def test_an_empty_answer_points_to_a_held_fact_for_as_long_as_it_waits(fleet):
    question = "What is the home port of Gull?"
    assert fleet.ask(question).notes == ['No stored fact has the property "home port".']
    [held] = state(fleet, "c.txt", "Gull homePort Oda", confidence=0.3).held
    answer = fleet.ask(question)
    assert (answer.rows, "held for review" in answer.text, "Oda" in answer.text) == ([], True, False)
    assert "held" not in fleet.ask("What is the home port of Tern?").text
    fleet.reject(held.id)
    assert "held" not in fleet.ask(question).text


def test_a_tie_that_a_limit_cuts_is_mentioned(fleet):
    state(fleet, "c.txt", "Skua tonnage 800", "Auk tonnage 5")
    tied, clear = fleet.ask_all(["Top 2 ships by tonnage", "Top 3 ships by tonnage"])
    assert (tied.text, clear.notes) == ("Tern, Gull\nAt least one more ties for the last place, and is left out.", [])


def test_a_missing_value_is_said_to_be_so_and_cites_nothing(fleet):
    state(fleet, "c.txt", "Skua callsAt Oda")
    answer = fleet.ask("What is the tonnage of Skua?")
    assert (answer.text, answer.citations) == ("No value is stored.", [])


@pytest.mark.parametrize("question", ["Describe Tern.", "Tell me about tern"])
def test_a_thing_is_described_by_its_facts(fleet, question):
    answer = fleet.ask(question)
    assert answer.text.splitlines()[1:] == ["- operated by: Norline", "- calls at: Oda, Vik", "- tonnage: 1200"]
    assert (answer.answered, len(answer.citations), answer.rows[-1]) == (True, 4, (TERN, NS + "tonnage", 1200))


def test_disputes_and_cut_off_results_are_mentioned(fleet, open_kb):
    state(fleet, "c.txt", "Tern tonnage 1300")
    assert "disputes" in fleet.ask("What is the tonnage of Tern?").text
    answer = open_kb(home=".factloom", ontology=False, query_rows=1).ask("Which ships call at Oda?")
    assert (answer.truncated, "cut off" in answer.text) == (True, True)


def test_a_write_invalidates_answers(fleet):
    assert fleet.ask("Which ports does Tern call at?").text == "Oda, Vik"
    state(fleet, "a.txt", "Tern callsAt Oda")
    assert fleet.ask("Which ports does Tern call at?").text == "Oda"


def test_graph_or_tables_are_chosen_by_what_links(ports):
    answers = ports.ask_all(["Who operates Gull?", "How many harbours are in Norway?"])
    assert [(answer.language, answer.text) for answer in answers] == [("sparql", "Sealine"), ("sql", "2")]
    assert sorted(evidence.line for evidence in answers[1].citations) == [2, 4]


def test_a_translation_runs_as_graphql(ports):
    translation = ports.translate("What are the names of the harbours with a depth over 8?", max_results=1)
    assert translation.schemas == ["harbours"]
    assert len(ports.graphql(translation.query, translation.variables)["data"]["harbours"]) == 1
    assert ports.translate("Who operates Tern?", language="cypher").query.startswith("MATCH")


@pytest.mark.parametrize("question", ["", "   ", "ship " * 500, None])
def test_what_is_no_question_is_refused(fleet, question):
    with pytest.raises(factloom.Error):
        fleet.ask(question)


def test_a_model_s_plan_is_used_from_inside_a_fence_and_cached_until_a_write(with_model, fleet):
    kb, model = with_model(f"```json\n{operator_of(TERN)}\n```")
    assert (kb.ask("Who runs Tern?").rows, len(model.requests)) == ([(NORLINE,)], 1)
    assert TERN in model.requests[0].prompt
    assert (with_model("unused")[0].ask("Who runs Tern?").text, len(model.requests)) == ("Norline", 1)
    state(fleet, "c.txt", "Tern operatedBy Fjordway")
    assert with_model(operator_of(TERN))[0].ask("Who runs Tern?").text == "Fjordway, Norline"


def test_a_faulty_plan_goes_back_with_the_explanation(with_model):
    kb, model = with_model(operator_of(TERN, "operatdBy"), operator_of(TERN))
    answer = kb.ask("Who runs Tern?")
    assert (answer.text, answer.model_calls) == ("Norline", 2)
    assert "Did you mean 'operatedBy'?" in model.requests[1].prompt


def test_an_identifier_is_never_guessed(with_model, fleet, tmp_path):
    (tmp_path / "data.ttl").write_text(
        f'{TURTLE} :P1 a :Port ; rdfs:label "Oda" . :P2 a :Port ; rdfs:label "Vik" .', encoding="utf-8"
    )
    fleet.add(tmp_path / "data.ttl")

    def callers(port):
        links = [{"subject": "s", "relation": "callsAt", "object": "p"}]
        nodes = [{"var": "s", "of": "Ship"}, {"var": "p", "iri": NS + port}]
        return planned(nodes=nodes, links=links, select=[{"name": "ship", "value": ref("s")}])

    kb, _ = with_model(callers("P1"), json.dumps({"sparql": "SELECT ?s { ?s :callsAt :P1 }"}), callers("P2"))
    assert kb.ask("Which ships visit Vik?").text == "Tern"


def test_a_misspelt_value_is_sent_back_with_the_stored_one(with_model, ports):
    def depth_in(country):
        where = op("=", ref("h", "country"), country)
        select = [{"name": "depth", "value": ref("h", "depth")}]
        return planned("tables", nodes=[{"var": "h", "of": "harbours"}], where=where, select=select)

    kb, model = with_model(depth_in("Denmarc"), depth_in("Denmark"))
    assert kb.ask("How deep is the harbour in Denmarc?").rows == [(9,)]
    assert "Near values: 'Denmark'" in model.requests[1].prompt


def test_a_model_s_own_sparql_runs_under_the_guard(with_model, fleet):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        service = f"SELECT * {{ SERVICE <http://127.0.0.1:{listener.getsockname()[1]}/> {{ ?s ?p ?o }} }}"
        queries = [service, "DELETE WHERE { ?s :tonnage ?o }", "MATCH (s:Ship) SET s.tonnage = 0"]
        kb, model = with_model(*(json.dumps({"sparql": query}) for query in queries))
        assert not kb.ask("Please zero everything").answered
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert (len(model.requests), column(fleet, "SELECT ?n { ?s :tonnage ?n }")) == (3, [800, 1200])
    kb, _ = with_model(json.dumps({"sparql": "SELECT (GROUP_CONCAT(STR(?n)) AS ?all) { ?s a :Ferry ; :tonnage ?n }"}))
    assert kb.ask("All ferry tonnages in one string").text == "1200"


@pytest.mark.parametrize("reply", [Reply(503, "overloaded"), Reply(401, "bad key"), "I would rather not."])
def test_the_built_in_planner_serves_when_the_model_is_down(with_model, reply):
    answer = with_model(reply)[0].ask("Who operates Tern?")
    assert (answer.rows, answer.planner) == ([(NORLINE,)], "builtin")
    assert "The model could not be used" in answer.text


def test_of_a_large_vocabulary_the_model_sees_what_connects_the_question(with_model, fleet, tmp_path):
    filler = " ".join(f":thing{n} a :Kind{n} ; :size{n} {n} ." for n in range(300))
    (tmp_path / "filler.ttl").write_text(TURTLE + filler)
    fleet.add(tmp_path / "filler.ttl")
    kb, model = with_model(json.dumps({"cannot": "No."}))
    kb.ask("Which companies have a link to the port of Vik?")
    first, second = (request.prompt for request in model.requests[:2])
    assert "relation callsAt" in first
    assert "relation operatedBy" in first
    assert first.count("attribute size") < second.count("attribute size") == 300


def test_an_approved_question_needs_no_model_and_is_shown_to_one(with_model):
    kb, model = with_model(operator_of(TERN))
    kb.approve("Who runs Tern?")
    state(kb, "c.txt", "Skua callsAt Oda")
    assert (kb.ask("Who runs Tern?").planner, len(model.requests)) == ("approved", 1)
    kb.ask("Who runs Tern these days?")
    assert "Questions that were answered well" in model.requests[1].prompt
    kb.unapprove("Who runs Tern?")
    assert kb.ask("Who runs Tern?").planner == "scripted"


def test_a_time_out_gives_up_the_optional_columns(with_model, fleet, tmp_path):
    (tmp_path / "big.csv").write_text("n\n" + "\n".join(map(str, range(30_000))))
    fleet.add(tmp_path / "big.csv")
    slow = op("=", op("length", op("concat", *(op("text", ref(var, "n")) for var in "abc"))), 99)
    plan = planned(
        "tables",
        nodes=[{"var": "a", "of": "big"}],
        optional=[{"nodes": [{"var": "b", "of": "big"}, {"var": "c", "of": "big"}], "where": slow}],
        where=op("<", ref("a", "n"), 2),
        select=[{"name": "n", "value": ref("a", "n")}, {"name": "other", "value": ref("b", "n")}],
    )
    answer = with_model(plan, query_timeout=1)[0].ask("Which big n are small?")
    assert (sorted(answer.rows), "optional columns were left out" in answer.text) == ([(0,), (1,)], True)


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("Tern is operated by Norline.", "Tern is operated by Norline."),
        ("Norline runs Tern. It was founded in 1890.", "Norline"),
        ("Tern is operated by Norline. Cunard owns it.", "Tern is operated by Norline."),
        ("Tern is operated by Norline and Cunard.", "Norline"),
        ("Norline has operated Tern for twelve years.", "Norline"),
        ("Tern is not operated by Norline.", "Norline"),
        ("I am sorry, I do not have that information.", "Norline"),
        (Reply(500, "broken"), "Norline"),
    ],
)
def test_a_model_s_wording_never_goes_beyond_the_rows(with_model, reply, text):
    pieces = []
    answer = with_model(reply, role="wording")[0].ask("Who operates Tern?", on_text=pieces.append)
    assert answer.text == "".join(pieces) == text


def test_the_command_line_asks_and_scores(fleet, tmp_path):
    output = run(tmp_path, "ask", "Who operates Tern?").stdout
    assert output.startswith('Norline\n\nSources:\n  "Tern has operatedBy Norline today."  a.txt, line 1')
    batch = run(tmp_path, "ask", "-", "--json", input="Who operates Gull?\nWhy?\n").stdout
    assert [answer["answered"] for answer in json.loads(batch)] == [True, False]
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/ships.csv").write_text("name,tonnage\nTern,1200\nGull,800\n")
    cases = [{"question": "How many ships are there?", "answer": [[2]]}, {"question": "Why?", "answer": [["So"]]}]
    (tmp_path / "gold/questions.jsonl").write_text("\n".join(map(json.dumps, cases)))
    [score] = json.loads(run(tmp_path, "eval", "gold", "--json").stdout)
    assert (score["right"], score["answered"], score["right_of_answered"]) == (0.5, 0.5, 1)


def test_the_sql_that_is_shown_runs_on_the_users_own_file(open_kb, tmp_path):
    kb, path = open_kb(ontology=False), tmp_path / "ports.csv"
    path.write_text("name,water depth\nOda,9\nVik,4\nAby,12\n")
    kb.add(path)
    answer = kb.ask("Which ports have a water depth over 5?")
    with duckdb.connect() as own:
        own.execute(
            "CREATE TABLE ports AS FROM read_csv(?, names = ?)",
            [str(path), [field.name for field in kb.schema("ports").fields]],
        )
        assert sorted(own.execute(answer.query).fetchall()) == sorted(answer.rows) == [("Aby",), ("Oda",)]


def test_bare_numbers_are_shown_with_their_owners(kb, tmp_path):
    state(kb, "a.txt", "Tern:Ferry tonnage 900", "Gull:Ferry tonnage 80")
    (tmp_path / "piers.csv").write_text("name,length\nNorth,120\nEast,45\n")
    kb.add(tmp_path / "piers.csv")
    ferries, piers = kb.ask_all(["What is the tonnage of each ferry?", "What is the length of each pier?"])
    assert (ferries.text, sorted(ferries.rows)) == ("Gull: 80\nTern: 900", [(80,), (900,)])
    assert (piers.text, sorted(piers.rows)) == ("East: 45\nNorth: 120", [(45,), (120,)])


@pytest.mark.parametrize("question", ["Who is the manager of Ada?", "Who is Ada's manager?"])
def test_a_word_for_a_class_and_a_relation_is_the_relation_when_it_has_an_owner(open_kb, question):
    kb = open_kb(
        ":Worker a owl:Class . :Manager a owl:Class ; rdfs:subClassOf :Worker . "
        ":hasManager a owl:ObjectProperty ; rdfs:domain :Worker ; rdfs:range :Manager . "
        ":hasReport a owl:ObjectProperty ; rdfs:domain :Manager ; rdfs:range :Worker . "
        ":phoneNumber a owl:DatatypeProperty ; rdfs:domain :Worker ; rdfs:range xsd:string ."
    )
    state(kb, "a.txt", "Ada hasManager Omar", "Lena hasReport Ada", "Omar phoneNumber 555-0101")
    assert kb.ask(question).text == "Omar"
    assert kb.ask("What is the phone number of the manager of Ada?").text == "555-0101"
