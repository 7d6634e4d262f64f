"""What the methods for ontologies return."""

from dataclasses import dataclass, field
from typing import Literal

from factloom.ontology.hierarchy import Ontology, SomeTerm
from factloom.ontology.terms import Class, Individual, Property
from factloom.results import Fact

Side = Literal["domain", "range"]


@dataclass(frozen=True)
class Terms:
    """Terms refer to each other by IRI, and each one that is referred to is here."""

    classes: list[Class]
    properties: list[Property]
    individuals: list[Individual]

    def as_ontology(self) -> Ontology:
        return Ontology(_by_iri(self.classes), _by_iri(self.properties), _by_iri(self.individuals))


@dataclass(frozen=True)
class OntologyVersion:
    name: str
    version: int
    added: str
    current: bool
    note: str


@dataclass(frozen=True)
class Change:
    term: str
    """The IRI of the term concerned."""
    message: str
    can_retract: bool = False


@dataclass(frozen=True)
class Conflict:
    kind: Literal["domain", "range", "kind", "label", "cycle", "contradiction"]
    term: str
    message: str
    settlement: str = ""
    """What was done about it, when an ontology was preferred."""


@dataclass(frozen=True)
class Merged:
    text: str | None
    """None when there are conflicts and no ontology was preferred."""
    conflicts: list[Conflict]


@dataclass(frozen=True)
class Preview:
    """What a change would do. Each fact has the status that it would get, and the reason."""

    name: str
    version: int | None
    """The version that would be current. None for a removal."""
    changes: list[Change]
    """From the current version. A new ontology and a removal have none."""
    retracted: list[Fact] = field(default_factory=list)
    """Accepted or held now, and then neither."""
    held: list[Fact] = field(default_factory=list)
    admitted: list[Fact] = field(default_factory=list)


@dataclass(frozen=True)
class Suggestion:
    kind: Literal["class", "property", "domain", "range"]
    term: str
    message: str
    count: int
    """How many claims, phrases or rows speak for it."""
    quotes: list[str]


@dataclass(frozen=True)
class Suggestions:
    turtle: str
    """A whole ontology, ready to add: a first one, or the next version of a stored one. Empty if there are no items."""
    items: list[Suggestion]
    notes: list[str]


def _by_iri(terms: list[SomeTerm]) -> dict[str, SomeTerm]:
    return {term.iri: term for term in terms}
