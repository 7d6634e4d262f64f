"""An ontology's triples, indexed for walking."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple

from factloom.namespaces import RDF
from factloom.ontology.axioms.vocabulary import TYPE

# A node is an IRI, or "_:" and a blank node's label.
Value = str | Literal
Item = TypeVar("Item")


def is_named(node: str) -> bool:
    return not node.startswith("_:")


class Graph:
    """Answers come in the order of the statements, so sorted statements give the same answers every time."""

    def __init__(self, statements: Iterable[Triple | Quad]) -> None:
        self._nodes: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._literals: dict[str, dict[str, list[Literal]]] = defaultdict(dict)
        self._instances: dict[str, list[str]] = defaultdict(list)
        for statement in statements:
            subject, predicate, target = _node(statement.subject), statement.predicate.value, statement.object
            if isinstance(target, Literal):
                self._literals[predicate].setdefault(subject, []).append(target)
                continue
            self._nodes[predicate].setdefault(subject, []).append(node := _node(target))
            if predicate == TYPE:
                self._instances[node].append(subject)

    def predicates(self) -> set[str]:
        return self._nodes.keys() | self._literals.keys()

    def subjects(self, *predicates: str) -> set[str]:
        """The nodes that have a value for one of the predicates."""
        return set[str]().union(
            *(index.get(name, ()) for name in predicates for index in (self._nodes, self._literals))
        )

    def objects(self, *predicates: str) -> set[str]:
        """The nodes that are a value of one of the predicates."""
        return set[str]().union(*(nodes for name in predicates for nodes in self._nodes.get(name, {}).values()))

    def literals_by_subject(self, *predicates: str) -> dict[str, list[Literal]]:
        found: dict[str, list[Literal]] = {}
        for predicate in predicates:
            for subject, literals in self._literals.get(predicate, {}).items():
                found[subject] = found[subject] + literals if subject in found else literals
        return found

    def nodes(self, subject: str, *predicates: str) -> list[str]:
        return _look_up(self._nodes, subject, predicates)

    def literals(self, subject: str, *predicates: str) -> list[Literal]:
        return _look_up(self._literals, subject, predicates)

    def values(self, subject: str, predicate: str) -> list[Value]:
        return [*self.nodes(subject, predicate), *self.literals(subject, predicate)]

    def links(self, *predicates: str) -> list[tuple[str, str]]:
        """The subject and object of every statement that joins two nodes by one of the predicates."""
        indexes = (self._nodes.get(predicate, {}) for predicate in predicates)
        return [(subject, node) for index in indexes for subject, nodes in index.items() for node in nodes]

    def instances(self, *types: str) -> set[str]:
        return {subject for iri in types for subject in self._instances.get(iri, ())}

    def items(self, head: str) -> Iterator[Value]:
        """The items of an RDF list, as far as it is well formed."""
        seen = set()
        while head not in seen:
            seen.add(head)
            yield from self.values(head, RDF + "first")
            head = next(iter(self.nodes(head, RDF + "rest")), head)

    def listed(self, subject: str, *predicates: str) -> list[str]:
        """The nodes in the lists that the subject has for these predicates."""
        heads = self.nodes(subject, *predicates)
        return heads and [item for head in heads for item in self.items(head) if isinstance(item, str)]


def _look_up(index: dict[str, dict[str, list[Item]]], subject: str, predicates: Iterable[str]) -> list[Item]:
    found: list[Item] = []
    for predicate in predicates:
        if predicate in index and subject in index[predicate]:
            found += index[predicate][subject]
    return found


def _node(term: NamedNode | BlankNode | Triple) -> str:
    if isinstance(term, NamedNode):
        return term.value
    return f"_:{term.value if isinstance(term, BlankNode) else term}"
