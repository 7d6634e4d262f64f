"""What each property applies to and what it takes, with all that its super-properties and inverses imply."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from factloom.namespaces import OWL
from factloom.ontology.axioms.datatypes import usable
from factloom.ontology.axioms.expressions import Expressions, Filler, all_of, any_of, shared_values
from factloom.ontology.axioms.graph import Graph
from factloom.ontology.axioms.vocabulary import DOMAIN, DOMAIN_INCLUDES, RANGE, RANGE_INCLUDES, TYPE
from factloom.ontology.hierarchy import Ontology, Role
from factloom.ontology.terms import Property, Requirement
from factloom.values.data_range import DataRange


class Signatures:
    """`ontology` needs its classes, and the links between its properties."""

    def __init__(self, graph: Graph, expressions: Expressions, ontology: Ontology) -> None:
        self._graph = graph
        self._expressions = expressions
        self._ontology = ontology
        self._stated: dict[tuple[str, ...], Filler] = {}
        # An inverse-functional property is one that is functional when it is read backwards.
        self._functional = {(iri, False) for iri in graph.instances(OWL + "FunctionalProperty")}
        self._functional |= {(iri, True) for iri in graph.instances(OWL + "InverseFunctionalProperty")}

    def complete(self, term: Property) -> Property:
        """The property with its domain, range, values and characteristics filled in."""
        iri = term.iri
        above = self._above(iri) if term.parents or term.equivalents or term.inverses else []
        roles = [(iri, False), *above]
        reversed_roles = [(other, not backwards) for other, backwards in roles]
        objects = [self.stated((iri, True), hints=True), *map(self.stated, reversed_roles[1:])]
        takes_entities, values = self._kinds(roles)
        for filler in objects[1:]:
            narrower = shared_values(values, filler.values)
            if narrower and narrower == tuple(map(usable, narrower)):
                values = narrower
        listed = [filler for filler in objects if filler.individuals and takes_entities]
        return replace(
            term,
            domain=self._requirement(self.stated((iri, False), hints=True), *map(self.stated, above)),
            takes_entities=takes_entities,
            range=self._requirement(*objects) if takes_entities else (),
            range_individuals=all_of(listed).individuals if listed else frozenset(),
            values=values,
            functional=not self._functional.isdisjoint(roles),
            inverse_functional=not self._functional.isdisjoint(reversed_roles),
            transitive=OWL + "TransitiveProperty" in self._graph.nodes(iri, TYPE),
        )

    def stated(self, role: Role, hints: bool = False) -> Filler:
        """What the role's subjects must be, by the property's own statements.

        `domainIncludes` and `rangeIncludes` are hints: they list what is expected of that one property, and imply
        nothing about the properties below it.
        """
        iri, backwards = role
        required = self._graph.nodes(iri, RANGE if backwards else DOMAIN)
        expected = self._graph.nodes(iri, *(RANGE_INCLUDES if backwards else DOMAIN_INCLUDES)) if hints else []
        key = (*required, "", *expected)  # many properties say the same
        if key not in self._stated:
            parts = list(map(self._expressions.filler, required))
            if expected:
                parts.append(any_of(list(map(self._expressions.filler, expected))))
            self._stated[key] = all_of(parts)
        return self._stated[key]

    def _above(self, iri: str) -> list[Role]:
        """The other roles that the property implies, the most specific first."""
        implied = self._ontology.implied
        return sorted(implied((iri, False)) - {(iri, False)}, key=lambda role: (-len(implied(role)), role))

    def _kinds(self, roles: Iterable[Role]) -> tuple[bool, tuple[DataRange, ...]]:
        """Whether entities are taken, and which literals, by the first of the roles that tells."""
        for iri, backwards in roles:
            if backwards:
                return True, ()
            objects = self.stated((iri, True), hints=True)
            types = self._graph.nodes(iri, TYPE)
            is_object, is_data = OWL + "ObjectProperty" in types, OWL + "DatatypeProperty" in types
            if objects.values:
                return bool(objects.classes or objects.individuals), objects.values
            if is_data and not is_object:
                return False, (DataRange(),)
            if objects or (is_object and not is_data) or OWL + "Thing" in self._graph.nodes(iri, RANGE):
                return True, ()
        return True, (DataRange(),)

    def _requirement(self, own: Filler, *inherited: Filler) -> Requirement:
        """All that is demanded, as far as something could meet it, and none of it twice."""
        ontology, groups = self._ontology, own.classes
        if len(groups) > 1 and not ontology.satisfiable(groups):
            # Several domains that exclude each other were meant as alternatives.
            groups = (frozenset[str]().union(*groups),)
        for group in (group for filler in inherited for group in filler.classes):
            if group not in groups and ontology.satisfiable((*groups, group)):
                groups = (*groups, group)
        return self._without_implied(groups) if len(groups) > 1 else groups

    def _without_implied(self, groups: Requirement) -> Requirement:
        ontology = self._ontology
        reached = Counter(iri for group in groups for iri in ontology.closure(group))
        for group in reversed(groups):
            if any(reached[iri] > 1 for iri in group):
                others = tuple(other for other in groups if other != group)
                if ontology.is_within(others, (group,)):
                    groups = others
        return groups
