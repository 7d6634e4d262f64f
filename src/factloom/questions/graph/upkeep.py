"""Keeps the overview up to date. A small change to a large graph seldom calls for a new survey."""

from collections.abc import Collection
from pathlib import Path

from pyoxigraph import Literal

from factloom.plans.sparql.layout import HOLE
from factloom.plans.vocabulary import Attribute
from factloom.questions.graph.census import Census, Usage
from factloom.questions.graph.literals import stored_as
from factloom.questions.graph.overview import Overview, read_overview, write_overview
from factloom.questions.graph.survey import survey
from factloom.stores.graph.index import Quads
from factloom.stores.record.record import Record

# A change is small if the graph has this many statements for each node that changed. Samples are then left as they are.
_SMALL = 100


def build_overview(
    record: Record, folder: Path, earlier: tuple[Path, set[str]] | None, store: Quads, language: str
) -> None:
    known = read_overview(earlier[0]) if earlier else None
    holds = known and earlier and _still_holds(known, store, earlier[1])
    write_overview(known if known and holds else survey(record, store, language), folder)


def _still_holds(known: Overview, store: Quads, changed: Collection[str]) -> bool:
    if len(changed) * _SMALL > known.statements or not known.labels.keys().isdisjoint(changed):
        return False
    census = Census(store, (), only=changed)
    if census.definitions or not census.shapes() <= known.shapes:
        return False
    return all(_fits(attribute, census, known) for attribute in known.attributes)


def _fits(attribute: Attribute, census: Census, known: Overview) -> bool:
    stored, usage = known.layout.properties[attribute.id], census.attributes.get(attribute.iri) or Usage()
    classes = [term for term in known.classes if not term.ancestors.isdisjoint(stored.complete)]
    lacking = {iri for types, count in census.members.items() if usage.subjects[types] < count for iri in types}
    if any(term.iri in lacking for term in classes):
        return False
    # The values of a sub-property are read as this attribute's too.
    usages = (census.attributes.get(iri) for iri, _ in known.roles[attribute.iri])
    literals = [value for found in usages if found for value in found.values if isinstance(value, Literal)]
    if not literals:
        return True
    new = stored_as(literals, attribute.kind, stored.path)
    listed = not attribute.choices or all(value.value in attribute.choices for value in literals)
    found = not stored.suffixes or (bool(new.suffixes) and set(new.suffixes) <= set(stored.suffixes))
    return listed and found and stored.form in (new.form, "any") and new.reading in (HOLE, stored.reading)
