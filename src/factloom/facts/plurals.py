"""Which declared individual a plural means: "an expert in Capacitors" is one in the category Capacitor."""

from collections.abc import Callable, Sequence

from factloom.facts.evidence.tokens import forms
from factloom.facts.kinship import akin, kinds
from factloom.names import name_key
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Individual

# The declared individuals that have this name or IRI.
Lookup = Callable[[str], Sequence[Individual]]

# Ann Edwards is not Ann Edward.
_NEVER_PLURAL = frozenset({"person", "human", "agent", "organization", "organisation", "company", "place", "location"})


def plural_keys(key: str) -> list[str]:
    """The name keys that may be the plural of this one."""
    start, space, last = key.rpartition(" ")
    if not (last.isascii() and last.isalpha()):
        return []
    return [start + space + form for form in forms(last, first=False, last=True)[1:]]


def declared_singular(ontology: Ontology, lookup: Lookup, name: str, types: tuple[str, ...]) -> Individual | None:
    """The one individual of these types whose name this is the plural of."""
    key = name_key(name)
    if not key.endswith("s") or not kinds(ontology, types):
        return None
    singulars = (guess for guess in (key[:-1], key[:-2], key[:-3] + "y") if key in plural_keys(guess))
    fitting = []
    for individual in (individual for singular in singulars for individual in lookup(singular)):
        declared = tuple(sorted(individual.types))
        if declared and akin(ontology, types, declared) and _NEVER_PLURAL.isdisjoint(kinds(ontology, declared)):
            fitting.append(individual)
    return fitting[0] if len(fitting) == 1 else None
