"""How a graph uses its classes and properties."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from sys import intern

from factloom.facts.claims import Edge
from factloom.namespaces import OWL, RDF, RDFS
from factloom.ontology.axioms import vocabulary as words
from factloom.questions.graph.literals import Term, as_kept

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
    values: Counter[Term] = field(default_factory=Counter)
    single: bool = True
    in_data: bool = False
    """A subject has it of which more is known than the ontologies say."""


@dataclass
class _Column:
    """The statements with one predicate and one datatype, kept as two lists to spare memory."""

    subjects: list[str] = field(default_factory=list)
    objects: list[str] = field(default_factory=list)


def is_class(node: str) -> bool:
    """Whether this object of rdf:type is a class of the user's."""
    return not (node.startswith("_:") or words.is_built_in(node))


class Census:
    def __init__(
        self,
        edges: Iterable[Edge],
        declared: Iterable[Edge] = (),
        types_elsewhere: Callable[[str], Types] = lambda _: _UNTYPED,
    ) -> None:
        """`edges` are all the statements of their subjects, and `declared` are those of the stored ontologies.

        `types_elsewhere` gives the types of an object that the edges give none.
        """
        self.relations: dict[str, Usage] = {}
        self.attributes: dict[str, Usage] = {}
        self.of_individuals: set[str] = set()
        """The classes of RDF and OWL themselves, such as owl:Thing, that individuals have."""
        self._types_elsewhere = types_elsewhere
        self._columns = _columns(edges)
        self._terms = {node for (iri, _), rows in self._columns.items() if iri in _DEFINING for node in rows.subjects}
        self._types = self._read_types()
        self.members = Counter(self._types.values())
        self.definitions = sorted(self._statements_of(self._terms))
        """What is said of classes and properties, by ontologies or within the data."""
        self._data = self._subjects_in_data(declared)
        self.in_data = {self._types.get(subject, _UNTYPED) for subject in self._data}
        datatypes = defaultdict(list)
        for predicate, datatype in sorted(self._columns):
            datatypes[predicate].append(datatype)
        for predicate, used in datatypes.items():
            if predicate not in (words.TYPE, OWL + "sameAs") and (pairs := self._pairs(predicate, {""} & {*used})):
                self.relations[predicate] = self._usage(pairs)
            if pairs := self._pairs(predicate, {*used} - {""}):
                self.attributes[predicate] = self._usage(pairs)

    def shapes(self) -> set[str]:
        """All that it found, but for how often and with which values."""
        found: set[tuple[object, ...]] = {("members", *sorted(types)) for types in self.members}
        for sort, usages in (("relation", self.relations), ("attribute", self.attributes)):
            for iri, usage in usages.items():
                found |= {(sort, iri, "of", *sorted(types)) for types in usage.subjects}
                found |= {(sort, iri, "to", *sorted(types)) for types in usage.objects}
                found |= {(sort, iri, "many")} if not usage.single else set()
        return {blake2b(repr(shape).encode(), digest_size=8).hexdigest() for shape in found}

    def _read_types(self) -> dict[str, Types]:
        """The types of each thing that has any. It also notes the terms that statements of type reveal."""
        members = defaultdict(set)
        for (predicate, datatype), column in self._columns.items():
            if predicate == words.TYPE and datatype:
                self._terms.update(column.subjects)
            elif predicate == words.TYPE:
                for subject, kind in zip(column.subjects, column.objects, strict=True):
                    members[kind].add(subject)
        types: dict[str, Types] = {}
        for kind, subjects in sorted(members.items()):
            if is_class(kind):
                self._terms.add(kind)
                wider = {earlier: earlier | {kind} for earlier in {types.get(node, _UNTYPED) for node in subjects}}
                types.update({node: wider[types.get(node, _UNTYPED)] for node in subjects})
            elif kind in _OF_INDIVIDUALS:
                self.of_individuals.add(kind)
            else:
                self._terms |= subjects
        return types

    def _statements_of(self, nodes: Collection[str]) -> set[Edge]:
        return {
            Edge(subject, predicate, object, datatype)
            for (predicate, datatype), column in self._columns.items()
            for subject, object in zip(column.subjects, column.objects, strict=True)
            if subject in nodes
        }

    def _subjects_in_data(self, declared: Iterable[Edge]) -> set[str]:
        """Those that are not terms, and of which more is said than the ontologies say."""
        linked: dict[str, set[str]] = defaultdict(set)
        for edge in declared:
            linked[edge.subject].add(edge.object)
            if not edge.datatype:
                linked[edge.object].add(edge.subject)
        subjects = set[str]().union(*(column.subjects for column in self._columns.values())) - self._terms
        stated = (edge for edge in self._statements_of(subjects & linked.keys()) if edge.predicate != words.TYPE)
        return subjects.difference(linked) | {e.subject for e in stated if e.object not in linked[e.subject]}

    def _pairs(self, predicate: str, datatypes: Iterable[str]) -> set[tuple[str, Term]]:
        """Each subject with each of its values. Of a term only the label counts, unless it is an individual too."""
        ignored = self._terms if words.is_built_in(predicate) else self._untyped_terms
        if predicate == LABEL:
            ignored = set()
        pairs: set[tuple[str, Term]] = set()
        for datatype in datatypes:
            column = self._columns[predicate, datatype]
            values = map(as_kept(set(column.objects), datatype).__getitem__, column.objects)
            pairs.update(pair for pair in zip(column.subjects, values, strict=True) if pair[0] not in ignored)
        return pairs

    @cached_property
    def _untyped_terms(self) -> set[str]:
        return self._terms.difference(self._types)

    def _usage(self, pairs: set[tuple[str, Term]]) -> Usage:
        subjects, values = {subject for subject, _ in pairs}, Counter([value for _, value in pairs])
        return Usage(
            subjects=Counter([self._types.get(subject, _UNTYPED) for subject in subjects]),
            objects={self._types.get(node) or self._types_elsewhere(node) for node, datatype in values if not datatype},
            values=values,
            single=len(subjects) == len(pairs),
            in_data=not self._data.isdisjoint(subjects),
        )


def _columns(edges: Iterable[Edge]) -> dict[tuple[str, str], _Column]:
    columns: dict[tuple[str, str], _Column] = defaultdict(_Column)
    for subject, predicate, object, datatype in edges:
        column = columns[predicate, datatype]
        column.subjects.append(intern(subject))
        column.objects.append(intern(object))
    return columns
