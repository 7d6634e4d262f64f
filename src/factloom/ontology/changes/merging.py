"""Several ontologies as one, with all that they disagree on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pyoxigraph import Literal, NamedNode, Triple

from factloom.names import words
from factloom.namespaces import OWL, RDFS
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.axioms.vocabulary import DOMAIN, DOMAIN_INCLUDES, LABEL_PROPERTIES, RANGE, RANGE_INCLUDES, TYPE
from factloom.ontology.changes.diff import objects_of
from factloom.ontology.changes.statements import Statement, statements
from factloom.ontology.checks.checking import check_ontology
from factloom.ontology.checks.problems import Problem
from factloom.ontology.describing import describe_objects, describe_requirement
from factloom.ontology.files.imports import iri_key
from factloom.ontology.files.reading import OntologyFile, as_ntriples, merged_prefixes
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.results import Conflict, Side
from factloom.ontology.terms import Term

_SIDES: dict[Side, tuple[str, ...]] = {"domain": (DOMAIN, *DOMAIN_INCLUDES), "range": (RANGE, *RANGE_INCLUDES)}
_HEADER = f"<{OWL}Ontology>"


@dataclass(frozen=True)
class _Part:
    name: str
    said: list[Statement]
    language: str

    @cached_property
    def file(self) -> OntologyFile:
        return OntologyFile(self.name, None, as_ntriples(t for each in self.said for t in each.triples), {})

    @cached_property
    def terms(self) -> Ontology:
        return build_ontology([self.file], self.language)

    @cached_property
    def faults(self) -> dict[tuple[str, str], Problem]:
        problems = check_ontology([self.file], self.language)
        return {(p.kind, p.term): p for p in problems if p.severity == "error" and p.kind != "dangling"}

    def plus(self, more: Iterable[Statement]) -> "_Part":
        return replace(self, said=list(dict.fromkeys([*self.said, *more])))


def merge(
    files: Sequence[OntologyFile], preferred: int = 0, language: str = "en"
) -> tuple[OntologyFile, list[Conflict]]:
    """The ontologies as one, under the first one's IRI, and their conflicts.

    In each conflict the preferred one wins, and after it the earlier one.
    """
    parts = [_Part(file.name, _without_headers(statements(file), keep=files[0].iri), language) for file in files]
    whole = parts.pop(preferred)
    conflicts: list[Conflict] = []
    for part in parts:
        for settle in (_kinds, _signatures, _labels, _contradictions):
            settled, said = settle(whole, part)
            if settled:
                conflicts += settled
                part = replace(part, said=said)
        whole = replace(whole.plus(part.said), name=f"{whole.name} + {part.name}")
    present = {iri_key(file.iri) for file in files if file.iri}
    missing = sorted({iri for file in files for iri in file.missing_imports if iri_key(iri) not in present})
    header = NamedNode(files[0].iri or "urn:factloom:ontology:merged")
    triples = [triple for each in whole.said for triple in each.triples]
    triples += [Triple(header, NamedNode(OWL + "imports"), NamedNode(iri)) for iri in missing]
    merged = OntologyFile("merged", files[0].iri, as_ntriples(triples), merged_prefixes(files), (), tuple(missing))
    return merged, conflicts


_Settled = tuple[list[Conflict], list[Statement]]
"""The conflicts of one kind, and what is left of the loser."""


def _without_headers(said: list[Statement], keep: str | None) -> list[Statement]:
    headers = {each.subject for each in said if (each.predicate, each.object) == (TYPE, _HEADER)} - {keep, ""}
    return [each for each in said if each.subject not in headers and each.predicate != OWL + "imports"]


def _kinds(winner: _Part, loser: _Part) -> _Settled:
    """Terms that are a class in one and a property in the other."""
    ours, theirs = (
        dict.fromkeys(part.terms.classes, "a class") | dict.fromkeys(part.terms.properties, "a property")
        for part in (winner, loser)
    )
    clashing = {iri for iri in ours.keys() & theirs.keys() if ours[iri] != theirs[iri]}
    conflicts = [
        Conflict(
            "kind",
            iri,
            f"{winner.terms.label(iri)} is {ours[iri]} in {winner.name}, and {theirs[iri]} in {loser.name}",
            f"all that {loser.name} says of it is left out",
        )
        for iri in sorted(clashing)
    ]
    return conflicts, [each for each in loser.said if not clashing or clashing.isdisjoint(each.mentions())]


def _signatures(winner: _Part, loser: _Part) -> _Settled:
    """Properties given two domains or two ranges. Together these would demand both, which neither ontology meant."""
    ours, theirs = ({(each.subject, each.predicate) for each in part.said} for part in (winner, loser))
    conflicts, dropped = [], set[tuple[str, str]]()
    kinds = {(iri, f"<{OWL}{kind}Property>") for iri in winner.terms.properties for kind in ("Object", "Datatype")}
    for iri in sorted(winner.terms.properties.keys() & loser.terms.properties.keys()):
        first, second = winner.terms.properties[iri], loser.terms.properties[iri]
        opposed = not (first.takes_entities and second.takes_entities) and not (first.values and second.values)
        for side, predicates in _SIDES.items():
            stated = {(iri, predicate) for predicate in predicates}
            in_both = not (stated.isdisjoint(ours) or stated.isdisjoint(theirs))
            if side == "domain" and in_both and set(first.domain) != set(second.domain):
                kept, lost = (describe_requirement(p.terms, p.terms.properties[iri].domain) for p in (winner, loser))
            elif side == "range" and (in_both or opposed) and objects_of(first) != objects_of(second):
                kept, lost = describe_objects(winner.terms, first), describe_objects(loser.terms, second)
                dropped.add((iri, TYPE))
            else:
                continue
            dropped |= stated
            kept, lost = kept or "anything", lost or "anything"
            message = f"the {side} of {first.label} is {kept} in {winner.name}, and {lost} in {loser.name}"
            conflicts.append(Conflict(side, iri, message, f"{kept} is kept"))
    return conflicts, [
        each
        for each in loser.said
        if (each.subject, each.predicate) not in dropped
        or (each.predicate == TYPE and (each.subject, each.object) not in kinds)
    ]


def _labels(winner: _Part, loser: _Part) -> _Settled:
    """Different terms with one label, which an extractor could not tell apart, unless they are declared the same."""
    conflicts, renamed = [], dict[str, str]()
    pairs = [
        *_namesakes(winner.terms.classes.values(), loser.terms.classes.values()),
        *_namesakes(winner.terms.properties.values(), loser.terms.properties.values()),
    ]
    for ours, theirs in pairs:
        if not any(_are_equated(part.terms, ours.iri, theirs.iri) for part in (winner, loser)):
            renamed[theirs.iri] = label = f"{theirs.label} ({loser.name})"
            message = f'"{ours.label}" labels <{ours.iri}> in {winner.name}, and <{theirs.iri}> in {loser.name}'
            conflicts.append(Conflict("label", theirs.iri, message, f'the second is labelled "{label}"'))
    said = [each for each in loser.said if not (each.subject in renamed and each.predicate in LABEL_PROPERTIES)]
    for iri, label in renamed.items():
        triple = Triple(NamedNode(iri), NamedNode(RDFS + "label"), Literal(label))
        said.append(Statement(iri, RDFS + "label", str(triple.object), (triple,)))
    return conflicts, said


def _namesakes(ours: Iterable[Term], theirs: Iterable[Term]) -> Iterator[tuple[Term, Term]]:
    """Pairs that neither ontology has on its own."""
    mine, yours = ({term.iri: term for term in terms if term.is_offered} for terms in (ours, theirs))
    by_label = {words(term.label): term for iri, term in mine.items() if iri not in yours}
    for iri, term in yours.items():
        if iri not in mine and words(term.label) in by_label:
            yield by_label[words(term.label)], term


def _are_equated(ontology: Ontology, first: str, second: str) -> bool:
    term = ontology.classes.get(first) or ontology.properties.get(first)
    return term is not None and second in term.equivalents


def _contradictions(winner: _Part, loser: _Part) -> _Settled:
    """Errors that the two have only together. The loser's statements that cause them are left out."""
    known = winner.faults.keys() | loser.faults.keys()
    both = winner.plus(loser.said)
    new = [problem for key, problem in both.faults.items() if key not in known]
    if not new:
        return [], loser.said
    concerned = {problem.term for problem in new}
    concerned |= both.terms.closure(concerned)
    innocent = [each for each in loser.said if concerned.isdisjoint(each.mentions())]
    suspect = [each for each in loser.said if not concerned.isdisjoint(each.mentions())]
    kept: list[Statement] = []
    for batch in (innocent, suspect):
        _admit(batch, kept, lambda said: winner.plus(said).faults.keys() <= known)
    left_out = set(loser.said).difference(kept)
    conflicts = []
    for problem in new:
        near = both.terms.ancestors(problem.term)
        causes = [each for each in left_out if not near.isdisjoint(each.mentions())] or left_out
        listed = "; ".join(sorted(_spelt(both.terms, each) for each in causes))
        # A problem's last sentence is advice on a single file.
        message = f"with {loser.name} added to {winner.name}: {problem.message.rpartition('. ')[0]}"
        settlement = f"left out of {loser.name}: {listed}"
        conflicts.append(
            Conflict("cycle" if problem.kind == "cycle" else "contradiction", problem.term, message, settlement)
        )
    return conflicts, kept


def _admit(batch: list[Statement], kept: list[Statement], is_sound: Callable[[list[Statement]], bool]) -> None:
    """Keeps all that it can, halving a batch until the statements at fault stand alone."""
    if is_sound([*kept, *batch]):
        kept += batch
    elif len(batch) > 1:
        _admit(batch[: len(batch) // 2], kept, is_sound)
        _admit(batch[len(batch) // 2 :], kept, is_sound)


def _spelt(ontology: Ontology, statement: Statement) -> str:
    others = sorted(ontology.label(iri) for iri in statement.mentions() - {statement.subject})
    return " ".join(
        filter(None, [ontology.label(statement.subject), ontology.label(statement.predicate), ", ".join(others)])
    )
