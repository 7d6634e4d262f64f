"""Whether two sets of types can describe one thing."""

from functools import lru_cache

from factloom.facts.rules import disjoint_types
from factloom.names import words
from factloom.ontology.hierarchy import Ontology

# Everything is one of these, so sharing one says nothing.
_UNIVERSAL = frozenset({"thing", "entity", "resource", "object", "domain concept", "domain thing"})


@lru_cache(maxsize=8192)
def kinds(ontology: Ontology, types: tuple[str, ...]) -> frozenset[str]:
    """The classes that these types imply, by label, so that two ontologies' Person count as one."""
    return frozenset(words(ontology.label(iri)) for iri in ontology.closure(types)) - _UNIVERSAL


def akin(ontology: Ontology, these: tuple[str, ...], those: tuple[str, ...]) -> bool:
    """True when the types share a class and none are disjoint, or when either side says nothing."""
    mine, theirs = kinds(ontology, these), kinds(ontology, those)
    if mine and theirs and mine.isdisjoint(theirs):
        return False
    return disjoint_types(ontology, tuple(sorted({*these, *those}))) is None


@lru_cache(maxsize=8192)
def family(ontology: Ontology, types: tuple[str, ...]) -> str:
    """The label of the topmost class above these types, which refining them does not change."""
    above = [
        (len(found), words(ontology.label(iri)))
        for iri in ontology.closure(types)
        if (found := kinds(ontology, (iri,)))
    ]
    return min(above, default=(0, "thing"))[1]
