"""The classes, attributes and relations that a plan can name, whether they come from an ontology or from schemas."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from factloom.ontology.terms import Requirement

# "any" is a value whose kind is not declared. It may meet every kind but "entity".
Kind = Literal["text", "integer", "number", "boolean", "date", "time", "timestamp", "duration", "entity", "any"]


@dataclass(frozen=True, kw_only=True)
class Term:
    id: str
    """What plans call it. No other term of the vocabulary, of whatever sort, has this id."""
    label: str
    synonyms: tuple[str, ...] = ()
    description: str = ""
    iri: str = ""
    """Empty for a table's term."""
    built_in: bool = False
    """Every vocabulary of its sort has it: it is not the user's own."""


@dataclass(frozen=True, kw_only=True)
class Class(Term):
    """A table's id is its schema's name."""

    ancestors: frozenset[str] = frozenset()
    """The ids of the class itself, its equivalents and all its superclasses."""


@dataclass(frozen=True, kw_only=True)
class Property(Term):
    domain: Requirement = ()
    """In class ids. Every group must be met, by any one of its classes; with no group, anything will do."""
    single: bool = False
    """A subject has at most one value."""
    field: str = ""
    """The column, in a table."""


@dataclass(frozen=True, kw_only=True)
class Attribute(Property):
    kind: Kind
    choices: tuple[str, ...] = ()
    """All the values that it can have, if they are declared."""
    identifies: bool = False
    """No two things share a value."""


@dataclass(frozen=True, kw_only=True)
class Relation(Property):
    range: Requirement = ()
    transitive: bool = False
    target_field: str = ""
    """The column referred to, in a table."""


class Vocabulary:
    """Made by `from_ontology` or `from_schemas`. A part of one is made from some of its terms."""

    def __init__(self, terms: Iterable[Term], *, tables: bool) -> None:
        self.tables = tables
        self.terms = {term.id: term for term in terms}
        self.classes = {id: term for id, term in self.terms.items() if isinstance(term, Class)}
        self.attributes = {id: term for id, term in self.terms.items() if isinstance(term, Attribute)}
        self.relations = {id: term for id, term in self.terms.items() if isinstance(term, Relation)}
        self._columns = {
            (table, attribute.field): attribute
            for attribute in self.attributes.values()
            if attribute.field
            for table in attribute.domain[0]
        }

    def attribute(self, name: str, of: str | None = None) -> Attribute | None:
        """The attribute with this id. Given its class, what follows the dot in an id such as port.name will do."""
        return self._columns.get((of or "", name)) or self.attributes.get(f"{of}.{name}") or self.attributes.get(name)

    def meets(self, class_id: str, requirement: Requirement) -> bool:
        """Whether every member of the class meets it."""
        return all(not self.classes[class_id].ancestors.isdisjoint(group) for group in requirement)

    def may_meet(self, class_id: str, requirement: Requirement) -> bool:
        """Whether the class meets it, or one of its subclasses does: a Ship may be a Ferry."""
        return self.meets(class_id, requirement) or any(
            class_id in term.ancestors and self.meets(term.id, requirement) for term in self.classes.values()
        )

    def attributes_of(self, class_id: str) -> list[Attribute]:
        return [attribute for attribute in self.attributes.values() if self.meets(class_id, attribute.domain)]


def described(requirement: Requirement) -> str:
    """A domain or a range in words, such as "Ferry or Tug"."""
    return " and ".join(" or ".join(sorted(group)) for group in requirement) or "anything"


def unique_name(wanted: str, taken: set[str]) -> str:
    """The name, or else the first free one of name_2, name_3... It is then taken too."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(name)
    return name
