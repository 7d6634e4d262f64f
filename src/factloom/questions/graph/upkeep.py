"""Keeps the overview up to date. A small change to a large graph seldom calls for a new survey."""

from collections.abc import Collection
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode

from factloom.facts.claims import TYPE
from factloom.plans.sparql.layout import HOLE
from factloom.plans.vocabulary import Attribute
from factloom.questions.graph.census import Census, Types, Usage, is_class
from factloom.questions.graph.literals import stored_as
from factloom.questions.graph.overview import Overview, read_overview, write_overview
from factloom.questions.graph.survey import survey
from factloom.stores.graph.index import Quads
from factloom.stores.graph.ntriples import read_triple
from factloom.stores.graph.statements import iri, resource
from factloom.stores.record.record import Record

# A change is small if the graph has this many statements for each node that changed. Samples are then left as they are.
_SMALL = 100


def build_overview(
    record: Record, folder: Path, earlier: tuple[Path, set[str]] | None, store: Quads, language: str
) -> None:
    known = read_overview(earlier[0]) if earlier else None
    holds = known and earlier and _still_holds(known, store, earlier[1])
    write_overview(known if known and holds else survey(record, language), folder)


def _still_holds(known: Overview, store: Quads, changed: Collection[str]) -> bool:
    if len(changed) * _SMALL > known.statements or not known.labels.keys().isdisjoint(changed):
        return False
    census = _census_of(changed, store)
    if census.definitions or not census.shapes() <= known.shapes:
        return False
    return all(_fits(attribute, census, known) for attribute in known.attributes)


def _census_of(nodes: Collection[str], store: Quads) -> Census:
    def types_of(node: str) -> Types:
        kinds = (quad.object for quad in store.quads_for_pattern(resource(node), iri(TYPE), None, DefaultGraph()))
        return frozenset(kind.value for kind in kinds if isinstance(kind, NamedNode) and is_class(kind.value))

    quads = (quad for node in nodes for quad in store.quads_for_pattern(resource(node), None, None, DefaultGraph()))
    census = Census((read_triple(str(quad.triple)) for quad in quads), types_elsewhere=types_of)
    # A node that has changed its class has done so as an object too.
    for node in nodes:
        incoming = store.quads_for_pattern(None, None, resource(node), DefaultGraph())
        for predicate in {quad.predicate.value for quad in incoming}:
            census.relations.setdefault(predicate, Usage()).objects.add(types_of(node))
    return census


def _fits(attribute: Attribute, census: Census, known: Overview) -> bool:
    stored, usage = known.layout.properties[attribute.id], census.attributes.get(attribute.iri) or Usage()
    classes = [term for term in known.classes if not term.ancestors.isdisjoint(stored.complete)]
    lacking = {kind for types, count in census.members.items() if usage.subjects[types] < count for kind in types}
    if any(term.iri in lacking for term in classes):
        return False
    # The values of a sub-property are read as this attribute's too.
    usages = (census.attributes.get(predicate) for predicate, _ in known.roles[attribute.iri])
    literals = [value for usage in usages if usage for value in usage.values]
    if not literals:
        return True
    new = stored_as(literals, attribute.kind, stored.path)
    listed = not attribute.choices or all(text in attribute.choices for text, _ in literals)
    found = not stored.suffixes or (bool(new.suffixes) and set(new.suffixes) <= set(stored.suffixes))
    return listed and found and stored.form in (new.form, "any") and new.reading in (HOLE, stored.reading)
