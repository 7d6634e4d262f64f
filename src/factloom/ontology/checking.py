"""What is wrong with an ontology. Each rule is a function that yields problems."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Literal

from factloom.errors import did_you_mean
from factloom.namespaces import OWL, RDF, RDFS, local_name
from factloom.ontology.building import Builder
from factloom.ontology.datatypes import facet_faults
from factloom.ontology.describing import describe_requirement, describe_restriction, describe_values
from factloom.ontology.expressions import Expressions, counts, shared_values
from factloom.ontology.graph import Graph, is_named
from factloom.ontology.hierarchy import Ontology, reachable
from factloom.ontology.imports import iri_key
from factloom.ontology.reading import OntologyFile
from factloom.ontology.signatures import Signatures
from factloom.ontology.terms import Class, Restriction
from factloom.ontology.vocabulary import (
    DOMAIN,
    LANGUAGE_TERMS,
    RANGE,
    SUBCLASS_OF,
    SUBPROPERTY_OF,
    TYPE,
    is_built_in,
    namespace_of,
)

# Finding a near miss means comparing with every name, so only this many terms get one.
_MOST_SUGGESTIONS = 50


@dataclass(frozen=True)
class Problem:
    severity: Literal["error", "warning"]
    kind: str
    term: str
    """The IRI of the term or import concerned."""
    message: str


@dataclass(frozen=True)
class _Case:
    files: Sequence[OntologyFile]
    graph: Graph
    expressions: Expressions
    ontology: Ontology


def check_ontology(files: Sequence[OntologyFile], language: str = "en") -> list[Problem]:
    """The problems of the ontologies taken together, errors first."""
    builder = Builder(files, language)
    case = _Case(files, builder.graph, builder.expressions, builder.ontology())
    problems = {problem for rule in _RULES for problem in rule(case)}
    return sorted(problems, key=lambda problem: (problem.severity, problem.kind, problem.term, problem.message))


def _missing_imports(case: _Case) -> Iterator[Problem]:
    present = {iri_key(file.iri) for file in case.files if file.iri}
    for file in case.files:
        for iri in file.missing_imports:
            if iri_key(iri) not in present:
                message = f"{file.name} imports {iri}, which was not found. Add its file too."
                yield Problem("warning", "missing-import", iri, message)


def _cycles(case: _Case) -> Iterator[Problem]:
    ontology = case.ontology
    for predicate, terms in ((SUBCLASS_OF, ontology.classes), (SUBPROPERTY_OF, ontology.properties)):
        parents = {iri: [node for node in case.graph.nodes(iri, predicate) if node in terms] for iri in terms}
        above = {iri: reachable(iri, parents.__getitem__) for iri in terms}
        for iri, term in terms.items():
            cycle = {other for other in above[iri] if iri in above[other]}
            if iri == min(cycle) and cycle - term.equivalents != {iri}:
                names = ", ".join(sorted(map(ontology.label, cycle)))
                message = (
                    f"{names} are each below the others, so they count as one. Remove an rdfs:{local_name(predicate)}."
                )
                yield Problem("error", "cycle", iri, message)
            elif iri in parents[iri] and len(cycle) == 1:
                yield Problem("warning", "cycle", iri, f"{term.label} is below itself, which says nothing.")


def _dangling_terms(case: _Case) -> Iterator[Problem]:
    """Another vocabulary's terms need no declaration, and nor do those that a missing import may hold."""
    graph, ontology = case.graph, case.ontology
    typed, described = graph.subjects(TYPE), graph.subjects(*graph.predicates())
    own = {namespace_of(iri) for iri in typed & {*ontology.classes, *ontology.properties}}
    own -= {iri.rstrip("/#") + end for file in case.files for iri in file.missing_imports for end in "/#"}
    incomplete = any(file.missing_imports for file in case.files)
    for terms in (ontology.classes, ontology.properties):
        declared = {local_name(iri) for iri in terms if iri in typed}
        for rank, iri in enumerate(iri for iri in terms if iri not in typed and namespace_of(iri) in own):
            name = local_name(iri)
            hint = did_you_mean(name, declared - {name}) if rank < _MOST_SUGGESTIONS and name[-1:].isalpha() else ""
            message = f"{name} is used but never declared.{hint or ' Declare it.'}"
            if iri not in described:
                yield Problem("warning" if incomplete else "error", "dangling", iri, message)
            elif hint and not incomplete:
                yield Problem("warning", "dangling", iri, message)


def _mistyped_namespaces(case: _Case) -> Iterator[Problem]:
    typed = case.graph.subjects(TYPE)
    declared = {local_name(iri): iri for iri in case.ontology.classes if iri in typed}
    own = {namespace_of(iri) for iri in case.ontology.classes if iri in typed}
    for _, iri in case.graph.links(DOMAIN, RANGE):
        twin = declared.get(local_name(iri))
        if twin and namespace_of(iri) not in own and not is_built_in(iri) and (hint := did_you_mean(iri, [twin])):
            yield Problem("warning", "dangling", iri, f"{iri} is used but never declared.{hint}")


