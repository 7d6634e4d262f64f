"""The tools, over standard input and output."""

import json
import re

import pytest
from agents import READING, over_stdio
from helpers import SHIPS, calls_in, said
from scripted_model import ScriptedModel

from factloom.server.mcp.replies import MOST_CHARACTERS, reply


@pytest.fixture(scope="module")
def agent(original):
    with over_stdio(FACTLOOM_HOME=str(original.home), FACTLOOM_SEARCH_EMBEDDINGS="false") as agent:
        yield agent


def test_only_tools_that_read_are_offered_and_each_argument_is_explained(agent):
    tools = agent.tools()
    assert [tool.name for tool in tools] == READING
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert all(field["description"] for tool in tools for field in tool.input_schema["properties"].values())
    assert "Unknown tool" in agent.text("add_text", failed=True, text="Tern calls at Vik.", name="c.txt")


def test_what_describe_says_works_in_a_query(agent):
    described = agent.text("describe")
    assert ":tonnage :Ship → integer [2 stated]" in described
    assert "port (2 rows)\n    code text key; name text; berths int" in described
    found = agent.call("query", language="sparql", query="SELECT ?tons { ?s a :Ship ; :tonnage ?tons } ORDER BY ?tons")
    assert (found["columns"], found["rows"]) == (["tons"], [[80], [950]])
    examples = [line for line in described.splitlines() if line.startswith("{ t")]
    assert len(examples) == 3
    for example in examples:
        query = re.sub(r"\bc\b", "berths", example.replace("{ t", "{ port"))
        assert agent.call("query", language="graphql", query=query)["data"]


def test_an_agent_finds_asks_cites_and_reads(agent):
    assert agent.call("find", text="Odda", table="port")["matches"][0]["rows"][0]["berths"] == 5
    answer = agent.call("ask", question="What is the tonnage of Tern?")
    assert (answer["answered"], answer["rows"], answer["citations"][0]["source"]) == (True, [[950]], "b.txt")
    iri = agent.call("find", text="Terne")["matches"][0]["rows"][0]["iri"]
    fact = agent.call("cite", entity=iri, offset=1)["facts"][0]
    assert fact["fact"] == "Tern | tonnage | 950"
    [cited] = fact["citations"]
    assert agent.call("read_source", source=cited["source"], start=cited["start"])["text"].startswith(cited["quote"])


def test_a_long_result_says_that_it_is_cut(agent):
    found = agent.call("query", language="sparql", query="SELECT * { ?s ?p ?o }", limit=2)
    assert [len(row) for row in found["rows"]] == [3, 3]
    assert found["cut"].startswith("rows shows 2 of ")


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("query", {"language": "graphql", "query": "{ prot { code } }"}, "Did you mean 'port'"),
        ("query", {"language": "sparql", "query": "DELETE WHERE { ?s ?p ?o }"}, "read-only"),
        ("query", {"language": "sparql", "query": str(SHIPS)}, "SPARQL"),
        ("query", {"language": "sql", "query": "SELECT 1"}, "'sparql'"),
        ("find", {"text": "Oda", "table": "prot"}, "Did you mean 'port'"),
        ("cite", {"entity": "Nobody"}, "Use `find`"),
        ("read_source", {"source": str(SHIPS)}, "There is no source"),
    ],
)
def test_a_mistake_is_a_tool_error_that_says_what_to_do(agent, tool, arguments, message):
    assert message in agent.text(tool, failed=True, **arguments)


def test_writing_can_be_allowed(kb):
    with ScriptedModel(calls_in) as model:
        variables = {"FACTLOOM_LLM_MODEL": "scripted", "FACTLOOM_LLM_URL": model.url}
        with over_stdio("--allow-write", FACTLOOM_HOME=str(kb.home), **variables) as agent:
            assert agent.call("add_text", text="Skua calls at Eid.", name="c.txt")["accepted"] == 1
    assert said(kb.facts()) == ["Skua | calls at | Eid"]


def test_a_large_vocabulary_is_cut_and_a_topic_narrows_it(open_kb):
    terms = "".join(f":detail{n} a owl:DatatypeProperty ; rdfs:domain :Port .\n" for n in range(400))
    kb = open_kb(terms)
    assert re.search(r"and \d+ more. Give a topic", whole := kb.vocabulary())
    assert len(whole) < 7000
    assert ":tonnage" not in whole
    assert ":tonnage" in kb.vocabulary("the tonnage of a ship")


@pytest.mark.parametrize("rows", [[("x" * 5000,)] * 200, [("x" * 1500,) * 100], [(1,) * 50_000]])
def test_a_reply_is_bounded_whatever_its_shape(rows):
    text = reply({"rows": rows}, 200)
    assert len(text) <= MOST_CHARACTERS
    assert "cut" in json.loads(text)
