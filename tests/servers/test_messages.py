"""Another program, with the stock client, loads data and calls the services."""

import json
import re
from pathlib import Path

import pytest
from helpers import TURTLE, column, run, said
from servers.broker_helpers import LOADING, PORTS, Outsider, submission, until, working

import factloom
from factloom.bus.messages import Triples
from factloom.workers.failures import dead_letters
from factloom.workers.routes import MESSAGES

pytestmark = pytest.mark.servers
MANUAL = (Path(__file__).parents[2] / "docs" / "workers.md").read_text(encoding="utf-8")
TABLE = "name,berths\nOda,4\nVik,many\nHope Bay,2\n"
TERN = {
    "metadata": {"id": "tern"},
    "text": "Tern calls at Oda. Tern has a tonnage of 900.",
    "triples": [
        {"subject": "Tern", "predicate": "callsAt", "object": "Oda"},
        {"subject": "Tern", "predicate": "tonnage", "object": "900", "datatype": "decimal"},
        {"subject": "Tern", "predicate": "sings", "object": "Oda"},
    ],
}


@pytest.fixture(scope="module")
def served(tmp_path_factory, pulsar_url):
    from helpers import SHIPS

    with factloom.open(tmp_path_factory.mktemp("kb"), pulsar_url=pulsar_url, search_embeddings=False) as kb:
        kb.add_ontology(SHIPS)
        kb.add_schema(PORTS)
        with working(kb, "all"), Outsider(kb) as outsider:
            reports = [
                outsider.load("submissions", submission("ports", TABLE, format="csv", schema_name="port")),
                outsider.load("triples", TERN),
            ]
            yield kb, outsider, reports


def test_a_table_and_triples_are_checked_and_reported(served):
    kb, _, (table, triples) = served
    assert (table["accepted"], [one["item"] for one in table["rejected"]]) == (2, ["Vik | many"])
    assert (triples["accepted"], [one["item"] for one in triples["rejected"]]) == (2, ["Tern | sings | Oda"])
    assert said(kb.facts("tern")) == ["Tern | calls at | Oda", "Tern | tonnage | 900"]


def test_rows_meet_their_schema(served):
    kb, outsider, _ = served
    values = [{"name": "Lund", "berths": 3}, {"name": "Nes", "berths": "some"}]
    rows = {"metadata": {"id": "r"}, "schema_name": "port", "values": values, "source_span": "Lund has 3."}
    report = outsider.load("rows", rows | {"confidence": 0.9})
    assert (report["accepted"], len(report["rejected"])) == (1, 1)
    assert kb.source_text("r") == "Lund has 3."
    assert "Did you mean 'name'?" in outsider.load("rows", rows | {"values": [{"nme": "Lund"}]})["error"]["message"]
    kb.remove("r")


def test_pieces_can_come_in_any_order_and_twice(served):
    kb, outsider, _ = served
    parts = [TURTLE, ':skua rdfs:label "Sk', 'ua" .']
    about = {"format": "ttl", "pieces": 3}
    sent = [submission("s", parts[n - 1], piece=n, metadata={"submission": "7"}, **about) for n in (3, 1, 1, 2)]
    assert outsider.load("submissions", *sent)["metadata"]["submission"] == "7"
    assert column(kb, "SELECT ?label { :skua rdfs:label ?label }") == ["Skua"]
    assert kb.remove("s.ttl") == ["s.ttl"]


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        (submission("", "a"), "needs a source name"),
        (submission("a", "a", format="exe"), "is not a format"),
        (submission("a.csv", TABLE, schema_name="harbour"), "harbour"),
        (submission("a.csv", TABLE, options={"mapping": "mapping.json"}), "'mapping' is not an option"),
        (submission("a.csv", TABLE, options='{"max_tokens": "x"}'), "max_tokens is not valid"),
        (submission("a.csv", TABLE, pieces=2), "share a metadata.submission"),
        (submission("a.csv", TABLE, metadata={"collection": " "}), "cannot be a collection's name"),
        (submission("(the ontology)", "a"), "is reserved"),
        ({"metadata": {"id": "a"}, "data": "?"}, "not in base64"),
    ],
)
def test_a_mistake_is_reported(served, message, complaint):
    kb, outsider, _ = served
    report = outsider.load("submissions", message)
    assert complaint in json.dumps([report["error"], report["failed"]])
    assert dead_letters(kb._database) == []


def test_a_name_is_never_opened(served, tmp_path):
    kb, outsider, _ = served
    (path := tmp_path / "own.csv").write_text("name\nPrivate\n")
    assert outsider.load("submissions", submission(str(path), "name\nSent\n", schema_name="port"))["accepted"] == 1
    assert (path.read_text(), "Private" in str(kb.graphql("{ port { name } }"))) == ("name\nPrivate\n", False)
    kb.remove(path)


