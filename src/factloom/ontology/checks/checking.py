"""What is wrong with an ontology. Each rule is a function that yields problems."""

from collections.abc import Iterator, Sequence

from factloom.errors import did_you_mean
from factloom.namespaces import OWL, RDF, RDFS, local_name
from factloom.ontology.axioms.building import Builder
from factloom.ontology.axioms.vocabulary import (
    DOMAIN,
    LANGUAGE_TERMS,
    RANGE,
    SUBCLASS_OF,
    SUBPROPERTY_OF,
    TYPE,
    is_built_in,
    namespace_of,
)
from factloom.ontology.checks.contradictions import CONTRADICTIONS
from factloom.ontology.checks.problems import Case, Problem
from factloom.ontology.files.imports import iri_key
from factloom.ontology.files.reading import OntologyFile
from factloom.ontology.hierarchy import reachable

# Finding a near miss means comparing with every name, so only this many terms get one.
_MOST_SUGGESTIONS = 50


def check_ontology(files: Sequence[OntologyFile], language: str = "en") -> list[Problem]:
    """The problems of the ontologies taken together, errors first."""
    builder = Builder(files, language)
    case = Case(files, builder.graph, builder.expressions, builder.ontology())
    problems = {problem for rule in _RULES for problem in rule(case)}
    return sorted(problems, key=lambda problem: (problem.severity, problem.kind, problem.term, problem.message))


def _missing_imports(case: Case) -> Iterator[Problem]:
    present = {iri_key(file.iri) for file in case.files if file.iri}
    for file in case.files:
        for iri in file.missing_imports:
            if iri_key(iri) not in present:
                message = f"{file.name} imports {iri}, which was not found. Add its file too."
                yield Problem("warning", "missing-import", iri, message)


def _cycles(case: Case) -> Iterator[Problem]:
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


def _dangling_terms(case: Case) -> Iterator[Problem]:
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
                yield Problem("error" if hint and not incomplete else "warning", "dangling", iri, message)
            elif hint and not incomplete:
                yield Problem("warning", "dangling", iri, message)


def _mistyped_namespaces(case: Case) -> Iterator[Problem]:
    typed = case.graph.subjects(TYPE)
    declared = {local_name(iri): iri for iri in case.ontology.classes if iri in typed}
    own = {namespace_of(iri) for iri in case.ontology.classes if iri in typed}
    for _, iri in case.graph.links(DOMAIN, RANGE):
        twin = declared.get(local_name(iri))
        if twin and namespace_of(iri) not in own and not is_built_in(iri) and (hint := did_you_mean(iri, [twin])):
            yield Problem("warning", "dangling", iri, f"{iri} is used but never declared.{hint}")


def _misspelt_keywords(case: Case) -> Iterator[Problem]:
    graph = case.graph
    used = graph.predicates() | {iri for _, iri in graph.links(TYPE, DOMAIN, RANGE, SUBCLASS_OF)}
    known = {f"{prefix}:{name}" for prefix, names in LANGUAGE_TERMS.items() for name in names}
    for prefix, namespace in (("rdf", RDF), ("rdfs", RDFS), ("owl", OWL)):
        for iri in used:
            name = f"{prefix}:{iri.removeprefix(namespace)}"
            if iri.startswith(namespace) and name not in known and not name.startswith("rdf:_"):
                message = f"{name} does not exist, so it has no effect.{did_you_mean(name, known)}"
                yield Problem("error", "dangling", iri, message)


_RULES = (_missing_imports, _cycles, _dangling_terms, _mistyped_namespaces, _misspelt_keywords, *CONTRADICTIONS)
