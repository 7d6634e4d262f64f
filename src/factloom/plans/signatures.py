"""How many arguments each operator takes, of which kind, and what kind it gives."""

from dataclasses import dataclass
from math import inf

from factloom.plans.plan import COMPARISONS
from factloom.plans.vocabulary import Kind

_NUMBER: tuple[Kind, ...] = ("number", "integer")
_MOMENT: tuple[Kind, ...] = ("date", "timestamp")


@dataclass(frozen=True)
class Signature:
    fewest: int
    most: float
    takes: Kind = "any"
    """Or a kind that can meet it. With "any", the arguments must be able to meet each other."""
    gives: Kind | None = None
    """With None, it gives the kind in which its arguments meet."""


SIGNATURES = {
    **dict.fromkeys(COMPARISONS, Signature(2, 2, gives="boolean")),
    "in": Signature(1, inf, gives="boolean"),
    "is_null": Signature(1, 1, gives="boolean"),
    **dict.fromkeys(["contains", "starts_with", "ends_with"], Signature(2, 2, "text", "boolean")),
    **dict.fromkeys(["and", "or"], Signature(0, inf, "boolean", "boolean")),
    "not": Signature(1, 1, "boolean", "boolean"),
    **dict.fromkeys(["+", "-", "*"], Signature(2, inf, "number")),
    "/": Signature(2, inf, "number", "number"),
    "abs": Signature(1, 1, "number"),
    "round": Signature(1, 2, "number"),
    "lower": Signature(1, 1, "text", "text"),
    "length": Signature(1, 1, "text", "integer"),
    "concat": Signature(1, inf, "text", "text"),
    **dict.fromkeys(["year", "month", "day"], Signature(1, 1, "date", "integer")),
    "days_between": Signature(2, 2, "date", "integer"),
    "number": Signature(1, 1, gives="number"),
    "text": Signature(1, 1, gives="text"),
    "coalesce": Signature(1, inf),
    "if": Signature(3, 3),
    "count": Signature(0, 1, gives="integer"),
    "count_distinct": Signature(1, 1, gives="integer"),
    "sum": Signature(1, 1, "number"),
    "avg": Signature(1, 1, "number", "number"),
    **dict.fromkeys(["min", "max"], Signature(1, 1)),
}


def can_meet(first: Kind, second: Kind) -> bool:
    """Whether values of these kinds can be compared, or stand in one column."""
    pair = {first, second}
    return len(pair) == 1 or ("any" in pair and "entity" not in pair) or pair in ({*_NUMBER}, {*_MOMENT})
