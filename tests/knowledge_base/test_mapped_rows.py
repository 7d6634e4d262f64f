"""Tables in the graph."""

import pytest
from helpers import column, said, state

import factloom

pytestmark = pytest.mark.contract("postgres", "cassandra_rows")

PORT = {"name": "port", "class": "Port", "fields": [{"name": "code", "primary_key": True}, {"name": "name"}]}
SHIP = {
    "name": "ship",
    "class": "Ship",
    "fields": [
        {"name": "id", "type": "int", "primary_key": True},
        {"name": "name"},
        {"name": "tons", "type": "double", "property": "tonnage"},
        {"name": "home", "references": "port.code", "property": "homePort"},
        {"name": "operator", "property": "operated by"},
    ],
}
FACTS = [
    "Gull | home port | Vik",
    "Tern | home port | Oda",
    "Tern | operated by | Norline",
    "Tern | tonnage | 1200",
]


@pytest.fixture
def load(tmp_path):
    (tmp_path / "port.csv").write_text("code,name\nODA,Oda\nVIK,Vik\n")
    (tmp_path / "ship.csv").write_text("id,name,tons,home,operator\n1,Tern,1200,ODA,Norline\n\n2,Gull,80.5,VIK,\n")

    def load(kb, *schemas):
        for schema in schemas or (PORT, SHIP):
            kb.add_schema(schema)
            kb.add(tmp_path / f"{schema['name']}.csv", schema=schema["name"])
        return kb

    return load


def test_rows_become_facts_cited_to_their_lines(kb, load, tmp_path):
    assert said(load(kb).facts()) == FACTS
    [evidence] = kb.facts(about="Gull")[0].evidence
    assert (evidence.source, evidence.line) == (str(tmp_path / "ship.csv"), 4)
    assert evidence.quote == "id: 2; name: Gull; tons: 80.5; home: VIK"
    assert [(str(fact), "not an integer" in fact.reason) for fact in kb.review()] == [("Gull | tonnage | 80.5", True)]


def test_a_document_attaches_to_a_row_and_one_query_spans_both(kb, load):
    state(kb, "early.txt", "Tern callsAt Vik", "Skua operatedBy Norline")
    state(load(kb), "late.txt", "Gull callsAt Oda", "Tern tonnage 900")
    query = "SELECT ?ship ?home { ?ship :callsAt ?port ; :homePort/rdfs:label ?home } ORDER BY ?ship"
    assert kb.sparql(query).rows == [("urn:factloom:row/ship/1", "Oda"), ("urn:factloom:row/ship/2", "Vik")]
    assert len(column(kb, "SELECT ?company { ?company a :Company }")) == 1
    assert column(kb, "SELECT ?tons { ?s :tonnage ?tons }") == [1200]
    assert kb.ask("What is the tonnage of the ships that call at Vik?").rows == [(1200,)]


def test_a_reference_is_held_while_its_row_is_missing(kb, load, tmp_path):
    kb.add_schema(PORT)
    assert "Tern | home port | ODA" in said(load(kb, SHIP).review())
    assert said(load(kb, PORT).facts()) == FACTS
    kb.remove(tmp_path / "port.csv")
    assert said(kb.facts()) == FACTS[2:]


def test_facts_follow_the_ontology_and_the_schema(open_kb, load):
    kb = load(open_kb(ontology=False))
    assert kb.facts() == []
    assert said(open_kb().facts()) == FACTS
    assert len(open_kb(base_iri="urn:x:").review()) == 1
    assert column(kb, "SELECT ?s { ?s a :Port }") == ["urn:x:row/port/ODA", "urn:x:row/port/VIK"]
    kb.add_schema(SHIP | {"class": None})
    assert kb.facts() == []
    kb.add_schema(SHIP)
    kb.remove_ontology("ships")
    assert kb.facts() == []


@pytest.mark.parametrize(
    ("change", "message"), [({"class": "Shp"}, "Did you mean 'Ship'"), ({"class": "Port"}, "tonnage")]
)
def test_a_schema_that_does_not_fit_the_ontology_is_refused(kb, change, message):
    with pytest.raises(factloom.Error, match=message):
        kb.add_schema(SHIP | change)
    assert kb.schemas() == []


def test_inference_suggests_the_mapping(kb, load, tmp_path):
    load(kb, PORT)
    (tmp_path / "ferries.csv").write_text("name,Tonnage,home_port,colour\nTern,1200,ODA,red\nGull,800,VIK,blue\n")
    schema = kb.infer_schema(tmp_path / "ferries.csv")
    assert (schema.class_name, [field.property for field in schema.fields]) == (
        "Ferry",
        [None, "tonnage", "homePort", None],
    )


@pytest.mark.parametrize(("name", "class_name"), [("ferry", "Ferry"), ("ferries", "Ferry"), ("ferr", None)])
def test_a_table_is_named_after_a_class_or_its_plural(kb, tmp_path, name, class_name):
    (path := tmp_path / f"{name}.csv").write_text("code,colour\nA,red\nB,blue\n")
    assert kb.infer_schema(path).class_name == class_name


def test_a_row_s_source_leads_to_its_provenance(kb, tmp_path):
    (tmp_path / "plain.csv").write_text("name\nTern\n")
    kb.add(tmp_path / "plain.csv")
    [row] = kb.graphql("{ plain { source } }")["data"]["plain"]
    query = f"SELECT ?name {{ GRAPH fl:provenance {{ <{row['source']}> a prov:Entity ; rdfs:label ?name }} }}"
    assert column(kb, query) == [str(tmp_path / "plain.csv")]
