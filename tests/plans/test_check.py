import pytest
from harbour import pattern, plan
from helpers import NS

from factloom import Error
from factloom.plans.check import check
from factloom.plans.from_ontology import from_ontology
from factloom.plans.from_schemas import from_schemas
from factloom.plans.plan import Combination, Node, Pattern, Rows
from factloom.plans.serializing import parse_plan, plan_json_schema
from factloom.tables.schema import Field, Schema

MORE = """
:P17 a owl:DatatypeProperty ; rdfs:label "launch date" ; rdfs:domain :Ferry ; rdfs:range xsd:date .
<http://example.org/other#Ship> a owl:Class .
:code a owl:DatatypeProperty ; rdfs:domain :Port .
<http://example.org/other#code> a owl:DatatypeProperty ; rdfs:domain :Company .
"""
SHIPS = plan("s:Ferry", "$s")


@pytest.fixture
def ships(open_kb):
    return from_ontology(open_kb(MORE)._record.ontology())


def where(condition):
    return plan("s:Ferry", "$s", where=condition)


GOOD = [
    plan("s:Ferry p", "$p.label", links=["s callsAt p"], where=(">", "$s.tonnage", "900")),
    plan("p:Port c:Company", "$p.code", "$c.Company.code"),
    plan("s:Ship_2", "$s.launch_date"),
    plan((Node("s", iri=NS + "tern"), Node("c", "Class")), "$c.label", links=["s own_class c"]),
    plan((Node("a", "Class"), Node("b", iri=NS + "Ship")), "$a", links=["a subclass_of b"]),
    plan("s:Ferry", "$s.label", ("count",), group=["$s"], where=("in", "$s", NS + "tern")),
]
BAD = [
    (plan("s:Fery", "$s"), "nodes[0]: There is no class 'Fery'. Did you mean 'Ferry'?"),
    (plan("s", "$s"), "which class 's' belongs to"),
    (plan("s:Ferry s:Port", "$s"), "already a variable 's'"),
    (plan("s:Ferry", "$t"), "select[0].value: There is no variable 't'"),
    (plan("s:Ferry", "$s.tonage"), "Did you mean 'tonnage'?"),
    (plan("s:Ferry", "$s.callsAt"), "It is a relation"),
    (plan("p:Port", "$p.tonnage"), "tonnage belongs to Ship_2, not to Port"),
    (plan("s:Ferry p:Port", "$s", links=["p callsAt s"]), "Swap subject and object."),
    (plan("s:Ferry c:Company", "$s", links=["s callsAt c"]), "to Port, not from Ferry to Company."),
    (plan("s:Ferry p:Port", "$s", links=["s callAt p"]), "Did you mean 'callsAt'?"),
    (where((">", "$s.tonnage", "big")), "where.args[1]: 'big' is not a number."),
    (where(("=", "$s.launch_date", "5 May")), "is not a date"),
    (where(("=", "$s.label", 5)), "5 is not text"),
    (where(("=", "$s.label", "$s.tonnage")), "of kind integer, where text is needed"),
    (where(("contains", "$s", "x")), "Use one of its attributes."),
    (where(("not", True, False)), "not takes at most 1"),
    (where("$s.tonnage"), "where boolean is needed"),
    (where((">", ("count",), 1)), "An aggregate cannot be used here"),
    (where(("=", "$s", SHIPS)), "may have several rows"),
    (where(("in", "$s", plan("t:Ferry", "$t", "$t.label"))), "must select one column"),
    (where(("in", "$s", plan("t:Ferry", "$s"))), "no variable 's'"),
    (where(("in", "$s.label", "$s.label")), "constants or one query"),
    (plan("s:Ferry", ("sum", "$s.label")), "number() converts text"),
    (plan("s:Ferry", "$s.label", ("count",)), "must be in group_by"),
    (plan("s:Ferry", ("max", ("count",))), "cannot be nested"),
    (plan("s:Ferry", "$s.label", distinct=True, up=["$s.tonnage"]), "ordered only by what it selects"),
    (plan("s:Ferry", "$s", up=[1]), "A constant cannot"),
    (plan("s:Ferry", "$s", limit=-1), "0 or more"),
    (plan("s:Ferry"), "at least one column"),
    (plan((Rows("r", SHIPS),), "$r.c1"), "one of the columns of 'r'"),
    (plan("s:Ferry", "$s", optional=(Pattern(**pattern()),)), "a variable of its own"),
    (Combination("union", (SHIPS, plan("s:Ferry", "$s.tonnage"))), "queries[1]: Its columns are ['integer']"),
    (Combination("union", ()), "at least two"),
]


def test_good_plans_have_no_problems(ships):
    assert [check(query, ships) for query in GOOD] == [[]] * len(GOOD)


def test_each_fault_is_explained_once(ships):
    found = [(list(map(str, check(query, ships))), expected) for query, expected in BAD]
    assert [pair for pair in found if not (len(pair[0]) == 1 and pair[1] in pair[0][0])] == []


def test_an_unknown_term_is_named(ships):
    assert [problem.unknown_term for problem in check(plan("s:Ferry", "$s.crew"), ships)] == ["crew"]


def test_an_ontology_as_a_vocabulary(ships):
    assert (ships.attributes["tonnage"].kind, ships.attributes["tonnage"].single) == ("integer", True)
    assert ships.attributes["launch_date"].iri == NS + "P17"
    assert ships.relations["homePort"].single and not ships.relations["callsAt"].single
    assert ships.meets("Ferry", ships.relations["callsAt"].domain)
    assert ships.meets("Port", ships.relations["callsAt"].range)
    assert ships.attributes["tonnage"] not in ships.attributes_of("Port")


def test_schemas_whose_names_run_together_keep_their_own_terms():
    tables = from_schemas([Schema("a", (Field("b.c", "int"),)), Schema("a.b", (Field("c"),))])
    assert [tables.attribute("b.c", "a").kind, tables.attribute("c", "a.b").kind] == ["integer", "text"]
    assert "no IRIs" in str(check(plan((Node("r", "a", "urn:x"),), "$r"), tables)[0])
    assert "cannot be compared" in str(check(plan("r:a", ("=", "$r", "x")), tables)[0])


def nested(depth):
    return {"op": "not", "args": [nested(depth - 1)]} if depth else {"value": True}


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"op": "like", "args": []}, r"where.op: Input should be '='"),
        ({"op": "not", "args": [{"var": "s", "attr": "x"}]}, r"where.args\[0\].attr: This key is not known"),
        (nested(100), "nested more than"),
    ],
)
def test_json_that_is_no_plan(condition, message):
    with pytest.raises(Error, match=message):
        parse_plan({"select": [], "where": condition})


def test_the_json_schema_names_every_part():
    assert {"Plan", "Combination", "Node", "Rows", "Link", "Call", "Exists"} <= plan_json_schema()["$defs"].keys()
