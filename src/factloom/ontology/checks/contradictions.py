"""The rules that find demands which nothing could meet."""

from collections.abc import Iterator
from itertools import combinations, product

from factloom.namespaces import OWL
from factloom.ontology.axioms.datatypes import facet_faults
from factloom.ontology.axioms.expressions import counts, shared_values
from factloom.ontology.axioms.graph import is_named
from factloom.ontology.axioms.signatures import Signatures
from factloom.ontology.axioms.vocabulary import LANGUAGE_TERMS, RANGE
from factloom.ontology.checks.problems import Case, Problem
from factloom.ontology.describing import describe_requirement, describe_restriction, describe_values
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Class, Restriction


def _impossible_classes(case: Case) -> Iterator[Problem]:
    """Only where the contradiction starts, not in every class that inherits it."""
    ontology = case.ontology
    for iri, term in ontology.classes.items():
        pair = ontology.disjoint_pair([iri])
        if pair and not any(ontology.disjoint_pair([parent]) for parent in _strictly_above(ontology, term)):
            message = f"Nothing can be {term.label}: {_clash(ontology, pair)}. Remove a parent or the disjointness."
            yield Problem("error", "disjoint-classes", iri, message)


def _impossible_individuals(case: Case) -> Iterator[Problem]:
    for iri, term in case.ontology.individuals.items():
        if pair := case.ontology.disjoint_pair(term.types):
            message = f"{term.label} cannot exist: {_clash(case.ontology, pair)}. Remove one of its types."
            yield Problem("error", "disjoint-classes", iri, message)


def _conflicting_restrictions(case: Case) -> Iterator[Problem]:
    ontology = case.ontology
    for iri, term in ontology.classes.items():
        inherited = ontology.restrictions([iri]) if term.restrictions or len(term.parents) > 1 else []
        for need, limit in product([r for r in inherited if r.minimum], inherited):
            if _excludes(ontology, limit, need) and not _inherits_both(ontology, term, need, limit):
                both = dict.fromkeys(f'"{describe_restriction(ontology, r)}"' for r in (need, limit))
                message = f"Nothing can be {term.label}: it demands {' and '.join(both)}. Loosen a restriction."
                yield Problem("error", "restriction", iri, message)


def _restrictions_against_properties(case: Case) -> Iterator[Problem]:
    ontology = case.ontology
    for iri, term in ontology.classes.items():
        for need in (restriction for restriction in term.restrictions if restriction.minimum):
            on = ontology.properties[need.property]
            near, far = (on.range, on.domain) if need.inverse else (on.domain, on.range)
            if need.minimum > 1 and (on.inverse_functional if need.inverse else on.functional):
                reason = "allows only one"
            elif ontology.disjoint_pair([iri]) is None and not ontology.satisfiable((frozenset({iri}), *near)):
                reason = f"applies only to {describe_requirement(ontology, near)}"
            elif not ontology.satisfiable((*need.classes, *far)):
                reason = f"takes only {describe_requirement(ontology, far)}"
            else:
                continue
            demand = describe_restriction(ontology, need)
            message = (
                f'Nothing can be {term.label}: it demands "{demand}", but {on.label} {reason}. Loosen one of them.'
            )
            yield Problem("error", "restriction", iri, message)


def _invalid_cardinalities(case: Case) -> Iterator[Problem]:
    graph = case.graph
    predicates = [OWL + name for name in LANGUAGE_TERMS["owl"] if name.lower().endswith("cardinality")]
    for node, iri in graph.links(OWL + "onProperty"):
        for count in graph.literals(node, *predicates):
            if not counts([count]):
                message = f"In a restriction on {case.ontology.label(iri)}, {count.value!r} is not a count. Correct it."
                yield Problem("error", "restriction", iri, message)