def _misspelt_keywords(case: _Case) -> Iterator[Problem]:
    graph = case.graph
    used = graph.predicates() | {iri for _, iri in graph.links(TYPE, DOMAIN, RANGE, SUBCLASS_OF)}
    known = {f"{prefix}:{name}" for prefix, names in LANGUAGE_TERMS.items() for name in names}
    for prefix, namespace in (("rdf", RDF), ("rdfs", RDFS), ("owl", OWL)):
        for iri in used:
            name = f"{prefix}:{iri.removeprefix(namespace)}"
            if iri.startswith(namespace) and name not in known and not name.startswith("rdf:_"):
                message = f"{name} does not exist, so it has no effect.{did_you_mean(name, known)}"
                yield Problem("error", "dangling", iri, message)


def _impossible_classes(case: _Case) -> Iterator[Problem]:
    """Only where the contradiction starts, not in every class that inherits it."""
    ontology = case.ontology
    for iri, term in ontology.classes.items():
        pair = ontology.disjoint_pair([iri])
        strictly_above = (parent for parent in term.parents if iri not in ontology.ancestors(parent))
        if pair and not any(ontology.disjoint_pair([parent]) for parent in strictly_above):
            message = f"Nothing can be {term.label}: {_clash(ontology, pair)}. Remove a parent or the disjointness."
            yield Problem("error", "disjoint-classes", iri, message)


def _impossible_individuals(case: _Case) -> Iterator[Problem]:
    for iri, term in case.ontology.individuals.items():
        if pair := case.ontology.disjoint_pair(term.types):
            message = f"{term.label} cannot exist: {_clash(case.ontology, pair)}. Remove one of its types."
            yield Problem("error", "disjoint-classes", iri, message)


def _conflicting_restrictions(case: _Case) -> Iterator[Problem]:
    ontology = case.ontology
    for iri, term in ontology.classes.items():
        inherited = ontology.restrictions([iri]) if term.restrictions or len(term.parents) > 1 else []
        for need, limit in product([r for r in inherited if r.minimum], inherited):
            if _excludes(ontology, limit, need) and not _inherits_both(ontology, term, need, limit):
                both = dict.fromkeys(f'"{describe_restriction(ontology, r)}"' for r in (need, limit))
                message = f"Nothing can be {term.label}: it demands {' and '.join(both)}. Loosen a restriction."
                yield Problem("error", "restriction", iri, message)


def _restrictions_against_properties(case: _Case) -> Iterator[Problem]:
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


def _invalid_cardinalities(case: _Case) -> Iterator[Problem]:
    graph = case.graph
    predicates = [OWL + name for name in LANGUAGE_TERMS["owl"] if name.lower().endswith("cardinality")]
    for node, iri in graph.links(OWL + "onProperty"):
        for count in graph.literals(node, *predicates):
            if not counts([count]):
                message = f"In a restriction on {case.ontology.label(iri)}, {count.value!r} is not a count. Correct it."
                yield Problem("error", "restriction", iri, message)


def _impossible_signatures(case: _Case) -> Iterator[Problem]:
    ontology = case.ontology
    signatures = Signatures(case.graph, case.expressions, ontology)
    for (iri, term), side in product(ontology.properties.items(), ("domain", "range")):
        roles = sorted(ontology.implied((iri, side == "range")))
        groups = tuple(dict.fromkeys(group for role in roles for group in signatures.stated(role).classes))
        if not ontology.satisfiable(groups):
            demanded, used = (describe_requirement(ontology, each) for each in (groups, getattr(term, side)))
            message = f"The {side} of {term.label} is {demanded}, which nothing can be; {used} is used. Correct it."
            yield Problem("error", f"disjoint-{side}", iri, message)


def _clashing_datatypes(case: _Case) -> Iterator[Problem]:
    for iri, term in case.ontology.properties.items():
        above = sorted(other for other, backwards in case.ontology.implied((iri, False)) if not backwards)
        ranges = [case.expressions.filler(node).values for other in above for node in case.graph.nodes(other, RANGE)]
        for first, second in combinations(filter(None, ranges), 2):
            if not shared_values(first, second):
                both = " and ".join(" or ".join(map(describe_values, values)) for values in (first, second))
                yield Problem("error", "disjoint-range", iri, f"No value of {term.label} can be both {both}. Keep one.")


def _faulty_facets(case: _Case) -> Iterator[Problem]:
    graph = case.graph
    uses = graph.links(RANGE)
    for node, filler in graph.links(OWL + "allValuesFrom", OWL + "someValuesFrom", OWL + "onDataRange"):
        uses += [(iri, filler) for iri in graph.nodes(node, OWL + "onProperty") if is_named(iri)]
    for iri, node in uses:
        for values in case.expressions.as_stated(node).values:
            for fault, _ in facet_faults(values):
                message = f"In the values of {case.ontology.label(iri)}, {fault}; that limit is ignored. Correct it."
                yield Problem("error", "facet", iri, message)


def _mixed_kinds(case: _Case) -> Iterator[Problem]:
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


_RULES: tuple[Callable[[_Case], Iterator[Problem]], ...] = (
    _missing_imports,
    _cycles,
    _dangling_terms,
    _mistyped_namespaces,
    _misspelt_keywords,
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
    strictly_above = (parent for parent in term.parents if term.iri not in ontology.ancestors(parent))
    return any(set(restrictions) <= set(ontology.restrictions([parent])) for parent in strictly_above)
