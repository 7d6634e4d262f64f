"""From the triples of several ontologies to one set of terms."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256

from pyoxigraph import RdfFormat, parse

from factloom.namespaces import OWL
from factloom.ontology.axioms.expressions import Expressions
from factloom.ontology.axioms.graph import Graph, is_named
from factloom.ontology.axioms.inventory import take_inventory
from factloom.ontology.axioms.naming import Naming
from factloom.ontology.axioms.signatures import Signatures
from factloom.ontology.axioms.vocabulary import INVERSE_OF, SUBCLASS_OF, SUBPROPERTY_OF, TYPE
from factloom.ontology.files.reading import OntologyFile, merged_ntriples, merged_prefixes
from factloom.ontology.hierarchy import Ontology, reachable
from factloom.ontology.terms import Class, Individual, Property

_UNION = OWL + "unionOf"


def build_ontology(files: Sequence[OntologyFile], language: str = "en") -> Ontology:
    """Several ontologies as one, whatever their order, with labels in `language` where there is a choice."""
    return Builder(files, language).ontology()


class Builder:
    """For those who need the `graph`, `inventory` or `expressions` as well as the ontology."""

    def __init__(self, files: Sequence[OntologyFile], language: str) -> None:
        ntriples = merged_ntriples(files)
        self.graph = Graph(parse(ntriples, RdfFormat.N_TRIPLES, lenient=True))
        self.inventory = take_inventory(self.graph)
        self.expressions = Expressions(self.graph, self.inventory)
        self._naming = Naming(self.graph, language)
        self._prefixes = merged_prefixes(files)
        self._digest = sha256(f"{language}\n{ntriples}".encode()).hexdigest()

    def ontology(self) -> Ontology:
        classes, linked = self._classes(), self._linked_properties()
        signatures = Signatures(self.graph, self.expressions, Ontology(classes, linked))
        properties = {iri: signatures.complete(term) for iri, term in linked.items()}
        return Ontology(classes, properties, self._individuals(classes.values()), self._prefixes, self._digest)

    def _classes(self) -> dict[str, Class]:
        graph, known = self.graph, self.inventory.classes
        equivalents = _both_ways(graph.links(OWL + "equivalentClass"))
        definitions = {iri: [iri, *(node for node in equivalents.get(iri, ()) if not is_named(node))] for iri in known}
        demands = {iri: self._conjuncts([*definitions[iri], *graph.nodes(iri, SUBCLASS_OF)], iri) for iri in known}
        parents = {iri: known.intersection(demands[iri]) - {iri} for iri in known}
        for iri in known:
            for definition in definitions[iri]:
                for member in known.intersection(graph.listed(definition, _UNION, OWL + "disjointUnionOf")):
                    parents[member] |= {iri} - {member}
        # What a named superclass demands is inherited through the hierarchy.
        direct = {iri: [node for node in demands[iri] if node == iri or node not in known] for iri in known}
        disjoint = self._disjoint(direct)
        return {
            iri: Class(
                **self._naming.fields(iri),
                parents=parents[iri],
                equivalents=known.intersection(equivalents.get(iri, ())) - {iri},
                disjoint=known.intersection(disjoint.get(iri, ())),
                restrictions=tuple(
                    dict.fromkeys(r for node in direct[iri] for r in self.expressions.restrictions(node))
                ),
                members=self._members(direct[iri]),
                keys=self._keys(iri),
            )
            for iri in sorted(known)
        }

    def _conjuncts(self, expressions: Sequence[str], iri: str) -> list[str]:
        """The expressions and the members of their intersections, without looking into other named classes."""

        def members(node: str) -> list[str]:
            if node != iri and node in self.inventory.classes:
                return []
            return [*(expressions if node == iri else ()), *self.graph.listed(node, OWL + "intersectionOf")]

        return sorted(reachable(iri, members))

    def _disjoint(self, demands: dict[str, list[str]]) -> dict[str, set[str]]:
        graph = self.graph
        pairs = graph.links(OWL + "disjointWith")
        pairs += [(second, first) for first, second in pairs]
        pairs += [
            (iri, other)
            for iri, nodes in demands.items()
            for node in nodes
            for other in graph.nodes(node, OWL + "complementOf")
        ]
        pairs += [
            (iri, member) for iri, other in pairs if not is_named(other) for member in graph.listed(other, _UNION)
        ]
        disjoint = _both_ways(pairs)
        groups = [graph.listed(axiom, OWL + "members") for axiom in graph.instances(OWL + "AllDisjointClasses")]
        groups += [graph.listed(iri, OWL + "disjointUnionOf") for iri, _ in graph.links(OWL + "disjointUnionOf")]
        for group in map(set, groups):
            for iri in group:
                disjoint[iri] |= group - {iri}
        return disjoint

    def _members(self, demands: Iterable[str]) -> frozenset[str]:
        listed = [self.graph.listed(node, OWL + "oneOf") for node in demands]
        closed = [frozenset(items) for items in listed if items and self.inventory.individuals.issuperset(items)]
        return frozenset.intersection(*closed) if closed else frozenset()

    def _keys(self, iri: str) -> tuple[frozenset[str], ...]:
        keys = (frozenset(map(str, self.graph.items(head))) for head in self.graph.nodes(iri, OWL + "hasKey"))
        return tuple(key for key in keys if key and key <= self.inventory.properties)

    def _linked_properties(self) -> dict[str, Property]:
        graph, known = self.graph, self.inventory.properties
        same = graph.links(OWL + "equivalentProperty")
        equivalents = _both_ways(same)
        opposite = graph.links(*INVERSE_OF) + [(iri, iri) for iri in graph.instances(OWL + "SymmetricProperty")]
        opposite += [
            (iri, other) for iri, node in same if not is_named(node) for other in graph.nodes(node, *INVERSE_OF)
        ]
        inverses = _both_ways(opposite)
        return {
            iri: Property(
                **self._naming.fields(iri),
                parents=known.intersection(graph.nodes(iri, SUBPROPERTY_OF)) - {iri},
                equivalents=known.intersection(equivalents.get(iri, ())) - {iri},
                inverses=known.intersection(inverses.get(iri, ())),
                question=self._naming.question(iri),
            )
            for iri in sorted(known)
        }

    def _individuals(self, classes: Collection[Class]) -> dict[str, Individual]:
        types = {iri: set(self.graph.nodes(iri, TYPE)) for iri in self.inventory.individuals}
        for term in (term for term in classes if term.members):
            # A class that only lies within a list of individuals need not hold them all.
            for definition in (term.iri, *self.graph.nodes(term.iri, OWL + "equivalentClass")):
                for member in term.members.intersection(self.graph.listed(definition, OWL + "oneOf")):
                    types[member].add(term.iri)
        known = self.inventory.classes
        return {iri: Individual(**self._naming.fields(iri), types=known & types[iri]) for iri in sorted(types)}


def _both_ways(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    linked: dict[str, set[str]] = defaultdict(set)
    for first, second in pairs:
        linked[first].add(second)
        linked[second].add(first)
    return linked
