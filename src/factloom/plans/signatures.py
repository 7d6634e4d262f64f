"""How many arguments each operator takes, and of which kinds."""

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


SIGNATURES = {
    **dict.fromkeys(COMPARISONS, Signature(2, 2)),
    **dict.fromkeys(["in", "coalesce"], Signature(1, inf)),
    **dict.fromkeys(["is_null", "number", "text", "count_distinct", "min", "max"], Signature(1, 1)),
    **dict.fromkeys(["contains", "starts_with", "ends_with"], Signature(2, 2, "text")),
    **dict.fromkeys(["and", "or"], Signature(0, inf, "boolean")),
    **dict.fromkeys(["+", "-", "*", "/"], Signature(2, inf, "number")),
    **dict.fromkeys(["abs", "sum", "avg"], Signature(1, 1, "number")),
    **dict.fromkeys(["lower", "length"], Signature(1, 1, "text")),
    **dict.fromkeys(["year", "month", "day"], Signature(1, 1, "date")),
    "not": Signature(1, 1, "boolean"),
    "round": Signature(1, 2, "number"),
    "concat": Signature(1, inf, "text"),
    "days_between": Signature(2, 2, "date"),
    "if": Signature(3, 3),
    "count": Signature(0, 1),
}


def can_meet(first: Kind, second: Kind) -> bool:
    pair = {first, second}
    return len(pair) == 1 or ("any" in pair and "entity" not in pair) or pair in ({*_NUMBER}, {*_MOMENT})
