"""What differs between two ontologies, in their users' words."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from factloom.names import words
from factloom.namespaces import OWL, RDFS, XSD, local_name
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.axioms.vocabulary import DOMAIN_INCLUDES, INVERSE_OF, RANGE_INCLUDES, TYPE
from factloom.ontology.changes.statements import Statement, statements
from factloom.ontology.describing import (
    describe_objects,
    describe_requirement,
    describe_restriction,
    describe_signature,
)
from factloom.ontology.files.reading import OntologyFile
from factloom.ontology.hierarchy import Ontology, SomeTerm
from factloom.ontology.results import Change
from factloom.ontology.terms import Class, Individual, Property, Requirement, Restriction, Term
from factloom.values.data_range import ANY_LITERAL, DataRange

# The words for a change, and whether it can retract facts.
_Said = Iterator[tuple[str, bool]]

# What these say is compared by its meaning, in the terms.
_UNDERSTOOD = {
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(OWL + name for name in ("equivalentClass", "equivalentProperty", "disjointWith", "disjointUnionOf", "hasKey")),
    *(OWL + name for name in ("unionOf", "intersectionOf", "complementOf", "oneOf", "withRestrictions")),
    *(*DOMAIN_INCLUDES, *RANGE_INCLUDES, *INVERSE_OF, TYPE),
}
_MUTUAL = ("the same as", "disjoint with", "the inverse of")
_UNENFORCED = {f"<{OWL}{kind}Property>" for kind in ("Asymmetric", "Reflexive", "Irreflexive")}


def diff(old: OntologyFile, new: OntologyFile, language: str = "en") -> list[Change]:
    """The changes from one ontology to the other. Those that can retract facts come first."""
    both = _Comparison(build_ontology([old], language), build_ontology([new], language))
    changes = [
        *both.terms("class", both.old.classes, both.new.classes, both.classes),
        *both.terms("property", both.old.properties, both.new.properties, both.properties),
        *both.terms("individual", both.old.individuals, both.new.individuals, both.individuals),
    ]
    told = {change.term for change in changes}
    rest = {(each.subject, _topic(each)) for each in set(statements(old)) ^ set(statements(new)) if _is_extra(each)}
    changes += [
        Change(iri, f"{topic} of {both.new.label(iri)} changed") for iri, topic in sorted(rest) if iri not in told
    ]
    return sorted(changes, key=lambda change: not change.can_retract)


def _is_extra(statement: Statement) -> bool:
    return bool(statement.subject) and (statement.predicate not in _UNDERSTOOD or statement.object in _UNENFORCED)


def _topic(statement: Statement) -> str:
    return words(local_name(statement.predicate))


class _Comparison:
    def __init__(self, old: Ontology, new: Ontology) -> None:
        self.old, self.new = old, new
        self._kept = (old.classes.keys() & new.classes.keys()) | (old.properties.keys() & new.properties.keys())
        self._limited = {rule.property for term in new.classes.values() for rule in term.restrictions if _limits(rule)}

    def terms(
        self,
        kind: str,
        old: Mapping[str, SomeTerm],
        new: Mapping[str, SomeTerm],
        compare: Callable[[SomeTerm, SomeTerm], _Said],
    ) -> Iterator[Change]:
        for iri in sorted(old.keys() | new.keys()):
            if iri not in new:
                yield Change(iri, f"{kind} {old[iri].label} removed", True)
            elif iri not in old:
                yield Change(iri, f"{kind} {new[iri].label} added{self._introduction(new[iri])}")
            elif old[iri] != new[iri]:
                said = (*self._names(old[iri], new[iri]), *compare(old[iri], new[iri]))
                yield from (Change(iri, message, can_retract) for message, can_retract in said)

    def classes(self, old: Class, new: Class) -> _Said:
        def is_lost(iri: str) -> bool:
            return iri not in self.new.ancestors(new.iri)

        yield from self._links(new, "a kind of", old.parents, new.parents, self._demands, is_lost)
        # Classes that are the same gain and lose each other's demands.
        yield from self._links(
            new, "the same as", old.equivalents, new.equivalents, lambda _: self._demands(new.iri), is_lost
        )
        yield from self._links(new, "disjoint with", old.disjoint, new.disjoint, lambda _: True, lambda _: False)
        if old.members != new.members:
            before, after = _listed(self.old, old.members) or "any", _listed(self.new, new.members) or "any"
            wider = not new.members or bool(old.members and old.members <= new.members)
            yield f"members of {new.label} changed from {before} to {after}", not wider
        for word, ontology, having, lacking in (("no longer", self.old, old, new), ("now", self.new, new, old)):
            kept = set(map(_unordered, lacking.restrictions))
            for rule in (rule for rule in having.restrictions if _unordered(rule) not in kept):
                message = f'{new.label} {word} demands "{describe_restriction(ontology, rule)}"'
                yield message, having is new and _limits(rule)
            # A key decides which mentions are one entity, and so which values compete.
            for key in (key for key in having.keys if key not in lacking.keys):
                yield f"{new.label} is {word} identified by {_listed(ontology, key)}", True

    def properties(self, old: Property, new: Property) -> _Said:
        if set(old.domain) != set(new.domain):
            before, after = describe_requirement(self.old, old.domain), describe_requirement(self.new, new.domain)
            message = f"domain of {new.label} changed from {before or 'anything'} to {after or 'anything'}"
            yield message, not self._is_safe(old.domain, new.domain)
        if objects_of(old) != objects_of(new):
            before, after = describe_objects(self.old, old), describe_objects(self.new, new)
            yield f"range of {new.label} changed from {before} to {after}", not self._takes_all_it_took(old, new)
        for phrase, was, now in (
            ("functional (at most one value)", old.functional, new.functional),
            ("inverse functional (identifies its subject)", old.inverse_functional, new.inverse_functional),
            ("transitive", old.transitive, new.transitive),
            ("symmetric", old.iri in old.inverses, new.iri in new.inverses),
        ):
            if was != now:
                can_retract = phrase.startswith("inverse") or (now and phrase != "transitive")
                yield f"{new.label} is {'now' if now else 'no longer'} {phrase}", can_retract
        for phrase, first, second in (
            ("a kind of", old.parents, new.parents),
            ("the same as", old.equivalents, new.equivalents),
            ("the inverse of", old.inverses - {old.iri}, new.inverses - {new.iri}),
        ):
            yield from self._links(new, phrase, first, second, lambda _: self._is_limited(new.iri), lambda _: False)

    def individuals(self, old: Individual, new: Individual) -> _Said:
        lost = self.old.closure(old.types) - self.new.closure(new.types)
        yield from self._links(new, "of the class", old.types, new.types, self._demands, lost.__contains__)

    def _introduction(self, term: Term) -> str:
        if isinstance(term, Property):
            return f": {describe_signature(self.new, term)}"
        return f", a kind of {_listed(self.new, term.parents)}" if isinstance(term, Class) and term.parents else ""

    def _names(self, old: Term, new: Term) -> _Said:
        """Claims name terms as their extractor did, so a name that is lost can lose them."""
        still = {words(name) for name in (*new.names, local_name(new.iri))}
        if old.label != new.label:
            lost = words(old.label) not in still
            yield f'label of {local_name(new.iri)} changed from "{old.label}" to "{new.label}"', lost
        for name in sorted(set(old.names) ^ set(new.names)):
            if name not in (old.label, new.label):
                word = "now" if name in new.names else "no longer"
                yield f'{new.label} is {word} also called "{name}"', words(name) not in still
        if old.description != new.description:
            yield f"description of {new.label} changed", False
        if old.deprecated != new.deprecated:
            yield f"{new.label} is {'now' if new.deprecated else 'no longer'} deprecated", False

    def _links(
        self,
        term: Term,
        phrase: str,
        before: frozenset[str],
        after: frozenset[str],
        gain_retracts: Callable[[str], bool],
        loss_retracts: Callable[[str], bool],
    ) -> _Said:
        for iri in sorted(before ^ after):
            if phrase in _MUTUAL and iri < term.iri and iri in self._kept:
                continue  # It is told of the other term.
            if iri in after:
                yield f"{term.label} is now {phrase} {self.new.label(iri)}", gain_retracts(iri)
            else:
                yield f"{term.label} is no longer {phrase} {self.old.label(iri)}", loss_retracts(iri)

    def _demands(self, iri: str) -> bool:
        """Whether the class now demands anything of its members that a fact could break."""
        above = [self.new.classes[each] for each in self.new.ancestors(iri)]
        return any(term.disjoint or term.members or term.keys or any(map(_limits, term.restrictions)) for term in above)

    def _is_limited(self, iri: str) -> bool:
        above = [self.new.properties[each] for each, _ in self.new.implied((iri, False))]
        return any(term.functional or term.inverse_functional or term.iri in self._limited for term in above)

    def _is_safe(self, old: Requirement, new: Requirement) -> bool:
        """A thing whose class was only assumed from a domain or range loses it when there comes to be a choice."""
        choice = any(
            len(group) > 1 and not any(self.new.meets([iri], (group - {iri},)) for iri in group) for group in new
        )
        return self.new.is_within(old, new) and not (choice and all(len(group) == 1 for group in old))

    def _takes_all_it_took(self, old: Property, new: Property) -> bool:
        listed = not new.range_individuals or bool(
            old.range_individuals and old.range_individuals <= new.range_individuals
        )
        entities = not old.takes_entities or (new.takes_entities and listed and self._is_safe(old.range, new.range))
        return entities and all(not _wider(each).isdisjoint(new.values) for each in old.values)


def objects_of(term: Property) -> object:
    """Equal for properties that take the same objects."""
    return term.takes_entities, set(term.range), term.range_individuals, set(map(_sorted_choices, term.values))


def _wider(values: DataRange) -> set[DataRange]:
    datatypes = {values.datatype, ANY_LITERAL, XSD + "string"}
    datatypes |= {XSD + "decimal"} if values.datatype == XSD + "integer" else set()
    return {values, *(DataRange(datatype=datatype) for datatype in datatypes)}


def _sorted_choices(values: DataRange) -> DataRange:
    return replace(values, one_of=tuple(sorted(values.one_of)), patterns=tuple(sorted(values.patterns)))


def _unordered(rule: Restriction) -> object:
    return replace(rule, classes=(), values=()), frozenset(rule.classes), frozenset(map(_sorted_choices, rule.values))


def _limits(rule: Restriction) -> bool:
    """A value that is required and missing is only reported."""
    return rule.only or rule.maximum is not None


def _listed(ontology: Ontology, iris: Iterable[str]) -> str:
    return ", ".join(sorted(map(ontology.label, iris)))
