"""An ontology's triples, indexed for walking."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple

from factloom.namespaces import RDF
from factloom.ontology.vocabulary import TYPE

# A node is an IRI, or "_:" and a blank node's label.
Value = str | Literal


def is_named(node: str) -> bool:
    return not node.startswith("_:")


class Graph:
    """Answers come in the order of the statements, so sorted statements give the same answers every time."""

    def __init__(self, statements: Iterable[Triple | Quad]) -> None:
        self._about: dict[str, dict[str, list[Value]]] = defaultdict(dict)
        self._links: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._instances: dict[str, list[str]] = defaultdict(list)
        for statement in statements:
            subject, predicate, target = _node(statement.subject), statement.predicate.value, statement.object
            value = target if isinstance(target, Literal) else _node(target)
            self._about[subject].setdefault(predicate, []).append(value)
            if isinstance(value, str):
                self._links[predicate].append((subject, value))
                if predicate == TYPE:
                    self._instances[value].append(subject)

    def subjects(self) -> Iterable[str]:
        return self._about.keys()

    def about(self, subject: str) -> Mapping[str, list[Value]]:
        """The subject's values, by predicate."""
        return self._about.get(subject, {})

    def nodes(self, subject: str, *predicates: str) -> list[str]:
        about = self.about(subject)
        return [value for name in predicates if name in about for value in about[name] if isinstance(value, str)]

    def literals(self, subject: str, *predicates: str) -> list[Literal]:
        about = self.about(subject)
        return [value for name in predicates if name in about for value in about[name] if not isinstance(value, str)]

    def links(self, *predicates: str) -> list[tuple[str, str]]:
        """The subject and object of every statement that joins two nodes by one of the predicates."""
        return [link for predicate in predicates for link in self._links.get(predicate, ())]

    def instances(self, *types: str) -> set[str]:
        return {subject for iri in types for subject in self._instances.get(iri, ())}

    def items(self, head: str) -> Iterator[Value]:
        """The items of an RDF list, as far as it is well formed."""
        seen = set()
        while head not in seen:
            seen.add(head)
            yield from self.about(head).get(RDF + "first", ())
            head = next(iter(self.nodes(head, RDF + "rest")), head)

    def listed(self, subject: str, *predicates: str) -> list[str]:
        """The nodes in the lists that the subject has for these predicates."""
        return [item for head in self.nodes(subject, *predicates) for item in self.items(head) if isinstance(item, str)]


def _node(term: NamedNode | BlankNode | Triple) -> str:
    if isinstance(term, NamedNode):
        return term.value
    return f"_:{term.value if isinstance(term, BlankNode) else term}"
