"""What clients other than ours see."""

import json

import pytest
from helpers import NS
from SPARQLWrapper import BASIC, JSON, POST, POSTDIRECTLY, SPARQLWrapper

TONNAGE = "SELECT ?ship ?tons ?none { ?ship :tonnage ?tons }"
TERN = "urn:factloom:entity/ship/tern"


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/v1/fact", b"", 404, "Did you mean 'facts'"),
        ("/v1/facts", b"{", 400, "not valid JSON"),
        ("/v1/facts", b"[" * 10_000, 400, "not valid JSON"),
        ("/v1/facts", b'{"source": "b.txt"}', 404, "no source"),
        ("/v1/facts", b'{"sauce": 1}', 422, "sauce"),
        ("/v1/ask", b"{}", 422, "question"),
        ("/v1/configure", b'{"changes": {"llm_prompt": 0}}', 400, "template"),
        ("/v1/jobs", b"{}", 415, "multipart"),
        ("/v1/facts?collection=%00", b"", 400, "printable"),
        ("/v1/facts", b" " * 1_000_001, 413, "max_request_mb"),
        ("/v1/facts", [b" " * 600_000] * 2, 413, "max_request_mb"),
        ("/sparql", b"CLEAR ALL", 415, "read-only"),
        ("/no/where", b"", 404, "openapi.json"),
        ("/v1/batch", json.dumps({"calls": [{"method": "sources"}] * 101}).encode(), 422, "at most 100"),
        ("/v1/facts?collection=" + "a" * 201, b"", 400, "200 characters"),
    ],
    ids=range(15),
)
def test_errors_have_one_shape(client, path, body, status, words):
    reply = client.post(path, content=body if isinstance(body, bytes) else iter(body))
    assert (reply.status_code, [*reply.json()["error"]]) == (status, ["type", "message"])
    assert words in reply.json()["error"]["message"]


def test_an_upload_has_its_own_limit(client):
    reply = client.post("/v1/jobs", files={"files": ("large.txt", b" " * 3_000_001)})
    assert (reply.status_code, "max_upload_mb" in reply.text) == (413, True)


def test_a_batch_goes_on_after_an_error(client):
    calls = [{"method": "remove"}, {"method": "sparql", "arguments": {"query": "SELECT (1.5 AS ?x) {}"}}]
    failed, done = client.post("/v1/batch", json={"calls": calls}).json()
    assert "source" in failed["error"]["message"]
    assert done == {"result": {"columns": ["x"], "rows": [["1.5"]], "truncated": False}}


def test_an_answer_comes_as_events(client):
    reply = client.post("/v1/ask", json={"question": "How many ports?"}, headers={"Accept": "application/x-ndjson"})
    *events, last = map(json.loads, reply.text.splitlines())
    assert "".join(event["text"][0] for event in events if "text" in event) == last["result"]["text"]


def test_an_upload_is_a_job_until_its_source_is_removed(client):
    client.params = {"collection": "uploads"}
    files = [("files", ("../2024/quays.csv", b"name;length\nNorth;90\n")), ("files", ("empty.csv", b""))]
    started = client.post("/v1/jobs", files=files, data={"delimiter": ";"})
    job = client.get(f"/v1/jobs/{started.json()['id']}", params={"wait": 60}).json()
    assert (started.status_code, job["state"], job["report"]["added"]) == (202, "done", ["../2024/quays.csv"])
    assert [failure["source"] for failure in job["report"]["failed"]] == ["empty.csv"]
    assert client.get("/v1/jobs").json() == [job]
    client.post("/v1/remove", json={"source": "../2024/quays.csv"})
    assert client.get("/v1/jobs").json() == []


@pytest.mark.parametrize("way", ["GET", "form", "direct"])
def test_sparqlwrapper(server, way):
    endpoint = SPARQLWrapper(f"{server.url}/sparql", returnFormat=JSON)
    endpoint.setHTTPAuth(BASIC)
    endpoint.setCredentials("anyone", server.token)
    endpoint.setMethod("GET" if way == "GET" else POST)
    if way == "direct":
        endpoint.setRequestMethod(POSTDIRECTLY)
    endpoint.setQuery(TONNAGE)
    tons = {"type": "literal", "value": "950", "datatype": "http://www.w3.org/2001/XMLSchema#integer"}
    assert endpoint.queryAndConvert()["results"]["bindings"] == [{"ship": {"type": "uri", "value": TERN}, "tons": tons}]
    endpoint.setQuery("CONSTRUCT WHERE { ?ship :tonnage ?tons }")
    endpoint.setReturnFormat("xml")
    assert [(str(p), o.toPython()) for _, p, o in endpoint.queryAndConvert()] == [(NS + "tonnage", 950)]


@pytest.mark.parametrize(
    ("query", "accept", "text"),
    [
        (TONNAGE, "text/csv", f"ship,tons,none\r\n{TERN},950,\r\n"),
        (TONNAGE, "text/csv;q=0.5, text/tab-separated-values", f"<{TERN}>\t950\t\n"),
        (r'SELECT ("a\tb\n"@en AS ?x) {}', "application/sparql-results+xml", '<literal xml:lang="en">a\tb'),
        ("SELECT ?x {}", "*/*", '"bindings":[{}]'),
        ("ASK {}", "text/html, */*;q=0.1", '"boolean":true'),
        (f"DESCRIBE <{TERN}>", "application/ld+json", f'"@id":"{TERN}"'),
        (TONNAGE, "text/turtle", "NotAcceptable"),
    ],
)
def test_content_negotiation(client, query, accept, text):
    assert text in client.get("/sparql", params={"query": query}, headers={"Accept": accept}).text


def test_the_protocol_chooses_the_default_graph(client):
    found = client.get("/sparql", params={"query": "SELECT ?g { GRAPH ?g { ?s rdf:predicate ?o } }"}).json()
    for graph, holds in ((found["results"]["bindings"][0]["g"]["value"], True), ("urn:other", False)):
        asked = {"query": "ASK { ?s rdf:predicate ?o }", "default-graph-uri": graph}
        assert client.get("/sparql", params=asked).json()["boolean"] is holds


def test_a_result_that_is_cut_off_is_an_error(client):
    numbers = " ".join(map(str, range(320)))
    reply = client.post(
        "/sparql", data={"query": f"SELECT ?a {{ VALUES ?a {{ {numbers} }} VALUES ?b {{ {numbers} }} }}"}
    )
    assert (reply.status_code, "query_rows" in reply.text) == (400, True)


def test_gql(server, client):
    from gql import Client, GraphQLRequest
    from gql.transport.requests import RequestsHTTPTransport

    transport = RequestsHTTPTransport(f"{server.url}/graphql", headers={"Authorization": f"Bearer {server.token}"})
    query, variables = "query($n: Int) { ports(limit: $n) { name } }", {"n": 1}
    stock = Client(transport=transport, fetch_schema_from_transport=True)
    assert stock.execute(GraphQLRequest(query, variable_values=variables)) == {"ports": [{"name": "Oda"}]}
    reply = client.get("/graphql", params={"query": query, "variables": json.dumps(variables)})
    assert reply.json() == {"data": {"ports": [{"name": "Oda"}]}}
