"""How a query finds the members of each class, the classes above a class, and the classes themselves."""

from collections import Counter, defaultdict

from factloom.namespaces import OWL, RDF, RDFS
from factloom.ontology.axioms.vocabulary import SUBCLASS_OF, TYPE, is_built_in
from factloom.ontology.hierarchy import Ontology
from factloom.plans.sparql.layout import HOLE
from factloom.questions.graph.census import Census
from factloom.stores.graph.ntriples import write_term

_ITEM = f"<{RDF}rest>*/<{RDF}first>"
_UPWARDS = {
    OWL + "equivalentClass": f"<{OWL}equivalentClass>|^<{OWL}equivalentClass>",
    OWL + "intersectionOf": f"<{OWL}intersectionOf>/{_ITEM}",
    OWL + "unionOf": f"^(<{OWL}unionOf>/{_ITEM})",
    OWL + "disjointUnionOf": f"^(<{OWL}disjointUnionOf>/{_ITEM})",
}


class Classes:
    """The graph holds the closure of the stored ontologies, but not that of one that came within the data."""

    def __init__(self, census: Census, ontology: Ontology) -> None:
        self._census = census
        self._ontology = ontology
        used = {edge.predicate for edge in census.definitions}
        steps = [f"<{SUBCLASS_OF}>", *(step for predicate, step in _UPWARDS.items() if predicate in used)]
        self.above = f"({'|'.join(steps)})+" if steps[1:] else f"{steps[0]}+"
        self.sizes = Counter[str]()
        for types, count in census.members.items():
            self.sizes.update(dict.fromkeys(ontology.closure(types), count))
        self._unstated = {iri for types in census.members for iri in ontology.closure(types) - types}
        # Oxigraph gives each pair of an alternative path once.
        self.is_a = f"a|a/{self.above}" if self._unstated else "a"
        self._by_use = self._ends_of_properties()

    def members(self, iri: str) -> tuple[str, ...]:
        return (*self._by_use.get(iri, ()),) or (f"{HOLE} {self.is_a if iri in self._unstated else 'a'} <{iri}>",)

    def is_known_by_use(self, iri: str) -> bool:
        return iri in self._by_use

    def declarations(self) -> tuple[str, ...]:
        """Few patterns that between them match every class."""
        found: dict[str, set[str]] = {f"{HOLE} a <{OWL}Class>": set(), f"{HOLE} a <{RDFS}Class>": set()}
        for edge in self._census.definitions:
            predicate, subject, object = (
                edge.predicate,
                write_term(edge.subject),
                write_term(edge.object, edge.datatype),
            )
            if predicate == TYPE and (way := f"{HOLE} a {object}") in found:
                found[way].add(subject)
            if predicate == SUBCLASS_OF:
                found.setdefault(f"{HOLE} <{predicate}> []", set()).add(subject)
                found.setdefault(f"[] <{predicate}> {HOLE}", set()).add(object)
        found[f"[] a {HOLE}"] = {f"<{iri}>" for types in self._census.members for iri in types}
        missing, ways = {f"<{iri}>" for iri in self._ontology.classes}, []
        for way, matched in found.items():
            if missing & matched:
                missing -= matched
                ways.append(way)
        return tuple(ways or list(found)[:1])

    def built_in(self) -> tuple[str, ...]:
        """Those of RDF and OWL themselves that the graph uses as classes."""
        definitions = self._census.definitions
        named = {edge.object for edge in definitions if edge.predicate in (TYPE, SUBCLASS_OF) and not edge.datatype}
        named |= {edge.subject for edge in definitions} | self._census.of_individuals
        return tuple(f"<{iri}>" for iri in sorted(named) if is_built_in(iri))

    def _ends_of_properties(self) -> dict[str, list[str]]:
        """A class that nothing is stated to belong to has the members that domains and ranges give it."""
        ways, used = defaultdict(list), {*self._census.attributes, *self._census.relations}
        for iri, term in self._ontology.properties.items():
            ends = [(term.domain, f"{HOLE} <{iri}> []")] * (iri in used)
            ends += [(term.range, f"[] <{iri}> {HOLE}")] * (iri in self._census.relations)
            for requirement, way in ends:
                demanded = (one for group in requirement if len(group) == 1 for one in group)
                for empty in sorted(self._ontology.closure(demanded) - self.sizes.keys()):
                    ways[empty].append(way)
        return ways
