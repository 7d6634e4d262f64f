"""How a graph uses its classes and properties, counted in one pass."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import groupby
from operator import attrgetter

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad

from factloom.facts.claims import Edge
from factloom.namespaces import OWL, RDF, RDFS
from factloom.ontology.axioms import vocabulary as words
from factloom.stores.graph.index import Quads
from factloom.stores.graph.statements import resource

Types = frozenset[str]
LABEL = RDFS + "label"
_UNTYPED: Types = frozenset()
_OF_INDIVIDUALS = (OWL + "NamedIndividual", OWL + "Thing", RDFS + "Resource")
_OF_TERMS = (words.SUBCLASS_OF, words.SUBPROPERTY_OF, words.DOMAIN, words.RANGE, *words.INVERSE_OF, RDF + "first")
_DEFINING = (
    *_OF_TERMS,
    *(OWL + name for name in ("equivalentClass", "equivalentProperty", "unionOf", "intersectionOf")),
)


@dataclass
class Usage:
    """Of one property, with entities as its values or with literals."""

    subjects: Counter[Types] = field(default_factory=Counter)
    """How many subjects it has with each set of types."""
    objects: set[Types] = field(default_factory=set)
    values: Counter[object] = field(default_factory=Counter)
    single: bool = True
    in_data: bool = False
    """A subject has it of which more is known than the ontologies say."""


class Census:
    def __init__(self, store: Quads, declared: Iterable[Edge], only: Collection[str] | None = None) -> None:
        """`declared` are the statements of the stored ontologies. With `only`, other subjects are not counted."""
        self._store = store
        self._only = None if only is None else [quad for node in only for quad in self._about(resource(node), None)]
        self.relations: dict[str, Usage] = defaultdict(Usage)
        self.attributes: dict[str, Usage] = defaultdict(Usage)
        self.definitions: list[Quad] = []
        """What is said of classes and properties, by ontologies or within the data."""
        self.in_data: set[Types] = set()
        self.of_individuals: set[str] = set()
        """The classes of RDF and OWL themselves, such as owl:Thing, that individuals have."""
        self._terms = {quad.subject for predicate in _DEFINING for quad in self._quads(predicate)}
        self._types = self._read_types()
        self.members = Counter(self._types.values())
        own: dict[object, set[str]] = defaultdict(set)
        for edge in declared:
            own[resource(edge.subject)].add(edge.object.removeprefix("_:"))
            if not edge.datatype:
                own[resource(edge.object)].add(edge.subject.removeprefix("_:"))
        # The index keeps each subject's statements together.
        for subject, quads in groupby(self._quads(None), attrgetter("subject")):
            self._count(subject, list(quads), own.get(subject))
        # A node that has changed its class has done so as an object too.
        for node in map(resource, only or ()):
            for predicate in {
                quad.predicate.value for quad in store.quads_for_pattern(None, None, node, DefaultGraph())
            }:
                self.relations[predicate].objects.add(self._types_of(node))

    def shapes(self) -> set[str]:
        """All that it found, but for how often and with which values."""
        found: set[tuple[object, ...]] = {("members", *sorted(types)) for types in self.members}
        for sort, usages in (("relation", self.relations), ("attribute", self.attributes)):
            for iri, usage in usages.items():
                found |= {(sort, iri, "of", *sorted(types)) for types in usage.subjects}
                found |= {(sort, iri, "to", *sorted(types)) for types in usage.objects}
                found |= {(sort, iri, "many")} if not usage.single else set()
        return {blake2b(repr(shape).encode(), digest_size=8).hexdigest() for shape in found}

    def _quads(self, predicate: str | None) -> Iterator[Quad]:
        if self._only is None:
            return self._about(None, predicate)
        return (quad for quad in self._only if predicate in (None, quad.predicate.value))

    def _about(self, subject: NamedNode | BlankNode | None, predicate: str | None) -> Iterator[Quad]:
        return self._store.quads_for_pattern(subject, NamedNode(predicate) if predicate else None, None, DefaultGraph())

    def _types_of(self, thing: object) -> Types:
        if self._only is None or not isinstance(thing, NamedNode | BlankNode):
            return self._types.get(thing, _UNTYPED)
        kinds = (quad.object.value for quad in self._about(thing, words.TYPE) if isinstance(quad.object, NamedNode))
        return frozenset(kind for kind in kinds if not words.is_built_in(kind))

    def _read_types(self) -> dict[object, Types]:
        types: dict[object, Types] = {}
        shared: dict[Types, Types] = {}
        for kind, quads in groupby(self._quads(words.TYPE), attrgetter("object")):
            if isinstance(kind, NamedNode) and not words.is_built_in(kind.value):
                self._terms.add(kind)
                for quad in quads:
                    wider = types.get(quad.subject, _UNTYPED) | {kind.value}
                    types[quad.subject] = shared.setdefault(wider, wider)
            elif isinstance(kind, NamedNode) and kind.value in _OF_INDIVIDUALS:
                self.of_individuals.add(kind.value)
            else:
                self._terms.update(quad.subject for quad in quads)
        return types

    def _count(self, subject: object, quads: list[Quad], declared: set[str] | None) -> None:
        """`declared` is all that an ontology links the subject with, if any mentions it."""
        types = self._types.get(subject, _UNTYPED)
        if subject in self._terms:
            self.definitions += quads
            quads = [quad for quad in quads if quad.predicate.value == LABEL or (types and _is_own(quad))]
            in_data = False
        else:
            stated = (quad.object for quad in quads if quad.predicate.value != words.TYPE)
            in_data = declared is None or any(getattr(value, "value", "") not in declared for value in stated)
        if in_data:
            self.in_data.add(types)
        seen: set[int] = set()
        for quad in quads:
            predicate, value = quad.predicate.value, quad.object
            if isinstance(value, Literal):
                usage = self.attributes[predicate]
            elif predicate in (words.TYPE, OWL + "sameAs"):
                continue
            else:
                usage = self.relations[predicate]
                usage.objects.add(self._types_of(value))
            usage.values[value] += 1
            if id(usage) in seen:
                usage.single = False
            else:
                seen.add(id(usage))
                usage.subjects[types] += 1
                usage.in_data |= in_data


def _is_own(quad: Quad) -> bool:
    return not words.is_built_in(quad.predicate.value)
