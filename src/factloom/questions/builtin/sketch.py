"""What a question says, between its words and its plan."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from factloom.plans.plan import Aggregate, Call, Expression, Operator, Ref, Value, call
from factloom.plans.vocabulary import Attribute, Relation


@dataclass(eq=False)
class Thing:
    var: str
    classes: frozenset[str]
    at: int
    """The place of the item that brought it up."""
    said: bool = False
    """A noun stands for it. Otherwise an attribute, a name or a path implies it."""
    named: bool = False


class Edge(NamedTuple):
    subject: Thing
    relation: Relation
    object: Thing
    said: bool = False


class Measure(NamedTuple):
    """A thing or its attribute, or an aggregate of those."""

    thing: Thing
    attribute: Attribute | None = None
    aggregate: Aggregate | None = None
    at: int = 0
    period: str = ""
    """Either "year" or "month", if only that much of a date is meant."""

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
    measure: Measure
    op: Operator
    number: int | float


class Rank(NamedTuple):
    measure: Measure
    descending: bool


@dataclass
class Sketch:
    tags: str
    things: list[Thing] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    outputs: list[Measure] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    groups: list[Measure] = field(default_factory=list)
    thresholds: list[Threshold] = field(default_factory=list)
    order: list[Measure] = field(default_factory=list)
    descending: bool = False
    best: Rank | None = None
    commonest: bool = False
    limit: int | None = None
    distinct: bool = False
    by_value: bool = False
    """Asking "which type of ship ..." compares types, and "the type of the ship that ..." ships."""
    yes_or_no: bool = False
    connectives: dict[int, str] = field(default_factory=dict)
    """The tags of the "not", "and" and "or" between facts, by place."""
    doubt: float = 0

    def add_thing(self, classes: frozenset[str], at: int, said: bool = False) -> Thing:
        self.things.append(Thing(f"x{len(self.things) + 1}", classes, at, said))
        return self.things[-1]

    def joints(self, start: int, end: int) -> list[str]:
        return [tag for at, tag in self.connectives.items() if start < at < end]

    def forget(self, things: Collection[Thing | None]) -> None:
        self.things = [thing for thing in self.things if thing not in things]
        self.edges = [edge for edge in self.edges if edge.subject not in things and edge.object not in things]
        self.facts = [fact for fact in self.facts if fact.thing not in things]
