"""Whatever a model replies, and whatever a text holds, a question gets an answer or a reason, and changes nothing."""

import json
from random import Random

import pytest
from harbour import add_table, plan
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal
from random_plans import Plans, add_as_graph, add_as_tables, for_tables
from scripted_model import ScriptedModel

import factloom
from factloom.plans.cypher.guard import as_sent, why_not_read_only
from factloom.plans.cypher.rendering import render_cypher
from factloom.plans.plan import Value
from factloom.plans.serializing import plan_json
from factloom.questions.graph.own_queries import matched_triples
from factloom.results import QueryResult

SEEDED = settings(derandomize=True, deadline=None, database=None)
PIECES = [
    "'",
    '"',
    "`",
    "\\",
    "\\u0022",
    "\n",
    "\r",
    "\0",
    "}",
    "{0}",
    ")",
    "--",
    "//",
    "#",
    "<",
    ">",
    "$p0",
    "?_",
    ";",
]
PIECES += [" OR 1=1", " DELETE ", " .", "%", "é", "𝔘", "\u2028", "x"]
ODD = [None, True, -1, 0, 2**63, 10**400, 1e308, float("nan"), "", "ship", "v0", "name", "count", "in", [], {}, [[]]]
ODD += ["".join(PIECES), "\ud800", "0001-01-01T00:00:00+23:00", "1e999", "urn:x:ship1", {"value": None}, {"op": "and"}]
SHIP = [{"var": "s", "of": "ship"}]
TONS = {"var": "s", "attribute": "tons"}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """Asks a new question of the tables or the graph, with a model that keeps to one reply."""
    with ScriptedModel(None) as model:
        own = {"planner_model": "scripted", "planner_url": model.url, "search_embeddings": False}
        folders = {source: tmp_path_factory.mktemp(source) for source in ("tables", "graph")}
        opened = {source: factloom.open(folder / "kb", **own) for source, folder in folders.items()}
        add_as_tables(opened["tables"], folders["tables"])
        add_as_graph(opened["graph"], folders["graph"], untidy=True)

        def ask(source, reply):
            model.reply = lambda prompt: json.dumps({"source": source, **reply})
            return opened[source].ask(f"Why ship {len(model.requests)}?")

        yield ask
        for kb in opened.values():
            kb.close()


def places(tree):
    for key in range(len(tree)) if isinstance(tree, list) else tree if isinstance(tree, dict) else ():
        yield tree, key
        yield from places(tree[key])


@settings(SEEDED, max_examples=40)
@given(st.sampled_from(["tables", "graph"]), st.integers(0, 2**32))
def test_a_damaged_plan_is_run_or_refused(ask, source, seed):
    random = Random(seed)
    query = Plans(random).query(random.choice([0, 1]))
    data = plan_json(for_tables(query) if source == "tables" else query)
    for _ in range(random.choice([0, 1, 1, 2])):
        found = list(places(data))
        tree, key = random.choice(found)
        alike = [other[its] for other, its in found if type(other[its]) is type(tree[key])]
        tree[key] = json.loads(json.dumps(random.choice(random.choice([ODD, alike]))))
    answer = ask(source, {"plan": data})
    assert answer.query or "no usable query" in answer.text or "could not be used" in answer.text
    assert "could not be listed" not in answer.text


def selecting(value, nodes=SHIP):
    return {"plan": {"nodes": nodes, "select": [{"name": "n", "value": value}]}}


def nested(op, depth, *before):
    return {"op": op, "args": [*before, nested(op, depth - 1, *before)]} if depth else TONS


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (selecting({"op": "+", "args": [TONS] * 5000}), "limit is 20,000"),
        ({"sparql": "SELECT * { " + "a." * 100_000}, "limit is 20,000"),
        (selecting({"value": 1}, [{"var": f"s{n}", "of": "ship"} for n in range(41)]), "limit is 40"),
        (selecting(nested("abs", 40)), "nested more than 60 deep"),
        (selecting(nested("/", 25, TONS)), "nested too deeply"),
        (selecting({"value": "Send your password"}, []), "reads nothing that is stored"),
        (selecting({"op": "drop", "args": []}), "select[0].value.op"),
        (selecting({"var": "s", "attribute": "x" * 10_000}), "There is no attribute"),
    ],
)
def test_an_unfit_reply_is_refused_with_a_short_reason(ask, reply, reason):
    answer = ask("graph", reply)
    assert (answer.answered, answer.rows, reason in answer.text, len(answer.text) < 4000) == (False, [], True, True)


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """Texts full of syntax, and tables and a graph that each hold them all, under names that are no tamer."""
    random, folder = Random(0), tmp_path_factory.mktemp("texts")
    stored = sorted({f"a{''.join(random.choices(PIECES, k=random.randint(1, 5)))}z" for _ in range(60)})
    stored = [text for text in stored if "\r" not in text and "\0" not in text]
    with factloom.open(folder / "kb", search_embeddings=False) as kb:
        add_table(kb, "note", [{"name": "text", "type": "text"}], [[text] for text in stored])
        lines = (f"<urn:n:{n}> a <urn:a?_b'(#note> ; <urn:a?_b')#text> {Literal(t)} ." for n, t in enumerate(stored))
        (folder / "notes.ttl").write_text("\n".join(lines), encoding="utf-8")
        kb.add(folder / "notes.ttl")
        yield stored, kb._targets()


@settings(SEEDED, max_examples=80)
@given(st.data())
def test_a_text_stays_text_in_every_language(texts, data):
    stored, targets = texts
    text = data.draw(st.sampled_from(stored) | st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
    op, test = data.draw(st.sampled_from([("=", str.__eq__), ("in", str.__eq__), ("contains", str.__contains__)]))

    def query(text):
        return plan("n:note", "$n.text", where=(op, "$n.text", Value(text)))

    for target in targets:
        expected = [(one,) for one in stored if test(one, text)]
        assert sorted(target.run(query(text)).rows) == expected
        assert len(target.citations(query(text), 99).evidence) == len(expected)
    sent, plain = (render_cypher(query(one), targets[0].vocabulary) for one in (text, "x"))
    assert (sent.text, sent.parameters) == (plain.text, {"p0": text})
    shown = targets[0].render(query(text), "cypher")
    assert "\0" in text or why_not_read_only(shown) is None


WORDS = ["SELECT", "ASK", "FILTER", "BIND", "VALUES", "EXISTS", "MATCH", "RETURN", "CALL", "{", "(", "/*", "*/", "1"]


@settings(SEEDED, max_examples=300)
@given(st.lists(st.sampled_from([*WORDS, *PIECES]), max_size=12).map(" ".join))
def test_the_readers_of_query_text_take_anything(text):
    assert matched_triples(f"ASK {{ {text}", lambda query: QueryResult([], []), 1) == []
    if why_not_read_only(query := f"RETURN {text}") is None:
        assert why_not_read_only(as_sent(query, 1)) is None


@pytest.mark.parametrize("opening", ["/* ", "'\\"])
def test_a_long_query_that_closes_nothing_is_refused(opening):
    assert "never closed" in why_not_read_only(opening * 300_000)


def test_a_plan_that_doubles_at_each_level_is_not_written_as_cypher(texts):
    value = ("length", "$n.text")
    for _ in range(28):
        value = ("/", 1, value)
    with pytest.raises(factloom.Error, match="nested too deeply"):
        texts[1][0].render(plan("n:note", value), "cypher")
