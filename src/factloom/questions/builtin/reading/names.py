"""A name that the question shortens is a guess, which the data must bear out and the answer must own up to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from factloom.plans.plan import Link, Node, Plan
from factloom.questions.builtin.building.wrapping import has_match
from factloom.questions.builtin.items import Item, Unreadable
from factloom.questions.builtin.reading.conditions import is_one_of
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.sketch import Edge, Thing
from factloom.questions.targets import Target

_SAMPLES = 20


def check_names(parse: Parse) -> None:
    """In "ships that call at Oda", Oda is not the Oda Museum, if nothing ever calls there."""
    for at in parse.places("NAME"):
        thing, listed = parse.things[at], parse.items[at]
        edges = [edge for edge in parse.sketch.edges if thing in (edge.subject, edge.object)]
        for item in (replace(listed, others=()), *listed.others):
            if (
                item.name
                and item.name.shortened
                and not all(_has_link(parse.target, thing, item, edge) for edge in edges)
            ):
                why = f'"{item.text}" may be {item.name.value}, but I found no such link for that. Give the whole name.'
                raise Unreadable(why=why)


def _has_link(target: Target, thing: Thing, name: Item, edge: Edge) -> bool:
    tables, iri = target.vocabulary.tables, name.name.iri if name.name else None
    nodes = tuple(
        Node(end.var, min(end.classes) if tables else None, iri if end is thing else None)
        for end in (edge.subject, edge.object)
    )
    link = Link(edge.subject.var, edge.relation.id, edge.object.var)
    plan = Plan(nodes=nodes, links=(link,), where=None if iri else is_one_of(name, thing), select=())
    return has_match(plan, target)


def notes_on_names(items: Sequence[Item], target: Target) -> Iterator[str]:
    for item, name in ((item, item.name) for item in items if item.name):
        if name.shortened:
            yield f'I took "{item.text}" to be {name.value.removesuffix(".")}.'
        elif item.attribute and name.end:
            values = map(str, target.samples(item.attribute.id, _SAMPLES))
            named = {other.meaning for other in items}
            if longer := [value for value in values if value.startswith(f"{name.value} ") and value not in named]:
                yield f'I took "{item.text}" to be {name.value} alone, and not also {" or ".join(longer)}.'
