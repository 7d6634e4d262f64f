"""How a vocabulary's terms are found in one state of a graph. Paths and patterns are SPARQL with whole IRIs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from factloom.plans.vocabulary import Kind

# Equal values of one form are the same RDF term, so they group and join. "number" is xsd:decimal.
Form = Literal[Kind, "double"]
HOLE = "?_"


@dataclass(frozen=True, kw_only=True)
class Stored:
    path: str
    """It takes in the sub-properties and inverses whose closure the graph lacks."""
    form: Form = "entity"
    reading: str = HOLE
    """From a stored literal to a value of that form."""
    suffixes: tuple[str, ...] = ()
    """Every language tag and datatype that a value is stored with. With none, a value cannot be looked up."""
    mixed: bool = False
    """The property has both entities and literals as values."""
    complete: frozenset[str] = frozenset()
    """The ids of the classes whose every member has a value."""
    implied: frozenset[str] = frozenset()
    """The ids of the large classes that all its subjects belong to. Testing that would take most of a scan's time."""
    implied_of_objects: frozenset[str] = frozenset()
    sharing: float = 1
    """How many subjects have each value, on average."""
    size: int = 0
    """About how many statements it has."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    properties: Mapping[str, Stored]
    members: Mapping[str, tuple[str, ...]]
    """For each class, triple patterns of which a member matches at least one."""
    class_sizes: Mapping[str, int] = field(default_factory=dict)
    not_classes: tuple[str, ...] = ()
    """What is used as a class but is not the user's, such as owl:Thing."""
    prefixes: Mapping[str, str]
