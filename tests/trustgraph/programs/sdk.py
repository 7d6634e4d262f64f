"""Uses each kind of TrustGraph's clients, and prints what they return. It runs in their environment."""

import asyncio
import json
import os

from trustgraph.api import Api, Triple
from trustgraph.api.types import ConfigValue, Literal, Uri

NS = "http://example.org/ships#"
HEAVY = "query A { ship { id } } query B($least: Int) { ship(where: {tons: {gt: $least}}) { name } }"
SAMPLE = '{"count": 2, "ships": [{"ID": 1, "Name": "Tern", "tons": 5}, {"ID": 2, "Na'


def client(token=os.environ["TRUSTGRAPH_TOKEN"]):
    return Api(os.environ["TRUSTGRAPH_URL"], token=token, workspace=os.environ["TRUSTGRAPH_WORKSPACE"])


def raised(call, *arguments):
    try:
        return call(*arguments)
    except Exception as error:  # noqa: BLE001
        return f"{type(error).__name__}: {error}"


async def each(*items):
    for item in items:
        yield item


async def asynchronously(api):
    bulk, rest, socket = api.async_bulk(), api.async_flow().id("default"), api.async_socket()
    row = {"metadata": {"collection": "default"}, "schema_name": "ship", "values": {"id": "4", "name": "Auk"}}
    await bulk.import_rows("default", each(row))
    await bulk.import_triples("default", each(Triple(Uri(NS + "auk"), Uri(NS + "crew"), Literal("7"))))
    await bulk.import_entity_contexts("default", each({"entity": {"t": "i", "i": NS + "auk"}, "context": "An old tug"}))
    await socket.connect()
    flow = socket.flow("default")
    found = {
        "rest": await rest.rows_query(HEAVY, "default", {"least": 1000}, "B"),
        "near": (await rest.row_embeddings_query("auk", "ship", limit=1))["matches"][0]["text"],
        "together": await asyncio.gather(
            *(flow.rows_query(f'{{ ship(where: {{id: {{eq: "{n}"}}}}) {{ name }} }}', "default") for n in range(1, 5))
        ),
        "triples": sorted(triple["o"]["v"] for triple in (await flow.triples_query(s=NS + "auk"))["response"]),
    }
    await socket.aclose()
    return found


api = client()
rest, socket = api.flow().id("default"), api.socket().flow("default")
rest.load_text("Tern calls at Odå.".encode("latin-1"), id="note", charset="latin-1", collection="texts")
rest.load_document(b"<html><p>Skua calls at Vik.</p></html>", id="page", collection="texts")
# From 2 MiB, a document is sent in chunks.
large = "n,padding\n" + "".join(f"{n},{'x' * 1000}\n" for n in range(3500))
api.library().add_document(large.encode(), "large", None, "A large one", "", "text/csv")
api.library().start_processing("p1", "large", collection="texts")
found = {
    "type": rest.detect_type(SAMPLE),
    "selection": rest.schema_selection(SAMPLE),
    "descriptor": rest.generate_descriptor(SAMPLE, "json", "ship"),
    "diagnosis": rest.diagnose_data(SAMPLE)["descriptor"],
    "library": [document.title for document in api.library().get_documents()],
    "vectors": [len(vector) for vector in rest.embeddings(["a", "b"])],
    "socket": socket.rows_query(HEAVY, "default", {"least": 1000}, "B"),
    "batches": [
        len(part["bindings"]) for part in socket.sparql_query_stream("SELECT * { ?s ?p ?o }", limit=5, batch_size=2)
    ],
    "ask": rest.sparql_query("ASK { :Ship a owl:Class }"),
    "construct": rest.sparql_query("CONSTRUCT { :Ship :tons 1 } {}"),
    "classes": sorted(triple.s for triple in rest.triples_query(o="http://www.w3.org/2002/07/owl#Class")),
    "bad schema": raised(api.config().put, [ConfigValue("schema", "x", '{"fields": [{"name": "a", "type": "itn"}]}')]),
    "bad query": raised(lambda: list(socket.sparql_query_stream("SELECT"))),
    "bad token": raised(client("wrong").socket().flow("default").embeddings, ["a"]),
}
api.socket().close()
print(json.dumps(found | asyncio.run(asynchronously(client()))))
