"""What an ontology says of each class, property and individual. Terms refer to each other by IRI."""

from dataclasses import dataclass, field

from factloom.values.data_range import DataRange

# Every group must be met, by any one of its classes: several rdfs:domain statements give several groups, and
# owl:unionOf or schema:domainIncludes gives one. With no group, anything will do.
Requirement = tuple[frozenset[str], ...]


@dataclass(frozen=True, kw_only=True)
class Term:
    iri: str
    label: str
    """In the preferred language where there is a choice; the local name where there is no label."""
    names: tuple[str, ...] = field(default=(), repr=False)
    """The label first, then labels in other languages and synonyms."""
    description: str = field(default="", repr=False)
    deprecated: bool = field(default=False, repr=False)
    borrowed: bool = field(default=False, repr=False)
    """Another vocabulary's term, named here only to align a term with it (as schema.org does with foaf:Person)."""

    @property
    def is_offered(self) -> bool:
        """Whether extractors should be shown it."""
        return not (self.deprecated or self.borrowed)


@dataclass(frozen=True, kw_only=True)
class Restriction:
    """What a class demands of one property of its members."""

    property: str
    inverse: bool = False
    """The demand is on the things that point at the member."""
    classes: Requirement = ()
    values: tuple[DataRange, ...] = ()
    individuals: frozenset[str] = frozenset()
    """With `classes` and `values`, the filler: the values that are counted, or the only ones allowed."""
    only: bool = False
    """Every value must fit the filler (owl:allValuesFrom)."""
    minimum: int = 0
    """owl:someValuesFrom and owl:hasValue are a minimum of 1."""
    maximum: int | None = None

    def has_filler(self) -> bool:
        return bool(self.classes or self.values or self.individuals)


@dataclass(frozen=True, kw_only=True, repr=False)
class Class(Term):
    parents: frozenset[str] = frozenset()
    equivalents: frozenset[str] = frozenset()
    disjoint: frozenset[str] = frozenset()
    restrictions: tuple[Restriction, ...] = ()
    members: frozenset[str] = frozenset()
    """When not empty, the class has these individuals and no others (owl:oneOf)."""
    keys: tuple[frozenset[str], ...] = ()
    """Each set of properties identifies a member (owl:hasKey)."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Property(Term):
    """Domain, range and values already include what super-properties, equivalents and inverses imply."""

    parents: frozenset[str] = frozenset()
    equivalents: frozenset[str] = frozenset()
    inverses: frozenset[str] = frozenset()
    """A symmetric property is its own inverse."""
    domain: Requirement = ()
    takes_entities: bool = True
    range: Requirement = ()
    range_individuals: frozenset[str] = frozenset()
    """When not empty, the only entities allowed as objects (a range that is an owl:oneOf)."""
    values: tuple[DataRange, ...] = ()
    """The literals it takes, as alternatives; none for an object property. A property may take both kinds."""
    functional: bool = False
    inverse_functional: bool = False
    transitive: bool = False
    question: str = ""
    """The fl:question annotation: how the built-in extractor should ask for this property's value."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Individual(Term):
    types: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Selection:
    """The terms that a text needs."""

    classes: list[Class]
    properties: list[Property]
    """Both best first."""
    scores: dict[str, float]
    """From 0 to 1, by IRI, for the terms that the text itself matched. The terms that come with them have none."""
