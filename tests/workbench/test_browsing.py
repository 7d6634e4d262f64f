import io

import pytest
from helpers import said, state

import factloom

PORTS = 'name,"depth; m"\nOda,12\nVik,\nBru,7\nAsk,100\n'


@pytest.fixture
def ports(kb):
    kb.add(io.BytesIO(PORTS.encode()), name="ports.csv")
    return kb


def test_a_busy_entity_shows_each_property_on_its_first_page(kb):
    state(kb, "a.txt", *(f"Tern:Ferry callsAt Port{n}:Port" for n in range(30)), "Tern:Ferry tonnage 900")
    state(kb, "b.txt", "Tern:Ferry callsAt Vik:Port", confidence=0.1)
    tern = kb.facts()[0].subject
    pages = [kb.neighbourhood(tern.iri, 4, offset) for offset in range(0, 32, 4)]
    assert (pages[0].entity, pages[0].total) == (tern, 31)
    assert [kind.label.lower() for kind in pages[0].classes] == ["ferry", "port"]
    assert len({fact.predicate for fact in pages[0].facts}) == 2
    assert said(fact for page in pages for fact in page.facts) == said(kb.facts())


def test_a_neighbourhood_has_the_facts_that_point_at_the_entity(kb):
    state(kb, "a.txt", "Tern:Ferry callsAt Oda:Port")
    assert kb.neighbourhood(kb.facts()[0].object.iri).facts == kb.facts()


@pytest.mark.parametrize(
    ("options", "names", "more"),
    [
        ({}, ["Oda", "Vik", "Bru", "Ask"], False),
        ({"limit": 2, "offset": 1}, ["Vik", "Bru"], True),
        ({"order_by": 1}, ["Bru", "Oda", "Ask", "Vik"], False),
        ({"order_by": 1, "descending": True}, ["Ask", "Oda", "Bru", "Vik"], False),
    ],
)
def test_a_page_of_rows(ports, options, names, more):
    if "order_by" in options:
        options = options | {"order_by": ports.schema("ports").fields[options["order_by"]].name}
    page = ports.rows("ports", **options)
    assert ([row[0] for row in page.rows], page.truncated) == (names, more)
    assert {row[0]: row[-2:] for row in page.rows}["Vik"] == ("ports.csv", 3)


@pytest.mark.parametrize(("start", "end", "text"), [(2, 6, "Tern"), (-9, 1, "🚢"), (7, 99, "sails."), (3, -1, "")])
def test_a_passage_counts_characters(kb, start, end, text):
    kb.add_text("🚢 Tern sails.", "a.txt", candidates=[])
    passage = kb.passage("a.txt", start, end)
    assert (passage.start, passage.text, passage.length) == (max(start, 0), text, 13)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("neighbourhood", ["urn:nothing"], "no entity"),
        ("passage", ["b.txt"], "no source"),
        ("rows", ["port"], "Did you mean 'ports'"),
        ("rows", ["ports", "name; DROP"], "no field"),
        ("rows", ["ports", None, False, 0], "limit must be"),
        ("rows", ["ports", None, False, 5, 10**30], "offset"),
    ],
)
def test_refusals(ports, method, arguments, message):
    with pytest.raises(factloom.Error, match=message):
        getattr(ports, method)(*arguments)