@pytest.mark.parametrize(("body", "reason"), [(b"\xff", "not JSON"), (b'{"version": 2}', "Upgrade the workers")])
def test_what_cannot_be_read_is_a_dead_letter_at_once(served, body, reason):
    kb, outsider, _ = served
    assert reason in outsider.load("submissions", body)["error"]["message"]
    command = (kb.home, "--home", ".", "--set", f"pulsar_url={kb.settings.pulsar_url}", "dead-letters")
    [letter] = json.loads(run(*command, "list", "--json").stdout)
    assert (letter["topic"], reason in letter["reason"]) == ("submissions", True)
    run(*command, "discard", letter["id"])
    assert dead_letters(kb._database) == []


@pytest.mark.parametrize(
    ("service", "request_", "field", "expected"),
    [
        ("translate", {"natural_language_query": "How many ports are there?"}, "detected_schemas", '["port"]'),
        ("graphql", {"query": "query($n: Int) { port(limit: $n) { name } }", "variables": {"n": 1}}, "data", "Oda"),
        ("graphql", {"query": "{ harbour }"}, "errors", "harbour"),
        ("find", {"text": "hope bey", "schema_name": "port"}, "matches", "Hope Bay"),
        ("ask", {"question": "Which ships call at Oda?"}, "text", "Tern"),
        ("sparql", {"query": "SELECT ?t { ?s :tonnage ?t }"}, "rows", "900"),
        ("sparql", {"query": "SELECT"}, "error", '"type": "Error"'),
        ("cypher", {"query": "RETURN 1"}, "error", "needs a Cypher store"),
        ("ask", {}, "error", "The question is not valid"),
    ],
)
def test_a_service_responds(served, service, request_, field, expected):
    response = served[1].call(service, request_)
    assert expected in json.dumps(response[field])
    assert (response["error"] is None) == (field != "error")


def test_the_program_in_the_manual_runs(served, monkeypatch):
    kb = served[0]
    monkeypatch.setenv("FACTLOOM_HOME", str(kb.home))
    monkeypatch.setenv("FACTLOOM_PULSAR_URL", kb.settings.pulsar_url)
    monkeypatch.chdir(kb.home)
    Path("topics.json").write_text(run(kb.home, "topics", "--json").stdout)
    [program] = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    exec(program.replace("pulsar://localhost:6650", kb.settings.pulsar_url), {})
    kb.remove_collection("trial")


def test_the_manual_has_every_topic_and_field():
    names = {kind.topic.rpartition("-re")[0] or kind.topic for kind in MESSAGES}
    names |= {name for kind in MESSAGES for name in kind.model_fields}
    assert [name for name in sorted(names) if f"`{name}`" not in MANUAL] == []


def test_the_broker_holds_a_topic_to_its_schema(served):
    import pulsar
    from pulsar.schema import Integer, JsonSchema, Record

    class Other(Record):
        triples = Integer()

    with pytest.raises(pulsar.IncompatibleSchema):
        served[1]._client.create_producer(served[0].stages().broker.topic(Triples), schema=JsonSchema(Other))


def test_what_waited_on_the_broker_does_not_bring_back_a_removed_source(open_kb, pulsar_url):
    kb = open_kb(pulsar_url=pulsar_url, search_embeddings=False)
    kb.add_text("Nothing yet.", "tern", candidates=[])
    with Outsider(kb) as outsider:
        outsider.send("triples", TERN)
        kb.remove("tern")
        with working(kb, "write"):
            assert outsider.load("triples", TERN | {"metadata": {"id": "other"}})["metadata"]["id"] == "other"
    assert [source.name for source in kb.sources()] == ["other"]


def test_rows_need_no_embedder_which_catches_up(open_kb, pulsar_url, tmp_path):
    def unembedded():
        return [index.unembedded for index in kb._finder.status(with_graph=True)]

    kb = open_kb(pulsar_url=pulsar_url)
    kb.add_schema(PORTS)
    (tmp_path / "ports.csv").write_text(TABLE)
    with Outsider(kb) as outsider, working(kb, *LOADING):
        outsider.listen("row-embeddings")
        assert kb.add(tmp_path / "ports.csv", schema="port").accepted == 2
        assert outsider.load("triples", TERN)["accepted"] == 2
        with working(kb, "embed"):
            made = outsider.next("row-embeddings")
            assert (made["schema_name"], {len(one["vector"]) for one in made["embeddings"]}) == ("port", {384})
            assert unembedded()[0] == 2
            with working(kb, "vectors"):
                until(lambda: set(unembedded()) == {0})
    [vector] = (one["vector"] for one in made["embeddings"] if one["index_value"] == ["Hope Bay"])
    assert kb.find(vector, "port")[0].text == "Hope Bay"