def _impossible_signatures(case: Case) -> Iterator[Problem]:
    ontology = case.ontology
    signatures = Signatures(case.graph, case.expressions, ontology)
    for (iri, term), side in product(ontology.properties.items(), ("domain", "range")):
        roles = sorted(ontology.implied((iri, side == "range")))
        groups = tuple(dict.fromkeys(group for role in roles for group in signatures.stated(role).classes))
        if not ontology.satisfiable(groups):
            demanded, used = (describe_requirement(ontology, each) for each in (groups, getattr(term, side)))
            message = f"The {side} of {term.label} is {demanded}, which nothing can be; {used} is used. Correct it."
            yield Problem("error", f"disjoint-{side}", iri, message)


def _clashing_datatypes(case: Case) -> Iterator[Problem]:
    for iri, term in case.ontology.properties.items():
        above = sorted(other for other, backwards in case.ontology.implied((iri, False)) if not backwards)
        ranges = [case.expressions.filler(node).values for other in above for node in case.graph.nodes(other, RANGE)]
        for first, second in combinations(filter(None, ranges), 2):
            if not shared_values(first, second):
                both = " and ".join(" or ".join(map(describe_values, values)) for values in (first, second))
                yield Problem("error", "disjoint-range", iri, f"No value of {term.label} can be both {both}. Keep one.")


def _faulty_facets(case: Case) -> Iterator[Problem]:
    graph = case.graph
    uses = graph.links(RANGE)
    for node, filler in graph.links(OWL + "allValuesFrom", OWL + "someValuesFrom", OWL + "onDataRange"):
        uses += [(iri, filler) for iri in graph.nodes(node, OWL + "onProperty") if is_named(iri)]
    for iri, node in uses:
        for values in case.expressions.as_stated(node).values:
            for fault, _ in facet_faults(values):
                message = f"In the values of {case.ontology.label(iri)}, {fault}; that limit is ignored. Correct it."
                yield Problem("error", "facet", iri, message)


def _mixed_kinds(case: Case) -> Iterator[Problem]:
    objects, data = (case.graph.instances(OWL + kind) for kind in ("ObjectProperty", "DatatypeProperty"))
    for iri, term in case.ontology.properties.items():
        ranges = [case.expressions.filler(node) for node in case.graph.nodes(iri, RANGE)]
        if iri in objects and iri in data:
            fault = "is both an object and a datatype property"
        elif iri in objects and any(filler.values for filler in ranges):
            fault = "is an object property with a datatype as its range"
        elif iri in data and any(filler.classes for filler in ranges):
            fault = "is a datatype property with a class as its range"
        else:
            continue
        takes = " and ".join(
            kind for kind, taken in (("entities", term.takes_entities), ("values", term.values)) if taken
        )
        yield Problem("warning", "property-kind", iri, f"{term.label} {fault}; it takes {takes}.")


CONTRADICTIONS = (
    _impossible_classes,
    _impossible_individuals,
    _conflicting_restrictions,
    _restrictions_against_properties,
    _invalid_cardinalities,
    _impossible_signatures,
    _clashing_datatypes,
    _faulty_facets,
    _mixed_kinds,
)


def _clash(ontology: Ontology, pair: tuple[str, str]) -> str:
    return "it would be both {} and {}, which are disjoint".format(*map(ontology.label, pair))


def _excludes(ontology: Ontology, limit: Restriction, need: Restriction) -> bool:
    """Whether the limit leaves no room for the values that are needed."""
    if (limit.property, limit.inverse) not in ontology.implied((need.property, need.inverse)):
        return False
    if limit.only:
        return bool(need.classes and limit.classes) and not ontology.satisfiable((*need.classes, *limit.classes))
    same_filler = (limit.classes, limit.values, limit.individuals) == (need.classes, need.values, need.individuals)
    return limit.maximum is not None and need.minimum > limit.maximum and (same_filler or not limit.has_filler())


def _inherits_both(ontology: Ontology, term: Class, *restrictions: Restriction) -> bool:
    return any(set(restrictions) <= set(ontology.restrictions([parent])) for parent in _strictly_above(ontology, term))


def _strictly_above(ontology: Ontology, term: Class) -> list[str]:
    """The parents that do not lie on a cycle with the class."""
    return [parent for parent in term.parents if term.iri not in ontology.ancestors(parent)]
