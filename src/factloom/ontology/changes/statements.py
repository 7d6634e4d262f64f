"""An ontology as statements that can be compared, whatever its blank nodes are called."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, parse

from factloom.ontology.files.reading import OntologyFile
from factloom.ontology.hierarchy import reachable


@dataclass(frozen=True)
class Statement:
    """A triple, with the class expression or list that hangs from it. An unnamed axiom has no subject or predicate."""

    subject: str
    predicate: str
    object: str
    """As N-Triples spells it. A blank node is a digest of all that is said of it."""
    triples: tuple[Triple, ...] = field(compare=False)

    def mentions(self) -> set[str]:
        ends = (end for triple in self.triples for end in (triple.subject, triple.object))
        return {end.value for end in ends if isinstance(end, NamedNode)}


def statements(file: OntologyFile) -> list[Statement]:
    """All that the file says, each statement once."""
    triples = [quad.triple for quad in parse(file.ntriples, RdfFormat.N_TRIPLES, lenient=True)]
    about: dict[BlankNode, list[Triple]] = defaultdict(list)
    for triple in triples:
        if isinstance(triple.subject, BlankNode):
            about[triple.subject].append(triple)
    digests: dict[BlankNode, str] = {}

    def below(node: BlankNode) -> list[BlankNode]:
        return [triple.object for triple in about.get(node, ()) if isinstance(triple.object, BlankNode)]

    def hanging(node: BlankNode) -> Iterable[Triple]:
        return (triple for each in sorted(reachable(node, below), key=str) for triple in about.get(each, ()))

    found = []
    for triple in triples:
        if isinstance(subject := triple.subject, NamedNode):
            target = triple.object
            if isinstance(target, BlankNode):
                spelt, whole = _digest(target, about, digests), (triple, *hanging(target))
            else:
                spelt, whole = str(target), (triple,)
            found.append(Statement(subject.value, triple.predicate.value, spelt, whole))
    inner = {node for outer in about for node in below(outer)}
    # The roots come first, so what is left after them lies on a cycle.
    for node in sorted(about, key=inner.__contains__):
        if node not in digests:
            found.append(Statement("", "", _digest(node, about, digests), tuple(hanging(node))))
    return list(dict.fromkeys(found))


def same_statements(first: OntologyFile, second: OntologyFile) -> bool:
    return first.ntriples == second.ntriples or set(statements(first)) == set(statements(second))


def _digest(start: BlankNode, about: Mapping[BlankNode, list[Triple]], digests: dict[BlankNode, str]) -> str:
    """A digest of all that is said of a blank node. It does not recurse, since a list is as deep as it is long."""
    waiting = [(start, False)]
    while waiting:
        node, ready = waiting.pop()
        triples = about.get(node, [])
        if ready:
            parts = sorted(
                f"{t.predicate} {digests[t.object] if isinstance(t.object, BlankNode) else t.object}" for t in triples
            )
            digests[node] = "_:" + blake2b("\n".join(parts).encode(), digest_size=16).hexdigest()
        elif node not in digests:
            digests[node] = "_:cycle"
            waiting += [(node, True), *((t.object, False) for t in triples if isinstance(t.object, BlankNode))]
    return digests[start]
