from datetime import date

import pytest
from helpers import NS, SHIPS, TURTLE, state
from rdflib import PROV, RDF, RDFS, BNode, Dataset, Graph, Literal, Namespace, URIRef
from rdflib.collection import Collection
from rdflib.compare import isomorphic
from serving import serving

import factloom
from factloom.namespaces import FACTLOOM
from factloom.rdflib_store import KnowledgeBaseStore

SHIP = Namespace(NS)
PROVENANCE = URIRef(FACTLOOM + "provenance")
DATA = f"""{TURTLE} :tern a :Ferry ; :tonnage 900 ; :launched "1998-05-14"^^xsd:date ; :route (:oda :sund) ;
    rdfs:label "Tern", "Terne"@nb ; rdfs:comment "a \\"b\\" }} \\\\u0022\\n" ."""


@pytest.fixture(scope="module", params=["embedded", "remote"])
def store(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rdflib")
    (folder / "data.ttl").write_text(DATA)
    with factloom.open(folder / "kb", search_embeddings=False) as kb:
        kb.add_ontology(SHIPS)
        kb.add(folder / "data.ttl")
        state(kb, "a.txt", "Gull callsAt Vik")
        if request.param == "embedded":
            yield KnowledgeBaseStore(kb)
            return
    with serving(folder / "kb") as server, server.open() as kb:
        yield KnowledgeBaseStore(kb)


def test_terms_keep_their_types(store):
    graph, stated = Graph(store), Graph().parse(data=DATA)
    assert graph.value(SHIP.tern, SHIP.launched).toPython() == date(1998, 5, 14)
    assert set(graph.objects(SHIP.tern, RDFS.label)) == {Literal("Tern"), Literal("Terne", lang="nb")}
    assert all(triple in graph for triple in stated if not any(isinstance(term, BNode) for term in triple))
    assert (SHIP.tern, RDF.type, SHIP.Ship) in graph
    assert len(graph) == len(list(graph)) > len(stated)


@pytest.mark.parametrize(
    "pattern", [(None, None, Literal("900")), (Literal("Tern"), None, None), (URIRef("no> ?p ?o #"), None, None)]
)
def test_what_is_not_there_is_not_found(store, pattern):
    assert list(Graph(store).triples(pattern)) == []


def test_blank_nodes_can_be_followed(store):
    graph = Graph(store)
    assert list(Collection(graph, graph.value(SHIP.tern, SHIP.route))) == [SHIP.oda, SHIP.sund]


def test_queries_are_passed_through(store):
    graph = Graph(store)
    graph.bind("mine", NS)
    # Only the knowledge base knows the empty prefix.
    assert [tuple(row) for row in graph.query("SELECT ?n ?x { mine:tern :tonnage ?n }")] == [(Literal(900), None)]
    assert graph.query("ASK { :tern a :Ship }").askAnswer is True
    built = graph.query("CONSTRUCT WHERE { :tern :tonnage ?n }").graph
    assert isomorphic(built, Graph().add((SHIP.tern, SHIP.tonnage, Literal(900))))
    assert [row.n for row in graph.query("SELECT ?n { ?s mine:tonnage ?n }", initBindings={"s": SHIP.tern})] == [
        Literal(900)
    ]


def test_named_graphs_are_contexts(store):
    dataset = Dataset(store)
    assert PROVENANCE in {graph.identifier for graph in dataset.graphs()}
    assert list(dataset.graph(PROVENANCE).objects(None, PROV.value)) == [Literal("Gull has callsAt Vik today.")]
    assert len(dataset.graph(PROVENANCE).query("SELECT * { ?s prov:value ?quote }")) == 1
    assert list(dataset.objects(None, PROV.value)) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda graph: graph.add((SHIP.tern, SHIP.tonnage, Literal(1))),
        lambda graph: graph.remove((SHIP.tern, None, None)),
        lambda graph: graph.update("CLEAR ALL"),
    ],
)
def test_it_is_read_only(store, change):
    with pytest.raises(factloom.Error, match="read-only"):
        change(Graph(store))


def test_a_result_is_never_cut_short_in_silence(open_kb):
    with pytest.raises(factloom.Error, match="query_rows"):
        list(Graph(KnowledgeBaseStore(open_kb(query_rows=3))))
