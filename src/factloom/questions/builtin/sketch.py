"""What a question says, between its words and its plan."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from factloom.ontology.terms import Requirement
from factloom.plans.plan import Aggregate, Call, Expression, Operator, Ref, Value, call
from factloom.plans.vocabulary import Attribute, Relation
from factloom.questions.builtin.items import Tag
from factloom.questions.builtin.sentence import Sentence


@dataclass(eq=False)
class Thing:
    """A variable of the plan: "ships that call at Oda" has two, a ship and a port."""

    var: str
    classes: frozenset[str]
    at: int
    """The place of the item that brought it up."""
    said: bool = False
    """A noun stands for it. Otherwise an attribute, a name or a path implies it."""
    named: bool = False
    """A name says which one it is."""


class Edge(NamedTuple):
    subject: Thing
    relation: Relation
    object: Thing
    said: bool = False
    """A word names the relation."""


class Measure(NamedTuple):
    """A thing or its attribute, or an aggregate of those."""

    thing: Thing
    attribute: Attribute | None = None
    aggregate: Aggregate | None = None
    at: int = 0
    period: str = ""
    """Either "year" or "month", if only that much of a date is meant."""

    @property
    def subject(self) -> tuple[Thing, Attribute | None]:
        return self.thing, self.attribute

    @property
    def counts(self) -> bool:
        return self.aggregate in ("count", "count_distinct")

    @property
    def adds(self) -> bool:
        return self.aggregate in ("sum", "avg")

    @property
    def is_exact(self) -> bool:
        return self.aggregate == "sum" and self.attribute is not None and self.attribute.kind == "integer"

    @property
    def ref(self) -> Expression:
        ref = Ref(self.thing.var, self.attribute.id if self.attribute else None)
        year, month = call("year", ref), call("month", ref)
        if self.period == "month":
            dash = call("if", call("<", month, Value(10)), Value("-0"), Value("-"))
            return call("concat", call("text", year), dash, call("text", month))
        return year if self.period else ref


class Fact(NamedTuple):
    """A condition on a thing. With none, that there is such a thing."""

    thing: Thing
    at: int
    condition: Call | None = None


class Threshold(NamedTuple):
    """A test of an aggregate, as in "more than two ships"."""

    measure: Measure
    op: Operator
    number: int | float


class Rank(NamedTuple):
    measure: Measure
    descending: bool
    place: int = 1
    """2 for "the second highest"."""


@dataclass
class Sketch:
    sentence: Sentence
    things: list[Thing] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    outputs: list[Measure] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    groups: list[Measure] = field(default_factory=list)
    thresholds: list[Threshold] = field(default_factory=list)
    order: list[Measure] = field(default_factory=list)
    descending: bool = False
    best: Rank | None = None
    """What a superlative ranks by."""
    commonest: bool = False
    limit: int | None = None
    distinct: bool = False
    by_value: bool = False
    """Asking "which type of ship ..." compares types, and "the type of the ship that ..." ships."""
    yes_or_no: bool = False
    as_share: bool = False
    """Its count is wanted as a percentage."""
    connectives: dict[int, Tag] = field(default_factory=dict)
    """The tags of the "not", "and" and "or" between facts, by place."""
    tied_paths: list[str] = field(default_factory=list)
    """The wording of each path, where several link two things equally well."""
    doubt: float = 0

    def shown(self) -> list[Measure]:
        """The outputs, each once, after what is grouped by, unless an attribute already shows that thing."""
        described = {output.thing for output in self.outputs if not output.aggregate}
        groups = [group for group in self.groups if group.attribute or group.thing not in described]
        return list({output._replace(at=0): output for output in [*groups, *self.outputs]}.values())

    def ranks(self) -> list[Rank]:
        return [*filter(None, [self.best]), *(Rank(measure, self.descending) for measure in self.order)]

    def tested(self) -> list[Measure]:
        """What is compared with a bound, or ranked."""
        return [one.measure for one in self.thresholds] + [rank.measure for rank in self.ranks()]

    def figures(self) -> list[Measure]:
        """All that is counted or otherwise aggregated."""
        return [measure for measure in (*self.shown(), *self.groups, *self.tested()) if measure.aggregate]

    def add_thing(self, classes: frozenset[str], at: int, said: bool = False) -> Thing:
        self.things.append(Thing(f"x{len(self.things) + 1}", classes, at, said))
        return self.things[-1]

    def connectives_between(self, start: int, end: int) -> list[Tag]:
        return [tag for at, tag in self.connectives.items() if start < at < end]

    def forget(self, things: Collection[Thing | None]) -> None:
        self.things = [thing for thing in self.things if thing not in things]
        self.edges = [edge for edge in self.edges if edge.subject not in things and edge.object not in things]
        self.facts = [fact for fact in self.facts if fact.thing not in things]


def classes_of(requirement: Requirement) -> frozenset[str]:
    """Those that a thing which meets it is sure to have."""
    return frozenset(id for group in requirement if len(group) == 1 for id in group)
